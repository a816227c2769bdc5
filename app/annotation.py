"""What stands beside a score: its two parts, its probability, and how new the pair really is."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circkg.core.hierarchy import known_pairs
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, HOSTS, IS_A
from circkg.core.snapshot import Snapshot
from circkg.models.calibration import Calibration
from circkg.ranking import exact


class Annotator:
    def __init__(self, data: Snapshot, metrics: Mapping[str, float]) -> None:
        self._data, self._calibration = data, Calibration.among(metrics)

    @property
    def horizon(self) -> int | None:
        return int(self._calibration.horizon) if self._calibration else None

    @cached_property
    def papers(self) -> NDArray[np.intp]:
        """For each circRNA of the snapshot, on any disease. All undated claims count as one paper."""
        claims = self._data.edges(CIRCRNA_DISEASE).drop_duplicates(["row", "pmid"])
        return np.bincount(claims["row"], minlength=len(self._data.ids(CIRCRNA)))

    def annotated(self, lines: pd.DataFrame, general: NDArray[np.float32]) -> pd.DataFrame:
        """`lines` has `circrna_id`, `disease_id` and `score`."""
        cells = (
            self._data.locate(CIRCRNA, lines["circrna_id"]),
            self._data.locate(DISEASE, lines["disease_id"]),
        )
        return lines.assign(**self.beside(*cells, lines["score"].to_numpy(), general))

    def beside(
        self, rows: NDArray, columns: NDArray, scores: NDArray, general: NDArray
    ) -> dict[str, NDArray]:
        scores = scores.astype(np.float32)
        chances = self._calibration.probability(scores) if self._calibration else np.full(len(rows), np.nan)
        return {
            "probability": exact(chances.astype(np.float32)),
            "general": exact(general),
            "specific": exact(scores - general),
            "earlier_papers": self.papers[rows],
            "maybe_known": self._maybe_known[rows, columns] > 0 if len(rows) else np.zeros(0, bool),
        }

    @cached_property
    def _maybe_known(self) -> csr_array:
        """An unresolved name from the same host gene is reported for the disease, or for a subtype."""
        data, hosts = self._data, self._data.matrix(HOSTS)
        unresolved = np.flatnonzero(~data.tables[CIRCRNA.name]["catalogue"].to_numpy())
        by_gene = known_pairs(
            hosts[:, unresolved] @ data.matrix(CIRCRNA_DISEASE)[unresolved], data.matrix(IS_A)
        )
        return hosts.T.tocsr() @ by_gene
