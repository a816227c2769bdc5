"""A draft's nodes and edges as tables of the schema."""

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.core.columns import whole
from circkg.core.schema import FLAG, NodeType, Relation
from circkg.ingest.tables.draft import Draft

CLAIM = ["source", "pmid", "effect"]


def node_table(draft: Draft, kind: NodeType) -> pa.Table:
    nodes = draft.nodes[kind]
    columns = {"id": pa.array(nodes, pa.string())}
    for field in list(kind.schema)[1:]:
        values = [node.get(field.name) for node in nodes.values()]
        if field.name == "aliases":
            values = [sorted(set(aliases)) if aliases else [] for aliases in values]
        column = pa.array(values, field.type)
        columns[field.name] = (
            column.fill_null(False) if field.type == FLAG and field.name != "mature" else column
        )
    return pa.table(columns)


def edge_table(draft: Draft, relation: Relation) -> pa.Table:
    columns = ["start", "end", *(CLAIM if relation.has_claims else relation.properties)]
    frames = [frame[columns] for frame in draft.edges[relation] if len(frame)]
    if not frames:
        return relation.schema.empty_table()
    lines = pd.concat(frames, ignore_index=True)
    if relation.has_claims:
        return _one_edge_a_pair(lines)
    return pa.Table.from_pandas(lines.drop_duplicates(["start", "end"]), preserve_index=False)


def _one_edge_a_pair(claims: pd.DataFrame) -> pa.Table:
    claims = claims.assign(edge=claims.groupby(["start", "end"]).ngroup())
    edges = claims.drop_duplicates("edge").sort_values("edge")

    def lists(lines: pd.DataFrame, *names: str) -> list[pa.Array]:
        lines = lines[["edge", *names]].drop_duplicates().sort_values(["edge", *names])
        offsets = np.searchsorted(lines["edge"].to_numpy(), np.arange(len(edges) + 1)).astype(np.int32)
        return [pa.ListArray.from_arrays(offsets, whole(pa.array(lines[name]))) for name in names]

    return pa.table(
        {
            "start": pa.array(edges["start"]),
            "end": pa.array(edges["end"]),
            **{f"claim_{name}s": column for name, column in zip(CLAIM, lists(claims, *CLAIM), strict=True)},
            "sources": lists(claims, "source")[0],
            "pmids": lists(claims[claims["pmid"] != 0], "pmid")[0],
        }
    )
