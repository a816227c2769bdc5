"""What stands beside a prediction, and `explain`."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from builds import LUNG, SMALL_CELL, STOMACH, Built, circ, command

from circkg import CircKGError
from circkg.annotation import Annotator
from circkg.core.schema import CIRCRNA, DISEASE, HOSTS
from circkg.core.snapshot import Snapshot
from circkg.models.tells import without_tells
from circkg.neighbourhoods import Drawing
from circkg.paths import RELATIONS, best_paths

DISEASE_ID = "mesh:D900000001"
PARTS = ["circrna_id", "score", "general", "specific", "probability", "maybe_known"]


@pytest.fixture(scope="module")
def whole_list(trained):
    return trained.predict(DISEASE_ID, top=10**6)


def test_a_score_is_its_two_parts_and_the_edge_holds_both(trained, whole_list):
    assert set(whole_list["model"]) == {"ranker"}
    np.testing.assert_allclose(whole_list["general"] + whole_list["specific"], whole_list["score"], atol=1e-5)
    assert whole_list["probability"].is_monotonic_decreasing and whole_list["probability"].between(0, 1).all()
    edges = trained.query(
        "MATCH (c)-[p:PREDICTED {model: 'ranker'}]->({id: $id}) RETURN c.id AS circrna_id, p.score AS score, p.general AS general, "
        "p.specific AS specific, p.probability AS probability, p.maybe_known AS maybe_known ORDER BY p.rank LIMIT 50",
        {"id": DISEASE_ID},
    )
    assert edges.to_dict("records") == whole_list[PARTS][:50].to_dict("records")
    assert (
        trained.predict(circrna=whole_list["circrna_id"][0])["general"].unique() == whole_list["general"][0]
    )


def test_a_list_can_be_sorted_by_the_specific_part_or_kept_to_unreported_circrnas(trained, whole_list):
    specific = trained.predict(DISEASE_ID, sort="specific")
    assert specific["circrna_id"].tolist() == whole_list.nlargest(20, "specific")["circrna_id"].tolist()
    assert set(specific["score"]) <= set(whole_list["score"])
    unreported = trained.predict(DISEASE_ID, unreported=True)
    assert (
        unreported["circrna_id"].tolist()
        == whole_list.query("earlier_papers == 0")["circrna_id"][:20].tolist()
    )
    with pytest.raises(CircKGError, match="does not go with"):
        trained.predict(circrna=unreported["circrna_id"][0], unreported=True)


def test_a_list_says_how_far_to_trust_it(trained, whole_list, world):
    about = whole_list.attrs
    assert about["disease_papers"] == world.reports.query("right == 0")["pmid"].nunique()
    assert about["newest_pmid"] == world.reports["pmid"].max()
    assert 0 < about["hits_at_100"] <= 1 and not about["generic"]
    done = command(trained.workspace.home, "predict", "--disease", DISEASE_ID, "--model", "popularity")
    assert "essentially generic" in done.stderr and f"PMID {about['newest_pmid']}" in done.stderr


@pytest.mark.parametrize("model", ["ranker", "saaed"])
def test_contributions_add_up_to_the_published_score(trained, model):
    best = trained.predict(DISEASE_ID, top=1, model=model).iloc[0]
    done = command(
        trained.workspace.home,
        "explain",
        best["circrna"],
        "synthetic syndrome 1",
        "--model",
        model,
        "--format",
        "json",
    )
    rows = json.loads(done.stdout)
    assert sum(row["contribution"] or 0 for row in rows) == pytest.approx(best["score"], abs=1e-3)
    assert any(
        row["kind"] == "path" and row["pmids"] and row["path"].endswith("Synthetic Disease 1") for row in rows
    )


def test_explain_prints_two_tables_and_needs_no_torch(trained):
    script = "import sys; from circkg.cli.main import main; main(sys.argv[1:]); print('torch' in sys.modules)"
    line = [
        sys.executable,
        "-P",
        "-c",
        script,
        "--home",
        trained.workspace.home,
        "explain",
        "hsa_circ_8000001",
        DISEASE_ID,
    ]
    printed = subprocess.run(line, capture_output=True, text=True).stdout
    assert "contribution" in printed and "pmids" in printed and printed.endswith("False\n")


@pytest.fixture
def small(tmp_path):
    lab = f"circRNA,disease,PMID\ncircSYNB,{SMALL_CELL},900000001\nhsa_circ_8000001,{STOMACH},900000002\n"
    return Snapshot.of(Built.of(tmp_path, lab=lab).build.table, RELATIONS)


def test_an_unresolved_name_of_the_host_gene_flags_its_isoforms(small):
    pairs = [(circ(2), SMALL_CELL), (circ(3), LUNG), (circ(2), STOMACH), (circ(1), LUNG)]
    lines = pd.DataFrame(pairs, columns=["circrna_id", "disease_id"]).assign(score=0.0)
    flags = Annotator(small, {}).annotated(lines, np.zeros(4, np.float32))["maybe_known"]
    assert flags.tolist() == [True, True, False, False]


def test_a_host_that_only_a_row_states_flags_too_but_reaches_no_model(tmp_path):
    lab = (
        f"circRNA,host gene,disease\ncircRNA-77,OLDB,{LUNG}\ncircRNA-78,SYNA,{LUNG}\ncircRNA-78,SYNC,{LUNG}\n"
    )
    data = Built.of(tmp_path, lab=lab).snapshot()
    lines = pd.DataFrame({"circrna_id": [circ(2), circ(1)], "disease_id": LUNG, "score": 0.0})
    assert Annotator(data, {}).annotated(lines, np.zeros(2, np.float32))["maybe_known"].tolist() == [
        True,
        False,
    ]
    assert set(without_tells(data).edges(HOSTS)["source"]) == {"circbank"}


def test_a_path_names_its_steps_sources_and_papers(small):
    (path,) = best_paths(
        small, *small.locate(CIRCRNA, [circ(2)]), *small.locate(DISEASE, [SMALL_CELL]), Drawing()
    )
    assert (
        path["path"]
        == "hsa_circ_8000002 <-HOSTS- SYNB -HOSTS-> circSYNB -ASSOCIATED_WITH-> Small Cell Lung Carcinoma"
    )
    assert (path["sources"], path["pmids"]) == (["circbank", "lab", "name"], [900000001])
    assert path["weight"] == pytest.approx(9**-0.4)
