"""Features as standardised matrices, with the same columns and scale in training and in use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from circkg.models.base import Learned
from circkg.models.features.base import Columns
from circkg.models.features.evidence import Evidence
from circkg.models.features.windows import Window

# A rare flag would otherwise be blown up until it outweighs everything.
SMALLEST_SCALE = 0.3


def node_features(evidence: Evidence, molecules: Columns) -> dict[str, Columns]:
    return {"circrna": molecules | evidence.of_circrnas(), "disease": evidence.of_diseases()}


def learn_scaling(learned: Learned, window: Window, molecules: Columns, without: Sequence[str] = ()) -> None:
    """From the candidates of one window."""
    nodes = {"circrna": window.circrnas.nodes, "disease": window.diseases.nodes}
    for side, columns in node_features(window.evidence, molecules).items():
        learned.ids[side] = [name for name in columns if not name.startswith(tuple(without))]
        matrix = _stacked(columns, learned.ids[side], nodes[side])
        learned.arrays[f"{side} mean"] = matrix.mean(axis=0)
        learned.arrays[f"{side} scale"] = matrix.std(axis=0).clip(min=SMALLEST_SCALE)


def standardised(
    learned: Learned, features: dict[str, Columns], side: str, nodes: NDArray
) -> NDArray[np.float32]:
    matrix = _stacked(features[side], learned.ids[side], nodes)
    matrix = (matrix - learned.arrays[f"{side} mean"]) / learned.arrays[f"{side} scale"]
    matrix[np.isnan(matrix)] = 0
    return matrix


def _stacked(columns: Columns, names: Sequence[str], nodes: NDArray) -> NDArray[np.float32]:
    return np.array([columns[name][nodes] for name in names], np.float32).reshape(len(names), len(nodes)).T
