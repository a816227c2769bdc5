from contextlib import closing

import pyarrow as pa
import pytest
from builds import Built, dump
from hypothesis import given, settings
from hypothesis import strategies as st

from circkg import CircKGError
from circkg.core.build import Build, TableStore, canonical
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, GENE, TABLE_TYPES
from circkg.core.snapshot import Snapshot
from circkg.kg import statements
from circkg.kg.bulk import import_build
from circkg.kg.connection import Connection, InterruptionError
from circkg.kg.export import Exporter
from circkg.kg.graph import Graph

NASTY = "x'}) DETACH DELETE n //\"\\ é"


@pytest.fixture
def graph(neo4j, shared_address):
    with closing(Graph(shared_address, "mine")) as graph:
        yield graph


def make(folder, pairs, genes=None):
    """`pairs` maps (circRNA, disease) to its PMIDs, and `genes` maps an id to whether it is a lncRNA."""
    rows = {
        CIRCRNA: [
            {"id": id_, "name": id_, "aliases": [], "catalogue": True} for id_ in {c for c, _ in pairs}
        ],
        DISEASE: [{"id": id_, "name": NASTY, "aliases": [NASTY]} for id_ in {d for _, d in pairs}],
        GENE: [
            {"id": id_, "name": id_, "aliases": [], "lncrna": flag} for id_, flag in (genes or {}).items()
        ],
        CIRCRNA_DISEASE: [
            {"start": c, "end": d, "pmids": pmids, "sources": ["s"], "claim_pmids": pmids or [0]}
            | dict.fromkeys(["claim_sources", "claim_effects"], ["s"] * max(len(pmids), 1))
            for (c, d), pmids in pairs.items()
        ],
    }
    store = TableStore(folder)
    tables = {
        kind.name: canonical(kind, pa.Table.from_pylist(rows.get(kind, []), kind.schema))
        for kind in TABLE_TYPES
    }
    return Build(store, {name: store.put(table) for name, table in tables.items()})


def holds(connection, build):
    exporter = Exporter(connection)
    return all(exporter.table(kind, 1).to_pylist() == build.table(kind).to_pylist() for kind in TABLE_TYPES)


PAIRS = st.dictionaries(
    st.tuples(st.sampled_from(["c1", "c2", NASTY]), st.sampled_from(["d1", "d2", "d3"])),
    st.lists(st.integers(1, 3), max_size=2),
)
GENES = st.dictionaries(st.sampled_from(["g1", "g2"]), st.booleans())


@settings(max_examples=25)
@given(pairs=PAIRS, genes=GENES)
def test_after_any_sequence_of_builds_the_graph_holds_the_last(graph, neo4j, tmp_path, pairs, genes):
    build = make(tmp_path, pairs, genes)
    graph.apply(build)
    assert holds(neo4j, build)
    assert neo4j.read("MATCH ()-[r]->() RETURN count(r)") == [[len(pairs)]]
    assert graph.apply(build).tables == {}


def test_only_the_difference_is_written(graph, neo4j, tmp_path):
    graph.apply(make(tmp_path, {("c1", "d1"): [1], ("c1", "d2"): [1], ("c2", "d1"): [1]}))
    identity = "MATCH ({id: 'c1'})-[r]->({id: 'd1'}) RETURN elementId(r)"
    before = neo4j.read(identity)
    changes = graph.apply(make(tmp_path, {("c1", "d1"): [1], ("c1", "d2"): [1, 2], ("c1", "d3"): []}))
    assert changes.tables == {"CircRNA": (0, 0, 1), "Disease": (1, 0, 0), CIRCRNA_DISEASE.name: (1, 1, 1)}
    assert neo4j.read(identity) == before


def test_what_users_added_survives_and_is_not_trained_on(graph, neo4j, tmp_path):
    full = make(tmp_path, {(c, "d1"): [1] for c in ("noted", "linked", "labelled", "plain", "edge", "stays")})
    graph.apply(full)
    neo4j.write("MATCH (n) WHERE n.id IN ['noted', 'stays'] SET n.note = 'mine'")
    neo4j.write("MATCH (n {id: 'linked'}) CREATE (n)<-[:STUDIES]-(:Project)")
    neo4j.write("MATCH (n {id: 'labelled'}) SET n:Favourite")
    neo4j.write("MATCH ({id: 'edge'})-[r]->() SET r.checked = 'mine'")
    neo4j.write("MATCH (c {id: 'stays'}), (d {id: 'd1'}) CREATE (c)-[:ASSOCIATED_WITH {by: 'me'}]->(d)")
    graph.apply(make(tmp_path, {("stays", "d1"): [2]}))

    assert neo4j.read("MATCH (n:CircRNA) RETURN n.id, n.retired, n.note ORDER BY n.id") == [
        ["edge", True, None],
        ["labelled", True, None],
        ["linked", True, None],
        ["noted", True, "mine"],
        ["stays", None, "mine"],
    ]
    assert neo4j.read("MATCH ()-[r:RETIRED]->() RETURN r.was, r.checked") == [["ASSOCIATED_WITH", "mine"]]
    assert neo4j.read("MATCH ()-[r {by: 'me'}]->() RETURN keys(r)") == [[["by"]]]
    data = graph.snapshot(tmp_path / "cache")
    assert (list(data.ids(CIRCRNA)), data.edges(CIRCRNA_DISEASE)["pmid"].tolist()) == (["stays"], [2])

    graph.apply(full)
    assert holds(neo4j, full)
    assert neo4j.read("MATCH (n {id: 'noted'}) RETURN n.retired, n.note") == [[None, "mine"]]
    assert neo4j.read("MATCH ({id: 'edge'})-[r]->() RETURN type(r), r.checked, r.was") == [
        ["ASSOCIATED_WITH", "mine", None]
    ]


