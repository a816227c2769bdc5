"""The report's curves, as SVG."""

import io
from collections.abc import Callable, Iterator

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve, roc_curve

from circkg.models.evaluation.evaluator import Evaluation
from circkg.models.evaluation.ranks import OWN_LIST, mean_ranks
from circkg.models.evaluation.reliability import Reliability

Curve = tuple[NDArray, NDArray]
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
POINTS = 120


def plots(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    """A title and a picture for each direction."""
    own = evaluation.ranks[evaluation.ranks["view"] == OWN_LIST]
    for direction, ranks in own.groupby("direction", sort=False):

        def draw(roc: Axes, precision: Axes, hits: Axes, ranks: pd.DataFrame = ranks) -> None:
            for model, theirs in ranks.groupby("model", sort=False):
                curves = _ranking_curves(theirs)
                if evaluation.sampled is not None:
                    curves[:2] = _sampled_curves(evaluation.sampled[evaluation.sampled["model"] == model])
                for axes, curve in zip((roc, precision, hits), curves, strict=True):
                    axes.plot(*curve, label=f" {model}")
            roc.plot([0, 1], [0, 1], ":", color="grey")
            roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
            scale = "log" if evaluation.sampled is None else "linear"
            precision.set(title="Precision-recall", xlabel="recall", ylabel="precision", yscale=scale)
            hits.set(title="Hits at k", xlabel="k", ylabel="share of test pairs", xscale="log")
            roc.legend(frameon=False)

        yield direction.replace("_", " ").replace("circrna", "circRNA"), svg(3, draw)


def reliability_plot(reliability: Reliability) -> str:
    def draw(axes: Axes) -> None:
        bands = reliability.bands[reliability.bands["observed"] > 0]
        expected, observed = (bands[name] / bands["pairs"] for name in ("expected", "observed"))
        axes.plot(expected, expected, ":", color="grey")
        axes.errorbar(expected, observed, observed / np.sqrt(bands["observed"] + 0.1), marker="o")
        axes.set(
            title="Reliability", xlabel="probability", ylabel="share reported", xscale="log", yscale="log"
        )

    return svg(1, draw)


def svg(panels: int, draw: Callable[..., None]) -> str:
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure, picture = Figure((4 * panels, 3.6), layout="constrained"), io.StringIO()
        draw(*figure.subplots(1, panels, squeeze=False)[0])
        for axes in figure.axes:
            for axis in (axes.xaxis, axes.yaxis):
                if axis.get_scale() == "log":
                    axis.set_major_formatter("{x:g}")
                    axis.set_minor_formatter("")
        figure.savefig(picture, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return "<svg" + picture.getvalue().partition("<svg")[2]


def _ranking_curves(ranks: pd.DataFrame) -> list[Curve]:
    """Precision is that of the queries' lists, each cut at the same depth."""
    rates = np.append(0, np.geomspace(1e-4, 1, POINTS))
    roc = rates, np.searchsorted(np.sort(1 - ranks["auc"]), rates, "right") / len(ranks)
    depths = np.unique(np.geomspace(1, ranks["candidates"].max(), POINTS).round())
    hits = np.searchsorted(np.sort(ranks["rank"]), depths, "right")
    queries = len(ranks[["split", ranks["direction"].iloc[0].partition("_")[0]]].drop_duplicates())
    found = hits > 0
    precision = (hits / (hits + depths * queries))[found]
    return [roc, (hits[found] / len(ranks), precision), (depths, hits / len(ranks))]


def _sampled_curves(pairs: pd.DataFrame) -> list[Curve]:
    order = -mean_ranks(
        pairs["score"].to_numpy(), pairs["score"].to_numpy()
    )  # finite, unlike a missing score
    precision, recall, _ = precision_recall_curve(pairs["label"], order)
    return [roc_curve(pairs["label"], order)[:2], (recall, precision)]
