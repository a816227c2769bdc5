"""Each planted leak is there to be found, and no honest protocol lets it through."""

import numpy as np
import pandas as pd
import pytest
from builds import Built
from leaks import HONEST_PROTOCOLS, first_split, leaks, two_worlds

from circkg.core.schema import BINDS, CIRCRNA, CIRCRNA_DISEASE, COHORT, DISEASE, GENE_DISEASE, HOSTS, SPONGES
from circkg.models.base import Learned
from circkg.models.evaluation.evaluator import evaluate
from circkg.models.evaluation.protocols import default_cutoff, splits
from circkg.synthetic.leaks import with_bindings_excerpt
from circkg.synthetic.release import write_release


class Lookup:
    """Scores by a circRNA x disease matrix of one snapshot: the one it is given, unless it has kept another."""

    threshold, learned = None, Learned()

    def __init__(self, matrix, kept=None):
        self.matrix, self.kept = matrix, kept

    def fit(self, data, examples=None):
        pass

    def score(self, data, circrnas, diseases):
        data = self.kept or data
        cells = np.ix_(data.locate(CIRCRNA, circrnas), data.locate(DISEASE, diseases))
        return self.matrix(data)[cells].astype(np.float32)


def labels(data):
    return data.matrix(CIRCRNA_DISEASE).toarray()


def host_gene_in_ctd(data):
    return (data.matrix(HOSTS).T @ data.without(sources=["disgenet"]).matrix(GENE_DISEASE)).toarray()


def empty_row(data):
    return np.broadcast_to(~labels(data).any(axis=1, keepdims=True), labels(data).shape)


def auc(made, model):
    return evaluate(made, {"tried": lambda _: model}, jobs=1).overall["auc"].iloc[0]


@pytest.mark.parametrize("protocol", HONEST_PROTOCOLS)
@pytest.mark.parametrize("matrix", [labels, host_gene_in_ctd])
def test_a_model_that_keeps_the_whole_data_fails_the_contract(data, protocol, matrix):
    assert leaks(data, protocol, lambda whole: lambda _: Lookup(matrix, whole))
    assert not leaks(data, protocol, lambda whole: lambda _: Lookup(matrix))


@pytest.mark.parametrize("protocol", HONEST_PROTOCOLS)
def test_the_training_snapshot_shows_nothing_of_what_is_held_out(data, protocol):
    (_, one), (_, other) = two_worlds(data, protocol)
    assert not one.test.equals(other.test)
    assert all(table.equals(other.training.tables[name]) for name, table in one.training.tables.items())


def test_features_from_the_whole_matrix_win_under_published_alone(data):
    assert auc(list(splits(data, "published", 0, 5, 0)), Lookup(labels)) == 1
    assert auc(list(splits(data, "balanced", 0, 5, 0)), Lookup(labels)) == pytest.approx(0.5)


def test_a_paper_echoed_in_another_source_is_hidden_with_its_pair(data):
    made = [first_split(data, "balanced", 0)]
    assert auc(made, Lookup(host_gene_in_ctd, data)) > 0.6
    assert auc(made, Lookup(host_gene_in_ctd)) < 0.56


def test_an_empty_row_says_nothing_under_balanced(data):
    made = list(splits(data, "balanced", 0, 5, 0))
    assert (~made[0].test["circrna"].isin(made[0].training.pairs()["circrna"])).sum() > 10
    assert auc(made, Lookup(empty_row)) == pytest.approx(0.5)


@pytest.mark.parametrize("protocol", HONEST_PROTOCOLS)
def test_a_pair_reported_twice_under_two_names_stays_on_one_side(data, world, protocol):
    claims = data.pairs().drop_duplicates()
    twice = claims[claims.duplicated(["circrna", "disease"])]
    assert len(twice) == world.reports["alias"].sum()
    split = first_split(data, protocol, default_cutoff(data))
    assert split.test.merge(split.training.pairs(), on=["circrna", "disease"]).empty


def test_excerpts_sponges_and_aliases_reach_no_model(world, data, tmp_path):
    write_release(with_bindings_excerpt(world), tmp_path / "release")
    built = Built.of_folder(tmp_path, tmp_path / "release")
    excerpted, cutoff = built.snapshot(), default_cutoff(data)
    assert len(built.build.table(SPONGES)) and len(excerpted.edges(BINDS))
    assert "exorbase:SYNX" in excerpted.ids(COHORT)
    assert "lncrnadisease" in set(excerpted.edges(CIRCRNA_DISEASE)["source"])

    training = first_split(excerpted, "time", cutoff).training
    assert training.edges(BINDS).empty and SPONGES.name not in training.tables
    assert list(training.ids(COHORT)) == ["exorbase:SYNA", "exorbase:SYNB"]
    assert not training.nodes(CIRCRNA)["aliases"].map(len).any()
    assert len(first_split(data, "time", cutoff).training.edges(BINDS)) == len(world.bindings)


@pytest.mark.parametrize("protocol", [*HONEST_PROTOCOLS, "published"])
def test_a_pair_with_an_undated_claim_is_never_tested(data, protocol):
    undated = data.edges(CIRCRNA_DISEASE).iloc[::2].assign(pmid=0)
    more = data.with_rows(CIRCRNA_DISEASE, undated)
    tested = pd.concat(split.test for split in splits(more, protocol, default_cutoff(data), 3, 0))
    assert len(tested) > 50
    assert tested.merge(more.pairs().query("pmid == 0"), on=["circrna", "disease"]).empty
