"""Writing a table the way that publishers do, with a first line that marks it as synthetic."""

import datetime
import gzip
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import pandas as pd
import pyarrow as pa
import xlsxwriter
from pyarrow import csv

from circkg.ingest.parts import SYNTHETIC_MARK

NOTICE = f"{SYNTHETIC_MARK}: generated data with no real finding"
# Archives carry this date, so that one seed always gives the same bytes.
DATE = datetime.datetime(2000, 1, 1)


@contextmanager
def created(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as raw:
        if path.suffix == ".gz":
            with gzip.GzipFile(fileobj=raw, mode="wb", compresslevel=1, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        elif path.suffix == ".zip":
            member = zipfile.ZipInfo(f"{path.stem}.txt", DATE.timetuple()[:6])
            member.compress_type = zipfile.ZIP_DEFLATED
            with zipfile.ZipFile(raw, "w") as archive, archive.open(member, "w") as stream:
                yield stream
        else:
            yield raw


def write_text(
    path: Path, columns: Mapping[str, Any], separator: str = "\t", header: str | None = "{}"
) -> None:
    """`header` is a template for the line of column names. A single value fills its column."""
    table = _table(columns)
    with created(path) as stream:
        stream.write(f"# {NOTICE}\n".encode())
        if header is not None:
            stream.write(f"{header.format(separator.join(columns))}\n".encode())
        options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
        csv.write_csv(table, stream, options)


def write_workbook(path: Path, columns: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"created": DATE})
        sheet = book.add_worksheet()
        sheet.write(0, 0, NOTICE)
        for place, (name, values) in enumerate(_table(columns).to_pydict().items()):
            sheet.write_column(1, place, [name, *values])


def _table(columns: Mapping[str, Any]) -> pa.Table:
    rows = max(len(values) for values in columns.values() if not pd.api.types.is_scalar(values))
    return pa.table({
        name: pa.repeat(values, rows) if pd.api.types.is_scalar(values) else pa.array(values)
        for name, values in columns.items()
    })  # fmt: skip
