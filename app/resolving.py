"""`resolve`: a row for each name."""

from collections.abc import Iterable

import pandas as pd

from circkg.ingest.names.resolution import UNKNOWN
from circkg.ingest.names.resolver import Resolver

COLUMNS = ["query", "id", "name", "rule", "candidates", "parents", "suggestions", "kept_as", "problem"]


def resolve_names(resolver: Resolver, kind: str, names: Iterable[str]) -> pd.DataFrame:
    def row(name: str) -> tuple[object, ...]:
        found = resolver.resolve(kind, name)
        return (
            name,
            found.id,
            found.id and resolver.name(kind, found.id),
            found.rule,
            list(found.candidates),
            list(found.related) if kind == "disease" else [],
            resolver.suggestions(kind, name) if found.rule == UNKNOWN else [],
            None if found.id else found.kept_as,
            found.problem or None,
        )

    names = list(names)
    rows = {name: row(name) for name in dict.fromkeys(names)}
    return pd.DataFrame([rows[name] for name in names], columns=COLUMNS, dtype=object)
