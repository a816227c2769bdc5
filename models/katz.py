"""KATZ: walks from a disease to a circRNA, over the reported pairs and the disease hierarchy.

score(c, d) = Σ_l β^l (number of walks of length l from d to c)
"""

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array, eye_array

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, IS_A
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, ModelSettings, Scores


class KatzSettings(ModelSettings):
    damping: float = Field(0.01, gt=0, lt=1)
    steps: int = Field(4, ge=1, le=8)


class Katz:
    """It has nothing to learn: the walks are those of the snapshot that it scores."""

    threshold = None

    def __init__(self, settings: KatzSettings, seed: int, device: str) -> None:
        self.settings, self.device, self.learned = settings, "cpu", Learned()

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        pass

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        pairs, is_a, damping = data.matrix(CIRCRNA_DISEASE), data.matrix(IS_A), self.settings.damping
        at_diseases = eye_array(pairs.shape[1], format="csr")[data.locate(DISEASE, diseases)]
        total = at_circrnas = csr_array((len(diseases), pairs.shape[0]))
        for _ in range(self.settings.steps):
            at_circrnas, at_diseases = (
                damping * at_diseases @ pairs.T,
                damping * (at_circrnas @ pairs + at_diseases @ (is_a + is_a.T)),
            )
            total = total + at_circrnas
        return total[:, data.locate(CIRCRNA, circrnas)].astype(np.float32).toarray().T
