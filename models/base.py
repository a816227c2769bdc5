"""What every model provides."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from circkg.core.snapshot import Snapshot

Scores = NDArray[np.float32]


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True)
class LabelledPairs:
    """Aligned circRNA ids, disease ids and 0/1 labels."""

    circrnas: pd.Index
    diseases: pd.Index
    labels: NDArray[np.integer]


@dataclass(frozen=True)
class Learned:
    """All that a fit leaves: arrays, and the ids that their rows and columns stand for."""

    arrays: dict[str, NDArray] = field(default_factory=dict)
    ids: dict[str, list[str]] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)


class Model(Protocol):
    """Constructed with its settings, a seed and a device. It sees no file and no database."""

    device: str
    learned: Learned

    @property
    def threshold(self) -> float | None:
        """The score above which the model calls a pair associated, where it has such a score."""

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        """Learn from `examples`, or else from the snapshot's pairs and negatives of the model's own choice."""

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        """circRNAs x diseases; higher is likelier."""


@runtime_checkable
class Explaining(Protocol):
    def contributions(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> pd.DataFrame:
        """For each aligned pair, named parts that add up to its score."""
