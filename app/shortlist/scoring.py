"""Scores for a list's distinct circRNAs: from the saved matrix where it has them, and else from the model."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.snapshot import Snapshot
from circkg.models.base import Explaining, Model
from circkg.ranking import exact
from circkg.runs.saved import SavedRun

AT_ONCE = 50_000
# These say why the disease gets reports, or nothing at all.
NO_REASON = r"baseline|disease's"


def scored_pairs(
    saved: SavedRun, model: Model, data: Snapshot, circrnas: pd.Index, disease: str | None, top: int
) -> pd.DataFrame:
    """With a disease, `rank` is among these circRNAs. Without, each gets its `top` diseases."""
    diseases = saved.diseases if disease is None else saved.diseases.union([disease])
    blocks = []
    for some in (circrnas[first : first + AT_ONCE] for first in range(0, max(len(circrnas), 1), AT_ONCE)):
        places, scores = saved.catalogue.get_indexer(some), np.empty((len(some), len(diseases)), np.float32)
        is_saved, studied = places >= 0, diseases.get_indexer(saved.diseases)
        scores[np.ix_(is_saved, studied)] = saved.scores[:, places[is_saved]].T
        if not is_saved.all():
            scores[~is_saved] = model.score(data, some[~is_saved], diseases)
        if len(diseases) > len(studied) and is_saved.any():
            scores[is_saved, diseases.get_loc(disease)] = model.score(
                data, some[is_saved], pd.Index([disease])
            )[:, 0]
        best = (
            np.argsort(-scores, axis=1, kind="stable")[:, :top]
            if disease is None
            else np.full((len(some), 1), diseases.get_loc(disease))
        )
        rows, ranks = np.indices(best.shape).reshape(2, -1)
        block = pd.DataFrame({
            "circrna_id": some[rows],
            "disease_id": diseases[best.ravel()],
            "rank": ranks + 1,
            "score": exact(scores[rows, best.ravel()]),
            "general": scores[:, studied].mean(axis=1, dtype=float).astype(np.float32)[rows],
        })  # fmt: skip
        blocks.append(block.assign(main_reason=_reasons(model, data, block)))
    pairs = pd.concat(blocks, ignore_index=True)
    if disease is not None:
        pairs = pairs.sort_values(["score", "circrna_id"], ascending=[False, True]).assign(
            rank=np.arange(1, len(pairs) + 1)
        )
    return pairs.assign(
        tied=pairs.duplicated(["disease_id" if disease else "circrna_id", "score"], keep=False)
    )


def _reasons(model: Model, data: Snapshot, pairs: pd.DataFrame) -> NDArray | None:
    """The group of features that adds most, where one adds anything."""
    if pairs.empty or not isinstance(model, Explaining):
        return None
    parts = model.contributions(data, pd.Index(pairs["circrna_id"]), pd.Index(pairs["disease_id"]))
    parts = parts.loc[:, ~parts.columns.str.match(NO_REASON)]
    return parts.idxmax(axis=1).where(parts.max(axis=1) > 0).array
