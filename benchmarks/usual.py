"""The usual ways of loading and exporting a graph. Each is given tables whose names are already resolved."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import yaml

from circkg import CircKG
from circkg.core.build import Build
from circkg.core.schema import (
    BINDS,
    FLAG,
    INTEGER,
    MODEL_RELATIONS,
    NODE_TYPES,
    NUMBER,
    RELATIONS,
    TEXT,
    TableType,
)
from circkg.ingested import Ingested
from circkg.kg import statements
from circkg.kg.connection import Connection
from circkg.kg.server.offline import import_store

BATCH = 10_000
TYPES = {TEXT: "str", INTEGER: "long", NUMBER: "double", FLAG: "bool"}


def batches(build: Build, kind: TableType) -> Iterator[list[dict[str, Any]]]:
    table = build.table(kind)
    # As in circBank's file. Sorting them by circRNA is part of circkg's way.
    table = (
        table.take(np.lexsort([np.random.default_rng(0).random(len(table)), -table["score"].to_numpy()]))
        if kind is BINDS
        else table
    )
    for batch in table.to_batches(BATCH):
        # Arrow turns dictionary columns into Python slowly, which is no fault of the baseline.
        columns = [
            each.dictionary_decode() if pa.types.is_dictionary(each.type) else each for each in batch.columns
        ]
        yield pa.record_batch(columns, batch.column_names).to_pylist()


def merge_rows(connection: Connection, build: Build) -> None:
    """Batches of rows, with UNWIND and MERGE."""
    for constraint in statements.CONSTRAINTS:
        connection.write(constraint)
    for kind in NODE_TYPES:
        for rows in batches(build, kind):
            connection.write(
                f"UNWIND $rows AS row MERGE (x:{kind.name} {{id: row.id}}) SET x += row", rows=rows
            )
    for relation in RELATIONS:
        values = ", ".join(f"x.{name} = row.{name}" for name in relation.properties)
        cypher = f"""UNWIND $rows AS row
            MATCH (a:{relation.start.name} {{id: row.start}}) MATCH (b:{relation.end.name} {{id: row.end}})
            MERGE (a)-[x:{relation.type}]->(b) SET {values}"""
        for rows in batches(build, relation):
            connection.write(cypher, rows=rows)


def row_for_each_edge(connection: Connection) -> int:
    """What a snapshot holds, as DataFrames. Returns the number of edges."""
    with connection.session(writes=False) as session:
        for kind in NODE_TYPES:
            values = ", ".join(f"x.{name}" for name in kind.properties)
            session.run(f"MATCH (x:{kind.name}) RETURN x.id, {values}").to_df()
        edges = 0
        for relation in MODEL_RELATIONS:
            values = ", ".join(
                f"x.{name}" for name in relation.properties if name not in ("sources", "pmids")
            )
            edges += len(
                session.run(
                    f"MATCH (a:{relation.start.name})-[x:{relation.type}]->(b) RETURN a.id, b.id, {values}"
                ).to_df()
            )
    return edges


def biocypher_then_admin(source: CircKG, target: CircKG) -> None:
    """BioCypher writes CSV, and neo4j-admin imports it with the arguments that BioCypher gives."""

    def write_files(folder: Path) -> list[str]:
        folder.mkdir()
        _configure_biocypher(folder)
        # In a process of its own, because BioCypher reads its settings from the working folder at import.
        subprocess.run(
            [sys.executable, __file__, source.workspace.home], cwd=folder, check=True, capture_output=True
        )
        script = (folder / "out" / "neo4j-admin-import-call.sh").read_text()
        call = next(line for line in script.splitlines() if "database import full" in line)
        wanted = (
            each for each in shlex.split(call) if re.match("--(nodes|relationships|array-delimiter)=", each)
        )
        return [each.replace(f"{folder}/", "") for each in wanted]

    import_store(target.workspace.server, write_files)
    with closing(Connection(target.workspace.server.start())) as connection:
        connection.transact(
            lambda tx: [tx.run(each).consume() for each in statements.CONSTRAINTS + statements.INDEXES]
        )
        connection.read("CALL db.awaitIndexes(600)")


def _configure_biocypher(folder: Path) -> None:
    def entry(kind: TableType, **rest: str) -> dict[str, object]:
        types = {
            name: TYPES[type_.value_type] + "[]" if pa.types.is_list(type_) else TYPES[type_]
            for name, type_ in kind.properties.items()
        }
        return {"input_label": kind.name, "properties": types, **rest}

    schema = {kind.name: entry(kind, represented_as="node") for kind in NODE_TYPES}
    for relation in RELATIONS:
        schema[relation.name.replace("-", " ")] = entry(
            relation, represented_as="edge", label_as_edge=relation.type
        )
    # With no head ontology it fetches nothing, and with no log it is at its fastest.
    own = {"head_ontology": None, "log_to_disk": False, "debug": False, "output_directory": "out"}
    config = {
        "biocypher": own | {"schema_config_path": "schema.yaml"},
        "neo4j": {"file_format": "csv", "labels_order": "Leaves"},
    }
    (folder / "schema.yaml").write_text(yaml.safe_dump(schema))
    (folder / "biocypher_config.yaml").write_text(yaml.safe_dump(config))


def _write_with_biocypher(build: Build) -> None:
    from biocypher import BioCypher

    writer = BioCypher()
    writer.write_nodes(
        (row.pop("id"), kind.name, row)
        for kind in NODE_TYPES
        for rows in batches(build, kind)
        for row in rows
    )
    writer.write_edges(
        (None, row.pop("start"), row.pop("end"), relation.name, row)
        for relation in RELATIONS
        for rows in batches(build, relation)
        for row in rows
    )
    writer.write_import_call()


if __name__ == "__main__":
    _write_with_biocypher(Ingested.read(CircKG(sys.argv[1]).workspace).build)
