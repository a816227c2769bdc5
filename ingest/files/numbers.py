"""Numbers, as spreadsheets in any locale write them."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.errors import InputError
from circkg.core.schema import INTEGER, NUMBER, TEXT

GROUPING_SPACES = r"['’ \x{a0}\x{202f}]"
WITH_POINT = r"^[+-]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?$"
WITH_COMMA = r"^[+-]?(\d{1,3}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?$"


def numbers(rows: pa.Table, names: Sequence[str], path: Path) -> list[pa.ChunkedArray]:
    """The named text columns as floats. Together they decide whether a comma is the decimal mark."""
    try:
        values = [rows[name].cast(NUMBER) for name in names]
    except pa.ArrowInvalid:
        values = _localised(rows, names, path)
    for name, column in zip(names, values, strict=True):
        _refuse(rows, name, pc.invert(pc.is_finite(column)), path, "is not a finite number")
    return values


def integers(rows: pa.Table, name: str, path: Path) -> pa.ChunkedArray:
    """Whole numbers, in which a mark before three digits can only be grouping."""
    digits = pc.utf8_normalize(rows[name], "NFKC")
    if pc.any(pc.match_substring(digits, "e", ignore_case=True)).as_py():
        digits = pa.chunked_array([[cell and without_exponent(cell) for cell in digits.to_pylist()]], TEXT)
    digits = pc.replace_substring_regex(digits, rf"(?:[.,]|{GROUPING_SPACES})(\d{{3}})\b", r"\1")
    digits = pc.replace_substring_regex(digits, r"[.,]0+$", "")
    _refuse(
        rows, name, pc.invert(pc.match_substring_regex(digits, r"^\d{1,18}$")), path, "is not a whole number"
    )
    return digits.cast(INTEGER)


def without_exponent(cell: str) -> str:
    """3.0000001E+07 as its digits. 3.00E+07 stays as it is, since a spreadsheet has rounded it."""
    found = re.fullmatch(r"(\d)(?:[.,](\d*))?[eE]\+?(\d\d?)", cell)
    if not found:
        return cell
    digits, size = found[1] + (found[2] or ""), int(found[3]) + 1
    return digits[:size] if len(digits) >= size and not digits[size:].strip("0") else cell


def _localised(rows: pa.Table, names: Sequence[str], path: Path) -> list[pa.ChunkedArray]:
    texts = [
        pc.replace_substring_regex(pc.utf8_normalize(rows[name], "NFKC"), GROUPING_SPACES, "")
        for name in names
    ]

    def misfits(pattern: str) -> list[pa.ChunkedArray]:
        fit = (pc.match_substring_regex(text, pattern) for text in texts)
        has_digit = (pc.match_substring_regex(text, r"^[^eE]*\d") for text in texts)
        return [pc.invert(pc.and_(*both)) for both in zip(fit, has_digit, strict=True)]

    by_mark = {".": misfits(WITH_POINT), ",": misfits(WITH_COMMA)}
    counts = {mark: sum(pc.sum(bad).as_py() or 0 for bad in found) for mark, found in by_mark.items()}
    decimal = min(counts, key=counts.__getitem__)
    for name, text, bad in zip(names, texts, by_mark[decimal], strict=True):
        _refuse(rows, name, bad, path, "is not a number")
        if not any(counts.values()):
            cause = "could have a decimal comma or grouped thousands; save numbers with a decimal point"
            _refuse(rows, name, pc.match_substring(text, ","), path, cause)
    grouping = "," if decimal == "." else "."
    return [
        pc.replace_substring(pc.replace_substring(text, grouping, ""), decimal, ".").cast(NUMBER)
        for text in texts
    ]


def _refuse(rows: pa.Table, name: str, bad: pa.ChunkedArray, path: Path, cause: str) -> None:
    if (first := pc.index(bad, True).as_py()) >= 0:
        raise InputError(path, f"{rows[name][first].as_py()!r} in {name} {cause}", rows["row"][first].as_py())
