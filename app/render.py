"""Tables as text, in which users' text stays text."""

import json
import math
import re
from typing import Any

import numpy as np
import pandas as pd

# A spreadsheet runs a cell that starts like this as a formula. A lone sign or a number is safe.
NUMBER = r"[+-]\d*[.,]?\d+(?:[eE][+-]?\d+)?"
FORMULA = r"^(?:\s*[=@]|\s*[+-].|[\t\r])"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def render(table: pd.DataFrame, form: str) -> str:
    if form == "json":
        rows = (json.dumps(json_value(row), ensure_ascii=False) for row in table.to_dict("records"))
        return "[" + ",\n ".join(rows) + "]\n"
    return _aligned(table) if form == "table" else _separated(table, "\t" if form == "tsv" else ",")


def printable(text: str) -> str:
    """Without the control characters through which text could drive a terminal."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [json_value(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value


def _text(value: Any) -> str:
    value = json_value(value)
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "; ".join(map(_text, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _separated(table: pd.DataFrame, separator: str) -> str:
    def guarded(texts: pd.Series) -> pd.Series:
        return texts.mask(texts.str.contains(FORMULA, na=False) & ~texts.str.fullmatch(NUMBER), "'" + texts)

    def cells(column: pd.Series) -> pd.Series:
        if column.dtype == "str":
            return guarded(column)
        if pd.api.types.is_bool_dtype(column):
            return column.map({True: "true", False: "false"})
        if column.dtype != object:
            return column
        return guarded(column.map(_text).astype("str")).mask(
            column.map(_is_number).astype(bool), column.map(_text)
        )

    header = guarded(pd.Series(table.columns, dtype="str")).tolist()
    columns = {place: cells(column) for place, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns).to_csv(sep=separator, index=False, header=header, lineterminator="\n")


def _aligned(table: pd.DataFrame) -> str:
    columns = []
    for name, column in table.items():
        values = [json_value(value) for value in column.tolist()]
        cells = [f"{value:.6g}" if isinstance(value, float) else printable(_text(value)) for value in values]
        cells.insert(0, printable(str(name)))
        pad = str.rjust if all(value is None or _is_number(value) for value in values) else str.ljust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))
