"""The graph while it is being put together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.core.schema import LOCAL_PREFIX, NodeType, Relation
from circkg.ingest.ledger import Ledger
from circkg.ingest.names.resolution import Resolution
from circkg.ingest.names.resolver import Resolver


class Draft:
    def __init__(self, ledger: Ledger, resolver: Resolver) -> None:
        self.ledger, self.resolver, self.parts, self.index = ledger, resolver, ledger.parts, resolver.index
        # Properties by id. A node is in the graph once it is here.
        self.nodes: dict[NodeType, dict[str, dict[str, Any]]] = defaultdict(dict)
        # What reference tables know of nodes that enter the graph only when a row names them.
        self.described: dict[str, dict[str, Any]] = {}
        # Frames with `start` and `end`, and either the relation's properties or one claim to a line.
        self.edges: dict[Relation, list[pd.DataFrame]] = defaultdict(list)

    def node(self, kind: NodeType, id_: str, name: str, **properties: Any) -> str:
        """Add the node if it is new. A node with no public name collects its spellings as aliases."""
        nodes = self.nodes[kind]
        if id_ not in nodes:
            nodes[id_] = {"name": name, "aliases": [], **self.described.get(id_, {})}
        node = nodes[id_]
        if id_.startswith(LOCAL_PREFIX) and name != node["name"]:
            node["name"], *node["aliases"] = sorted({name, node["name"], *node["aliases"]})
        node.update(properties)
        return id_

    def link(self, relation: Relation, pairs: Iterable[tuple[str, str]], **properties: Any) -> None:
        self.edges[relation].append(
            pd.DataFrame(list(pairs), columns=["start", "end"], dtype="str").assign(**properties)
        )


def per_distinct(rows: pd.DataFrame, columns: Sequence[str], work: Callable[..., Any]) -> pd.Series:
    """`work(*cells)` for each row, called once for each distinct combination. An empty cell is ""."""
    cells = rows[list(columns)].fillna("")
    codes = cells.groupby(list(columns), sort=False).ngroup().to_numpy()
    firsts = cells.iloc[np.unique(codes, return_index=True)[1]]
    results = np.empty(len(firsts), object)
    for place, values in enumerate(zip(*(firsts[column].tolist() for column in columns), strict=True)):
        results[place] = work(*values)
    return pd.Series(results[codes], index=rows.index, dtype=object)


def node_ids(resolutions: pd.Series) -> pd.Series:
    return pd.Series([found.node for found in resolutions.tolist()], index=resolutions.index, dtype="str")


def is_public(ids: pd.Series) -> pd.Series:
    return ~ids.str.startswith(LOCAL_PREFIX)


def remark(found: Resolution) -> str:
    """What a user should know about how a name was loaded; nothing where all is well."""
    if found.problem:
        return f"contradicts itself: {found.problem}; loaded as {found.node}"
    if found.id:
        return ""
    more = f" and {len(found.candidates) - 5} more" if len(found.candidates) > 5 else ""
    candidates = f" between {', '.join(found.candidates[:5])}{more}" if found.candidates else ""
    return f"{found.rule}{candidates}; kept as {found.node}"


def records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dictionaries, with None for an empty cell."""
    return pa.Table.from_pandas(rows, preserve_index=False).to_pylist()
