"""What every source provides."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.schema import TEXT
from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Layout
from circkg.ingest.files.numbers import integers
from circkg.ingest.files.table import read_rows
from circkg.ingest.kinds import Kind

# Rows skipped for a reason that starts with this are counted, but too many to store or list singly.
STREAMED_PAST = "streamed past: "
CLOCK_TIME = r" \d\d:\d\d:\d\d [A-Z]+"


@dataclass(frozen=True)
class Recognised:
    table: str
    release: str = ""
    samples: tuple[str, ...] = ()


class Source(Protocol):
    """Reads one kind of file, and resolves nothing."""

    @property
    def kind(self) -> Kind: ...

    def recognise(self, head: FileHead) -> Recognised | None:
        """Which of the publisher's tables this file is, if any."""

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        """Batches with `row` and any of the kind's columns."""


@dataclass(frozen=True)
class Publisher:
    name: str
    title: str
    terms: str
    sources: Sequence[Source]
    # What a graph lacks without it. Empty for those that nobody is expected to have.
    lost_without: str = ""
    # Addresses by the name of their setting. `{year}` is this year.
    downloads: Mapping[str, str] = field(default_factory=dict)
    # Where to get what cannot be downloaded.
    by_hand: str = ""


@dataclass(frozen=True)
class TableSource:
    """A source that is one table. `layouts` is keyed by the release that each layout belongs to."""

    table: str
    kind: Kind
    layouts: Mapping[str, Layout]
    constants: Mapping[str, Any] = field(default_factory=dict)
    # Columns to add or replace, worked out from the text of the others.
    derive: Callable[[pa.Table, FileHead], Mapping[str, Any]] = lambda rows, head: {}
    # Captures the release where the file states it.
    release_pattern: str = "(?!)"

    def recognise(self, head: FileHead) -> Recognised | None:
        for release, layout in self.layouts.items():
            if head.find(layout):
                return Recognised(
                    self.table, re.sub(CLOCK_TIME, "", head.stated(self.release_pattern) or release)
                )
        return None

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        for rows in read_rows(head, *self.layouts.values()):
            constants = {name: pa.repeat(value, len(rows)) for name, value in self.constants.items()}
            given = dict(zip(rows.column_names, rows.columns, strict=True))
            yield pa.table({**given, **constants, **self.derive(rows, head)})


def column(rows: pa.Table, name: str) -> pa.ChunkedArray:
    """A column that only some layouts have."""
    return rows[name] if name in rows.column_names else pa.chunked_array([pa.nulls(len(rows), TEXT)])


def holds(texts: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(texts, pattern, ignore_case=True).fill_null(False)


def reason_where(condition: pa.ChunkedArray, reason: str) -> pa.ChunkedArray:
    return pc.if_else(condition, reason, pa.scalar(None, TEXT))


def listed(*texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells of each row as one `;` list."""
    return pc.binary_join_element_wise(*texts, ";", null_handling="replace")


def locus(rows: pa.Table, head: FileHead) -> pa.ChunkedArray:
    """From the columns `chrom`, `start` and `end`."""
    start, end = (integers(rows, name, head.path).cast(TEXT) for name in ("start", "end"))
    return pc.binary_join_element_wise(rows["chrom"], pc.binary_join_element_wise(start, end, "-"), ":")
