import threading
from contextlib import closing

import pyarrow as pa
import pytest
from builds import LEUKEMIA, LUNG, SMALL_CELL, STOMACH, Built, circ

from circkg import CircKGError
from circkg.core.run import Run
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.kg.graph import Graph
from circkg.kg.readonly import Limits

PREDICTIONS = "MATCH (c)-[p:PREDICTED]->(d) RETURN p.model, p.run, c.id, d.id ORDER BY p.model, c.id, d.id"


@pytest.fixture
def graph(neo4j, shared_address, tmp_path):
    with closing(Graph(shared_address, "mine")) as graph:
        graph.apply(Built.of(tmp_path).build)
        yield graph


def publish(graph, model, run, pairs):
    values = {
        "score": 0.5,
        "rank": 1,
        "tied": False,
        "general": 0.2,
        "specific": 0.3,
        "probability": None,
        "maybe_known": False,
    }
    rows = [{"start": c, "end": d, **values} for c, d in pairs]
    return graph.publish(
        Run(run, model, {"width": 1}, 0, "cpu", "f", {}, "now", True), pa.Table.from_pylist(rows)
    )


def test_a_run_replaces_only_its_own_models_last_run(graph, neo4j):
    publish(graph, "a", "a1", [(circ(1), STOMACH), (circ(2), STOMACH), (circ(3), STOMACH)])
    publish(graph, "b", "b1", [(circ(1), STOMACH), (circ(2), STOMACH)])
    neo4j.write("MATCH ({id: $id})-[p:PREDICTED]->() SET p.tested = true", id=circ(3))
    assert publish(graph, "a", "a2", [(circ(1), STOMACH), (circ(1), LUNG)])
    assert not publish(graph, "a", "a2", [(circ(1), STOMACH), (circ(1), LUNG)])
    assert neo4j.read(PREDICTIONS) == [
        ["a", "a2", circ(1), STOMACH],
        ["a", "a2", circ(1), LUNG],
        ["b", "b1", circ(1), STOMACH],
        ["b", "b1", circ(2), STOMACH],
    ]
    assert neo4j.read("MATCH (n:ModelRun) RETURN n.id ORDER BY n.id") == [["a2"], ["b1"]]
    assert neo4j.read("MATCH ()-[r:RETIRED]->() RETURN r.run, r.tested") == [["a1", True]]


def test_a_failed_publish_leaves_the_last_run_whole(graph, neo4j):
    publish(graph, "a", "a1", [(circ(1), STOMACH), (circ(2), STOMACH)])
    before = neo4j.read(PREDICTIONS)
    with pytest.raises(CircKGError):
        publish(graph, "a", "a2", [(circ(1), STOMACH), (circ(1), "mesh:absent")])
    assert neo4j.read(PREDICTIONS) == before


def test_a_prediction_goes_once_it_is_known_and_the_evidence_says_so(graph, neo4j, tmp_path):
    publish(graph, "a", "a1", [(circ(1), LUNG), (circ(1), SMALL_CELL), (circ(1), LEUKEMIA)])
    changes = graph.apply(Built.of(tmp_path, lab="circRNA,disease\nhsa_circ_8000001,SCLC\n").build)
    assert changes.confirmed_predictions == 2
    assert neo4j.read(PREDICTIONS) == [["a", "a1", circ(1), LEUKEMIA]]
    assert neo4j.read("MATCH ()-[r:ASSOCIATED_WITH]->() RETURN r.predicted_by, r.predicted_in") == [
        [["a"], ["a1"]]
    ]


def test_readers_never_see_half_a_run(graph, synthetic, shared_address):
    graph.apply(synthetic.build)
    circrnas, diseases = list(synthetic.rows(CIRCRNA)), list(synthetic.rows(DISEASE))[:40]
    runs = [[(c, d) for c in circrnas[start : start + 250] for d in diseases] for start in (0, 125)]
    publish(graph, "a", "0", runs[0])
    seen, done = [], threading.Event()

    def keep_reading():
        with closing(Graph(shared_address, "reader")) as reader:
            while not done.is_set():
                seen.append(
                    reader.read("MATCH ()-[p:PREDICTED]->() RETURN p.run, count(*)", {}, Limits()).values
                )

    reader = threading.Thread(target=keep_reading)
    reader.start()
    for number in range(1, 5):
        publish(graph, "a", str(number), runs[number % 2])
    done.set()
    reader.join()
    assert len({rows[0][0] for rows in seen}) > 1
    assert {(len(rows), rows[0][1]) for rows in seen} == {(1, 10_000)}
