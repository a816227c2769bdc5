"""How a source says which columns it wants."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

Columns = dict[str, list[int]]
"""For each field, the positions of the columns that could hold it. More than one is an ambiguity."""


class Layout(Protocol):
    @property
    def has_header(self) -> bool: ...

    def match(self, cells: Sequence[str]) -> Columns | None:
        """The columns, if these cells are the header (or, without one, a row) of this layout."""


@lru_cache(maxsize=65536)
def header_key(cell: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.casefold())


@dataclass(frozen=True)
class Headed:
    """Columns found by name. A field's spellings are separated by `|`, best first."""

    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)
    # Headers that are not read, but tell this file from others.
    marks: Sequence[str] = ()

    has_header = True

    def match(self, cells: Sequence[str]) -> Columns | None:
        keys = [header_key(cell) for cell in cells]

        def places(spellings: str) -> list[int]:
            best = next((key for key in map(header_key, spellings.split("|")) if key in keys), None)
            return [place for place, key in enumerate(keys) if key == best]

        if not all(places(spellings) for spellings in (*self.required.values(), *self.marks)):
            return None
        return {name: places(spellings) for name, spellings in {**self.optional, **self.required}.items()}


@dataclass(frozen=True)
class Headerless:
    """Columns by position, for files that have no header and are known by the shape of a row."""

    positions: Mapping[str, int]
    is_row: Callable[[Sequence[str]], object]

    has_header = False

    def match(self, cells: Sequence[str]) -> Columns | None:
        if len(cells) <= max(self.positions.values()) or not self.is_row(cells):
            return None
        return {name: [place] for name, place in self.positions.items()}
