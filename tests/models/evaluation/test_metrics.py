import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn import metrics as reference

from circkg import CircKGError
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.models.evaluation.evaluator import evaluate, maker
from circkg.models.evaluation.metrics import classification
from circkg.models.evaluation.protocols import TO_CIRCRNA, TO_DISEASE, default_cutoff, splits
from circkg.models.evaluation.ranks import mean_ranks
from circkg.models.registry import make_model

SCORES = st.lists(st.integers(0, 5), min_size=1, max_size=20).map(np.array)


@pytest.fixture(scope="module")
def split(data):
    return next(splits(data, "time", default_cutoff(data), 5, 0))


@pytest.fixture(scope="module")
def result(split):
    return evaluate([split], {"katz": maker("katz"), "twin": maker("popularity")})


@given(SCORES)
def test_ties_get_their_mean_rank(scores):
    assert mean_ranks(scores[:1], scores[1:]) == rankdata(-scores)[0]


@pytest.mark.filterwarnings("ignore")
@given(SCORES, SCORES)
def test_the_papers_metrics_agree_with_scikit_learn(positives, negatives):
    truth, called = np.repeat([1, 0], [len(positives), len(negatives)]), np.append(positives, negatives) > 2
    measures = ("accuracy_score", "recall_score", "precision_score", "f1_score", "matthews_corrcoef")
    expected = [getattr(reference, name)(truth, called) for name in measures]
    assert list(classification(positives, negatives, 2).values()) == pytest.approx(expected)


def test_ranks_equal_a_count_made_pair_by_pair(data, split, result):
    model, known, training = make_model("katz"), data.known(), split.training
    ranks = result.ranks.query("model == 'katz' and view == 'own list'")
    for row in ranks.sample(40, random_state=0).itertuples():
        circrnas, diseases = pd.Index([row.circrna]), pd.Index([row.disease])
        own = model.score(training, circrnas, diseases).item()
        ends = (
            (training.catalogue, diseases)
            if row.direction == TO_CIRCRNA
            else (circrnas, training.studied_diseases)
        )
        unknown = ~known[data.locate(CIRCRNA, ends[0])][:, data.locate(DISEASE, ends[1])].toarray()
        rivals = model.score(training, *ends)[unknown]
        assert (row.rank, row.candidates) == (
            1 + (rivals > own).sum() + (rivals == own).sum() / 2,
            len(rivals) + 1,
        )
    theirs = ranks[ranks["direction"] == TO_DISEASE]["rank"]
    line = result.overall.query("model == 'katz' and direction == @TO_DISEASE").iloc[0]
    assert (line["mrr"], line["hits_at_10"]) == pytest.approx(((1 / theirs).mean(), (theirs <= 10).mean()))


def test_intervals_are_paired(result):
    rows = result.overall.query("direction == @TO_DISEASE").set_index("model")
    assert (rows["mrr_low"] < rows["mrr"]).all() and (rows["mrr"] < rows["mrr_high"]).all()
    assert rows.loc["twin", ["mrr_gain_low", "mrr_gain_high"]].tolist() == [0, 0]
    assert rows.loc["katz", "mrr_gain_low"] > 0


def test_the_controls_tell_a_specific_model_from_a_generic_one(result):
    auc = result.metrics.query("direction == @TO_CIRCRNA").set_index(["model", "subset"])["auc"]
    other = "control: another disease's list"
    assert auc["popularity", other] == auc["popularity", "all"]
    assert auc["katz", other] < auc["katz", "all"] - 0.05
    assert auc["expression alone", "control: among detected circRNAs"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("protocol", "end"), [("new-circrna", "circrna"), ("new-disease", "disease")])
def test_whole_entities_are_held_out_once_each(data, protocol, end):
    made = list(splits(data, protocol, 0, 3, 0))
    for split in made:
        assert not split.test[end].isin(split.training.pairs()[end]).any()
    assert sum(len(split.test) for split in made) == len(data.pairs().drop_duplicates(["circrna", "disease"]))
    if end == "circrna":
        assert set(made[0].grids[TO_CIRCRNA].circrnas) == set(made[0].test["circrna"])


def test_the_auc_of_sampled_pairs_is_the_papers(data):
    result = evaluate([next(splits(data, "balanced", 0, 5, 0))], {}, jobs=1)
    expected = reference.roc_auc_score(result.sampled["label"], result.sampled["score"])
    assert result.overall["auc"].tolist() == pytest.approx([expected] * 2)


def test_workers_and_a_cluster_give_the_same_ranks(data):
    made, makers = list(splits(data, "balanced", 0, 3, 0)), {"katz": maker("katz")}
    alone = evaluate(made, makers, jobs=1).ranks
    pd.testing.assert_frame_equal(evaluate(made, makers, jobs=2).ranks, alone)
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        pd.testing.assert_frame_equal(evaluate(made, makers, cluster=cluster.scheduler_address).ranks, alone)
        assert cluster.scheduler.n_tasks > 0


def test_a_cutoff_with_nothing_after_it_is_refused(data):
    with pytest.raises(CircKGError, match="both sides of PMID 999999999"):
        next(splits(data, "time", 999_999_999, 5, 0))
