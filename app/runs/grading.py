"""Grading a run on later discoveries, and judging it against the one in service."""

from dataclasses import asdict

import pandas as pd
import pyarrow as pa

from circkg.core.build import read_table, write_table
from circkg.core.progress import step
from circkg.core.storage import replacing, write_record
from circkg.models.evaluation.comparison import head_to_head, later_ranks
from circkg.models.evaluation.metrics import BASELINE, against
from circkg.models.evaluation.protocols import TO_CIRCRNA, USUAL_CUTOFF, default_cutoff
from circkg.models.registry import make_model
from circkg.render import json_value
from circkg.runs.saved import Grade, SavedRun


def grade(saved: SavedRun, rival: SavedRun | None, device: str) -> None:
    """Once for a run. It takes its rival's cutoff while that splits the data, so one fit serves the comparison too."""
    if saved.grade:
        return
    theirs = rival and rival.grade
    cutoff = default_cutoff(saved.trained_on, theirs.cutoff if theirs else USUAL_CUTOFF)
    ranks = _ranks(saved, cutoff, device, rival)
    own = [] if ranks.empty else ranks[ranks["own"]].groupby("direction", sort=False)
    rows = [row for _, each in own for row in against(each, BASELINE, saved.run.seed)]
    write_record(saved.folder / "grade.json", asdict(Grade(cutoff, json_value(rows))))


def compare(saved: SavedRun, other: SavedRun, device: str) -> pd.DataFrame:
    """On the first run's split, with its gains over the other. Empty where they share too few test pairs."""
    cutoff = saved.grade.cutoff if saved.grade else default_cutoff(saved.trained_on)
    sides = [(each.run, _ranks(each, cutoff, device)) for each in (saved, other)]
    if any(ranks.empty for _, ranks in sides):
        return pd.DataFrame()
    both = pd.concat(
        [ranks[ranks["model"] == run.model].assign(model=run.id) for run, ranks in sides], ignore_index=True
    )
    return head_to_head(both, other.run.id).rename(columns={"model": "run"}).assign(cutoff=cutoff)


def objection(compared: pd.DataFrame, saved: SavedRun, worse_by: float) -> str:
    """Why the run is clearly worse: in some direction, the whole interval of its loss in AUC is past the margin."""
    for row in compared.itertuples():
        if row.run == saved.run.id and row.auc_gain_high < -worse_by:
            asked = "a disease's circRNAs" if row.direction == TO_CIRCRNA else "a circRNA's diseases"
            theirs = row.auc - row.auc_gain
            return f"for {asked}, its AUC on {row.pairs:,} later pairs is {row.auc:.3f}, against {theirs:.3f}"
    return ""


def _ranks(saved: SavedRun, cutoff: int, device: str, rival: SavedRun | None = None) -> pd.DataFrame:
    """From a fit of the run's settings on its earlier papers. They are kept with the run."""
    run, path = saved.run, saved.folder / f"ranks-{cutoff}.arrow"
    if not path.exists():
        theirs = _ranks(rival, cutoff, device) if rival else pd.DataFrame()
        models = {
            run.model: make_model(run.model, run.settings, run.seed, device),
            BASELINE: make_model(BASELINE),
        }
        with step(f"Evaluating {run.id} on the papers from PMID {cutoff}"), replacing(path) as draft:
            ranks = later_ranks(
                models, saved.trained_on, cutoff, None if theirs.empty else theirs[theirs["own"]]
            )
            write_table(pa.Table.from_pandas(ranks, preserve_index=False), draft)
    return read_table(path).to_pandas()
