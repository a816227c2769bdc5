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
BASELINE = "baseline"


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

    def contributions(self, circrnas: NDArray, diseases: NDArray) -> pd.DataFrame:
        """Pairs x groups of features. A row adds up to its score, since the hidden layer's are integrated gradients."""
        weights, names = self._learned.arrays, self._learned.ids
        x, y = (matrix.astype(float) for matrix in self._inputs(circrnas, diseases))
        shift, at_rest = x @ weights["inner"] + 1e-9, np.tanh(weights["bias"].astype(float))
        slopes = (np.tanh(shift + weights["bias"]) - at_rest) / shift
        of_circrna = x * (weights["linear"] + slopes * weights["outer"] @ weights["inner"].T)
        parts = [
            *zip(names["circrna"], of_circrna.T, strict=True),
            *zip(names["disease"], (y * weights["disease"]).T, strict=True),
        ]
        (rows, row_of), (columns, column_of) = (
            np.unique(ends, return_inverse=True) for ends in (circrnas, diseases)
        )
        for shared in self._evidence.of_pairs(rows, columns):
            cells = shared.index[row_of], column_of
            parts += [
                (name, self._of_pair.get(name, 0) * table[cells]) for name, table in shared.tables.items()
            ]
        groups = {BASELINE: np.full(len(x), at_rest @ weights["outer"] - self._offset)}
        for name, values in parts:
            groups[group_of(name)] = groups.get(group_of(name), 0) + values
        return pd.DataFrame(groups)

    def _inputs(self, circrnas: NDArray, diseases: NDArray) -> tuple[NDArray, NDArray]:
        return (
            standardised(self._learned, self._features, "circrna", circrnas),
            standardised(self._learned, self._features, "disease", diseases),
        )
