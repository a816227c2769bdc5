"""Bringing the graph from whatever it holds to a `Build`, by writing only the difference."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa

from circkg.core.build import Build, read_table
from circkg.core.difference import Difference, difference
from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.core.schema import NODE_TYPES, PREDICTED, RELATIONS, TABLE_TYPES, NodeType, Relation, TableType
from circkg.core.threads import in_threads
from circkg.kg import statements
from circkg.kg.connection import Connection, InterruptionError
from circkg.kg.export import Exporter
from circkg.kg.readers import changing_predictions
from circkg.kg.state import IMPORTED, LOADING, READY, State, check_owner, counts, read_state, write_state

# A prediction is no longer one once its pair is reported, for the disease or for a subtype.
_CONFIRMED = """
    MATCH (c:CircRNA)-[evidence:ASSOCIATED_WITH {circkg: true}]->(:Disease)-[:IS_A*0.. {circkg: true}]->(d:Disease)
    WITH DISTINCT c, evidence, d
    MATCH (c)-[r:PREDICTED {circkg: true}]->(d)"""
_NOTE_CONFIRMED = f"""{_CONFIRMED}
    WITH DISTINCT evidence, r.model AS model, r.run AS run ORDER BY run
    WHERE NOT run IN coalesce(evidence.predicted_in, [])
    WITH evidence, collect(model) AS models, collect(run) AS runs
    SET evidence.predicted_by = coalesce(evidence.predicted_by, []) + models,
        evidence.predicted_in = coalesce(evidence.predicted_in, []) + runs"""
_WITHDRAW_CONFIRMED = f"{_CONFIRMED} WITH DISTINCT r {statements.retracting(PREDICTED)} RETURN count(*)"


@dataclass(frozen=True)
class Changes:
    # Added, changed and retracted rows, for each table that had any.
    tables: dict[str, tuple[int, int, int]]
    confirmed_predictions: int = 0


def apply(connection: Connection, new: Build, workspace: str) -> Changes:
    state = read_state(connection)
    check_owner(state, workspace)
    held = counts(connection)
    # A table that a crash left half-written, or that was edited by hand, is read back instead of trusted.
    trusted = {
        name: entry for name, entry in (state.tables if state else {}).items() if entry[1] == held.get(name)
    }
    pending = [kind for kind in TABLE_TYPES if trusted.get(kind.name, [None])[0] != new.digests[kind.name]]
    if not pending and state and state.state == READY:
        return Changes({})

    if state and state.build == IMPORTED:
        _declare(connection, statements.CONSTRAINTS)
        for kind in TABLE_TYPES:
            _write(connection, kind, 0, statements.restore_empty_lists(kind, new))
    exporter = Exporter(connection)
    differences: dict[TableType, Difference] = {}
    for kind in pending:
        stored = new.store.path(trusted.pop(kind.name)[0]) if kind.name in trusted else None
        old = read_table(stored) if stored and stored.exists() else None
        if old is None or old.column_names != kind.schema.names:
            old = exporter.table(kind, held[kind.name])
        differences[kind] = difference(kind, old, new.table(kind))
        if isinstance(kind, NodeType) and held[kind.name] > len(old):
            _refuse_users_nodes(connection, kind, differences[kind].added)

    def record(progress: str, whole: Mapping[str, int]) -> None:
        trusted.update({name: (new.digests[name], count) for name, count in whole.items()})
        write_state(connection, State(workspace, progress, new.id, trusted))

    with step("Updating the graph"):
        _declare(connection, statements.CONSTRAINTS)
    record(LOADING, {})
    node_types = [kind for kind in NODE_TYPES if kind in differences]
    for node_type in node_types:
        nodes = pa.concat_tables([differences[node_type].added, differences[node_type].changed])
        _write(
            connection,
            node_type,
            len(nodes),
            statements.put_nodes(node_type, nodes, all_new=not held[node_type.name]),
        )
    for relation in RELATIONS:
        if edges := differences.get(relation):
            expected = held[relation.name] + len(edges.added) - len(edges.retracted)
            _write_edges(connection, relation, edges, expected)
            record(LOADING, {relation.name: expected})
    with changing_predictions(connection):
        connection.write(_NOTE_CONFIRMED)
        ((confirmed,),) = connection.write(_WITHDRAW_CONFIRMED)
        for node_type in node_types:
            for statement in statements.retract_nodes(node_type, differences[node_type].retracted):
                connection.transact(statement.run)
    _declare(connection, statements.INDEXES)
    connection.read("CALL db.awaitIndexes(600)")
    record(READY, counts(connection, node_types) if node_types else {})
    sizes = {
        kind.name: (len(d.added), len(d.changed), len(d.retracted))
        for kind, d in differences.items()
        if d.size
    }
    return Changes(sizes, confirmed)


def _write_edges(connection: Connection, relation: Relation, edges: Difference, expected: int) -> None:
    work = chain(
        statements.retract_edges(relation, edges.retracted),
        statements.change_edges(relation, edges.changed),
        statements.add_edges(relation, edges.added),
    )
    _write(connection, relation, edges.size, work)
    if connection.read("MATCH ()-[r:RETIRED]->() RETURN count(r)") != [[0]]:
        connection.transact(statements.revive_edges(relation).run)
    # A batch whose writer was cut off can still commit, after the table was read back.
    if counts(connection, [relation])[relation.name] != expected:
        raise InterruptionError(statements.EDITED)


def _declare(connection: Connection, declarations: list[str]) -> None:
    connection.transact(lambda tx: [tx.run(declaration).consume() for declaration in declarations])


def _write(connection: Connection, kind: TableType, rows: int, work: Iterable[statements.Statement]) -> None:
    """Two transactions at once. No row is in both, and the driver repeats one that deadlocks on a node."""

    def commit(statement: statements.Statement) -> int:
        connection.transact(statement.run)
        return statement.rows

    with step(f"Writing {kind.name}", rows, quiet=rows < 10_000) as advance:
        for written in in_threads(commit, work):
            advance(written)


def _refuse_users_nodes(connection: Connection, kind: NodeType, added: pa.Table) -> None:
    ((theirs,),) = connection.read(
        f"MATCH (n:{kind.name}) WHERE NOT coalesce(n.circkg, false) RETURN collect(n.id)"
    )
    if shared := sorted(set(map(str, theirs)).intersection(added["id"].to_pylist())):
        raise CircKGError(
            f"The graph has {len(shared)} {kind.name} node(s) that circkg did not write, with ids that it needs, "
            f"such as {shared[0]}. Give them other ids, or set circkg = true on them to let circkg manage them."
        )
