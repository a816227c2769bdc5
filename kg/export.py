"""Reading circkg's own tables out of Neo4j, as columns rather than a row for each edge."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.build import canonical
from circkg.core.progress import step
from circkg.core.schema import FLAG, INTEGER, NUMBER, TEXT, NodeType, Relation, TableType
from circkg.core.threads import in_threads
from circkg.kg.connection import Connection

ROWS_A_READ = 50_000
SESSIONS = 3
# `collect` drops nulls, so an edge's missing value travels as one of these, or as an empty list.
BLANKS = {NUMBER: "NaN", INTEGER: "0", TEXT: "''", FLAG: "false"}


class Exporter:
    """Valid for as long as no node is added or removed, since it remembers Neo4j's node numbers."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._nodes = cache(self._read_node_numbers)

    def table(self, kind: TableType, expected_rows: int, model: str | None = None) -> pa.Table:
        """`expected_rows` only sizes the reads. `model` picks one model's predictions."""
        if (
            not expected_rows
            or (numbers := self._nodes(kind if isinstance(kind, NodeType) else kind.start)[0]).empty
        ):
            return kind.schema.empty_table()
        if isinstance(kind, Relation):
            self._nodes(kind.end)

        def read(some: np.ndarray) -> pa.Table:
            ids = some.tolist()
            return (
                self._read_nodes(kind, ids)
                if isinstance(kind, NodeType)
                else self._read_edges(kind, ids, model)
            )

        reads = min(expected_rows // ROWS_A_READ + 1, len(numbers))
        tables = []
        with step(f"Exporting {kind.name}", expected_rows, quiet=reads == 1) as advance:
            for table in in_threads(read, np.array_split(numbers.to_numpy(), reads), SESSIONS):
                tables.append(table)
                advance(len(table))
        joined = pa.concat_tables(tables)
        return canonical(kind, joined if isinstance(kind, NodeType) else self._with_ids(kind, joined))

    def _read_node_numbers(self, kind: NodeType) -> tuple[pd.Index, pa.Array]:
        own = f"MATCH (n:{kind.name}) WHERE n.circkg AND n.retired IS NULL AND n.id IS NOT NULL"
        ((numbers, ids),) = self._connection.read(f"{own} RETURN collect(id(n)), collect(n.id)")
        return pd.Index(numbers, dtype="int64"), pa.array(ids, TEXT)

    def _read_nodes(self, kind: NodeType, numbers: list[int]) -> pa.Table:
        values = [f"x.{name}" for name in ("id", *kind.properties)] + [
            f"x:{label}" for label in kind.labels.values()
        ]
        # A comprehension keeps nulls, which many of a node's properties can be.
        lists = ", ".join(f"[x IN found | ({value})]" for value in values)
        return self._columns(f"WITH collect(a) AS found RETURN {lists}", kind.schema, numbers=numbers)

    def _read_edges(self, relation: Relation, numbers: list[int], model: str | None) -> pa.Table:
        values = (
            f"coalesce(x.{name}, {BLANKS.get(type_, '[]')})" for name, type_ in relation.properties.items()
        )
        lists = ", ".join(f"collect({value})" for value in ("number", "id(b)", *values))
        cypher = f"""MATCH (a)-[x:{relation.type}]->(b) WHERE x.circkg {"AND x.model = $model" if model else ""}
            RETURN {lists}"""
        schema = pa.schema({"start": INTEGER, "end": INTEGER, **relation.properties})
        return self._columns(cypher, schema, numbers=numbers, model=model)

    def _columns(self, cypher: str, schema: pa.Schema, **parameters: object) -> pa.Table:
        (columns,) = self._connection.read(
            f"UNWIND $numbers AS number MATCH (a) WHERE id(a) = number {cypher}", **parameters
        )
        arrays = [pa.array(column, field.type) for column, field in zip(columns, schema, strict=True)]
        return pa.table(
            [pc.if_else(pc.is_nan(each), None, each) if each.type == NUMBER else each for each in arrays],
            schema=schema,
        )

    def _with_ids(self, relation: Relation, edges: pa.Table) -> pa.Table:
        ends = {"start": self._nodes(relation.start), "end": self._nodes(relation.end)}
        codes = {
            key: numbers.get_indexer(edges[key].to_numpy()).astype(np.int32)
            for key, (numbers, _) in ends.items()
        }
        is_own = codes["end"] >= 0
        edges = edges.filter(is_own)
        for place, (key, (_, ids)) in enumerate(ends.items()):
            edges = edges.set_column(place, key, pa.DictionaryArray.from_arrays(codes[key][is_own], ids))
        return edges
