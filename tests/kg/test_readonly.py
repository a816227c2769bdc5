import pytest

from circkg import CircKGError
from circkg.kg.readonly import Limits, read


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Mine)",
        "MATCH (n) SET n.x = 1",
        "CREATE INDEX FOR (n:Mine) ON (n.x)",
        "LOAD CSV FROM $file AS row RETURN row",
        "RETURN CASE WHEN true THEN COUNT { LOAD CSV FROM $file AS row RETURN row } END",
        "RETURN [x IN [1] | COLLECT { CALL dbms.components() YIELD name RETURN name }]",
        "SHOW USERS",
        "SHOW TRANSACTIONS",
        "TERMINATE TRANSACTIONS 'none'",
        "CALL dbms.listConnections()",
    ],
)
def test_only_reading_the_graph_is_admitted(neo4j, tmp_path, cypher):
    (tmp_path / "own.csv").write_text("1\n")
    with pytest.raises(CircKGError, match=r"^(Only a query that reads|A query may)"):
        read(neo4j, cypher, {"file": (tmp_path / "own.csv").as_uri()}, Limits())
    assert neo4j.read("MATCH (n) RETURN count(n)") == [[0]]


def test_results_are_plain_values(neo4j):
    neo4j.write("CREATE (:A {id: 'a'})-[:R {x: 1}]->(:B {id: 'b'})")
    cypher = "MATCH p = (a)-[r]->() RETURN a, r, p, date('2000-01-02') AS day, $text AS text;"
    rows = read(neo4j, cypher, {"text": "' OR 1"}, Limits())
    assert rows.values == [[{"id": "a"}, {"x": 1}, [{"id": "a"}, "R", {"id": "b"}], "2000-01-02", "' OR 1"]]
    assert read(neo4j, "CALL db.labels()", {}, Limits()).columns == ["label"]


def test_limits(neo4j):
    rows = read(neo4j, "UNWIND range(1, 5) AS n RETURN n", {}, Limits(rows=3))
    assert (rows.values, rows.was_cut) == ([[1], [2], [3]], True)
    with pytest.raises(CircKGError, match=r"timeout|limit"):
        read(
            neo4j,
            "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)",
            {},
            Limits(seconds=0.3),
        )


def test_a_syntax_error_is_explained(neo4j):
    with pytest.raises(CircKGError, match="Invalid input"):
        read(neo4j, "MACTH (n) RETURN n", {}, Limits())
