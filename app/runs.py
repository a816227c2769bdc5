"""Saved runs. Each holds its scores as a memory-mapped matrix, so that reading them needs no torch."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from circkg.core.build import read_table, write_table
from circkg.core.errors import CircKGError
from circkg.core.progress import log, step
from circkg.core.run import Run
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.core.storage import keep_only, read_record, replacing, write_record
from circkg.models.base import Learned, Model
from circkg.models.registry import check_model, make_model
from circkg.models.saved import load_learned, save_learned
from circkg.workspace import Workspace


@dataclass(frozen=True)
class SavedRun:
    run: Run
    folder: Path
    snapshot_folder: Path

    @cached_property
    def catalogue(self) -> pd.Index:
        return pd.Index(read_table(self.folder / "circrnas.arrow")["id"].to_pandas())

    @cached_property
    def diseases(self) -> pd.Index:
        return pd.Index(read_table(self.folder / "diseases.arrow")["id"].to_pandas())

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """diseases x catalogue"""
        return np.load(self.folder / "scores.npy", mmap_mode="r")

    @cached_property
    def general(self) -> NDArray[np.float32]:
        """What each circRNA gets for any disease: its mean score over those with a known circRNA."""
        return np.load(self.folder / "general.npy")

    def of_disease(self, disease: str) -> NDArray[np.float32]:
        if disease in self.diseases:
            return self.scores[self.diseases.get_loc(disease)]
        return self.from_model(self.catalogue, pd.Index([disease]))[:, 0]

    def of_circrna(self, circrna: str) -> NDArray[np.float32]:
        if circrna in self.catalogue:
            return self.scores[:, self.catalogue.get_loc(circrna)]
        return self.from_model(pd.Index([circrna]), self.diseases)[0]

    def general_of(self, circrnas: pd.Index) -> NDArray[np.float32]:
        if ((places := self.catalogue.get_indexer(circrnas)) >= 0).all():
            return self.general[places]
        return self.from_model(circrnas, self.diseases).mean(axis=1)

    def from_model(self, circrnas: pd.Index, diseases: pd.Index) -> NDArray[np.float32]:
        with step(f"Loading {self.run.model}, since these scores were not saved"):
            return self.model.score(self.snapshot(circrnas, diseases), circrnas, diseases)

    def snapshot(self, circrnas: pd.Index, diseases: pd.Index) -> Snapshot:
        """The one that the model was trained on, which must hold these nodes."""
        data = self._snapshot
        for kind, ids in ((CIRCRNA, circrnas), (DISEASE, diseases)):
            if len(absent := ids[data.ids(kind).get_indexer(ids) < 0]):
                raise CircKGError(
                    f"{absent[0]} is newer than the last run of {self.run.model}. Run `circkg train`."
                )
        return data

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot.load(self.snapshot_folder)

    @cached_property
    def model(self) -> Model:
        model = make_model(self.run.model, self.run.settings, self.run.seed, "cpu")
        model.learned = load_learned(self.folder / "model.safetensors")
        return model

    def warn_if_synthetic(self) -> None:
        if self.run.synthetic:
            log.warning("These predictions come from synthetic data")


class Runs:
    def __init__(self, workspace: Workspace) -> None:
        self._folder, self._snapshots = workspace.folder("runs"), workspace.folder("snapshots")
        self.record = self._folder / "in-service.json"

    def find(self, run_id: str) -> SavedRun | None:
        folder = self._folder / run_id.removeprefix("run:")
        if not (record := read_record(folder / "run.json")):
            return None
        return SavedRun(Run(**record), folder, self._snapshots / record["fingerprint"])

    def in_service(self) -> dict[str, SavedRun]:
        """Each model's published run."""
        found = {model: self.find(run_id) for model, run_id in read_record(self.record).items()}
        return {model: saved for model, saved in found.items() if saved}

    def of(self, model: str) -> SavedRun:
        if saved := self.in_service().get(check_model(model)):
            return saved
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
        """The model's earlier run is deleted, with its snapshot where no other run needs that."""
        serving = self.in_service() | {saved.run.model: saved}
        write_record(self.record, {model: each.run.id for model, each in serving.items()})
        keep_only(self._folder, [self.record, *(each.folder for each in serving.values())])
        keep_only(self._snapshots, [each.snapshot_folder for each in serving.values()])
