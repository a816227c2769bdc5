"""The one table reader: text or workbook in, batches of trimmed text out, each row with its number."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from circkg.core.errors import InputError
from circkg.core.schema import TEXT
from circkg.ingest.files.head import FileHead, Header
from circkg.ingest.files.layout import Layout

BLOCK_CHARACTERS = 2**24
MAX_ROWS = 200_000_000
NULLS = ["", "N/A", "n/a", "NA", "#N/A", "None", "none", "NONE", "null", "NULL", "NaN", "nan"]


def read_rows(head: FileHead, *layouts: Layout) -> Iterator[pa.Table]:
    """`row` (as a spreadsheet numbers it) and a text column for each field; null where a cell is empty."""
    header = head.find(*layouts)
    if header is None:
        raise InputError(head.path, "lacks the columns that were expected")
    return rows_under(head, header)


def rows_under(head: FileHead, header: Header, *, verbatim: bool = False) -> Iterator[pa.Table]:
    """With `verbatim`, cells are neither trimmed nor null."""
    row = header.rows_above + 1
    for cells in _text_cells(head, header) if head.encoding else [_sheet_cells(header)]:
        if row + len(cells) > MAX_ROWS:
            raise InputError(head.path, f"has more than {MAX_ROWS:,} rows, which is the limit")
        yield _fields(cells, header, row, verbatim)
        row += len(cells)


def _fields(cells: pa.Table, header: Header, first_row: int, verbatim: bool) -> pa.Table:
    trimmed = [pc.utf8_trim_whitespace(column) for column in cells.columns]
    filled = sum(pc.binary_length(column).to_numpy() > 0 for column in trimmed)
    is_comment = pc.starts_with(trimmed[0], "#").to_numpy() & (filled == 1)
    is_data = (filled > 0) & ~is_comment
    fields = {"row": pa.array(np.arange(first_row, first_row + len(cells)))}
    # Files joined end to end repeat their header.
    repeats_header = np.full(len(cells), header.named)
    for name, place in header.columns.items():
        if place is None:
            fields[name] = pa.nulls(len(cells), TEXT)
            continue
        if repeats_header.any():
            repeats_header &= pc.equal(trimmed[place], header.cells[place].strip()).to_numpy()
        empty = pc.is_in(trimmed[place], pa.array(NULLS if name == "strand" else [*NULLS, "-"]))
        fields[name] = cells.column(place) if verbatim else pc.if_else(empty, None, trimmed[place])
    return pa.table(fields).filter(is_data & ~repeats_header)


def _sheet_cells(header: Header) -> pa.Table:
    return _as_table(header.grid.rows[header.rows_above :], len(header.cells))


def _as_table(rows: list[list[str]], width: int) -> pa.Table:
    return pa.table({str(place): pa.array([row[place] for row in rows], TEXT) for place in range(width)})


def _text_cells(head: FileHead, header: Header) -> Iterator[pa.Table]:
    row = header.rows_above + 1
    with head.lines() as lines:
        for _ in islice(iter(lines.readline, ""), header.rows_above):
            pass
        for block in _blocks(lines, head.path):
            cells = _parse_regular(block, header) or _parse_ragged(block, header, head.path, row)
            row += len(cells)
            yield cells


def _blocks(lines: IO[str], path: Path) -> Iterator[str]:
    """Runs of whole lines that do not end inside a quoted cell."""
    while block := lines.read(BLOCK_CHARACTERS):
        pieces = [block, lines.readline(BLOCK_CHARACTERS)]
        if len(pieces[1]) == BLOCK_CHARACTERS:
            raise InputError(path, "has a line of more than 16 MB, which is the limit")
        quotes = sum(piece.count('"') for piece in pieces)
        while quotes % 2 and len(pieces) < 1000 and (line := lines.readline(BLOCK_CHARACTERS)):
            pieces.append(line)
            quotes += line.count('"')
        yield "".join(pieces)


def _parse_regular(block: str, header: Header) -> pa.Table | None:
    """The fast way, for a block whose rows all have the header's width."""
    separator = header.grid.separator
    quoted = '"' in block and _quotes_are_sound(block, separator)
    if '"' in block and not quoted and separator != "\t":  # only tab-separated files go unquoted
        return None
    names = [str(place) for place in range(len(header.cells))]
    try:
        return arrow_csv.read_csv(
            pa.py_buffer(block.encode()),
            arrow_csv.ReadOptions(column_names=names, block_size=2**22),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None


def _quotes_are_sound(block: str, separator: str) -> bool:
    """Whether each opening quote closes at the end of its cell, without swallowing other rows."""
    mark = re.escape(separator)
    cell = rf'(?:"(?:[^"\n]|"")*"|"(?:[^"{mark}]|"")*"|[^"\n{mark}][^\n{mark}]*|)'
    return pc.match_substring_regex(pa.scalar(block), rf"\A{cell}(?:[\n{mark}]{cell})*\z").as_py()


def _parse_ragged(block: str, header: Header, path: Path, first_row: int) -> pa.Table:
    """The slow way, which pads short rows and can name the row that is at fault."""
    width = len(header.cells)
    rows: list[list[str]] = []
    try:
        for cells in csv.reader(io.StringIO(block), delimiter=header.grid.separator, strict=True):
            if any(cell.strip() for cell in cells[width:]) and not cells[0].startswith("#"):
                cause = f"has {len(cells)} cells and the header has {width}; quote any cell with a separator"
                raise InputError(path, cause, first_row + len(rows))
            rows.append(cells[:1] if len(cells) > width and cells[0].startswith("#") else cells)
    except csv.Error as error:
        cause = f"has a quotation mark that is not closed at the end of its cell ({error})"
        raise InputError(path, cause, first_row + len(rows)) from error
    last = rows[-1]
    if not block.endswith("\n") and len(last) < width and "".join(last).strip(" ")[:1] not in ("", "#"):
        cause = f"is cut off: the last row ends after {len(last)} of {width} cells"
        raise InputError(path, cause, first_row + len(rows) - 1)
    return _as_table([cells + [""] * (width - len(cells)) for cells in rows], width)
