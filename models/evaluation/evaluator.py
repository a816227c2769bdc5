"""The one evaluator. Each model is fitted on each split's training snapshot, and graded the same way."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed, parallel_config

from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.models.base import Model, Scores
from circkg.models.evaluation.metrics import ALL, BASELINE, classification, summarise
from circkg.models.evaluation.protocols import TO_CIRCRNA, Split
from circkg.models.evaluation.ranks import EXPRESSION, rank_by_expression, rank_split, scores_of
from circkg.models.evaluation.reliability import Reliability, overlap, reliability
from circkg.models.literature import paper_counts
from circkg.models.registry import make_model

Maker = Callable[[int], Model]
"""From a split's number, counted from 1, to a model that has not been fitted."""
OnScores = Callable[[int, str, Mapping[str, Scores]], None]


@dataclass(frozen=True)
class Trial:
    scores: dict[str, Scores]
    threshold: float | None
    fit_seconds: float
    reliability: Reliability | None


@dataclass(frozen=True)
class Evaluation:
    # A row for each model, split, test pair, direction and view.
    ranks: pd.DataFrame
    # A row for each model, direction and subset.
    metrics: pd.DataFrame
    # Where the candidates are sampled pairs: `model`, `label` and `score`.
    sampled: pd.DataFrame | None
    # For each calibrated model, on the last split.
    reliability: dict[str, Reliability]

    @property
    def overall(self) -> pd.DataFrame:
        return self.metrics[self.metrics["subset"] == ALL].drop(columns="subset")


def maker(
    name: str, settings: Mapping[str, object] | None = None, seed: int = 0, device: str = "auto"
) -> Maker:
    return lambda _: make_model(name, settings, seed, device)


def run_trial(make: Maker, number: int, split: Split) -> Trial:
    scores, seconds = fitted_scores(model := make(number), split)
    return Trial(scores, model.threshold, seconds, reliability(model, split))


def fitted_scores(model: Model, split: Split) -> tuple[dict[str, Scores], float]:
    """Each direction's scores, and the seconds that the fit took."""
    start = time.perf_counter()
    model.fit(split.training, split.examples)
    seconds, scores = time.perf_counter() - start, dict[str, Scores]()
    for direction, grid in split.grids.items():
        if grid is split.grids[TO_CIRCRNA] and scores:
            scores[direction] = scores[TO_CIRCRNA]
        else:
            scores[direction] = model.score(split.training, grid.circrnas, grid.diseases)
    return scores, seconds


def evaluate(
    splits: Sequence[Split],
    makers: Mapping[str, Maker],
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    on_scores: OnScores = lambda number, model, scores: None,
) -> Evaluation:
    """`popularity` is always among the models. `cluster` is the address of a Dask scheduler."""
    makers = {**makers, BASELINE: makers.get(BASELINE, maker(BASELINE))}
    tasks = [(name, number, split) for name in makers for number, split in enumerate(splits, 1)]
    ranks, sampled, figures, calibrated = [], [], [], {}
    with (
        _workers(min(jobs or cpu_count(), len(splits)), cluster) as run,
        step("Evaluating", len(tasks)) as advance,
    ):
        trials = run(delayed(run_trial)(makers[name], number, split) for name, number, split in tasks)
        for (name, number, split), trial in zip(tasks, trials, strict=True):
            if any(np.isnan(scores).any() for scores in trial.scores.values()):
                raise CircKGError(f"{name} diverged on split {number}. Try a lower learning rate.")
            on_scores(number, name, trial.scores)
            ranks.append(_described(rank_split(split, trial.scores, seed), split, name, number))
            figures.append({"model": name, "fit_seconds": trial.fit_seconds})
            grid, scores = split.grids[TO_CIRCRNA], trial.scores[TO_CIRCRNA]
            if trial.reliability:
                calibrated[name] = trial.reliability
            if split.negatives is None:
                figures[-1]["overlap"] = overlap(scores, grid.rivals)
            else:
                both = [scores_of(pairs, grid, scores) for pairs in (split.negatives, split.test)]
                figures[-1] |= classification(both[1], both[0], trial.threshold)
                sampled += [
                    pd.DataFrame({"model": name, "label": label, "score": both[label]}) for label in (0, 1)
                ]
            advance(1)
    for number, split in enumerate(splits, 1):
        ranks += [_described(each, split, EXPRESSION, number) for each in rank_by_expression(split)]
    table = pd.concat(ranks, ignore_index=True)
    metrics = summarise(table, seed).merge(pd.DataFrame(figures).groupby("model").mean(), "left", "model")
    return Evaluation(table, metrics, pd.concat(sampled) if sampled else None, calibrated)


def _described(ranks: pd.DataFrame, split: Split, model: str, number: int) -> pd.DataFrame:
    counts = {
        f"{end}_papers": paper_counts(split.training, end).reindex(ranks[end], fill_value=0).to_numpy()
        for end in ("circrna", "disease")
    }
    return ranks.assign(model=model, split=number, **counts)


@contextmanager
def _workers(jobs: int, cluster: str | None) -> Iterator[Parallel]:
    if cluster is None:
        yield Parallel(jobs, return_as="generator")
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise CircKGError("A cluster needs Dask: pip install 'circkg[dask]'.") from error
    try:
        client = Client(cluster)
    except (OSError, ValueError) as error:
        raise CircKGError(f"No Dask scheduler answers at {cluster}: {error}") from error
    with client, parallel_config("dask"):
        yield Parallel(-1)
