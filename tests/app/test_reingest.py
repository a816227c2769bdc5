"""One release after another."""

import shutil

import pytest
from builds import LEUKEMIA, REFERENCES, STOMACH, command, dump, mesh, tsv, write_files
from hypothesis import example, given, settings
from hypothesis import strategies as st

from circkg import CircKG

NAMES = ["hsa_circ_8000001", "hsa_circ_8000005", "circX", "hsa_circRNA_900001", "chr2:101-300"]
DISEASES = ["gastric cancer", "leukemia", "toe pain"]
ROWS = st.lists(
    st.tuples(
        st.sampled_from(NAMES), st.sampled_from(["", "circX"]), st.sampled_from(DISEASES), st.integers(1, 2)
    ),
    min_size=1,
    max_size=4,
)
# Each changes what some name stands for.
OTHER_REFERENCES = {
    "mesh.xml": mesh(("D900000001", "C04", "Neoplasms"), ("D900000007", "C04.3", "Toe Pain", "Leukemia")),
    "catalogue.txt": "".join(REFERENCES["catalogue.txt"].splitlines(keepends=True)[:-2]),
    "probes.txt": REFERENCES["probes.txt"].replace("hsa_circ_8000001", "hsa_circ_8000003"),
    "hgnc.txt": REFERENCES["hgnc.txt"].replace("OLDB", "NA"),
}
RELEASES = st.tuples(ROWS, st.sets(st.sampled_from(sorted(OTHER_REFERENCES))))
ANNOTATE = """MATCH (c:CircRNA)-[r:ASSOCIATED_WITH {circkg: true}]->(d) WITH c, r, d ORDER BY c.id DESC, d.id LIMIT 1
    SET c[$key] = 1, r[$key] = 1 CREATE (c)-[:TESTED_IN {key: $key}]->(d), (:Project {key: $key})-[:STUDIES]->(d)
    RETURN c.id, d.id"""
SURVIVORS = """MATCH (c)-[:TESTED_IN {key: $key}]->(d)<-[:STUDIES]-(:Project {key: $key}), (c)-[r]->(d)
    WHERE c[$key] = 1 AND r[$key] = 1 RETURN c.id, d.id"""


def files(release):
    rows, changed = release
    lab = "circRNA,alias,disease,PMID\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    return REFERENCES | {name: OTHER_REFERENCES[name] for name in changed} | {"lab.csv": lab}


def without_additions(read):
    def own(values):
        return [(name, value) for name, value in values if not name.startswith("mine")]

    nodes, edges = dump(read)
    return (
        [(*node, own(values)) for *node, values in nodes if ("retired", True) not in values],
        [(*edge, own(values)) for *edge, values in edges if edge[1] != "RETIRED"],
    )


@settings(max_examples=6)
@given(releases=st.lists(RELEASES, min_size=2, max_size=4))
@example(
    releases=[
        ([("circX", "", "toe pain", 1)], set()),
        ([("circX", "", "toe pain", 1), ("hsa_circ_8000005", "circX", "leukemia", 2)], {"mesh.xml"}),
        (
            [("hsa_circRNA_900001", "circX", "leukemia", 1), ("hsa_circ_8000005", "", "leukemia", 2)],
            set(OTHER_REFERENCES),
        ),
        ([("circX", "", "toe pain", 2)], set()),
    ]
)
def test_any_sequence_of_releases_ends_as_a_fresh_load_and_keeps_additions(kg, neo4j, tmp_path, releases):
    def emptied():
        neo4j.write("MATCH (n) DETACH DELETE n")
        shutil.rmtree(kg.workspace.home, ignore_errors=True)
        return CircKG(kg.workspace.home)

    stepwise, annotated = emptied(), {}
    for number, release in enumerate(releases):
        stepwise.ingest(data=write_files(tmp_path / "data", files(release)))
        annotated[f"mine{number}"] = neo4j.write(
            ANNOTATE.replace("[$key]", f".mine{number}"), key=f"mine{number}"
        )
    assert annotated == {key: neo4j.read(SURVIVORS, key=key) for key in annotated}
    graph, fingerprint = without_additions(neo4j.read), stepwise.snapshot().fingerprint

    fresh = emptied()
    fresh.ingest(data=tmp_path / "data")
    assert (graph, fingerprint) == (dump(neo4j.read), fresh.snapshot().fingerprint)


def hmdd(rows, mirna="hsa-mir-90001"):
    lines = "".join(
        f"x | {mirna} | leukemia | {pmid} | synthetic\n" for pmid in range(900_000_001, 900_000_001 + rows)
    )
    return tsv(f"category | mir | disease | pmid | description\n{lines}")


@pytest.mark.parametrize(
    "shrunken", [hmdd(20), hmdd(20) + hmdd(80, "mmu-mir-90001")], ids=["cut", "rejected"]
)
def test_a_release_that_loses_many_rows_waits_until_it_is_accepted(kg, neo4j, tmp_path, shrunken):
    def papers():
        return neo4j.read("MATCH (:MiRNA)-[r]->({id: $id}) RETURN size(r.pmids)", id=LEUKEMIA)[0][0]

    data = write_files(tmp_path / "data", REFERENCES | {"hmdd.txt": hmdd(100)})
    kg.ingest(data=data)
    write_files(data, {"hmdd.txt": shrunken, "lab.csv": "circRNA,disease\ncircX,gastric cancer\n"})
    done = command(kg.workspace.home, "ingest", "--data", data)
    assert (done.returncode, papers()) == (3, 100)
    assert "hmdd.txt has 20 usable rows, and the last release had 100" in done.stderr
    assert neo4j.read("MATCH (:CircRNA)-[:ASSOCIATED_WITH]->(d) RETURN d.id") == [[STOMACH]]
    assert kg.ingest(data=data).attrs["held"] == kg.status().attrs["job"]["held"] != []

    shutil.rmtree(data)
    assert (kg.ingest(accept="HMDD").attrs["held"], papers(), kg.status().attrs["job"]["held"]) == (
        [],
        20,
        [],
    )


def test_a_whole_release_replaces_one_that_was_waiting(kg, tmp_path):
    for rows, loaded, is_held in [
        (100, 100, False),
        (20, 100, True),
        (75, 75, False),
        (50, 75, True),
        (75, 75, False),
    ]:
        result = kg.ingest(data=write_files(tmp_path / "data", {"hmdd.txt": hmdd(rows)}))
        assert (result["loaded"][0], bool(kg.status().attrs["job"]["held"])) == (loaded, is_held)
