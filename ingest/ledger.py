"""The account of every row: loaded, or listed with a reason."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from circkg.core.errors import CircKGError
from circkg.core.schema import INTEGER, TEXT
from circkg.ingest.parts import Part, Parts
from circkg.ingest.sources.base import STREAMED_PAST

LISTING = pa.schema({"source": TEXT, "file": TEXT, "row": INTEGER, "reason": TEXT, "value": TEXT})


class Ledger:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._loaded, self._listed, self._resolved = Counter[str](), Counter[str](), dict[str, int]()
        self._rejected: list[pa.Table] = []
        self._notes: list[pa.Table] = []

    def rows(self, part: Part, *needed: str, as_codes: list[str] | None = None) -> pd.DataFrame:
        """The part's rows, less those that its source set aside and those that lack a needed cell."""
        rows = self.parts.rows(part, as_codes).to_pandas(self_destruct=True)
        for reason, count in part.streamed_past.items():
            self._listed[part.name] += count
            self._rejected.append(
                _listing(part, [None], [reason.removeprefix(STREAMED_PAST)], [f"{count} rows"])
            )
        shown = needed[0] if needed else "skip"
        rows = self.reject(part, rows, rows["skip"].notna(), rows["skip"], shown)
        for column in needed:
            rows = self.reject(part, rows, rows[column].isna(), f"has no {column}", shown)
        return rows

    def reject(
        self, part: Part, rows: pd.DataFrame, where: pd.Series, reason: str | pd.Series, shown: str
    ) -> pd.DataFrame:
        """List some rows, each with its cell of the column `shown`, and return the others."""
        if not where.any():
            return rows
        listed = rows[where]
        reasons = [reason] * len(listed) if isinstance(reason, str) else reason[where]
        self._listed[part.name] += len(listed)
        self._rejected.append(_listing(part, listed["row"], reasons, listed[shown]))
        return rows[~where]

    def note(self, part: Part, rows: pd.DataFrame, remarks: pd.Series, shown: str) -> None:
        """Report the rows with a remark. They are loaded all the same."""
        where = remarks != ""
        self._notes.append(_listing(part, rows["row"][where], remarks[where], rows[shown][where]))

    def load(self, part: Part, rows: pd.DataFrame, resolved: pd.Series | None = None) -> None:
        """`resolved` marks the rows in which every name got a public id."""
        self._loaded[part.name] += len(rows)
        if resolved is not None:
            self._resolved[part.name] = int(resolved.sum())

    def accounts(self) -> dict[str, dict[str, int | None]]:
        for name, part in self.parts.by_name.items():
            if part.rows != self._loaded[name] + self._listed[name]:
                raise CircKGError(
                    f"{part.file}: {part.rows} rows were read, but {self._loaded[name]} loaded and "
                    f"{self._listed[name]} listed. This is a fault in circkg; the graph is unchanged."
                )
        return {
            name: {
                "loaded": self._loaded[name],
                "listed": self._listed[name],
                "resolved": self._resolved.get(name),
            }
            for name in self.parts.by_name
        }

    @property
    def rejected(self) -> pa.Table:
        return _in_order(self._rejected)

    @property
    def notes(self) -> pa.Table:
        return _in_order(self._notes)


def _listing(
    part: Part, rows: Iterable[int | None], reasons: Iterable[str], values: Iterable[str]
) -> pa.Table:
    columns = [pa.array(column, from_pandas=True) for column in (rows, reasons, values)]
    origin = [pa.repeat(text, len(columns[0])) for text in (part.source, part.file)]
    return pa.table([*origin, *columns], LISTING.names).cast(LISTING)


def _in_order(listings: list[pa.Table]) -> pa.Table:
    order = [(name, "ascending") for name in ("source", "file", "row")]
    return pa.concat_tables([LISTING.empty_table(), *listings]).sort_by(order)
