"""A part: one file's rows, unresolved, kept as Parquet with the number of each row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from circkg.core.errors import InputError
from circkg.core.progress import step
from circkg.core.storage import file_sha256, scratch, settle
from circkg.ingest.files.head import FileHead
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import STREAMED_PAST, Publisher, Recognised, Source

SYNTHETIC_MARK = "circkg synthetic release"


@dataclass(frozen=True)
class Part:
    source: str
    table: str
    kind: str
    file: str
    checksum: str
    # The checksum of the stored rows, which names their file.
    content: str
    release: str
    synthetic: bool
    rows: int
    streamed_past: dict[str, int]
    samples: list[str]
    # The version of circkg and the options that the file was read with.
    reader: str = ""

    @property
    def name(self) -> str:
        return f"{self.source}/{self.table}"


@dataclass(frozen=True)
class Parts:
    folder: Path
    by_name: Mapping[str, Part]

    def of(self, kind: Kind) -> list[Part]:
        return [part for _, part in sorted(self.by_name.items()) if part.kind == kind]

    def by_source(self) -> dict[str, list[Part]]:
        ordered = sorted(self.by_name.values(), key=lambda part: (part.source, part.table))
        return {source: list(parts) for source, parts in groupby(ordered, lambda part: part.source)}

    def path(self, part: Part) -> Path:
        return self.folder / f"{part.content}.parquet"

    def rows(self, part: Part, as_codes: list[str] | None = None) -> pa.Table:
        return pq.ParquetFile(self.path(part), read_dictionary=as_codes).read()


def release_of(parts: list[Part]) -> str:
    return "; ".join(dict.fromkeys(part.release for part in parts if part.release)) or "not stated"


def store_part(
    folder: Path, head: FileHead, checksum: str, publisher: Publisher, source: Source, found: Recognised
) -> Part:
    """Read the whole file into `folder`. Nothing refers to the result until the caller records it."""
    schema = source.kind.schema
    stored, streamed_past = 0, Counter[str]()
    with scratch(folder) as draft, step(f"Reading {head.path.name}") as advance:
        with pq.ParquetWriter(draft, schema) as writer:
            for batch in source.read(head):
                advance(len(batch))
                given = set(batch.column_names)
                columns = [batch[name] if name in given else pa.nulls(len(batch)) for name in schema.names]
                batch = pa.table(columns, schema.names).cast(schema)
                passing = pc.starts_with(batch["skip"], STREAMED_PAST).fill_null(False)
                if pc.any(passing).as_py():
                    reasons = pc.value_counts(batch["skip"].filter(passing)).to_pylist()
                    streamed_past.update({reason["values"]: reason["counts"] for reason in reasons})
                    batch = batch.filter(pc.invert(passing))
                writer.write_table(batch)
                stored += len(batch)
        if not stored:
            raise InputError(head.path, "has a header but no rows to load")
        content = file_sha256(draft)[:20]
        settle(draft, folder / f"{content}.parquet")
    synthetic = head.stated(f"({SYNTHETIC_MARK})") is not None
    return Part(
        source=publisher.name,
        table=found.table,
        kind=source.kind,
        file=head.path.name,
        checksum=checksum,
        content=content,
        release="synthetic" if synthetic else found.release,
        synthetic=synthetic,
        rows=stored + streamed_past.total(),
        streamed_past=dict(streamed_past),
        samples=list(found.samples),
    )
