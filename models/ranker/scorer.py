"""The ranker's score, and its parts, in numpy alone.

    score = x l + tanh(x W + b) v + y d + Σ_p w_p pair_p - offset

x and y are the circRNA's and the disease's standardised features. With the offset, exp(score) is the pair's
share of the reports to come.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.snapshot import Snapshot
from circkg.models.base import Learned, Scores
from circkg.models.features.base import Columns, group_of
from circkg.models.features.evidence import Evidence
from circkg.models.features.scaling import node_features, standardised

DISEASES_AT_ONCE = 256
BASELINE = "baseline: a typical candidate"


class Scorer:
    """Nodes are positions in the snapshot."""

    def __init__(self, learned: Learned, data: Snapshot, molecules: Columns) -> None:
        self._learned, self._evidence = learned, Evidence(data)
        self._features = node_features(self._evidence, molecules)
        self._of_pair = dict(zip(learned.ids["pair"], learned.arrays["pair"], strict=True))
        self._offset = learned.metrics.get("offset", 0)

    def scores(self, circrnas: NDArray, diseases: NDArray) -> Scores:
        weights, (x, y) = self._learned.arrays, self._inputs(circrnas, diseases)
        of_circrna = (
            x @ weights["linear"] + np.tanh(x @ weights["inner"] + weights["bias"]) @ weights["outer"]
        )
        scores = np.add.outer(y @ weights["disease"] - np.float32(self._offset), of_circrna)
        for first in range(0, len(diseases), DISEASES_AT_ONCE):
            block = slice(first, first + DISEASES_AT_ONCE)
            for shared in self._evidence.of_pairs(circrnas, diseases[block]):
                total = sum(self._of_pair.get(name, 0) * table for name, table in shared.tables.items())
                for row, values in zip(
                    scores[block], np.ascontiguousarray(np.transpose(total), np.float32), strict=True
                ):
                    row += values[shared.index]
        return scores.T

    def contributions(self, circrna: int, disease: int) -> pd.Series:
        """By group of features. They add up to the score, since the hidden layer's are its integrated gradients."""
        weights, names, ends = (
            self._learned.arrays,
            self._learned.ids,
            (np.array([circrna]), np.array([disease])),
        )
        x, y = (matrix[0].astype(float) for matrix in self._inputs(*ends))
        shift, at_rest = x @ weights["inner"] + 1e-9, np.tanh(weights["bias"].astype(float))
        slopes = (np.tanh(shift + weights["bias"]) - at_rest) / shift
        parts = {BASELINE: at_rest @ weights["outer"] - self._offset}
        parts |= zip(
            names["circrna"],
            x * (weights["linear"] + weights["inner"] * slopes @ weights["outer"]),
            strict=True,
        )
        parts |= zip(names["disease"], y * weights["disease"], strict=True)
        for shared in self._evidence.of_pairs(*ends):
            parts |= {
                name: self._of_pair.get(name, 0) * table.item() for name, table in shared.tables.items()
            }
        return pd.Series(parts, dtype=float).groupby(group_of).sum()

    def _inputs(self, circrnas: NDArray, diseases: NDArray) -> tuple[NDArray, NDArray]:
        return (
            standardised(self._learned, self._features, "circrna", circrnas),
            standardised(self._learned, self._features, "disease", diseases),
        )
