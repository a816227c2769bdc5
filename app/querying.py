"""`query`: read-only Cypher, or a named query."""

from collections.abc import Mapping

import pandas as pd

from circkg.core.errors import CircKGError
from circkg.kg.library import is_name, named_queries
from circkg.kg.readonly import Limits, Rows
from circkg.workspace import Workspace


def read(workspace: Workspace, cypher: str, parameters: Mapping[str, object], limits: Limits) -> Rows:
    if is_name(cypher):
        library, name = named_queries(), cypher.strip().removesuffix(".cypher").replace("-", "_")
        if name not in library:
            raise CircKGError(
                f"There is no query named {cypher!r}. The named queries are {', '.join(library)}."
            )
        cypher = library[name]
    with workspace.graph() as graph:
        return graph.read(cypher, parameters, limits)


def query(workspace: Workspace, cypher: str, parameters: Mapping[str, object]) -> pd.DataFrame:
    limits = Limits(workspace.settings.query.seconds, workspace.settings.query.rows)
    rows = read(workspace, cypher, parameters, limits)
    if rows.was_cut:
        raise CircKGError(
            f"The result has more than {limits.rows:,} rows. Add a LIMIT, or raise query.rows in circkg.toml."
        )
    table = pd.DataFrame(rows.values, columns=rows.columns, dtype=object)
    # A column with a null keeps its values as they came, so that integers do not become floats.
    return table.assign(
        **{name: column.infer_objects() for name, column in table.items() if column.notna().all()}
    )
