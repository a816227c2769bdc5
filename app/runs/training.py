"""Train: export, fit, evaluate, publish."""

import datetime
import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

from circkg.core.errors import CircKGError
from circkg.core.progress import log, step
from circkg.core.run import Run, run_id
from circkg.core.snapshot import Snapshot
from circkg.latest import record_latest
from circkg.models.evaluation.metrics import BASELINE
from circkg.models.literature import newest_paper
from circkg.models.registry import check_model, check_seed, make_model, model_settings
from circkg.runs.grading import compare, grade, objection
from circkg.runs.publishing import graph_snapshot, publish
from circkg.runs.saved import SavedRun
from circkg.runs.store import Runs
from circkg.workspace import Workspace


def train(workspace: Workspace, models: Sequence[str], seed: int, device: str) -> pd.DataFrame:
    models = [check_model(model) for model in dict.fromkeys(models)]
    check_seed(seed)
    runs, rows, held = Runs(workspace), [], []
    with workspace.writing():
        data, before = graph_snapshot(workspace), runs.in_service()
        check_trainable(data)
        for model in models:
            settings = model_settings(model, workspace.settings.models.get(model, {})).model_dump(mode="json")
            earlier = runs.find(run_id(model, settings, seed, data.fingerprint))
            if earlier:
                log.info("Not fitting %s again: its data, settings and seed are unchanged", model)
            saved = earlier or _fit(runs, data, model, settings, seed, device)
            saved.mark(last_used=time.time())
            serving = before.get(model, saved)
            refusal = "" if serving == saved else _refusal(workspace, saved, serving, device)
            # A grade costs a second fit, so the other models get theirs once there is a choice to make.
            if model == models[0] and workspace.settings.train.evaluate:
                grade(saved, None, device)
            changed, edges = publish(workspace, serving if refusal else saved, data)
            if saved.held_notice:
                held.append(saved.held_notice)
                log.warning(held[-1])
            outcome = refusal or ("trained" if not earlier else "published again" if changed else "unchanged")
            rows.append((model, saved.run.id, outcome, saved.run.device, 0 if refusal else edges))
        runs.prune()
        if (now := runs.in_service()) != before:
            _show_grades(
                workspace, [each for each in now.values() if each.run.fingerprint == data.fingerprint]
            )
    table = pd.DataFrame(rows, columns=["model", "run", "outcome", "device", "edges"])
    table.attrs["held"] = held
    return table


def _refusal(workspace: Workspace, saved: SavedRun, serving: SavedRun, device: str) -> str:
    """Why the run is not to replace the one in service, or nothing."""
    settings = workspace.settings.train
    if saved.marks.rolled_back:
        return "rolled back"
    if not settings.evaluate:
        return ""
    grade(serving, None, device)
    grade(saved, serving, device)
    if (compared := compare(saved, serving, device)).empty:
        log.warning(
            "%s shares too few later pairs with the run in service to be compared with it", saved.run.id
        )
    saved.mark(objection=objection(compared, saved, settings.worse_by))
    return "held back" if saved.marks.objection else ""


def _show_grades(workspace: Workspace, fresh: Sequence[SavedRun]) -> None:
    """As the workspace's latest evaluation, for those runs that share a split with the first."""
    grades = [saved.grade for saved in fresh if saved.grade and saved.grade.rows]
    rows = {
        (row["model"], row["direction"]): row
        for each in grades
        if each.cutoff == grades[0].cutoff
        for row in each.rows
    }
    if rows:
        facts = {"cutoff PMID": grades[0].cutoff, "test pairs": grades[0].rows[0]["pairs"]}
        record_latest(workspace, facts, sorted(rows.values(), key=lambda row: row["model"] == BASELINE))


def check_trainable(data: Snapshot) -> None:
    if data.catalogue.empty:
        raise CircKGError("There is no catalogue of circRNAs to rank. Ingest circBank's or circBase's table.")
    if data.studied_diseases.empty:
        raise CircKGError(
            "There is no circRNA-disease association to learn from. Ingest CircR2Disease or your own."
        )


def _fit(
    runs: Runs, data: Snapshot, name: str, settings: dict[str, object], seed: int, device: str
) -> SavedRun:
    with step(f"Fitting {name}"):
        model = make_model(name, settings, seed, device)
        model.fit(data)
    with step(f"Scoring {len(data.catalogue):,} circRNAs against {len(data.studied_diseases):,} diseases"):
        scores = model.score(data, data.catalogue, data.studied_diseases)
    if not np.isfinite(scores).all():
        raise CircKGError(f"{name} diverged, and nothing was published. Try a lower learning rate.")
    run = Run(
        id=run_id(name, settings, seed, data.fingerprint),
        model=name,
        settings=settings,
        seed=seed,
        device=model.device,
        fingerprint=data.fingerprint,
        metrics=model.learned.metrics | {"newest_pmid": newest_paper(data)},
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        synthetic=data.synthetic,
    )
    return runs.save(run, data, model.learned, scores)
