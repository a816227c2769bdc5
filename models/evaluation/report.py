"""An evaluation as one HTML page that loads nothing."""

from collections.abc import Mapping, Sequence
from html import escape

import pandas as pd

from circkg.models.evaluation.evaluator import Evaluation
from circkg.models.evaluation.metrics import ALL, BASELINE, MEANS
from circkg.models.evaluation.plots import plots, reliability_plot

STYLE = """body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 78rem; padding: 0 1rem }
table { border-collapse: collapse; display: block; overflow-x: auto; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: left; white-space: nowrap }
svg { max-width: 100%; height: auto } .warning { background: #fde8e8; border-left: 4px solid #b00; padding: .7rem }"""
HOW_TO_READ = (
    "Other known pairs are left out of each list, and ties get their mean rank. Brackets hold 95% intervals from a "
    "bootstrap over papers. A gain is real only where its interval leaves out 0. "
    "Overlap is the share of a disease's top 100 that another disease's has too."
)
CONTROLS = (
    "The controls ask whether a model knows anything about the disease. One that does still beats expression alone "
    "among the circRNAs that exoRBase detects, and falls when each pair is scored with another disease's list."
)


def html_report(evaluation: Evaluation, facts: Mapping[str, object], warnings: Sequence[str]) -> str:
    metrics, overall = evaluation.metrics, evaluation.overall
    others = [
        name
        for name in ("accuracy", "sensitivity", "precision", "f1", "mcc", "overlap", "fit_seconds")
        if name in overall
    ]
    sections = [
        *(f'<p class="warning">{escape(warning)}</p>' for warning in warnings),
        _table(pd.DataFrame({"": list(facts), " ": list(map(str, facts.values()))})),
        f"<h2>Overall</h2><p>{HOW_TO_READ}</p>",
        _table(with_intervals(overall)),
        _table(overall.drop_duplicates("model")[["model", *others]].round(4)),
        f"<h2>Gain over {BASELINE}, paired</h2>",
        _table(with_intervals(overall[overall["model"] != BASELINE], "_gain")),
        *(f"<h2>From {title}</h2>{picture}" for title, picture in plots(evaluation)),
    ]
    for model, each in evaluation.reliability.items():
        sections.append(
            f"<h2>The probabilities of {escape(model)}</h2><p>Over all diseases' top 100, scaled to the hidden papers: "
            f"{each.expected_in_top:.0f} reports expected, {each.observed_in_top} observed.</p>{reliability_plot(each)}"
        )
    for subset, rows in metrics[metrics["subset"] != ALL].groupby("subset", sort=False):
        if subset.startswith("control") and not any(CONTROLS in section for section in sections):
            sections.append(f"<h2>Controls</h2><p>{CONTROLS}</p>")
        sections.append(f"<h3>{escape(subset[0].upper() + subset[1:])}</h3>{_table(with_intervals(rows))}")
    title = escape(f"circkg evaluation: {facts['protocol']}")
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    return f'<!doctype html><html lang="en">{head}<style>{STYLE}</style><h1>{title}</h1>\n' + "\n".join(
        sections
    )


def with_intervals(metrics: pd.DataFrame, suffix: str = "") -> pd.DataFrame:
    shown = metrics[["model", "direction", "pairs", *([] if suffix else ["median_rank"])]].copy()
    for name in MEANS:
        figures = metrics[[name + suffix + end for end in ("", "_low", "_high")]].to_numpy()
        shown[name + suffix] = ["{:.3f} [{:.3f}, {:.3f}]".format(*row) for row in figures]
    return shown


def _table(rows: pd.DataFrame) -> str:
    return rows.to_html(index=False, border=0, na_rep="")
