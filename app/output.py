"""Predictions as a file, in the format that its name asks for."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from circkg.core.errors import InputError
from circkg.core.storage import replacing
from circkg.methods import provenance
from circkg.render import render
from circkg.runs.store import Runs
from circkg.workspace import Workspace

SUFFIXES = (".xlsx", ".tsv", ".csv", ".json")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def check_output(path: Path, source: object = None) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(path, f"must end in one of {', '.join(SUFFIXES)}")
    if isinstance(source, Path) and path.exists() and source.exists() and path.samefile(source):
        raise InputError(path, "is the input, which would be lost; choose another --output")


def write_predictions(workspace: Workspace, path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as draft:
        if path.suffix.lower() != ".xlsx":
            draft.write_text(render(table, path.suffix.lower()[1:]), encoding="utf-8")
        elif len(table) > EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
            raise InputError(path, "would be larger than an Excel sheet; write a .tsv")
        else:
            about = provenance(Runs(workspace).named(table.attrs["run"]), table.attrs)
            _write_workbook(draft, path, {"Shortlist": table, "About": about})


def _write_workbook(draft: Path, path: Path, sheets: Mapping[str, pd.DataFrame]) -> None:
    """Text is written as text, so Excel makes no date of `SEPT2` and no formula of `=x`."""
    import xlsxwriter

    with xlsxwriter.Workbook(draft, {"nan_inf_to_errors": True}) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for title, table in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for place, (name, column) in enumerate(table.items()):
                sheet.write_string(0, place, str(name), bold)
                column, write = column.reset_index(drop=True).dropna().infer_objects(), sheet.write_number
                if pd.api.types.is_bool_dtype(column):
                    write = sheet.write_boolean
                elif not pd.api.types.is_numeric_dtype(column):
                    column, write = column.astype("str"), sheet.write_string
                    if (column := column[column != ""]).str.len().max() > EXCEL_CHARACTERS:
                        raise InputError(
                            path, f"would have a cell in {name} that is too long for Excel; write a .tsv"
                        )
                for row, value in zip((column.index + 1).tolist(), column.tolist(), strict=True):
                    write(row, place, value)
                width = max(len(str(value)) for value in [name, *column[:50]]) + 2
                sheet.set_column(
                    place,
                    place,
                    min(width, 100 if title == "About" else 40),
                    wrapped if title == "About" else None,
                )
