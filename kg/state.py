"""The `CircKG` node: who owns the graph, and which tables it is known to hold."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from circkg.core.errors import CircKGError
from circkg.core.schema import TABLE_TYPES, NodeType, TableType
from circkg.core.storage import FORMAT_VERSION, check_format
from circkg.kg.connection import Connection

LOADING, READY = "loading", "ready"
# Stands for the build, until what the offline importer left out has been written.
IMPORTED = "imported"
STATE_ID = "circkg:graph"
NODE = f"(state:CircKG {{id: '{STATE_ID}'}})"


@dataclass(frozen=True)
class State:
    workspace: str
    state: str
    build: str
    # For each table that is whole: its digest, and Neo4j's count when it was written.
    tables: dict[str, tuple[str, int]]


def read_state(connection: Connection) -> State | None:
    for (node,) in connection.read(f"MATCH {NODE} RETURN properties(state)"):
        check_format(node["format"], "The graph")
        tables = {name: (digest, count) for name, (digest, count) in json.loads(node["tables"]).items()}
        return State(node["workspace"], node["state"], node["build"], tables)
    return None


def check_owner(state: State | None, workspace: str) -> None:
    if state and state.workspace != workspace:
        raise CircKGError(
            f"This graph belongs to another workspace ({state.workspace}), so this one may only read it. "
            "Use that workspace with --home, or another Neo4j database."
        )


def state_properties(state: State) -> dict[str, object]:
    return asdict(state) | {
        "name": "circkg",
        "format": FORMAT_VERSION,
        "tables": json.dumps(state.tables, sort_keys=True),
    }


def write_state(connection: Connection, state: State) -> None:
    written = connection.write(
        f"""
        MERGE {NODE} ON CREATE SET state.workspace = $own.workspace
        WITH state WHERE state.workspace = $own.workspace
        SET state += $own, state.circkg = true, state.aliases = []
        RETURN true""",
        own=state_properties(state),
    )
    if not written:
        check_owner(read_state(connection), state.workspace)


def counts(connection: Connection, kinds: Iterable[TableType] = TABLE_TYPES) -> dict[str, int]:
    """Neo4j's own counters, users' additions included. One that has moved means a table was edited by hand."""
    patterns = {
        kind.name: f"(x:{kind.name})"
        if isinstance(kind, NodeType)
        else f"(:{kind.start.name})-[x:{kind.type}]->()"
        for kind in kinds
    }
    queries = (
        f"MATCH {pattern} WITH count(x) AS n RETURN '{name}' AS name, n" for name, pattern in patterns.items()
    )
    return dict(connection.read(" UNION ALL ".join(queries)))
