import numpy as np

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, IS_A
from circkg.models.registry import make_model


def test_it_sums_the_powers_of_the_adjacency_matrix(data):
    pairs, is_a = data.matrix(CIRCRNA_DISEASE).toarray(), data.matrix(IS_A).toarray()
    whole = np.block([[np.zeros((len(pairs), len(pairs))), pairs], [pairs.T, is_a + is_a.T]])
    expected = sum(np.linalg.matrix_power(0.01 * whole, length) for length in range(1, 5))
    scores = make_model("katz").score(data, data.ids(CIRCRNA), data.ids(DISEASE))
    np.testing.assert_allclose(scores, expected[: len(pairs), len(pairs) :], rtol=1e-4)
