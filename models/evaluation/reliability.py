"""Whether a model's probabilities come true, and how alike its lists are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.models.base import Model, Scores
from circkg.models.calibration import Calibration
from circkg.models.evaluation.protocols import Split

TOP = 100
BINS = np.append(0, np.geomspace(1e-6, 1, 13))


@dataclass(frozen=True)
class Reliability:
    # `pairs`, `expected` and `observed`, for each band of probability.
    bands: pd.DataFrame
    expected_in_top: float
    observed_in_top: int


def reliability(model: Model, split: Split) -> Reliability | None:
    """Over every disease that had a pair, whether or not it got another, scaled to the test's number of papers."""
    calibration, data = Calibration.among(model.learned.metrics), split.training
    if not calibration or not split.papers:
        return None
    circrnas, diseases = data.catalogue, data.studied_diseases
    known = data.known_among(circrnas, diseases).T.toarray("C")
    totals, in_top = np.zeros((3, len(BINS) - 1)), np.zeros(2)
    for disease, scores, is_known in zip(
        diseases, model.score(data, circrnas, diseases).T, known, strict=True
    ):
        reported = np.zeros(len(circrnas))
        reported[circrnas.get_indexer(split.test["circrna"][split.test["disease"] == disease])] = 1
        both = np.array([calibration.probability(scores, split.papers), reported])[:, ~is_known]
        band = np.searchsorted(BINS[1:], both[0])
        totals += [np.bincount(band, weights, len(BINS) - 1) for weights in (None, *both)]
        in_top += both[:, _top(both[0], TOP)].sum(axis=1)
    bands = pd.DataFrame(totals.T, columns=["pairs", "expected", "observed"])
    return Reliability(bands[bands["pairs"] > 0], in_top[0], int(in_top[1]))


def overlap(scores: Scores, allowed: NDArray[np.bool_], top: int = TOP) -> float:
    """The share of a disease's top candidates that another's list has too, on average over pairs of diseases."""
    lists = [_top(np.where(ok, column, -np.inf), top) for column, ok in zip(scores.T, allowed.T, strict=True)]
    counts = np.bincount(np.concatenate(lists))
    return counts @ (counts - 1) / (counts.sum() * (len(lists) - 1)) if len(lists) > 1 else np.nan


def _top(scores: NDArray, count: int) -> NDArray[np.intp]:
    return (
        np.argpartition(-scores, min(count, len(scores)) - 1)[:count] if len(scores) else np.empty(0, np.intp)
    )
