"""A user's list as a table with all its own columns, and which of them name the circRNA."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.errors import CircKGError, InputError
from circkg.ingest.files.head import HEAD_ROWS, FileHead, Grid, Header, has_row_names
from circkg.ingest.files.layout import Headed
from circkg.ingest.files.numbers import numbers
from circkg.ingest.files.table import NULLS, rows_under
from circkg.ingest.lists.shapes import NAMED, PLACED, by_position, choose_columns, likeness

MAX_ROWS = 5_000_000


@dataclass(frozen=True)
class UserList:
    origin: str
    # The user's columns, indexed by the number of each row.
    own: pd.DataFrame
    # As text: `circrna`, or `chromosome`, `start` and `end`, or both; perhaps `strand` and `gene`.
    fields: pd.DataFrame


def read_list(path: Path, columns: Mapping[str, str], sheet: str | None) -> UserList:
    head = FileHead(path, sheet)
    header, batches, count = _find_header(head, columns), [], 0
    for rows in rows_under(head, header, verbatim=True):
        batches.append(rows)
        if (count := count + len(rows)) > MAX_ROWS:
            raise InputError(path, f"has more than {MAX_ROWS:,} rows, which is the limit for a list")
    if not count:
        raise InputError(path, "has no rows")
    table = pa.concat_tables(batches)
    names = [cell.strip() if header.named else "" for cell in header.cells]
    texts = table.drop_columns("row").to_pandas().set_axis(names, axis=1).set_index(table["row"].to_numpy())
    found = of_frame(texts, columns, str(path))
    for name, place in zip(found.own, table.column_names[1:], strict=True):
        if (values := _as_numbers(table, place, path)) is not None:
            found.own[name] = values
    return found


def of_frame(frame: pd.DataFrame, columns: Mapping[str, str], origin: str = "The table") -> UserList:
    def texts(column: pd.Series) -> pd.Series:
        return column.astype("str").fillna("").str.strip()

    header = [str(name) for name in frame.columns]
    sample = [
        list(row) for row in zip(*(texts(column) for _, column in frame[:HEAD_ROWS].items()), strict=True)
    ]
    try:
        chosen = choose_columns(header, sample, columns)
    except CircKGError as error:
        raise InputError(origin, str(error)) from error
    names: list[str] = []
    for number, name in enumerate(header, 1):
        names.append(name if name and name not in names else f"{name or 'column'}_{number}")
    fields = pd.DataFrame({field: texts(frame.iloc[:, place]) for field, place in chosen.items()})
    return UserList(origin, frame.set_axis(names, axis=1), fields.mask(fields.isin(NULLS), ""))


def _find_header(head: FileHead, columns: Mapping[str, str]) -> Header:
    named = Headed({field: header for field, header in columns.items() if not header.isdigit()})
    header = head.find(named) if named.required else head.find(PLACED)
    headers = [header] if header else list(filter(None, map(_above_the_data, head.grids)))
    if len(headers) > 1 and headers[0].grid.sheet:
        sheets = ", ".join(repr(each.grid.sheet) for each in headers)
        raise InputError(head.path, f"the sheets {sheets} all hold circRNAs; choose with --sheet")
    # A whole line of `chr1:10-20,5` also reads as one locus with grouped digits, so a split line comes first.
    headers.sort(key=lambda each: (each.grid.separator in ("|", " "), not _splits_off_a_name(each.grid)))
    if not (header := next(iter(headers), None) or head.find(NAMED)):
        raise InputError(
            head.path, "has no circRNA name or locus near its top; name the columns with --columns"
        )
    return replace(header, columns={str(place): place for place in range(len(header.cells))})


def _splits_off_a_name(grid: Grid) -> bool:
    return any(
        len(row) > 1 and (by_position(row) or any(map(likeness, row))) for row in grid.rows[:HEAD_ROWS]
    )


def _above_the_data(grid: Grid) -> Header | None:
    """From the first row that is plainly a circRNA's, upwards past rows with unknown names, to the header."""
    rows = [[cell.strip() for cell in row] for row in grid.rows[:HEAD_ROWS]]
    filled = [place for place, row in enumerate(rows) if any(row)]
    first = next(
        (place for place in filled if by_position(rows[place]) or any(map(likeness, rows[place]))), None
    )
    if first is None:
        return None
    width = sum(map(bool, rows[first]))
    for place in reversed(filled[: filled.index(first)]):
        cells = rows[place]
        if NAMED.match(cells) or (
            width > 1 and sum(map(bool, cells)) >= max(width - 1, 2) and not _has_number(cells)
        ):
            shift = has_row_names(cells, grid.rows[place + 1 :])
            return Header(grid, place + 1, [""] * shift + cells, True, {})
        is_title = cells[0].startswith("#") or (
            sum(map(bool, cells)) == 1 and (width > 1 or " " in "".join(cells))
        )
        if is_title:
            if width == 2 and has_row_names(cells, grid.rows[place + 1 :]):
                return Header(grid, place + 1, ["", *cells], True, {})
            break
        first = place
    return Header(grid, first, max(rows[first:], key=len), False, {})


def _has_number(cells: Sequence[str]) -> bool:
    return any(re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", cell) for cell in cells)


def _as_numbers(table: pa.Table, name: str, path: Path) -> pd.api.extensions.ExtensionArray | None:
    """So that a spreadsheet can sort by it. Codes with leading zeros, or too many digits, stay text."""
    cells = pc.utf8_trim_whitespace(table[name])
    cells = pc.if_else(pc.is_in(cells, pa.array(NULLS)), None, cells)
    if (
        pc.all(pc.match_substring_regex(cells, r"^[+-]?\.?\d")).as_py()
        and not pc.any(pc.match_substring_regex(cells, r"^0\d|^\d{16,}$")).as_py()
    ):
        with suppress(InputError):
            values = pd.array(
                numbers(pa.table({"row": table["row"], name: cells}), [name], path)[0].to_pandas(), "Float64"
            )
            return (
                values.astype("Int64") if (values % 1 == 0).all() and (abs(values) < 2**53).all() else values
            )
    return None
