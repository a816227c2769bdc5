"""The ranker, the graph network, and the windows that both learn from."""

import numpy as np
import pandas as pd
import pytest

from circkg import CircKGError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, GENE
from circkg.models.calibration import Calibration
from circkg.models.evaluation.evaluator import evaluate, maker
from circkg.models.evaluation.protocols import TO_CIRCRNA, TO_DISEASE, default_cutoff, splits
from circkg.models.evaluation.reliability import overlap
from circkg.models.features.molecules import molecule_features
from circkg.models.features.windows import windows
from circkg.models.outside import with_loci
from circkg.models.registry import make_model

# The default suits real data, in which the graph adds little to the features.
SETTINGS = {"gnn": {"decay": 5}}


def with_claims(data, **columns):
    claims = data.tables[CIRCRNA_DISEASE.name]
    for name, values in columns.items():
        claims = claims.set_column(claims.schema.get_field_index(name), name, [values])
    return data.with_table(CIRCRNA_DISEASE, claims)


def graded(data, *names):
    split = next(splits(data, "time", default_cutoff(data), 5, 0))
    return evaluate([split], {name: maker(name, SETTINGS.get(name), device="cpu") for name in names})


@pytest.fixture(scope="module")
def result(data):
    return graded(data, "ranker", "gnn")


@pytest.fixture(scope="module")
def ranker(data):
    model = make_model("ranker", device="cpu")
    model.fit(data)
    return model


@pytest.mark.parametrize("name", ["ranker", "gnn"])
def test_it_finds_the_planted_signal_and_it_is_the_diseases_own(result, name):
    rows = result.metrics.set_index(["model", "direction", "subset"])
    assert rows.loc[(name, TO_CIRCRNA, "all"), "auc_gain_low"] > 0.05
    assert rows.loc[(name, TO_DISEASE, "all"), "mrr_gain_low"] > 0
    assert (
        rows.loc[(name, TO_CIRCRNA, "control: another disease's list"), "auc"]
        < rows.loc[(name, TO_CIRCRNA, "all"), "auc"] - 0.1
    )


def test_it_gains_nothing_on_shuffled_labels(data):
    shuffled = with_claims(
        data, column=np.random.default_rng(0).permutation(data.edges(CIRCRNA_DISEASE)["column"])
    )
    assert graded(shuffled, "ranker").overall.query("direction == @TO_DISEASE")["auc_gain"].iloc[0] < 0.03


def test_expected_and_observed_reports_agree(result):
    measured = result.reliability["ranker"]
    assert 1 / 1.5 < measured.expected_in_top / measured.observed_in_top < 1.5
    assert list(result.reliability) == ["ranker"]


def test_calibration_recovers_the_true_rate():
    random = np.random.default_rng(0)
    scores = random.normal(-12, 2, 2_000_000)
    rates = np.exp(0.8 * scores + 2)
    fitted = Calibration.fitted(scores, scores[random.random(len(scores)) < rates], 100)
    probes = np.array([-12, -8, -6])
    np.testing.assert_allclose(fitted.probability(probes), np.exp(0.8 * probes + 2), rtol=0.15)
    np.testing.assert_allclose(fitted.probability(probes, 200), 1 - (1 - fitted.probability(probes)) ** 2)
    assert Calibration.among(fitted.as_metrics()) == fitted


def test_no_target_is_known_in_its_window(data):
    made = windows(data, molecule_features(data), np.random.default_rng(0))
    assert len(made) == 9
    for window in made:
        cells = window.circrnas.nodes[window.rows], window.diseases.nodes[window.columns]
        assert data.matrix(CIRCRNA_DISEASE)[cells].all()
        assert not window.evidence.data.known()[cells].any()
        assert np.exp(window.circrnas.log_weights).sum() == pytest.approx(len(data.catalogue))


def test_contributions_add_up_to_the_score(ranker, data):
    circrnas, diseases = data.catalogue[::97], data.ids(DISEASE)[::25]
    sums = ranker.contributions(
        data, circrnas.repeat(len(diseases)), pd.Index(list(diseases) * len(circrnas))
    ).sum(axis=1)
    np.testing.assert_allclose(sums, ranker.score(data, circrnas, diseases).ravel(), atol=1e-4)


def test_a_new_circrna_is_scored_through_its_host_gene(ranker, data):
    wider = with_loci(
        data, pd.DataFrame({"id": ["hosted", "alone"], "gene": [*data.locate(GENE, ["hgnc:9000001"]), -1]})
    )
    hosted, alone = ranker.score(wider, wider.ids(CIRCRNA)[-2:], data.studied_diseases)
    assert (hosted - alone).std() > 0.01


def test_claims_without_pmids_give_scores_but_no_probability(data):
    undated = with_claims(data, pmid=np.zeros(len(data.pairs()), np.int64))
    model = make_model("ranker", {"epochs": 2}, device="cpu")
    model.fit(undated)
    assert model.score(undated, data.catalogue, data.studied_diseases).std() > 0
    assert Calibration.among(model.learned.metrics) is None


def test_without_pairs_there_is_nothing_to_learn(data):
    with pytest.raises(CircKGError, match="too few pairs"):
        make_model("ranker").fit(data.with_table(CIRCRNA_DISEASE, data.tables[CIRCRNA_DISEASE.name][:0]))


def test_overlap():
    scores = np.array([[3, 3, 0], [2, 0, 1], [0, 2, 2], [0, 0, 3]])
    assert overlap(scores, np.ones((4, 3), bool), top=2) == pytest.approx((1 + 0 + 1) / 3 / 2)
