"""From scores to ranked candidates. A known pair is never a candidate, and ties go by id."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.columns import pair_keys
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot


@dataclass(frozen=True)
class Ranking:
    """One disease's candidates, best first, as positions in the catalogue."""

    order: NDArray[np.int64]
    scores: NDArray[np.float32]
    tied: NDArray[np.bool_]

    @classmethod
    def of(
        cls, scores: NDArray[np.float32], excluded: NDArray[np.bool_], top: int | None = None
    ) -> "Ranking":
        """With `top`, it need hold no more than so many."""
        candidates = np.flatnonzero(~excluded)
        if top is not None and top < len(candidates):
            theirs = scores[candidates]
            candidates = candidates[theirs >= np.partition(theirs, -top)[-top]]
        # A float's bits, as an integer that sorts the same way: several times faster than a stable argsort.
        bits = (0 - scores[candidates]).view(np.int32)
        order = np.sort(pair_keys(bits ^ ((bits >> 31) & 0x7FFFFFFF), candidates)) & 0xFFFFFFFF
        ranked = scores[order]
        tied = np.zeros(len(order), bool)
        tied[1:] = ranked[1:] == ranked[:-1]
        tied[:-1] |= tied[1:].copy()
        return cls(order, ranked, tied)

    def lines(self, places: NDArray[np.integer] | slice) -> dict[str, NDArray]:
        ranks = np.arange(1, len(self.order) + 1)[places]
        return {
            "position": self.order[places],
            "score": exact(self.scores[places]),
            "rank": ranks,
            "tied": self.tied[places],
        }


def exact(scores: NDArray[np.float32]) -> NDArray[np.float64]:
    """As doubles that print with the digits that a float has, and no more."""
    return scores.astype(str).astype(np.float64)


class Known:
    """Which circRNAs of a catalogue are no candidates for a disease, by what a snapshot holds."""

    def __init__(self, data: Snapshot, catalogue: pd.Index) -> None:
        self._data, self._pairs = data, data.known()
        self._by_disease = self._pairs.tocsc()
        self.rows = data.ids(CIRCRNA).get_indexer(catalogue)

    def excluded(self, disease: str) -> NDArray[np.bool_]:
        """Known for the disease, or no longer in the graph."""
        marks = np.full(self._pairs.shape[0] + 1, disease not in self._data.ids(DISEASE))
        marks[-1] = True
        if disease in self._data.ids(DISEASE):
            column = self._data.ids(DISEASE).get_loc(disease)
            marks[self._by_disease.indices[slice(*self._by_disease.indptr[column : column + 2])]] = True
        return marks[self.rows]

    def among(self, circrnas: Iterable[str], diseases: pd.Index) -> NDArray[np.bool_]:
        """circRNAs x diseases: known, or the disease is no longer in the graph."""
        columns = self._data.ids(DISEASE).get_indexer(diseases)
        return self._pairs[self._data.locate(CIRCRNA, list(circrnas))][:, columns].toarray() | (columns < 0)
