"""An outside tool's scores, in the shape of a model, so that the evaluator grades them like any other."""

import numpy as np
import pandas as pd

from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores

MISSING = -np.inf


class OutsideScores:
    """`table` has `circrna` and `disease` ids as categories, and a `score`. A pair that it lacks ranks last."""

    threshold = None

    def __init__(self, table: pd.DataFrame) -> None:
        self._table, self.device, self.learned = table, "cpu", Learned()

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        pass

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        rows, columns = (
            ids.get_indexer(self._table[end].cat.categories)[self._table[end].cat.codes]
            for ids, end in ((circrnas, "circrna"), (diseases, "disease"))
        )
        asked = (rows >= 0) & (columns >= 0)
        # Doubles, since rounding to floats could tie what the tool told apart.
        scores = np.full((len(circrnas), len(diseases)), MISSING)
        # Two names of one circRNA get the better of their scores.
        np.maximum.at(scores, (rows[asked], columns[asked]), self._table["score"].to_numpy()[asked])
        return scores
