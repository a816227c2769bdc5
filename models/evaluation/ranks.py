"""Where each test pair stands among its rivals. Ties get their mean rank, here and nowhere else."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.schema import CIRCRNA
from circkg.models.base import Scores
from circkg.models.evaluation.protocols import TO_CIRCRNA, Grid, Split
from circkg.models.expression import by_cohort

OWN_LIST, DETECTED, OTHER_LIST = "own list", "among detected circRNAs", "another disease's list"
EXPRESSION = "expression alone"


def mean_ranks(scores: NDArray, rivals: NDArray) -> NDArray[np.float64]:
    rivals = np.sort(rivals)
    below, not_above = (np.searchsorted(rivals, scores, side) for side in ("left", "right"))
    return 1 + len(rivals) - (below + not_above) / 2


def rank_split(split: Split, scores: Mapping[str, Scores], seed: int) -> pd.DataFrame:
    """A row for each test pair, direction and view, with its `rank`, `candidates` and share of the `auc`."""
    views = [
        ranked(split.test, grid, scores[direction], direction).assign(view=OWN_LIST)
        for direction, grid in split.grids.items()
    ]
    grid, by_disease = split.grids[TO_CIRCRNA], scores[TO_CIRCRNA]
    if split.negatives is not None:  # the papers' AUC sets each positive against every negative
        positives, negatives = (scores_of(pairs, grid, by_disease) for pairs in (split.test, split.negatives))
        auc = pd.Series(1 - (mean_ranks(positives, negatives) - 1) / len(negatives), split.test.index)
        return pd.concat(view.assign(auc=auc) for view in views)
    views += _among_detected(split, by_disease)
    if len(grid.diseases) > 1:
        swapped = by_disease[:, _other_columns(split.test, grid, seed)]
        views.append(ranked(split.test, grid, swapped, TO_CIRCRNA).assign(view=OTHER_LIST))
    return pd.concat(views)


def rank_by_expression(split: Split) -> list[pd.DataFrame]:
    grid = split.grids[TO_CIRCRNA]
    levels = np.broadcast_to(_levels(split)[:, None], grid.rivals.shape)
    return [] if split.negatives is not None else list(_among_detected(split, levels))


def scores_of(pairs: pd.DataFrame, grid: Grid, scores: Scores) -> NDArray:
    return scores[grid.circrnas.get_indexer(pairs["circrna"]), grid.diseases.get_indexer(pairs["disease"])]


def ranked(test: pd.DataFrame, grid: Grid, scores: Scores, direction: str) -> pd.DataFrame:
    rows, columns = grid.circrnas.get_indexer(test["circrna"]), grid.diseases.get_indexer(test["disease"])
    test = test[(rows >= 0) & (columns >= 0)]
    own, rivals = scores_of(test, grid, scores), grid.rivals
    if direction == TO_CIRCRNA:
        queries, scores, rivals = grid.diseases.get_indexer(test["disease"]), scores.T, rivals.T
    else:
        queries = grid.circrnas.get_indexer(test["circrna"])
    ranks, candidates = np.zeros((2, len(test)))
    for query in np.unique(queries):
        asked, others = queries == query, scores[query][rivals[query]]
        ranks[asked], candidates[asked] = mean_ranks(own[asked], others), len(others) + 1
    auc = np.where(candidates > 1, 1 - (ranks - 1) / (candidates - 1).clip(min=1), 0.5)
    return test.assign(direction=direction, score=own, rank=ranks, candidates=candidates.astype(int), auc=auc)


def _levels(split: Split) -> NDArray:
    rows = split.training.locate(CIRCRNA, split.grids[TO_CIRCRNA].circrnas)
    return by_cohort(split.training, "mean").sum(axis=1)[rows]


def _among_detected(split: Split, scores: Scores) -> Iterator[pd.DataFrame]:
    grid, detected = split.grids[TO_CIRCRNA], _levels(split) > 0
    if detected.any():
        narrowed = Grid(grid.circrnas[detected], grid.diseases, grid.rivals[detected])
        yield ranked(split.test, narrowed, scores[detected], TO_CIRCRNA).assign(view=DETECTED)


def _other_columns(test: pd.DataFrame, grid: Grid, seed: int) -> list[int]:
    """For each disease another one, drawn as often as it has test pairs."""
    random, asked = np.random.default_rng(seed), grid.diseases.get_indexer(test["disease"])
    return [random.choice(asked[asked != column]) for column in range(len(grid.diseases))]
