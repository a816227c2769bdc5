"""From a score to the chance that a pair is reported within the next `horizon` circRNA papers.

rate = exp(level + slope * min(score - knot, 0) + top_slope * max(score - knot, 0)),   chance = 1 - exp(-rate)
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

import numpy as np
from numpy.typing import NDArray

BINS = 400
# A higher score always gets a higher chance.
LEAST_SLOPE = 0.1


@dataclass(frozen=True)
class Calibration:
    knot: float
    level: float
    slope: float
    top_slope: float
    horizon: float

    @classmethod
    def fitted(cls, candidates: NDArray, reported: NDArray, horizon: int) -> Calibration:
        """By Poisson regression on the scores of all candidates, and so at the true base rate."""
        from scipy.optimize import minimize

        knot = float(np.quantile(reported, 0.75))
        counts, edges = np.histogram(candidates, BINS)
        every, found = (_design(scores, knot) for scores in ((edges[1:] + edges[:-1]) / 2, reported))

        def loss(weights: NDArray) -> tuple[float, NDArray]:
            expected, prior = counts * np.exp(weights @ every), (weights - 1) * [0, 1, 1]
            value = expected.sum() - (weights @ found).sum() + prior @ prior
            return value, every @ expected - found.sum(axis=1) + 2 * prior

        start = [np.log(len(reported) / (counts @ np.exp(every[1] + every[2]))), 1, 1]
        best = minimize(loss, start, jac=True, bounds=[(None, 0), (LEAST_SLOPE, 3), (LEAST_SLOPE, 3)])
        return cls(knot, *best.x.tolist(), horizon)  # type: ignore[call-arg]

    @classmethod
    def among(cls, metrics: Mapping[str, float]) -> Calibration | None:
        values = [metrics[key] for field in fields(cls) if (key := f"calibration_{field.name}") in metrics]
        return cls(*values) if values else None

    def as_metrics(self) -> dict[str, float]:
        return {f"calibration_{name}": value for name, value in asdict(self).items()}

    def probability(self, scores: NDArray, papers: int | None = None) -> NDArray[np.float64]:
        """Within the horizon, or within so many papers."""
        rates = np.exp([self.level, self.slope, self.top_slope] @ _design(scores, self.knot))
        return -np.expm1(-rates * (papers or self.horizon) / self.horizon)


def _design(scores: NDArray, knot: float) -> NDArray[np.float64]:
    above = np.asarray(scores, float) - knot
    return np.array([np.ones_like(above), above.clip(max=0), above.clip(min=0)])
