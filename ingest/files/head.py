"""The start of a file, in which sources look for their header."""

import csv
import datetime
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from circkg.core.errors import InputError
from circkg.ingest.files.layout import Layout
from circkg.ingest.files.unpack import is_workbook, unpacked

HEAD_ROWS = 100
HEAD_CHARACTERS = 2**20
ENCODING_SAMPLE_BYTES = 2**25
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
SEPARATORS = "\t,;| "

csv.field_size_limit(2**24)


@dataclass(frozen=True)
class Grid:
    """One way to see the file as cells: a whole sheet, or the first lines split at one separator."""

    rows: list[list[str]]
    sheet: str | None = None
    separator: str = ""


@dataclass(frozen=True)
class Header:
    grid: Grid
    # How many rows stand above the first row of data.
    rows_above: int
    # The header's cells; where the file has none (not `named`), those of its first row.
    cells: list[str]
    named: bool
    columns: dict[str, int | None]


class FileHead:
    def __init__(self, path: Path, sheet: str | None = None) -> None:
        self.path = path
        self.encoding = ""
        self.text = ""
        self._sheets: list[Grid] = []
        with unpacked(path) as stream:
            if is_workbook(stream):
                self._sheets = _read_sheets(path, stream, sheet)
                rows = (row for grid in self._sheets for row in grid.rows[:HEAD_ROWS])
                self.text = "\n".join("\t".join(row) for row in rows)
            else:
                self._decode(stream)

    def _decode(self, stream: IO[bytes]) -> None:
        sample = stream.read(ENCODING_SAMPLE_BYTES)
        found = chardet.detect(sample, max_bytes=ENCODING_SAMPLE_BYTES, include_encodings=ENCODINGS)[
            "encoding"
        ]
        self.encoding = "utf-8-sig" if found == "utf-8" else found or ""
        if found:
            self.text = io.TextIOWrapper(io.BytesIO(sample), self.encoding, "replace").read(HEAD_CHARACTERS)
        if not found or "\0" in self.text:
            raise InputError(self.path, "is neither text nor a workbook")

    @contextmanager
    def lines(self) -> Iterator[IO[str]]:
        """The whole file as text."""
        with unpacked(self.path) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding)
            except UnicodeError as error:
                raise InputError(self.path, f"mixes text encodings; save it as UTF-8 ({error})") from error

    @cached_property
    def grids(self) -> list[Grid]:
        if not self.encoding:
            return self._sheets
        lines = self.text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
        return [
            Grid([next(csv.reader([line], delimiter=separator)) for line in lines], separator=separator)
            for separator in SEPARATORS
        ]

    def stated(self, pattern: str) -> str | None:
        """What the first group of a pattern captures near the start, such as a release date."""
        found = re.search(pattern, self.text[:8192], re.IGNORECASE)
        return found[1].strip() if found else None

    def find(self, *layouts: Layout) -> Header | None:
        """The header of the first of these layouts that the file has."""
        for layout in layouts:
            headers = [header for grid in self.grids if (header := self._find_in(grid, layout))]
            if len(headers) > 1 and headers[0].grid.sheet:
                sheets = ", ".join(repr(header.grid.sheet) for header in headers)
                raise InputError(self.path, f"the sheets {sheets} all hold such a table; choose with --sheet")
            if headers:
                return headers[0]
        return None

    def _find_in(self, grid: Grid, layout: Layout) -> Header | None:
        rows = enumerate(grid.rows[:HEAD_ROWS])
        if grid.separator == " ":  # any sentence splits at spaces, so trust only a quoted first line
            rows = enumerate(grid.rows[: self.text.startswith('"')])
        for index, cells in rows:
            if (columns := layout.match(cells)) is None:
                continue
            for name, places in columns.items():
                if len(places) > 1:
                    rivals = " and ".join(repr(cells[place]) for place in places)
                    raise InputError(self.path, f"the columns {rivals} could each be the {name}", index + 1)
            if not layout.has_header:  # the first rows may be the odd ones, and must not pass for a title
                index = next(place for place, row in enumerate(grid.rows) if row is cells or _is_data(row))
            # R writes no header above its row names.
            shift = int(layout.has_header and has_row_names(cells, grid.rows[index + 1 :]))
            chosen = {name: places[0] + shift if places else None for name, places in columns.items()}
            return Header(grid, index + layout.has_header, [""] * shift + cells, layout.has_header, chosen)
        return None


def _is_data(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return len(filled) > 1 and not filled[0].startswith("#") and bool(re.search(r"\d{3}", "".join(filled)))


def has_row_names(header: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    rows = [row for row in below[:HEAD_ROWS] if row]
    return any(row[-1] for row in rows) and all(len(row) == len(header) + 1 for row in rows)


def _read_sheets(path: Path, stream: IO[bytes], only: str | None) -> list[Grid]:
    content = stream.read()
    has_merges = b"opendocument" not in content[:100]  # calamine reports none for .ods
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if only is not None and only not in book.sheet_names:
            raise InputError(path, f"has no sheet {only!r}; it has {', '.join(book.sheet_names)}")
        grids = []
        for name in book.sheet_names if only is None else [only]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows = [[_cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1]:  # a value merged downwards holds for each row
                    row[left : left + 1] = rows[top][left : left + 1]
            grids.append(Grid(rows, sheet=name))
        return grids
    except CalamineError as error:
        raise InputError(path, f"is not a readable workbook ({error})") from error


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
