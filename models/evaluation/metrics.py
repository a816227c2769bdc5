"""From ranks to metrics, with intervals from a bootstrap over papers that all models share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.models.evaluation.ranks import DETECTED, OTHER_LIST, OWN_LIST
from circkg.models.literature import LITERATURE, literature

BASELINE = "popularity"
ALL = "all"
RESAMPLES = 1000
MEANS = ("auc", "mrr", "hits_at_10", "hits_at_100")
NO_EARLIER_REPORT = "circRNA with no earlier report"


def classification(positives: NDArray, negatives: NDArray, threshold: float | None) -> dict[str, float]:
    """The papers' metrics. A model with no threshold of its own is cut at its median score."""
    if threshold is None:
        threshold = np.quantile(np.append(positives, negatives), 0.5, method="lower")
    tp, fp = (int((scores > threshold).sum()) for scores in (positives, negatives))
    fn, tn = len(positives) - tp, len(negatives) - fp
    fractions = {
        "accuracy": (tp + tn, tp + tn + fp + fn),
        "sensitivity": (tp, tp + fn),
        "precision": (tp, tp + fp),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5),
    }
    return {name: above / below if below else 0.0 for name, (above, below) in fractions.items()}


def summarise(ranks: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row for each subset, direction and model. `<metric>_gain` is the difference from the baseline."""
    return pd.DataFrame(
        {"model": None, "direction": None, "subset": subset} | row
        for subset, chosen in _subsets(ranks)
        for _, theirs in chosen.groupby("direction", sort=False)
        for row in against(theirs, BASELINE, seed)
    )


def against(ranks: pd.DataFrame, baseline: str, seed: int) -> Iterator[dict[str, object]]:
    """Each model's metrics and gains, from ranks of the same pairs in one direction."""
    means = {model: _resampled(each, seed) for model, each in ranks.groupby("model", sort=False)}
    for model, each in ranks.groupby("model", sort=False):
        row = {"model": model, "direction": each["direction"].iloc[0], "pairs": len(each)}
        row["median_rank"] = each["rank"].median()
        for suffix, values in (("", means[model]), ("_gain", means[model] - means[baseline])):
            low, high = np.quantile(values[1:], [0.025, 0.975], axis=0)
            for name, *figures in zip(MEANS, values[0], low, high, strict=True):
                row |= zip((name + suffix + end for end in ("", "_low", "_high")), figures, strict=True)
        yield row


def _subsets(ranks: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    own = ranks[ranks["view"] == OWN_LIST]
    yield ALL, own
    yield NO_EARLIER_REPORT, own[own["circrna_papers"] == 0]
    for name in LITERATURE:
        yield name, own[literature(own["disease_papers"]) == name]
    for control in (DETECTED, OTHER_LIST):
        yield f"control: {control}", ranks[ranks["view"] == control]


def _resampled(ranks: pd.DataFrame, seed: int) -> NDArray:
    """The means as measured, and then for each resample. Models with the same pairs get the same resamples."""
    rank = ranks["rank"].to_numpy()
    values = pd.DataFrame(
        np.column_stack([ranks["auc"], 1 / rank, rank <= 10, rank <= 100, np.ones(len(rank))])
    )
    # A pair with no PMID counts as a paper of its own.
    papers = np.where(ranks["paper"] > 0, ranks["paper"], -1 - np.arange(len(rank)))
    totals = values.groupby(papers).sum().to_numpy()
    counts = np.random.default_rng(seed).multinomial(
        len(totals), np.full(len(totals), 1 / len(totals)), RESAMPLES
    )
    sums = np.vstack([totals.sum(axis=0), counts @ totals])
    return sums[:, :-1] / sums[:, -1:]
