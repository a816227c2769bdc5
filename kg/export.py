"""Reading circkg's own tables out of Neo4j, as columns rather than a row for each edge."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.core.build import canonical
from circkg.core.progress import step
from circkg.core.schema import INTEGER, TEXT, NodeType, Relation, TableType
from circkg.kg.connection import Connection

ROWS_A_READ = 50_000
SESSIONS = 2


class Exporter:
    """Valid for as long as no node is added or removed, since it remembers Neo4j's node numbers."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._nodes = cache(self._read_node_numbers)

    def table(self, kind: TableType, expected_rows: int, model: str | None = None) -> pa.Table:
        """`expected_rows` only sizes the reads. `model` picks one model's predictions."""
        numbers = self._nodes(kind if isinstance(kind, NodeType) else kind.start)[0]
        if not len(numbers) or not expected_rows:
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
        with (
            step(f"Exporting {kind.name}", expected_rows, quiet=reads == 1) as advance,
            ThreadPoolExecutor(SESSIONS) as pool,
        ):
            for table in pool.map(read, np.array_split(numbers.to_numpy(), reads)):
                tables.append(table)
                advance(len(table))
        joined = pa.concat_tables(tables)
        return canonical(kind, joined if isinstance(kind, NodeType) else self._with_ids(kind, joined))

    def _read_node_numbers(self, kind: NodeType) -> tuple[pd.Index, pa.Array]:
        own = f"MATCH (n:{kind.name}) WHERE n.circkg AND n.retired IS NULL AND n.id IS NOT NULL"
        ((numbers, ids),) = self._connection.read(f"{own} RETURN collect(id(n)), collect(n.id)")
        return pd.Index(numbers, dtype="int64"), pa.array(ids, TEXT)

    def _read_nodes(self, kind: NodeType, numbers: list[int]) -> pa.Table:
        values = {name: f"x.{name}" for name in ("id", *kind.properties)}
        values |= {flag: f"x:{label}" for flag, label in kind.labels.items()}
        return self._columns(
            "UNWIND $numbers AS number MATCH (x) WHERE id(x) = number", values, kind.schema, numbers=numbers
        )

    def _read_edges(self, relation: Relation, numbers: list[int], model: str | None) -> pa.Table:
        match = f"""UNWIND $numbers AS number MATCH (a) WHERE id(a) = number
            MATCH (a)-[x:{relation.type}]->() WHERE x.circkg {"AND x.model = $model" if model else ""}"""
        values = {"start": "id(startNode(x))", "end": "id(endNode(x))"} | {
            name: f"x.{name}" for name in relation.properties
        }
        schema = pa.schema({"start": INTEGER, "end": INTEGER, **relation.properties})
        return self._columns(match, values, schema, numbers=numbers, model=model)

    def _columns(
        self, match: str, values: dict[str, str], schema: pa.Schema, **parameters: object
    ) -> pa.Table:
        # A comprehension keeps the nulls that `collect` would drop.
        lists = ", ".join(f"[x IN found | ({value})] AS {name}" for name, value in values.items())
        (columns,) = self._connection.read(f"{match} WITH collect(x) AS found RETURN {lists}", **parameters)
        return pa.table(columns, schema=schema)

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
