"""Accelerated attributed network embedding, and the plain embedding that an ablation puts in its place.

    minimise |S - H Hᵀ|² + λ Σ w_ij |h_i - h_j|,   S = X Xᵀ for attribute rows X of unit length

ADMM keeps a copy Z of H and a dual U. S is never formed, since S Z = X (Xᵀ Z).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

SAME_POINT = 1e-6


def nearest(rows: NDArray | None, nodes: NDArray, count: int) -> csr_array:
    """Each row's cosine with its nearest nodes. Without rows, each node's with its nearest others."""
    count = min(count, len(nodes) - (rows is None))
    if not count:
        return csr_array((len(nodes), len(nodes)))
    graph = csr_array(
        NearestNeighbors(n_neighbors=count, metric="cosine")
        .fit(nodes)
        .kneighbors_graph(rows, mode="distance")
    )
    graph.data = (1 - graph.data).clip(min=0)
    return graph


def network(attributes: NDArray, neighbours: int) -> coo_array:
    weights = nearest(None, attributes, neighbours)
    return coo_array(weights.maximum(weights.T))


def objective(attributes: NDArray, weights: coo_array, balance: float, h: NDArray) -> float:
    x = attributes.astype(np.float64)
    misfit = np.square(x.T @ x).sum() - 2 * np.square(x.T @ h).sum() + np.square(h.T @ h).sum()
    return misfit + balance * weights.data @ np.linalg.norm(h[weights.row] - h[weights.col], axis=1)


def admm(
    attributes: NDArray, weights: coo_array, width: int, balance: float, penalty: float
) -> Iterator[NDArray]:
    """H at the start, from the leading singular vectors, and then after each step."""
    x = attributes.astype(np.float64)

    def update(moving: NDArray, fixed: NDArray, anchor: NDArray) -> NDArray:
        distances = np.linalg.norm(moving[weights.row] - fixed[weights.col], axis=1)
        pull = np.where(distances > SAME_POINT, balance * weights.data / distances.clip(min=SAME_POINT), 0)
        pulls = csr_array((pull, weights.coords), shape=weights.shape)
        right = 2 * x @ (x.T @ fixed) + pulls @ fixed + penalty * anchor
        # The rows' systems differ only on the diagonal, so one eigendecomposition solves them all.
        values, vectors = np.linalg.eigh(2 * fixed.T @ fixed)
        return (right @ vectors / (values + penalty + pulls.sum(axis=1)[:, None])) @ vectors.T

    h = z = x @ np.linalg.svd(x, full_matrices=False)[2][:width].T
    u = np.zeros_like(h)
    while True:
        yield h
        h = update(h, z, z - u)
        z = update(z, h, h + u)
        u = u + h - z


def projection(attributes: NDArray, h: NDArray) -> NDArray:
    """The linear map that places a node outside the network: it minimises |s - H h|² for the node's s."""
    return attributes.T @ np.linalg.pinv(h, rcond=1e-4).T


def spectral(weights: coo_array, width: int) -> NDArray:
    """The plain network embedding: leading vectors of the normalised W, which knows no attribute."""
    scale = weights.sum(axis=1).clip(min=SAME_POINT) ** -0.5
    vectors, values, _ = randomized_svd(csr_array(weights * scale * scale[:, None]), width, random_state=0)
    return vectors * values
