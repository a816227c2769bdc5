"""The disease hierarchy, and the pairs that count as known because of it."""

import numpy as np
from scipy.sparse import csr_array, eye_array


def with_ancestors(is_a: csr_array) -> csr_array:
    """Row d marks d itself and every disease above it."""
    reach = (is_a + eye_array(is_a.shape[0], format="csr")).astype(np.bool_)
    while (further := reach @ reach).nnz > reach.nnz:
        reach = further
    return reach


def known_pairs(associations: csr_array, is_a: csr_array) -> csr_array:
    """circRNA x disease: reported for the disease, or for one of its subtypes."""
    return associations.astype(np.bool_) @ with_ancestors(is_a)
