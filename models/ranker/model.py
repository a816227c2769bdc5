"""The ranker. It is fitted twice: without the newest papers, to measure and calibrate it on them, and on all."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.errors import TooFewPairsError
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores
from circkg.models.calibration import Calibration
from circkg.models.device import choose_device
from circkg.models.evaluation.protocols import TO_CIRCRNA, splits
from circkg.models.evaluation.ranks import ranked
from circkg.models.features.molecules import molecule_features
from circkg.models.features.windows import FEWEST_PAPERS
from circkg.models.literature import literature, paper_counts
from circkg.models.outlook import accuracy_metrics
from circkg.models.ranker.scorer import Scorer
from circkg.models.ranker.settings import RankerSettings
from circkg.models.tells import without_tells

INNER_SHARE = 0.25
FEWEST_INNER_PAIRS = 30


class Ranker:
    """It learns from the snapshot's own past, and so has no use for `examples`."""

    threshold = None

    def __init__(self, settings: RankerSettings, seed: int, device: str) -> None:
        self.settings, self.seed, self.device = settings, seed, choose_device(device)
        self.learned = Learned()
        self._last: tuple[Snapshot, Learned, Scorer] | None = None

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        measured = self._inner_metrics(data)
        self._fit(without_tells(data))
        self.learned.metrics.update(measured)

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        return self._scorer(data).scores(data.locate(CIRCRNA, circrnas), data.locate(DISEASE, diseases))

    def contributions(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> pd.DataFrame:
        return self._scorer(data).contributions(
            data.locate(CIRCRNA, circrnas), data.locate(DISEASE, diseases)
        )

    def _scorer(self, data: Snapshot) -> Scorer:
        """The last one is kept, since a long list is scored in blocks."""
        if self._last is None or self._last[0] is not data or self._last[1] is not self.learned:
            seen = without_tells(data)
            self._last = data, self.learned, Scorer(self.learned, seen, molecule_features(seen))
        return self._last[2]

    def _fit(self, data: Snapshot) -> NDArray[np.float32]:
        """Returns the scores of all candidates."""
        from circkg.models.ranker.training import learn_weights  # scoring and explaining need no torch

        molecules = molecule_features(data)
        self.learned = learn_weights(data, molecules, self.settings, self.seed, self.device)
        cells = data.locate(CIRCRNA, data.catalogue), data.locate(DISEASE, data.studied_diseases)
        scores = Scorer(self.learned, data, molecules).scores(*cells).T
        candidates = scores[~data.known_among(data.catalogue, data.studied_diseases).T.toarray("C")]
        self.learned.metrics["offset"] = offset = float(np.log(np.exp(candidates).sum(dtype=float) or 1))
        return candidates - offset

    def _inner_metrics(self, data: Snapshot) -> dict[str, float]:
        """Nothing where there are too few dated papers to hold some out."""
        papers = np.unique(data.pairs().query("pmid > 0")["pmid"])
        if len(papers) <= FEWEST_PAPERS:
            return {}
        try:
            split = next(splits(data, "time", papers[int(len(papers) * (1 - INNER_SHARE))], 2, self.seed))
            candidates = self._fit(split.training)
        except TooFewPairsError:
            return {}
        grid = split.grids[TO_CIRCRNA]
        ranks = ranked(split.test, grid, self.score(split.training, grid.circrnas, grid.diseases), TO_CIRCRNA)
        earlier = paper_counts(split.training, "disease").reindex(ranks["disease"], fill_value=0).to_numpy()
        if (earlier > 0).sum() < FEWEST_INNER_PAIRS:
            return {}
        metrics = Calibration.fitted(
            candidates, ranks["score"].to_numpy()[earlier > 0], split.papers
        ).as_metrics()
        for kind, hits in (ranks["rank"] <= 100).groupby(literature(earlier)):
            metrics |= accuracy_metrics(kind, len(hits), float(hits.mean()))
        return metrics
