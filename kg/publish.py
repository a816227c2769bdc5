"""Replacing one model's predictions in one transaction."""

import json
from dataclasses import asdict
from itertools import chain
from typing import Any

import pyarrow as pa

from circkg.core.build import canonical
from circkg.core.difference import difference
from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.core.run import Run
from circkg.core.schema import MODEL_RUN, PREDICTED
from circkg.kg import statements
from circkg.kg.connection import Connection, Transaction
from circkg.kg.export import Exporter
from circkg.kg.readers import between_commits, lower_flag, raise_flag

# A larger transaction outgrows a heap of 1 GB.
MAX_EDGES = 100_000


def publish(connection: Connection, run: Run, edges: pa.Table) -> bool:
    """`edges` has `PREDICTED`'s columns but `model` and `run`. Returns whether anything had to change."""
    if len(edges) > MAX_EDGES:
        raise CircKGError(f"A model can publish up to {MAX_EDGES:,} edges, not {len(edges):,}.")
    edges = edges.append_column("model", pa.repeat(run.model, len(edges)))
    new = canonical(PREDICTED, edges.append_column("run", pa.repeat(run.id, len(edges))))
    # A commit that outlives its killed writer must end before its edges are read.
    runs = [node["id"] for node in model_runs(connection) if node["model"] == run.model]
    ((held,),) = connection.read("MATCH ()-[r:PREDICTED]->() RETURN count(r)")
    changes = difference(PREDICTED, Exporter(connection).table(PREDICTED, held, run.model), new)
    if runs == [run.id] and not changes.size:
        return False

    node = asdict(run) | {name: json.dumps(getattr(run, name)) for name in ("settings", "metrics")}
    nodes = pa.Table.from_pylist([node | {"name": run.model, "aliases": []}], MODEL_RUN.schema)
    earlier = pa.table({"id": pa.array([id_ for id_ in runs if id_ != run.id], pa.string())})

    def replace(tx: Transaction) -> None:
        # Pairs that stay are updated in place, so that other clients never find them missing.
        for statement in chain(
            statements.retract_edges(PREDICTED, changes.retracted),
            statements.change_edges(PREDICTED, changes.changed),
            statements.add_edges(PREDICTED, changes.added),
            [statements.revive_edges(PREDICTED)],
            statements.put_nodes(MODEL_RUN, nodes),
            statements.retract_nodes(MODEL_RUN, earlier),
        ):
            statement.run(tx)
        raise_flag(connection)

    with step(f"Publishing {len(new):,} predictions of {run.model}"):
        connection.transact(replace)
        lower_flag(connection)
    return True


def model_runs(connection: Connection) -> list[dict[str, Any]]:
    """The published run of each model."""
    cypher = "MATCH (n:ModelRun {circkg: true}) WHERE n.retired IS NULL RETURN properties(n) ORDER BY n.id"
    return [node for (node,) in between_commits(connection, lambda: connection.read(cypher))]
