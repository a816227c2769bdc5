"""The Cypher that writes tables, derived from the schema. Values travel only as parameters.

A batch is parallel lists rather than a map for each row, and looks each node up once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.build import Build
from circkg.core.columns import distinct, run_offsets, whole
from circkg.core.errors import CircKGError
from circkg.core.schema import MODEL_RUN, NODE_TYPES, PREDICTED, NodeType, Relation, TableType
from circkg.kg.connection import Transaction

BATCH_CELLS, TILES = 30_000, 4
EDITED = "The graph was edited while circkg wrote to it. Run the command again."
# What circkg sets on an evidence edge besides the relation's own properties.
NOTED_PROPERTIES = ["circkg", "predicted_by", "predicted_in"]

CONSTRAINTS = [
    f"CREATE CONSTRAINT circkg_{label}_id IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
    for label in [
        "CircKG",
        *(name for kind in (*NODE_TYPES, MODEL_RUN) for name in (kind.name, *kind.labels.values())),
    ]
]
INDEXES = [
    f"CREATE INDEX circkg_{label}_{name} IF NOT EXISTS FOR (n:{label}) ON (n.{name})"
    for kind in NODE_TYPES
    for label in (kind.name, *kind.labels.values())
    for name in kind.indexed
]


@dataclass(frozen=True)
class Statement:
    cypher: str
    parameters: dict[str, Any]
    rows: int

    def run(self, tx: Transaction) -> None:
        """Each statement counts the rows that it reached, so that none is lost in silence."""
        (reached,) = tx.run(self.cypher, self.parameters).single(strict=True)
        if reached < self.rows:
            raise CircKGError(EDITED)


def put_nodes(kind: NodeType, nodes: pa.Table, *, all_new: bool = False) -> Iterator[Statement]:
    values = ", ".join(f"n.{name} = ${name}[i]" for name in kind.properties)
    labels = "".join(
        _if(f"${flag}[i]", f"SET n:{label}") + _if(f"NOT ${flag}[i]", f"REMOVE n:{label}")
        for flag, label in kind.labels.items()
    )
    cypher = f"""
        UNWIND range(0, size($id) - 1) AS i
        {"CREATE" if all_new else "MERGE"} (n:{kind.name} {{id: $id[i]}})
        SET n.circkg = true, {values} {"" if all_new else "REMOVE n.retired"} {labels}
        RETURN count(*)"""
    for batch in _batches(nodes):
        yield Statement(cypher, batch.to_pydict(), len(batch))


def retract_nodes(kind: NodeType, nodes: pa.Table) -> Iterator[Statement]:
    """A node that users have annotated, labelled or linked stays, marked `retired`."""
    found = f"UNWIND $id AS id MATCH (n:{kind.name} {{id: id, circkg: true}})"
    cypher = f"""
        {found}
        CALL {{ WITH n MATCH (n)-[r:PREDICTED {{circkg: true}}]-() {retracting(PREDICTED)} }}
        WITH n, EXISTS {{ (n)--() }}
            OR any(key IN keys(n) WHERE NOT key IN {["id", "circkg", "retired", *kind.properties]})
            OR any(label IN labels(n) WHERE NOT label IN {[kind.name, *kind.labels.values()]}) AS in_use
        {_if("in_use", "SET n.retired = true")} {_if("NOT in_use", "DELETE n")}
        RETURN count(*)"""
    for batch in _batches(nodes.select(["id"])):
        yield Statement(cypher, batch.to_pydict(), 0)


def add_edges(relation: Relation, edges: pa.Table) -> Iterator[Statement]:
    values = ", ".join(f"{name}: ${name}[j]" for name in relation.properties)
    return _on_edges(relation, edges, f"CREATE (a)-[:{relation.type} {{circkg: true, {values}}}]->(b)")


def change_edges(relation: Relation, edges: pa.Table) -> Iterator[Statement]:
    values = ", ".join(f"r.{name} = ${name}[j]" for name in relation.properties)
    return _on_edges(relation, edges, f"{_own_edge(relation)} SET {values}")


def retract_edges(relation: Relation, edges: pa.Table) -> Iterator[Statement]:
    keys = [name for name in edges.column_names if name in (*relation.keys, "model")]
    return _on_edges(relation, edges.select(keys), f"{_own_edge(relation)} {retracting(relation)}")


def retracting(relation: Relation) -> str:
    """Delete the edge `r`. One that users have annotated lives on as a `RETIRED` edge."""
    annotated = f"any(key IN keys(r) WHERE NOT key IN {[*NOTED_PROPERTIES, *relation.properties]})"
    keep = f"CREATE (source)-[kept:RETIRED]->(target) SET kept += properties(r), kept.was = '{relation.type}'"
    return f"WITH r, startNode(r) AS source, endNode(r) AS target {_if(annotated, keep)} DELETE r"


def revive_edges(relation: Relation) -> Statement:
    """Give users' annotations back to the edges that were retracted and are here again."""
    own = ", ".join(f".{name}" for name in relation.properties)
    cypher = f"""
        MATCH (a:{relation.start.name})-[kept:RETIRED {{circkg: true, was: '{relation.type}'}}]->(b)
        MATCH (a)-[r:{relation.type} {{circkg: true}}]->(b)
        {"WHERE r.model = kept.model" if relation is PREDICTED else ""}
        WITH kept, r, r {{{own}}} AS own
        SET r += properties(kept), r += own REMOVE r.was DELETE kept
        RETURN count(*)"""
    return Statement(cypher, {}, 0)


