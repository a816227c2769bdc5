import json
import subprocess
import sys

import neo4j
import pytest
from builds import FEWER_MODELS, command

from circkg import CircKG, CircKGError

DISEASE = "mesh:D900000001"
TOP = """MATCH (c:CircRNA)-[p:PREDICTED {model: 'saaed'}]->(:Disease {id: $disease})
    RETURN c.id AS circrna_id, p.score AS score, p.rank AS rank ORDER BY p.rank LIMIT 20"""
KNOWN_AND_PREDICTED = (
    """MATCH (c)-[:ASSOCIATED_WITH]->()-[:IS_A*0..]->(d)<-[:PREDICTED]-(c) RETURN count(*)"""
)
SOURCES = "MATCH ()-[r]->() UNWIND coalesce(r.sources, [r.source]) AS source RETURN collect(DISTINCT source)"
EIGHT = {"circr2disease", "circbank", "disgenet", "hmdd", "lncrnadisease", "ctd", "mesh", "exorbase"}


def one(kg, cypher, **params):
    return kg.query(cypher, params).iloc[0, 0]


def test_the_graph_holds_the_release(trained, world):
    assert set(one(trained, SOURCES)) >= EIGHT
    assert one(trained, "MATCH ()-[r:BINDS]->() RETURN count(r)") == len(world.bindings)
    assert (
        one(trained, "MATCH (:CircRNA)-[r:ASSOCIATED_WITH]->() RETURN count(r)")
        == (~world.reports["alias"]).sum()
    )
    assert one(trained, "MATCH (:LncRNA)-[r:ASSOCIATED_WITH]->() RETURN count(r)") == len(world.lncrna_links)
    assert one(trained, "MATCH (n) WHERE n.id STARTS WITH 'local:' RETURN count(n)") == 0
    assert one(trained, "MATCH (n)-[r]-() RETURN collect(DISTINCT [n.circkg, r.circkg])") == [[True, True]]
    assert one(trained, "MATCH (n:Source|ModelRun) RETURN collect(DISTINCT n.synthetic)") == [True]


def test_predictions_are_new_pairs_in_both_directions(trained, world):
    assert one(trained, KNOWN_AND_PREDICTED) == 0
    for label, side in (("CircRNA", "left"), ("Disease", "right")):
        covered = f"""MATCH (n:{label}) WHERE (n)-[:PREDICTED {{model: 'saaed'}}]-()
            AND EXISTS {{ (:CircRNA)-[r:ASSOCIATED_WITH]->() WHERE n IN [startNode(r), endNode(r)] }} RETURN count(n)"""
        assert one(trained, covered) == world.reports[side].nunique()


def test_predict_agrees_with_the_graph_and_goes_deeper(trained, world):
    deep = trained.predict("synthetic syndrome 1", top=10**6, model="saaed")
    assert deep[["circrna_id", "score", "rank"]][:20].to_dict("records") == trained.query(
        TOP, {"disease": DISEASE}
    ).to_dict("records")
    assert len(deep) == len(world.circrnas) - world.reports.query("right == 0")["left"].nunique()
    assert deep["score"].is_monotonic_decreasing
    pair = trained.predict(DISEASE, deep["circrna_id"][150], model="saaed")
    assert (pair["rank"][0], pair["score"][0], pair["known"][0]) == (151, deep["score"][150], False)


def test_a_circrnas_top_diseases_are_published(trained, world):
    circrna = f"circbase:{world.circrnas['id'][world.reports['left'][0]]}"
    published = one(
        trained, "MATCH ({id: $id})-[:PREDICTED {model: 'saaed'}]->(d) RETURN collect(d.id)", id=circrna
    )
    top = trained.predict(circrna=circrna, top=10, model="saaed")
    assert top["rank"].tolist() == list(range(1, 11))
    assert set(top["disease_id"]) <= set(published)
    assert trained.predict(f"mesh:{world.diseases['id'][world.reports['right'][0]]}", circrna)["known"][0]


