"""Small cases, worked out from the formulas."""

from math import exp, log

import numpy as np
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.stats import spearmanr

from circkg.models import similarity

PAIRS = csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0]], np.float32))
# 0 is the root; 1 and 2 are under it; 3 is under 1 and also directly under the root; 4 stands alone.
IS_A = csr_array((np.ones(4, np.float32), ([1, 2, 3, 3], [0, 0, 1, 0])), shape=(5, 5))
ANCESTORS = similarity.contributions(IS_A, np.arange(5))


def test_gaussian_profile():
    # The rows' mean squared length is (2 + 1 + 0) / 3, so γ = 1; against the first two alone it is 2/3.
    assert_allclose(similarity.gaussian_profile(PAIRS, PAIRS)[0], [1, exp(-1), exp(-2)], rtol=1e-6)
    assert_allclose(similarity.gaussian_profile(PAIRS, PAIRS[:2])[2], [exp(-4 / 3), exp(-2 / 3)], rtol=1e-6)


def test_jaccard():
    assert similarity.jaccard(PAIRS, PAIRS).tolist() == [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 0]]


def test_spearman_with_ties_and_a_constant_profile():
    profiles = np.array([[0, 0, 5, 1], [3, 0, 9, 0], [2, 2, 2, 2]])
    ranks = similarity.unit_ranks(profiles)
    assert_allclose(ranks @ ranks[0], [1, spearmanr(profiles[0], profiles[1])[0], 0], rtol=1e-6)


def test_an_ancestor_contributes_by_its_shortest_path():
    assert ANCESTORS.toarray()[3].tolist() == [0.5, 0.5, 0, 1, 0]


def test_semantic_similarity_by_depth():
    expected = [1.5 / 3, (1 + 1.5) / 3.5, 1 / 3.5, 1, 0]
    assert_allclose(similarity.semantic_by_depth(ANCESTORS, ANCESTORS)[3], expected, rtol=1e-6)


def test_semantic_similarity_by_rarity():
    root, one, leaf = -log(4 / 5), -log(2 / 5), -log(1 / 5)
    own = root + one + leaf
    expected = [
        2 * root / (own + root),
        2 * (root + one) / (own + root + one),
        2 * root / (own + root + leaf),
        1,
        0,
    ]
    assert_allclose(similarity.semantic_by_rarity(ANCESTORS, ANCESTORS)[3], expected, rtol=1e-6)
