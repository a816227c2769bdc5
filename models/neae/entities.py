"""One kind of entity as vectors: fused similarities, reduced by PCA, embedded by AANE."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from circkg.models.neae import aane
from circkg.models.neae.dcae import LENGTH_STEP
from circkg.models.neae.fusion import Fusion
from circkg.models.neae.settings import NeaeSettings
from circkg.models.similarity import ratio, unit_rows

ROWS_AT_ONCE = 2048


def learn_vectors(fused: NDArray, settings: NeaeSettings) -> dict[str, NDArray]:
    """From the references' own fused rows. `table` holds their vectors."""
    mean = fused.mean(axis=0)
    axes = randomized_svd(fused - mean, settings.components, n_iter=3, random_state=0)[2].T
    table = (fused - mean) @ axes
    attributes = unit_rows(table)
    arrays = {"mean": mean, "axes": axes}
    if settings.embedding != "none":
        weights = aane.network(attributes, settings.neighbours)
        if settings.embedding == "plain":
            table, arrays["attributes"] = aane.spectral(weights, settings.width), attributes
        else:
            steps = aane.admm(attributes, weights, settings.width, settings.balance, settings.penalty)
            table = next(islice(steps, settings.admm_steps, None))
            arrays["projection"] = aane.projection(attributes, table)
    return {name: array.astype(np.float32) for name, array in (arrays | {"table": table}).items()}


def vectors(
    fuse: Fusion, rows: NDArray, references: NDArray, arrays: dict[str, NDArray], settings: NeaeSettings
) -> NDArray[np.float32]:
    """For any rows, a block at a time, scaled and padded for the autoencoder."""
    table = arrays["table"]
    size = settings.components if settings.embedding == "none" else settings.width
    found = np.zeros((len(rows), -(-size // LENGTH_STEP) * LENGTH_STEP), np.float32)
    is_reference = np.isin(rows, references)
    order = np.argsort(references)
    found[is_reference, : table.shape[1]] = table[
        order[np.searchsorted(references[order], rows[is_reference])]
    ]
    others = np.flatnonzero(~is_reference)
    for block in (others[top : top + ROWS_AT_ONCE] for top in range(0, len(others), ROWS_AT_ONCE)):
        placed = (fuse(rows[block]) - arrays["mean"]) @ arrays["axes"]
        if settings.embedding == "aane":
            placed = unit_rows(placed) @ arrays["projection"]
        elif settings.embedding == "plain":
            near = aane.nearest(placed, arrays["attributes"], settings.neighbours)
            placed = ratio(near @ table, near.sum(axis=1)[:, None])
        found[block, : table.shape[1]] = placed
    return found / (table.std() or 1)
