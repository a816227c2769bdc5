from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

from circkg import CircKGError
from circkg.core.schema import BINDS, CIRCRNA, CIRCRNA_DISEASE, DISEASE
from circkg.models.hetero import to_hetero_data
from circkg.models.registry import make_model, model_settings
from circkg.models.saaed.model import association_rows
from circkg.models.saaed.siamese import PseudoSiamese
from circkg.models.sparse import distinct_rows


def held_out_auc(data, seed):
    """Negatives pair the held-out circRNAs with each other's diseases, so popularity alone scores a half."""
    rows, columns = data.matrix(CIRCRNA_DISEASE).nonzero()
    held = np.random.default_rng(seed).random(len(rows)) < 0.2
    circrnas, diseases = data.ids(CIRCRNA)[rows[held]], data.ids(DISEASE)[columns[held]]
    training = data.without(pairs=list(zip(circrnas, diseases, strict=True)))
    model = make_model("saaed", seed=seed, device="cpu")
    model.fit(training)
    scores = model.score(training, circrnas, diseases)
    negatives = scores[data.matrix(CIRCRNA_DISEASE)[rows[held]][:, columns[held]].toarray() == 0]
    return roc_auc_score(
        np.repeat([1, 0], [len(scores), len(negatives)]), np.append(scores.diagonal(), negatives)
    )


def test_it_recovers_the_planted_signal(data):
    assert held_out_auc(data, 0) > 0.75


def test_it_does_no_better_than_chance_on_shuffled_labels(data):
    claims = data.tables[CIRCRNA_DISEASE.name]
    claims = claims.set_column(1, "column", [np.random.default_rng(0).permutation(claims["column"])])
    shuffled = replace(data, tables={**data.tables, CIRCRNA_DISEASE.name: claims})
    assert np.mean([held_out_auc(shuffled, seed) for seed in range(3)]) < 0.55


def test_the_rows_hold_all_six_kinds_of_association(data):
    def kinds(node_type):
        rows, columns = association_rows(data, node_type)
        return {id_[:6] for id_ in columns[np.unique(rows.indices)]}

    assert kinds(CIRCRNA) == {"mesh:D", "mirbas"}
    assert kinds(DISEASE) == {"hgnc:9", "hgnc:8", "mirbas", "mesh:C"}  # genes, lncRNAs, miRNAs, drugs


@torch.no_grad()
def test_scoring_all_pairs_equals_the_network_pair_by_pair():
    network = PseudoSiamese(model_settings("saaed", {"width": 5}))
    circrnas, diseases = torch.randn(7, 5), torch.randn(3, 5)
    one_by_one = network(circrnas.repeat(3, 1), diseases.repeat_interleave(7, dim=0)).reshape(3, 7)
    torch.testing.assert_close(network.log_odds(circrnas, diseases).sigmoid(), one_by_one)


def test_the_authors_preset_has_their_sizes():
    network = PseudoSiamese(model_settings("saaed", {"preset": "authors"}))
    assert [layer.in_features for layer in network.head[::2]] == [1200, 1800, 600, 600, 600]
    assert [layer.out_features for layer in network.circrna_tower[::2]] == [300] * 6


def test_equal_rows_are_found():
    dense = np.random.default_rng(0).integers(2, size=(200, 5))
    first, kind = distinct_rows(csr_array(dense))
    assert (dense[first][kind] == dense).all()
    assert len(first) == len(np.unique(dense, axis=0))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a CUDA device")
def test_cuda_is_refused_where_there_is_none():
    with pytest.raises(CircKGError, match="no CUDA device"):
        make_model("saaed", device="cuda")


def test_a_snapshot_converts_to_hetero_data(data, world):
    graph = to_hetero_data(data)
    assert graph.validate()
    assert graph["CircRNA", "BINDS", "MiRNA"].num_edges == data.matrix(BINDS).nnz == len(world.bindings)
    assert graph["CircRNA"].ids == list(data.ids(CIRCRNA))