def test_a_batch_that_commits_after_its_writer_is_gone_leaves_no_double(graph, neo4j, tmp_path, monkeypatch):
    graph.apply(make(tmp_path, {("c1", "d1"): [1], ("c2", "d2"): [1]}))
    build, add_edges = (
        make(tmp_path, {("c1", "d1"): [1], ("c2", "d2"): [1], ("c1", "d2"): [1]}),
        statements.add_edges,
    )
    with monkeypatch.context() as patch, pytest.raises(InterruptionError):
        patch.setattr(statements, "add_edges", lambda *arguments: [*add_edges(*arguments)] * 2)
        graph.apply(build)
    assert graph.state().state == "loading"
    with pytest.raises(InterruptionError):
        graph.apply(build)
    graph.apply(build)
    assert holds(neo4j, build)


def test_a_users_own_node_is_never_taken_over(graph, neo4j, tmp_path):
    neo4j.write("CREATE (:Disease {id: 'd1', name: 'mine'})")
    with pytest.raises(CircKGError, match=r"circkg did not write.*d1"):
        graph.apply(make(tmp_path, {("c1", "d1"): []}))
    assert neo4j.read("MATCH (n) RETURN n.name") == [["mine"]]


@pytest.mark.parametrize("survived", range(6))
def test_an_interrupted_load_is_finished_by_the_next(graph, neo4j, tmp_path, monkeypatch, survived):
    graph.apply(make(tmp_path, {("c1", "d1"): [1], ("c2", "d2"): [1]}))
    allowance, run = iter(range(survived)), statements.Statement.run

    def run_until_interrupted(statement, tx):
        if next(allowance, None) is None:
            raise KeyboardInterrupt
        run(statement, tx)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(statements.Statement, "run", run_until_interrupted)
        graph.apply(make(tmp_path, {("c1", "d1"): [2], ("c3", "d3"): [1]}))
    with pytest.raises(CircKGError, match="half-loaded"):
        graph.snapshot(tmp_path / "cache")

    other = make(tmp_path, {("c1", "d1"): [1], ("c4", "d2"): []})
    graph.apply(other)
    assert holds(neo4j, other)
    assert graph.state().state == "ready"


def test_the_snapshot_is_what_neo4j_holds_and_ingest_mends_it(graph, neo4j, tmp_path):
    build = make(tmp_path, {("c1", "d1"): [1], ("c2", "d1"): [1]})
    graph.apply(build)
    assert graph.snapshot(tmp_path / "cache").matrix(CIRCRNA_DISEASE).nnz == 2
    neo4j.write("MATCH ({id: 'c2'})-[r]->() DELETE r")
    assert graph.snapshot(tmp_path / "cache").matrix(CIRCRNA_DISEASE).nnz == 1
    assert graph.apply(build).tables == {CIRCRNA_DISEASE.name: (1, 0, 0)}


def test_another_workspace_may_read_but_not_write(graph, neo4j, shared_address, tmp_path):
    build = make(tmp_path, {("c1", "d1"): [1]})
    graph.apply(build)
    with closing(Graph(shared_address, "theirs")) as other:
        assert other.snapshot(tmp_path / "cache").matrix(CIRCRNA_DISEASE).nnz == 1
        with pytest.raises(CircKGError, match="belongs to another workspace"):
            other.apply(make(tmp_path, {}))
    assert holds(neo4j, build)


def test_a_newer_graph_is_refused(graph, neo4j, tmp_path):
    graph.apply(make(tmp_path, {}))
    neo4j.write("MATCH (n:CircKG) SET n.format = 99")
    with pytest.raises(CircKGError, match="format version 99"):
        graph.apply(make(tmp_path, {}))


def test_the_offline_import_gives_the_same_graph_as_bolt(graph, neo4j, private, release, tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab" / "lab.tsv").write_text(f"circRNA\tdisease\ncirc{NASTY}\t{NASTY}, \\\n")
    build = Built.of_folder(tmp_path, release, tmp_path / "lab").build
    server = private.workspace.server
    imported = import_build(server, build, "mine", min_rows=0)
    assert imported.tables == graph.apply(build).tables
    with closing(Graph(server.start(), "mine")) as other, closing(Connection(server.start())) as connection:
        assert other.apply(build).tables == {}
        assert dump(connection.read) == dump(neo4j.read)
        indexes = "SHOW INDEXES YIELD name WHERE name STARTS WITH 'circkg' RETURN name ORDER BY name"
        assert connection.read(indexes) == neo4j.read(indexes) != []
        assert other.snapshot(tmp_path / "cache").fingerprint == Snapshot.of(build.table).fingerprint
