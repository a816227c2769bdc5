"""`evaluate`: make the splits, grade the models, and save what others need to do the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from circkg.core.errors import CircKGError, InputError
from circkg.core.progress import log, step
from circkg.core.schema import BINDS, CIRCRNA, CLAIM_RELATIONS, COHORT, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.core.storage import digest, remove, replacing, write_text
from circkg.dataset import with_dataset
from circkg.ingest.intake import Options
from circkg.ingest.scores import read_scores
from circkg.ingest.sources.evidence import source_name
from circkg.ingested import Ingested
from circkg.latest import record_latest
from circkg.models.base import Scores
from circkg.models.evaluation import evaluator
from circkg.models.evaluation.outside import MISSING, OutsideScores
from circkg.models.evaluation.protocols import TO_CIRCRNA, Split, default_cutoff, splits
from circkg.models.evaluation.report import html_report
from circkg.models.registry import check_model, check_seed
from circkg.render import render
from circkg.workspace import Workspace

LEAKING = (
    "The published protocol LEAKS: its features are made from the test pairs too. "
    "It reproduces the papers, and does not measure prediction."
)
SYNTHETIC = "The data is SYNTHETIC: none of this is a finding."
HEADLINE = ["model", "direction", "pairs", "auc", "mrr", "hits_at_10", "hits_at_100", "median_rank"]
PAPERS_METRICS = ["accuracy", "sensitivity", "precision", "f1", "mcc"]


@dataclass(frozen=True)
class Plan:
    protocol: str
    models: Sequence[str]
    seed: int
    device: str
    cutoff: int | None = None
    folds: int | None = None
    dataset: Path | None = None
    reading: Options = field(default_factory=Options)
    scores: Path | None = None
    output: Path | None = None
    jobs: int | None = None
    cluster: str | None = None


def evaluate(workspace: Workspace, data: Snapshot, plan: Plan) -> pd.DataFrame:
    if plan.dataset:
        own_names = plan.protocol == "published"
        data = with_dataset(data, Ingested.read(workspace), plan.dataset, plan.reading, own_names=own_names)
    cutoff = default_cutoff(data) if plan.cutoff is None else plan.cutoff
    with step("Making the splits"):
        made = list(splits(data, plan.protocol, cutoff, 5 if plan.folds is None else plan.folds, plan.seed))
    makers = {
        name: evaluator.maker(name, workspace.settings.models.get(name), plan.seed, plan.device)
        for name in plan.models
    }
    outside = f"file:{plan.scores.name}" if plan.scores else ""
    if plan.scores:
        makers[outside] = _outside(workspace, data, plan.scores, len(made))

    name = f"{plan.protocol}-{digest([split.training.fingerprint for split in made], plan.seed)[:8]}"
    folder, covered = plan.output or workspace.home / "evaluations" / name, []
    for number, split in enumerate(made, 1):
        _save_split(folder / f"split-{number}", split)

    def keep(number: int, model: str, scores: Mapping[str, Scores]) -> None:
        split = made[number - 1]
        if model == outside:
            given = (scores[TO_CIRCRNA] != MISSING)[split.grids[TO_CIRCRNA].rivals]
            covered.append((given.sum(), given.size))
        _save_scores(folder / f"split-{number}" / f"scores-{source_name(model)}.npz", split, scores)

    result = evaluator.evaluate(made, makers, plan.seed, plan.jobs, plan.cluster, keep)
    table = result.overall[[*HEADLINE, *(PAPERS_METRICS if result.sampled is not None else ["overlap"])]]
    facts = _facts(plan, cutoff, made)
    if outside:
        theirs = result.ranks[result.ranks["model"] == outside].drop_duplicates(
            ["split", "circrna", "disease"]
        )
        coverage, (given, wanted) = (theirs["score"] != MISSING).mean(), np.sum(covered, axis=0)
        table = table.assign(coverage=np.where(table["model"] == outside, coverage, 1))
        facts["coverage"] = (
            f"{outside} scores {coverage:.1%} of the test pairs and {given / wanted:.1%} of their rivals"
        )
    for model, each in result.reliability.items():
        facts[f"reports in {model}'s top 100s"] = (
            f"{each.expected_in_top:.0f} expected, {each.observed_in_top} observed"
        )
    warnings = [LEAKING] * (plan.protocol == "published") + [SYNTHETIC] * data.synthetic
    for warning in warnings:
        log.warning(warning)
    write_text(folder / "metrics.tsv", render(result.metrics, "tsv"))
    write_text(folder / "ranks.tsv", render(result.ranks, "tsv"))
    write_text(folder / "report.html", html_report(result, facts, warnings))
    table = table.assign(protocol=plan.protocol, leaks=plan.protocol == "published").reset_index(drop=True)
    if plan.protocol == "time" and not (plan.dataset or plan.scores):
        record_latest(workspace, facts, result.overall.to_dict("records"))
    table.attrs = {"facts": facts, "folder": str(folder), "metrics": result.metrics.to_dict("records")}
    return table


def check_plan(plan: Plan) -> None:
    """Before anything slow."""
    check_seed(plan.seed)
    for name in plan.models:
        check_model(name)
    if plan.protocol == "time" and plan.folds is not None:
        raise CircKGError("The time protocol has one split, so it takes --cutoff and no --folds.")
    if plan.protocol != "time" and plan.cutoff is not None:
        raise CircKGError("Only the time protocol takes --cutoff.")
    if plan.cutoff is not None and not 0 < plan.cutoff < 10**9:
        raise CircKGError("--cutoff must be a PMID, such as 32000000.")
    if plan.jobs is not None and plan.jobs < 1:
        raise CircKGError("--jobs must be at least 1.")


def _outside(workspace: Workspace, data: Snapshot, path: Path, count: int) -> evaluator.Maker:
    nodes = {"circrna": data.ids(CIRCRNA), "disease": data.ids(DISEASE)}
    table = read_scores(path, Ingested.read(workspace).resolver(), nodes)
    if count == 1 and not table["split"].any():
        table["split"] = 1
    if not table["split"].between(1, count).all():
        raise InputError(
            path, f"needs a column split, from 1 to {count} on each row, since each split has its own fit"
        )
    return lambda number: OutsideScores(table[table["split"] == number])


def _facts(plan: Plan, cutoff: int, made: Sequence[Split]) -> dict[str, object]:
    training = made[0].training
    undated = sum(int((training.tables[each.name]["pmid"].to_numpy() == 0).sum()) for each in CLAIM_RELATIONS)
    return {
        "protocol": plan.protocol,
        "pairs from": plan.dataset.name if plan.dataset else "the graph",
        **({"cutoff PMID": cutoff} if plan.protocol == "time" else {"folds": len(made)}),
        "seed": plan.seed,
        "training pairs, on average": round(np.mean([len(_training_pairs(split)) for split in made])),
        "test pairs": sum(len(split.test) for split in made),
        "undated claims, which stay in training": undated,
        "bindings used": len(training.tables[BINDS.name]),
        "cohorts used": ", ".join(training.nodes(COHORT)["name"]) or "none",
    }


def _training_pairs(split: Split) -> pd.DataFrame:
    if split.examples is None:
        return split.training.pairs()[["circrna", "disease"]].drop_duplicates()
    examples = split.examples
    return pd.DataFrame({"circrna": examples.circrnas, "disease": examples.diseases})[examples.labels == 1]


def _save_split(folder: Path, split: Split) -> None:
    if (folder / "snapshot" / "snapshot.json").exists():
        remove(folder / "snapshot")
    split.training.save(folder / "snapshot")
    test = split.test.assign(label=1)
    if split.negatives is not None:
        test = pd.concat([test, split.negatives.assign(paper=0, label=0)])
    write_text(folder / "test.tsv", render(test, "tsv"))
    write_text(folder / "training.tsv", render(_training_pairs(split), "tsv"))


def _save_scores(path: Path, split: Split, scores: Mapping[str, Scores]) -> None:
    arrays = {}
    for direction, grid in split.grids.items():
        arrays[direction] = scores[direction]
        arrays[f"{direction}_circrnas"] = grid.circrnas.to_numpy(str)
        arrays[f"{direction}_diseases"] = grid.diseases.to_numpy(str)
    with replacing(path) as draft, draft.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)