def restore_empty_lists(kind: TableType, build: Build) -> Iterator[Statement]:
    """The offline importer leaves them out."""
    pattern = (
        f"(x:{kind.name} {{id: id}})"
        if isinstance(kind, NodeType)
        else f"(:{kind.start.name} {{id: id}})-[x:{kind.type}]->()"
    )
    for name in (name for name, type_ in kind.properties.items() if pa.types.is_list(type_)):
        table = build.table(kind, [kind.keys[0], name])
        owners = table[kind.keys[0]].filter(pc.equal(pc.list_value_length(table[name]), 0))
        cypher = f"""UNWIND $ids AS id MATCH {pattern} WHERE x.circkg AND x.{name} IS NULL
            SET x.{name} = [] RETURN count(*)"""
        for batch in _batches(pa.table({"id": owners})):
            yield Statement(cypher, {"ids": distinct(batch["id"]).to_pylist()}, 0)


def _own_edge(relation: Relation) -> str:
    model = ", model: $model[j]" if relation is PREDICTED else ""
    return f"MATCH (a)-[r:{relation.type} {{circkg: true{model}}}]->(b)"


def _on_edges(relation: Relation, edges: pa.Table, action: str) -> Iterator[Statement]:
    cypher = f"""
        UNWIND range(0, size($ends) - 1) AS k
        MATCH (node:{relation.end.name} {{id: $ends[k]}})
        WITH node ORDER BY k
        WITH collect(node) AS ends WHERE size(ends) = size($ends)
        UNWIND range(0, size($starts) - 1) AS i
        MATCH (a:{relation.start.name} {{id: $starts[i]}})
        UNWIND range($offsets[i], $offsets[i + 1] - 1) AS j
        WITH a, j, ends[$end[j]] AS b
        {action}
        RETURN count(*)"""
    for batch in _tiles(edges):
        starts, ends = whole(batch["start"]), whole(batch["end"])
        offsets = run_offsets(starts.indices.to_numpy())
        used, end = np.unique(ends.indices.to_numpy(), return_inverse=True)
        parameters = {
            "starts": starts.dictionary.take(starts.indices.take(offsets[:-1])).to_pylist(),
            "offsets": offsets.tolist(),
            "ends": ends.dictionary.take(used).to_pylist(),
            "end": end.tolist(),
        }
        yield Statement(cypher, parameters | batch.drop_columns(list(relation.keys)).to_pydict(), len(batch))


def _tiles(edges: pa.Table) -> Iterator[pa.Table]:
    """Batches that share few starts and few ends, since each node costs a batch a lookup, a lock and a record."""
    for block in _batches(edges, TILES * BATCH_CELLS):
        by_end = np.argsort(whole(block["end"]).indices.to_numpy(), kind="stable")
        tiles = 1 + block.num_columns * len(block) // (BATCH_CELLS + 1)
        yield from (block.take(np.sort(tile)) for tile in np.array_split(by_end, tiles))


def _batches(table: pa.Table, cells: int = BATCH_CELLS) -> Iterator[pa.Table]:
    size = cells // max(table.num_columns, 3)
    return (table.slice(start, size) for start in range(0, len(table), size))


def _if(condition: str, update: str) -> str:
    return f" FOREACH (_ IN CASE WHEN {condition} THEN [1] ELSE [] END | {update})"
