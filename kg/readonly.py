"""Users' Cypher, which may only read the graph."""

import re
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice
from threading import Thread
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from circkg.core.errors import CircKGError
from circkg.kg.connection import Connection

FORBIDDEN_OPERATORS = ("LoadCSV", "Show", "Terminate", "Transaction")
# A subquery inside CASE, a comprehension or reduce has no operator of its own, only these details.
FORBIDDEN_DETAILS = ("LOAD CSV", "ResolvedCall(")
ALLOWED_PROCEDURES = {
    "db.labels",
    "db.propertyKeys",
    "db.relationshipTypes",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.schema.visualization",
}
GRACE_SECONDS = 3


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    rows: int = 1_000_000


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    values: list[list[Any]]
    was_cut: bool
    # The nodes and edges among the values, to draw.
    graph: dict[str, list[dict[str, Any]]]


def read(connection: Connection, cypher: str, parameters: Mapping[str, object], limits: Limits) -> Rows:
    """Some queries ignore the server's time limit, so the client keeps a deadline as well."""
    outcome: Future[Rows] = Future()

    def work() -> None:
        try:
            outcome.set_result(_checked_read(connection, cypher, dict(parameters), limits))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return outcome.result(limits.seconds + GRACE_SECONDS)
    except TimeoutError:
        cause = f"The query ran past its limit of {limits.seconds:g} s. If Neo4j stays busy, restart it."
        raise CircKGError(cause) from None


def _checked_read(connection: Connection, cypher: str, parameters: dict[str, Any], limits: Limits) -> Rows:
    with connection.session(writes=False) as session:
        tx = session.begin_transaction(timeout=limits.seconds)
        try:
            summary = tx.run(f"EXPLAIN {cypher}", parameters).consume()
            if summary.query_type != "r" or summary.plan is None:
                raise CircKGError(
                    "Only a query that reads the graph can run here; use a Neo4j client to write."
                )
            for operator in _operators(summary.plan):
                _check(operator["operatorType"], operator.get("args", {}).get("Details", ""))
            result = tx.run(cypher, parameters)
            records = list(islice(result, limits.rows + 1))
            met: dict[Node | Relationship, None] = {}
            values = [[_plain(value, met) for value in record] for record in records[: limits.rows]]
            return Rows(list(result.keys()), values, len(records) > limits.rows, _drawn(met))
        finally:
            tx.close()


def _operators(plan: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield plan
    for child in plan.get("children", []):
        yield from _operators(child)


def _check(operator: str, details: str) -> None:
    if operator.startswith(FORBIDDEN_OPERATORS) or any(text in details for text in FORBIDDEN_DETAILS):
        raise CircKGError("A query may not read files or addresses, or administer the server.")
    if operator.startswith("ProcedureCall") and re.split(r"\(", details)[0] not in ALLOWED_PROCEDURES:
        raise CircKGError(f"A query may call only these procedures: {', '.join(sorted(ALLOWED_PROCEDURES))}.")


def _drawn(met: Collection[Node | Relationship]) -> dict[str, list[dict[str, Any]]]:
    def id_(node: Node) -> str:
        return str(node.get("id", node.element_id))

    edges = [(each.nodes[0], each, each.nodes[1]) for each in met if isinstance(each, Relationship)]
    nodes = {each for each in met if isinstance(each, Node)}
    return {
        "nodes": [
            {"id": id_(node), "name": str(node.get("name", "")), "type": min(node.labels, default="")}
            for node in nodes
        ],
        "edges": [
            {
                "source": id_(start),
                "target": id_(end),
                "type": edge.type,
                "score": _plain(edge.get("score"), {}),
            }
            for start, edge, end in edges
            if start is not None and end is not None and start in nodes and end in nodes
        ],
    }


def _plain(value: Any, met: dict[Node | Relationship, None]) -> Any:
    """As JSON values. A node or an edge is its properties, and a path is its nodes and edge types in turn."""
    if isinstance(value, Path):
        met.update(dict.fromkeys(value.relationships))
        steps = (
            (edge.type, _plain(node, met))
            for edge, node in zip(value.relationships, value.nodes[1:], strict=True)
        )
        return [_plain(value.start_node, met), *(item for pair in steps for item in pair)]
    if isinstance(value, Node | Relationship):
        met[value] = None
    if isinstance(value, Node | Relationship | dict):
        return {key: _plain(item, met) for key, item in value.items()}
    if isinstance(value, Date | DateTime | Time | Duration):
        return value.iso_format()
    if isinstance(value, list | Point):
        return [_plain(item, met) for item in value]
    return value.hex() if isinstance(value, bytes | bytearray) else value
