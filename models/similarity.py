"""Similarities of circRNAs and of diseases. Each compares any rows with a set of reference rows."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

DECAY = 0.5


def gaussian_profile(rows: csr_array, references: csr_array) -> NDArray:
    """exp(-γ |a_i - a_j|²), with γ = 1 / mean |a_j|² over the references."""
    sizes = references.sum(axis=1)
    distances = rows.sum(axis=1)[:, None] + sizes - 2 * (rows @ references.T).toarray()
    return np.exp(-distances / (sizes.mean() or 1))


def jaccard(rows: csr_array, references: csr_array) -> NDArray:
    shared = (rows @ references.T).toarray()
    return ratio(shared, rows.sum(axis=1)[:, None] + references.sum(axis=1) - shared)


def unit_ranks(profiles: NDArray) -> NDArray[np.float32]:
    """Rows whose dot product is Spearman's correlation; zeros for a constant profile, which has none."""
    from scipy.stats import rankdata  # slow to import, and `explain` has no use for it

    return unit_rows(rankdata(profiles, axis=1) - (profiles.shape[1] + 1) / 2)


def contributions(is_a: csr_array, diseases: NDArray) -> csr_array:
    """D1: for each of these diseases 1 at itself, and at an ancestor half of its largest child's value."""
    reached = frontier = eye_array(is_a.shape[0], dtype=np.float32, format="csr")[diseases]
    value = 1.0
    while frontier.nnz:
        value *= DECAY
        frontier = (((frontier @ is_a) > 0) > (reached > 0)).astype(np.float32)
        reached = reached + frontier * value
    return reached


def semantic_by_depth(rows: csr_array, references: csr_array) -> NDArray:
    """DSS1, from `contributions`: what the shared ancestors give both, over what all ancestors do."""
    shared = rows @ (references > 0).T + (rows > 0) @ references.T
    return ratio(shared.toarray(), rows.sum(axis=1)[:, None] + references.sum(axis=1))


def semantic_by_rarity(rows: csr_array, references: csr_array) -> NDArray:
    """DSS2: the same ratio, in which an ancestor gives -log(the share of references that it is above)."""
    rarity = -np.log((references > 0).sum(axis=0).clip(min=1) / references.shape[0])
    return semantic_by_depth(csr_array((rows > 0) * rarity), csr_array((references > 0) * rarity))


def unit_rows(matrix: NDArray) -> NDArray[np.float32]:
    return ratio(matrix, np.linalg.norm(matrix, axis=1, keepdims=True))


def ratio(above: NDArray, below: NDArray) -> NDArray[np.float32]:
    """0/0 is 0."""
    return np.divide(above, below, out=np.zeros(above.shape, np.float32), where=below != 0)
