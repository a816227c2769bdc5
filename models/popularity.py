"""The baseline: much-studied circRNAs with much-studied diseases.

score(c, d) = (1 + diseases reported for c) * (1 + circRNAs reported for d)
"""

import numpy as np
import pandas as pd

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, ModelSettings, Scores


class Popularity:
    """It has nothing to learn: the degrees are those of the snapshot that it scores."""

    threshold = None

    def __init__(self, settings: ModelSettings, seed: int, device: str) -> None:
        self.device, self.learned = "cpu", Learned()

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        pass

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        pairs = data.matrix(CIRCRNA_DISEASE)
        by_circrna = 1 + pairs.sum(axis=1)[data.locate(CIRCRNA, circrnas)]
        by_disease = 1 + pairs.sum(axis=0)[data.locate(DISEASE, diseases)]
        return np.outer(by_disease, by_circrna).astype(np.float32, copy=False).T
