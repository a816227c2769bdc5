"""Ranked candidates from a saved run, with no Neo4j."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.annotation import Annotator
from circkg.choosing import node_named, with_names
from circkg.core.errors import CircKGError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, HOSTS, IS_A
from circkg.core.snapshot import Snapshot
from circkg.ingested import Ingested
from circkg.models.literature import newest_paper, paper_counts
from circkg.models.outlook import GENERIC_SHARE, measured_accuracy
from circkg.ranking import Known, Ranking, exact
from circkg.runs import Runs, SavedRun
from circkg.workspace import Workspace

ORDERS = ("score", "specific")
TOP = 100


def predict(
    workspace: Workspace,
    disease: str | None,
    circrna: str | None,
    top: int,
    model: str,
    sort: str,
    unreported: bool,
) -> pd.DataFrame:
    if not disease and not circrna:
        raise CircKGError("Name a disease, a circRNA or both.")
    if sort not in ORDERS:
        raise CircKGError(f"--sort takes {' or '.join(ORDERS)}; not {sort!r}.")
    if unreported and circrna:
        raise CircKGError(
            "--unreported chooses among a disease's circRNAs, so it does not go with --circrna."
        )
    ingested = Ingested.read(workspace)
    resolver, saved = ingested.resolver(), Runs(workspace).of(model)
    # What is known comes from the last ingest, which can be newer than the run.
    data = Snapshot.of(ingested.build.table, [CIRCRNA_DISEASE, IS_A, HOSTS])
    known, annotator = Known(data, saved.catalogue), Annotator(data, saved.run.metrics)
    disease_id = node_named(resolver, data, DISEASE, disease) if disease else ""
    circrna_id = node_named(resolver, data, CIRCRNA, circrna) if circrna else ""
    about: dict[str, object] = {"newest_pmid": newest_paper(data), "horizon_papers": annotator.horizon}

    if not circrna_id:
        scores, excluded = saved.of_disease(disease_id), known.excluded(disease_id)
        about |= _outlook(saved, data, disease_id, scores, excluded)
        if unreported:
            excluded |= annotator.papers[known.rows] > 0
        lines = Ranking.of(scores - saved.general if sort == "specific" else scores, excluded).lines(
            slice(top)
        )
        places = lines.pop("position").to_numpy()
        lines = lines.assign(
            circrna_id=saved.catalogue[places], disease_id=disease_id, score=exact(scores[places])
        )
        general = saved.general[places]
    else:
        if disease_id:
            lines = _pair(saved, known, circrna_id, disease_id)
        else:  # the general part is the same for each disease, so both orders are one
            lines = Ranking.of(
                saved.of_circrna(circrna_id), known.among([circrna_id], saved.diseases)[0]
            ).lines(slice(top))
            lines = lines.assign(circrna_id=circrna_id, disease_id=saved.diseases[lines.pop("position")])
        general = saved.general_of(pd.Index([circrna_id])).repeat(len(lines))
    saved.warn_if_synthetic()
    table = with_names(annotator.annotated(lines, general), data).assign(model=model)
    table.attrs = about
    return table


def _outlook(
    saved: SavedRun, data: Snapshot, disease: str, scores: NDArray, excluded: NDArray
) -> dict[str, object]:
    papers = int(paper_counts(data, "disease").get(disease, 0))
    own, anyones = (Ranking.of(each, excluded).order[:TOP] for each in (scores, saved.general))
    shared = float(np.isin(own, anyones).mean()) if len(own) else 0
    return {
        "disease_papers": papers,
        **measured_accuracy(saved.run.metrics, papers),
        "generic_share": shared,
        "generic": shared >= GENERIC_SHARE,
    }


def _pair(saved: SavedRun, known: Known, circrna: str, disease: str) -> pd.DataFrame:
    """The rank is among the disease's candidates; a pair that is not one of them has none."""
    scores = saved.of_disease(disease)
    is_known = bool(known.among([circrna], pd.Index([disease]))[0, 0])
    position = saved.catalogue.get_indexer([circrna])
    if position[0] >= 0 and not is_known:
        ranking = Ranking.of(scores, known.excluded(disease))
        line = ranking.lines(np.flatnonzero(ranking.order == position)).drop(columns="position")
    else:
        score = (
            scores[position]
            if position[0] >= 0
            else saved.from_model(pd.Index([circrna]), pd.Index([disease]))[0]
        )
        line = pd.DataFrame({"score": exact(score), "rank": pd.array([None], "Int64"), "tied": False})
    return line.assign(circrna_id=circrna, disease_id=disease, known=is_known)
