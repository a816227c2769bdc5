"""Loading and exporting a synthetic release, beside the usual way of doing each."""

import argparse
from contextlib import closing

from measure import show, throwaway, timed

from circkg.core.build import Build
from circkg.core.schema import BINDS
from circkg.ingested import Ingested
from circkg.kg import statements
from circkg.kg.connection import Connection
from circkg.kg.export import Exporter
from circkg.synthetic.release import write_release
from circkg.synthetic.world import Size, make_world

BATCH = 10_000
MERGE = """UNWIND $rows AS row MATCH (c:CircRNA {id: row.start}) MATCH (m:MiRNA {id: row.end})
    MERGE (c)-[b:BINDS]->(m) SET b.score = row.score, b.circkg = true"""
EACH_EDGE = "MATCH (c:CircRNA)-[b:BINDS]->(m:MiRNA) RETURN c.id, m.id, b.score"


def bindings(connection: Connection, build: Build) -> list[tuple[str, float, float]]:
    edges = build.table(BINDS)

    def cleared() -> None:
        with connection.session(writes=True) as session:
            session.run("MATCH ()-[b:BINDS]->() CALL (b) { DELETE b } IN TRANSACTIONS").consume()

    def row_for_each_edge() -> int:
        with connection.session(writes=False) as session:
            return len(session.run(EACH_EDGE).to_df())

    (ours, export), (theirs, usual_export) = (
        timed(lambda: len(Exporter(connection).table(BINDS, len(edges)))),
        timed(row_for_each_edge),
    )
    assert ours == theirs == len(edges)
    cleared()
    _, load = timed(lambda: [connection.transact(batch.run) for batch in statements.add_edges(BINDS, edges)])
    cleared()
    _, usual_load = timed(
        lambda: [connection.write(MERGE, rows=b.to_pylist()) for b in edges.to_batches(BATCH)]
    )
    return [("bindings into a running server", load, usual_load), ("bindings out", export, usual_export)]


def measure(size: float) -> None:
    with throwaway() as kg:
        release = kg.workspace.home / "release"
        write_release(make_world(Size.scaled(size), seed=1), release)
        steps: list[tuple[str, float, float | None]] = [
            ("files to a graph that answers", timed(lambda: kg.ingest(data=release))[1], None),
            ("the whole snapshot out", timed(kg.snapshot)[1], None),
        ]
        build = Ingested.read(kg.workspace).build
        with closing(Connection(kg.workspace.server.start())) as connection:
            steps += bindings(connection, build)
        show(
            f"Synthetic release of size {size}, with {len(build.table(BINDS)):,} bindings; seconds",
            [
                {"step": name, "circkg": ours, "usual way": usual, "ratio": usual and usual / ours}
                for name, ours, usual in steps
            ],
        )


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sizes", nargs="*", type=float, default=[0.01, 0.1], help="1 is the real size")
    for size in arguments.parse_args().sizes:
        measure(size)
