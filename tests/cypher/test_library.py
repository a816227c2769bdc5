import re
from contextlib import closing

import pandas as pd
import py2neo
import pytest

from circkg.core import schema
from circkg.kg.connection import Connection
from circkg.kg.library import named_queries

GROUP = "mesh:D999999900"


def test_every_query_is_documented():
    assert all(text.startswith("// ") for text in named_queries().values())


def test_top_predictions(trained):
    rows = trained.query("top_predictions", {"disease": "mesh:D900000001"})
    expected = trained.predict("mesh:D900000001", model="saaed")
    assert rows[rows["model"] == "saaed"]["circrna_id"].tolist() == expected["circrna_id"].tolist()


def test_known_circrnas_include_subtypes(trained, world):
    in_group = world.reports[world.diseases["module"].to_numpy()[world.reports["right"]] == 0]
    in_group = in_group[~in_group["alias"]]
    rows = trained.query("known_circrnas", {"disease": GROUP})
    assert sorted(rows["circrna_id"]) == sorted("circbase:" + world.circrnas["id"][in_group["left"]])


def test_known_diseases(trained, world):
    first = world.reports["left"][0]
    rows = trained.query("known_diseases", {"circrna": f"circbase:{world.circrnas['id'][first]}"})
    assert set(rows["pmids"].explode()) == set(world.reports["pmid"][world.reports["left"] == first])


@pytest.fixture(scope="module")
def edges(synthetic):
    """Each relation as a frame of `start` and `end`, from the build and not from Neo4j."""
    return lambda relation: synthetic.build.table(relation).to_pandas().astype({"start": "str", "end": "str"})


@pytest.fixture(scope="module")
def given(edges):
    claims = edges(schema.CIRCRNA_DISEASE)
    disease, other = (
        claims.merge(claims, on="start").query("end_x != end_y")[["end_x", "end_y"]].value_counts().index[0]
    )
    return {
        "disease": disease,
        "other": other,
        "gene": "SYNG1",
        "circrna": edges(schema.SPONGES)["start"].mode()[0],
    }


def starts(frame, end):
    return set(frame["start"][frame["end"].isin([end] if isinstance(end, str) else end)])


def ends(frame, start):
    return set(frame["end"][frame["start"].isin([start] if isinstance(start, str) else start)])


@pytest.mark.parametrize("name", named_queries())
def test_each_query_starts_from_an_index(trained, given, name):
    with (
        closing(Connection(trained.workspace.server.start())) as connection,
        connection.session(writes=False) as session,
    ):
        plan = str(session.run(f"EXPLAIN\n{named_queries()[name]}", given).consume().plan)
    assert "IndexSeek" in plan and not re.search(r"AllNodesScan|ByLabelScan|RelationshipTypeScan", plan)


def test_queries_on_reports(trained, edges, given):
    claims = edges(schema.CIRCRNA_DISEASE)
    own = starts(claims, given["disease"])
    assert set(trained.query("shared_circrnas", given)["circrna_id"]) == own & starts(claims, given["other"])
    related = claims[claims["start"].isin(own) & (claims["end"] != given["disease"])]["end"].value_counts()
    assert (
        dict(trained.query("related_diseases", given)[["disease_id", "shared"]].values) == related.to_dict()
    )
    below = starts(edges(schema.IS_A), GROUP) | {GROUP}
    counts = trained.query("subtypes", {"disease": GROUP})[["disease_id", "circrnas"]]
    assert dict(counts.values) == {disease: len(starts(claims, disease)) for disease in below}
    drugs = edges(schema.DRUG_DISEASE)
    treating = starts(
        drugs[drugs["claim_effects"].map(lambda effects: "therapeutic" in effects)],
        ends(claims, given["circrna"]),
    )
    assert len(trained.query("drugs_for_circrna", given)) == len(treating) > 0


def test_queries_on_molecules(trained, edges, given):
    sponges, claims, circrna = edges(schema.SPONGES), edges(schema.CIRCRNA_DISEASE), given["circrna"]
    paths = trained.query("sponge_paths", given)
    assert len(paths) == len(ends(sponges, circrna))
    assert (
        paths["targets"].map(len).sum() == edges(schema.TARGETS)["start"].isin(ends(sponges, circrna)).sum()
    )
    mirnas = ends(edges(schema.MATURES_TO), starts(edges(schema.MIRNA_DISEASE), given["disease"]))
    expected = starts(sponges, mirnas) - starts(claims, given["disease"])
    assert set(trained.query("sponged_disease_mirnas", given)["circrna_id"]) == expected != set()
    assert (
        set(trained.query("isoforms", given)["circrna_id"])
        == ends(edges(schema.HOSTS), "hgnc:9000001")
        != set()
    )
    assert len(trained.query("neighbourhood", given)) == 1 + len(ends(claims, circrna)) + len(
        ends(sponges, circrna)
    )
    line = edges(schema.EXPRESSED_IN).iloc[0]
    assert trained.query("expression", {"circrna": line["start"]})["mean"][0] == line["mean"]


def test_queries_on_predictions(trained, edges, given):
    tops = {
        model: trained.predict(given["disease"], top=100, model=model)["circrna_id"]
        for model in ("ranker", "saaed", "popularity")
    }
    votes = pd.concat(tops.values()).value_counts()
    assert set(trained.query("model_agreement", given)["circrna_id"]) == set(votes.index[votes > 1])
    common = edges(schema.EXPRESSED_IN).query("frequency >= 0.5")["start"]
    found = trained.query("blood_biomarkers", given).query("rank <= 100")["circrna_id"]
    assert found.tolist() == tops["ranker"][tops["ranker"].isin(common)].tolist()
    diseases = trained.query("predicted_diseases", given).query("model == 'ranker'")["disease_id"]
    assert diseases[:10].tolist() == trained.predict(circrna=given["circrna"], top=10)["disease_id"].tolist()


def test_a_confirmed_prediction_and_a_conflict(kg, release, given, tmp_path):
    kg.ingest(*(next(release.glob(pattern)) for pattern in ("*/*entries.xlsx", "circbank/*.zip", "mesh/*")))
    kg.train("popularity")
    best = kg.predict(given["disease"], model="popularity")["circrna_id"][0]
    rows = "".join(f"{best},{given['disease']},{direction}\n" for direction in ("up", "down"))
    (tmp_path / "lab.csv").write_text(f"circRNA,disease,direction\n{rows}")
    kg.ingest(tmp_path / "lab.csv")
    assert kg.query("confirmed_predictions", given)[["circrna_id", "models"]].values.tolist() == [
        [best, ["popularity"]]
    ]
    assert kg.query("conflicting_reports", given)["circrna_id"].tolist() == [best]


def test_py2neo_reads_predictions(trained, given):
    uri, *auth = trained.db("url").iloc[0]
    graph = py2neo.Graph(uri, auth=tuple(auth))
    rows = graph.run(named_queries()["top_predictions"], disease=given["disease"]).data()
    graph.service.connector.close()
    assert [row["circrna_id"] for row in rows] == trained.query("top_predictions", given)[
        "circrna_id"
    ].tolist()