def test_a_known_pair_has_no_probability(trained, world):
    report = world.reports.iloc[0]
    pair = trained.predict(
        f"mesh:{world.diseases['id'][report['right']]}", world.circrnas["id"][report["left"]]
    )
    assert pair["known"][0] and pair["probability"].isna()[0]
    assert trained.predict(DISEASE)["probability"].notna().all()


def test_ties_are_flagged_and_ordered_by_id(trained):
    last = trained.predict(DISEASE, top=10**6, model="popularity").tail(50)
    assert last["tied"].all()
    assert last["circrna_id"].is_monotonic_increasing


def test_a_disease_with_no_known_circrna_is_scored_by_the_model(trained):
    assert len(trained.predict("Synthetic Disease 64", top=5)) == 5


def test_a_saved_score_needs_neither_torch_nor_neo4j(trained):
    script = f"""import sys, circkg
circkg.CircKG(sys.argv[1]).predict('{DISEASE}')
print(sorted({{'torch', 'neo4j', 'pandas'}} & set(sys.modules)))"""
    done = subprocess.run(
        [sys.executable, "-P", "-c", script, trained.workspace.home], capture_output=True, text=True
    )
    assert done.stdout == "['pandas']\n"


def test_running_twice_changes_nothing(trained, release):
    again = trained.run(release)
    assert again.attrs["changes"] == []
    assert set(again["outcome"]) == {"unchanged"}


def test_other_clients_connect_with_db_url(trained):
    (url,) = json.loads(command(trained.workspace.home, "db", "url", "--format", "json").stdout)
    with neo4j.GraphDatabase.driver(
        url["uri"], auth=(url["username"], url["password"]), telemetry_disabled=True
    ) as driver:
        assert len(driver.execute_query(TOP, disease=DISEASE).records) == 20


def test_the_same_job_runs_on_another_server(kg, trained, release):
    kg.workspace.home.mkdir()
    (kg.workspace.home / "circkg.toml").write_text(FEWER_MODELS)
    kg = CircKG(kg.workspace.home)
    kg.run(release)
    assert not (kg.workspace.home / "neo4j").exists()
    assert kg.query(TOP, {"disease": DISEASE}).equals(trained.query(TOP, {"disease": DISEASE}))
    assert kg.train("saaed", seed=1)["outcome"][0] == "trained"
    assert not kg.query(TOP, {"disease": DISEASE}).equals(trained.query(TOP, {"disease": DISEASE}))
    assert one(kg, "MATCH ()-[p:PREDICTED {model: 'saaed'}]->() RETURN count(DISTINCT p.run)") == 1

    best = kg.predict(DISEASE, model="saaed")["circrna_id"][0]
    (kg.workspace.home / "bench.csv").write_text(f"circRNA,disease\n{best},{DISEASE}\n")
    kg.ingest(kg.workspace.home / "bench.csv")
    assert best not in kg.predict(DISEASE, model="saaed")["circrna_id"].tolist()
    assert one(kg, KNOWN_AND_PREDICTED) == 0

    other = CircKG(kg.workspace.home.parent / "other")
    assert "read-only" in other.status().attrs["graph"]
    for write in (lambda: other.ingest(data=release), other.train):
        with pytest.raises(CircKGError, match="another workspace"):
            write()


def test_the_real_sources(private, real_data):
    assert private.run(real_data / "sources")["model"].tolist() == ["ranker", "saaed", "neae"]
    assert len(private.query(TOP, {"disease": "mesh:D013274"})) == 20
    assert one(private, KNOWN_AND_PREDICTED) == 0
    assert one(private, "MATCH (c:CircRNA) RETURN count(c)") >= 140_790
    assert set(one(private, SOURCES)) >= EIGHT
    hosted = "MATCH (:Gene {name: 'HIPK3'})-[:HOSTS]->({name: 'hsa_circ_0000284'})-[:ASSOCIATED_WITH]->(d) RETURN count(d)"
    assert one(private, hosted) >= 25
    assert not private.predict("stomach cancer")["tied"].all()
