"""A saved run. It holds its scores as a memory-mapped matrix, so that reading them needs no torch."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from circkg.core.build import read_table, write_table
from circkg.core.errors import CircKGError
from circkg.core.progress import log, step
from circkg.core.run import Run
from circkg.core.schema import CIRCRNA, DISEASE, INTEGER, NUMBER, TEXT
from circkg.core.snapshot import Snapshot
from circkg.core.storage import read_record, replacing, write_record
from circkg.models.base import Model
from circkg.models.registry import make_model
from circkg.models.saved import load_learned

PUBLISHED = pa.schema({"circrna_id": TEXT, "disease_id": TEXT, "rank": INTEGER, "score": NUMBER})


@dataclass(frozen=True)
class Marks:
    """What has become of a run since it was made."""

    # When `train` last came to it, or it was last put in service.
    last_used: float = 0
    # It has been in service, and another took its place.
    replaced: bool = False
    rolled_back: bool = False
    # Why it was held back.
    objection: str = ""
    pinned: bool = False

    @property
    def fate(self) -> str:
        """Of a run that is not in service."""
        fates = {"rolled back": self.rolled_back, "held back": self.objection, "replaced": self.replaced}
        return next((fate for fate, holds in fates.items() if holds), "not published")


@dataclass(frozen=True)
class Grade:
    cutoff: int
    # Metrics for the model and the baseline, in each direction. Empty where the data cannot be split.
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class SavedRun:
    run: Run
    folder: Path
    snapshot_folder: Path

    @property
    def marks(self) -> Marks:
        return Marks(**read_record(self.folder / "marks.json"))

    def mark(self, **changes: Any) -> None:
        if (marks := replace(self.marks, **changes)) != self.marks:
            write_record(self.folder / "marks.json", asdict(marks))

    @property
    def held_notice(self) -> str:
        if not self.marks.objection:
            return ""
        return (
            f"{self.run.id} is held back, since it is clearly worse than the run in service: {self.marks.objection}. "
            f"To publish it all the same: `circkg runs rollback {self.run.id}`."
        )

    @property
    def grade(self) -> Grade | None:
        record = read_record(self.folder / "grade.json")
        return Grade(**record) if record else None

    @property
    def published(self) -> pd.DataFrame:
        """The predictions that it has had in the graph."""
        path = self.folder / "published.arrow"
        return (read_table(path) if path.exists() else PUBLISHED.empty_table()).to_pandas()

    def note_published(self, edges: pd.DataFrame) -> None:
        """A pair keeps the rank with which it was first published."""
        earlier = self.published
        pairs = pd.concat([earlier, edges[PUBLISHED.names]]).drop_duplicates(["circrna_id", "disease_id"])
        if len(pairs) > len(earlier):
            with replacing(self.folder / "published.arrow") as draft:
                write_table(pa.Table.from_pandas(pairs, PUBLISHED, preserve_index=False), draft)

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
        data = self.trained_on
        for kind, ids in ((CIRCRNA, circrnas), (DISEASE, diseases)):
            if len(absent := ids[~data.holds(kind, ids)]):
                raise CircKGError(f"{absent[0]} is newer than {self.run.id}. Run `circkg train`.")
        return data

    @cached_property
    def trained_on(self) -> Snapshot:
        return Snapshot.load(self.snapshot_folder)

    @cached_property
    def model(self) -> Model:
        model = make_model(self.run.model, self.run.settings, self.run.seed, "cpu")
        model.learned = load_learned(self.folder / "model.safetensors")
        return model

    def warn_if_synthetic(self) -> None:
        if self.run.synthetic:
            log.warning("These predictions come from synthetic data")
