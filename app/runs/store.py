"""The workspace's runs, and which of them are in service."""

import time
from dataclasses import asdict

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from circkg.core.build import write_table
from circkg.core.errors import CircKGError
from circkg.core.run import Run
from circkg.core.snapshot import Snapshot
from circkg.core.storage import keep_only, read_record, replacing, write_record
from circkg.models.base import Learned
from circkg.models.registry import DEFAULT_MODEL, MODELS, check_model
from circkg.models.saved import save_learned
from circkg.runs.saved import SavedRun
from circkg.workspace import Workspace


class Runs:
    def __init__(self, workspace: Workspace) -> None:
        self._folder, self._snapshots = workspace.folder("runs"), workspace.folder("snapshots")
        self._keep = workspace.settings.train.keep_runs
        self.record = self._folder / "in-service.json"

    def find(self, run_id: str) -> SavedRun | None:
        folder = self._folder / run_id.removeprefix("run:")
        if not (record := read_record(folder / "run.json")):
            return None
        return SavedRun(Run(**record), folder, self._snapshots / record["fingerprint"])

    def all(self) -> list[SavedRun]:
        """Model by model, and the one used last first."""
        found = filter(None, (self.find(folder.name) for folder in self._folder.glob("[a-z]*/")))
        return sorted(found, key=lambda saved: (list(MODELS).index(saved.run.model), -saved.marks.last_used))

    def held_notices(self) -> list[str]:
        """For each model whose latest run waits for the user."""
        latest = {saved.run.model: saved for saved in reversed(self.all())}
        return [saved.held_notice for saved in latest.values() if saved.held_notice]

    def named(self, name: str) -> SavedRun:
        """By its id or the start of that, with or without `run:`."""
        start = f"run:{name.strip().lower().removeprefix('run:')}"
        found = [saved for saved in self.all() if saved.run.id.startswith(start)]
        if len(found) == 1:
            return found[0]
        if found:
            raise CircKGError(f"{name!r} could be any of {', '.join(saved.run.id for saved in found)}.")
        raise CircKGError(f"There is no run {name!r}. `circkg runs` lists those that are kept.")

    def in_service(self) -> dict[str, SavedRun]:
        """Each model's published run."""
        found = {model: self.find(run_id) for model, run_id in read_record(self.record).items()}
        return {model: saved for model, saved in found.items() if saved}

    def of(self, model: str | None, run: str | None = None) -> SavedRun:
        """The named run, or else the one in service."""
        if run:
            saved = self.named(run)
            if model not in (None, saved.run.model):
                raise CircKGError(f"{saved.run.id} is no run of {model}.")
            return saved
        if serving := self.in_service().get(model := check_model(model or DEFAULT_MODEL)):
            return serving
        raise CircKGError(f"{model} has not been trained. Run `circkg train --model {model}`.")

    def save(self, run: Run, data: Snapshot, learned: Learned, scores: NDArray[np.float32]) -> SavedRun:
        saved = SavedRun(run, self._folder / run.id.removeprefix("run:"), self._snapshots / run.fingerprint)
        if not saved.snapshot_folder.exists():
            data.save(saved.snapshot_folder)
        with replacing(saved.folder) as draft:
            write_record(draft / "run.json", asdict(run))
            save_learned(learned, draft / "model.safetensors")
            np.save(draft / "scores.npy", np.ascontiguousarray(scores.T))
            np.save(draft / "general.npy", scores.mean(axis=1, dtype=float).astype(np.float32))
            for name, ids in (("circrnas", data.catalogue), ("diseases", data.studied_diseases)):
                write_table(pa.table({"id": pa.array(ids)}), draft / f"{name}.arrow")
        return saved

    def put_in_service(self, saved: SavedRun) -> None:
        displaced = self.in_service().get(saved.run.model)
        if displaced != saved:
            if displaced:
                displaced.mark(replaced=True)
            saved.mark(last_used=time.time(), rolled_back=False, objection="")
            write_record(self.record, read_record(self.record) | {saved.run.model: saved.run.id})

    def prune(self) -> None:
        """Besides those in service and those pinned, each model keeps its last few runs."""
        serving, every = read_record(self.record).values(), self.all()
        kept = [saved for saved in every if saved.run.id in serving or saved.marks.pinned]
        for model in MODELS:
            kept += [saved for saved in every if saved.run.model == model and saved not in kept][: self._keep]
        keep_only(self._folder, [self.record, *(saved.folder for saved in kept)])
        keep_only(self._snapshots, [saved.snapshot_folder for saved in kept])
