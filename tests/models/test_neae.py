import tracemalloc
from itertools import islice
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, EXPRESSED_IN
from circkg.models.evaluation.evaluator import evaluate, maker
from circkg.models.evaluation.protocols import splits
from circkg.models.expression import by_sample
from circkg.models.neae import aane
from circkg.models.neae.classifiers import votes
from circkg.models.neae.dcae import DynamicConvolution
from circkg.models.neae.fusion import circrna_fusion
from circkg.models.neae.settings import Classifier
from circkg.models.registry import make_model
from circkg.models.similarity import gaussian_profile, unit_rows

ATTRIBUTES = unit_rows(np.random.default_rng(0).normal(size=(60, 12)))
WEIGHTS = aane.network(ATTRIBUTES, 5)


def test_the_objective_is_the_one_that_forms_s():
    h = np.random.default_rng(1).normal(size=(60, 4))
    distances = np.linalg.norm(h[:, None] - h, axis=2)
    expected = (
        np.square(ATTRIBUTES @ ATTRIBUTES.T - h @ h.T).sum() + 0.3 * (WEIGHTS.toarray() * distances).sum()
    )
    assert aane.objective(ATTRIBUTES, WEIGHTS, 0.3, h) == pytest.approx(expected)


@pytest.mark.parametrize("balance", [0.05, 1])
def test_admm_descends(balance):
    steps = islice(aane.admm(ATTRIBUTES, WEIGHTS, 4, balance, 5), 30)
    values = np.array([aane.objective(ATTRIBUTES, WEIGHTS, balance, h) for h in steps])
    assert values[-1] < values[1] < values[0]
    assert values[-1] == pytest.approx(values.min(), rel=1e-3)


def test_one_eigendecomposition_solves_each_rows_system():
    z, h = islice(aane.admm(ATTRIBUTES, WEIGHTS, 4, 0.5, 5), 2)
    s, w = ATTRIBUTES @ ATTRIBUTES.T, WEIGHTS.toarray()
    for i in range(len(z)):
        a = 0.5 * w[i] / np.where(w[i] > 0, np.linalg.norm(z[i] - z, axis=1), 1)
        expected = np.linalg.solve(2 * z.T @ z + (5 + a.sum()) * np.eye(4), 2 * z.T @ s[i] + a @ z + 5 * z[i])
        np.testing.assert_allclose(h[i], expected, atol=1e-6)


@torch.no_grad()
def test_the_batched_dynamic_convolution_equals_a_loop_over_samples():
    layer, batch = DynamicConvolution(2, 5, 4), torch.randn(6, 8, 2)
    layer.bias.normal_()
    for x, y in zip(batch, layer(batch, 0.5), strict=True):
        shares = torch.softmax(layer.attention(x.mean(dim=0)) / 0.5, dim=0)
        kernel = sum(share * weight for share, weight in zip(shares, layer.weight, strict=True))
        expected = torch.conv1d(x.T, kernel.reshape(3, 2, 5).permute(2, 1, 0), shares @ layer.bias, padding=1)
        torch.testing.assert_close(y, expected.sigmoid().T)


def test_the_forests_votes_equal_those_counted_pair_by_pair():
    random = np.random.default_rng(0)
    forest = RandomForestClassifier(9, random_state=0).fit(
        random.random((200, 5)), random.integers(2, size=200)
    )
    circrnas, diseases = random.random((21, 3), np.float32), random.random((4, 2), np.float32)
    pairs = np.hstack([np.tile(circrnas, (4, 1)), diseases.repeat(21, axis=0)])
    np.testing.assert_allclose(
        votes(forest, circrnas, diseases).ravel(), forest.predict_proba(pairs)[:, 1], rtol=1e-6
    )


def test_expression_replaces_the_gaussian_profile_where_both_have_one(data):
    pairs, samples = data.matrix(CIRCRNA_DISEASE), by_sample(data).toarray()
    line = data.edges(EXPRESSED_IN).query("column == 1").iloc[0]
    np.testing.assert_allclose(samples[line["row"], 6:10], line["values"], rtol=1e-6)
    references = np.unique(pairs.nonzero()[0])
    measured = samples[references].any(axis=1)
    (one, two), none = np.flatnonzero(measured)[:2], np.flatnonzero(~measured)[0]
    fused = circrna_fusion(data, references)(references)
    assert fused[one, two] == pytest.approx(spearmanr(*samples[references[[one, two]]])[0], abs=1e-6)
    assert fused[one, none] == pytest.approx(
        gaussian_profile(pairs[references], pairs[references])[one, none]
    )


@pytest.mark.parametrize(
    "settings",
    [
        *({"classifier": name} for name in get_args(Classifier)),
        *({part: choice} for part in ("embedding", "autoencoder") for choice in ("none", "plain")),
        {"embedding": "none", "autoencoder": "none"},
    ],
    ids=str,
)
def test_each_ablation_and_classifier_learns(data, settings):
    neae = maker("neae", {"trees": 20, "epochs": 10, "components": 32} | settings, device="cpu")
    assert evaluate([next(splits(data, "published", 0, 5, 0))], {"neae": neae}).overall["auc"].iloc[0] > 0.65


def test_memory_does_not_grow_with_the_square_of_the_catalogue(data):
    model = make_model("neae", {"epochs": 1, "trees": 2}, device="cpu")
    model.fit(data)
    wide = data.with_circrnas(pd.DataFrame({"id": [f"new{n}" for n in range(20_000)]}))
    values = list(np.random.default_rng(0).random((20_000, 6)))
    wide = wide.with_rows(
        EXPRESSED_IN,
        pd.DataFrame({"row": np.arange(20_000) + len(data.ids(CIRCRNA)), "column": 0, "values": values}),
    )
    tracemalloc.start()
    model.score(wide, wide.ids(CIRCRNA), wide.studied_diseases[:2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 4
