"""Train: export, fit, publish."""

import datetime
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.annotation import Annotator
from circkg.core.errors import CircKGError
from circkg.core.progress import log, step
from circkg.core.run import Run, run_id
from circkg.core.snapshot import Snapshot
from circkg.kg.publish import MAX_EDGES
from circkg.models.literature import newest_paper
from circkg.models.registry import check_model, check_seed, make_model, model_settings
from circkg.ranking import edges_to_publish
from circkg.runs import Runs, SavedRun
from circkg.workspace import Workspace


def train(workspace: Workspace, models: Sequence[str], seed: int, device: str) -> pd.DataFrame:
    models = [check_model(model) for model in dict.fromkeys(models)]
    check_seed(seed)
    runs, depths, rows = Runs(workspace), workspace.settings.train, []
    with workspace.writing(), workspace.graph() as graph:
        graph.check_writable()
        data = graph.snapshot(workspace.folder("exports"))
        check_trainable(data)
        for model in models:
            settings = model_settings(model, workspace.settings.models.get(model, {})).model_dump(mode="json")
            earlier = runs.find(run_id(model, settings, seed, data.fingerprint))
            if earlier:
                log.info("Not fitting %s again: its data, settings and seed are unchanged", model)
            saved = earlier or _fit(runs, data, model, settings, seed, device)
            edges = edges_to_publish(
                data, saved.scores, depths.circrnas_per_disease, depths.diseases_per_circrna, MAX_EDGES
            )
            edges = Annotator(data, saved.run.metrics).annotated(edges, saved.general[edges["position"]])
            ends = {"circrna_id": "start", "disease_id": "end"}
            published = graph.publish(saved.run, pa.Table.from_pandas(edges.rename(columns=ends)))
            runs.put_in_service(saved)
            outcome = "trained" if not earlier else "published again" if published else "unchanged"
            rows.append((model, saved.run.id, outcome, saved.run.device, len(edges)))
    return pd.DataFrame(rows, columns=["model", "run", "outcome", "device", "edges"])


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
