"""Ranked candidates from a saved run, with no Neo4j."""

import numpy as np
import pandas as pd

from circkg.core.errors import CircKGError
from circkg.core.progress import log
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, GENE, HOSTS, IS_A, NodeType
from circkg.core.snapshot import Snapshot
from circkg.ingest.names.resolution import AMBIGUOUS
from circkg.ingest.names.resolver import Resolver
from circkg.ingested import Ingested
from circkg.ranking import Known, Ranking, exact
from circkg.runs import Runs, SavedRun
from circkg.workspace import Workspace

SHOWN_CANDIDATES = 8


def predict(
    workspace: Workspace, disease: str | None, circrna: str | None, top: int, model: str
) -> pd.DataFrame:
    if not disease and not circrna:
        raise CircKGError("Name a disease, a circRNA or both.")
    if top < 1:
        raise CircKGError("--top must be at least 1.")
    ingested = Ingested.read(workspace)
    resolver, saved = ingested.resolver(), Runs(workspace).of(model)
    # What is known comes from the last ingest, which can be newer than the run.
    data = Snapshot.of(ingested.build.table, [CIRCRNA_DISEASE, IS_A, HOSTS])
    known = Known(data, saved.catalogue)
    disease_id = _node(resolver, data, DISEASE, disease) if disease else ""
    circrna_id = _node(resolver, data, CIRCRNA, circrna) if circrna else ""

    if not circrna_id:
        lines = Ranking.of(saved.of_disease(disease_id), known.excluded(disease_id)).lines(slice(top))
        lines = lines.assign(circrna_id=saved.catalogue[lines.pop("position")], disease_id=disease_id)
    elif not disease_id:
        lines = Ranking.of(saved.of_circrna(circrna_id), known.among([circrna_id], saved.diseases)[0]).lines(
            slice(top)
        )
        lines = lines.assign(circrna_id=circrna_id, disease_id=saved.diseases[lines.pop("position")])
    else:
        lines = _pair(saved, known, circrna_id, disease_id)
    if saved.run.synthetic:
        log.warning("These predictions come from synthetic data")
    return _named(lines, data).assign(model=model)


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


def _node(resolver: Resolver, data: Snapshot, kind: NodeType, name: str) -> str:
    word = kind.name.lower()
    found = resolver.resolve(word, name)
    if found.rule != AMBIGUOUS and found.node in data.ids(kind):
        return found.node
    options = found.candidates or found.related or resolver.suggestions(word, name)
    listed = ", ".join(f"{resolver.name(word, id_)} ({id_})" for id_ in options[:SHOWN_CANDIDATES])
    if found.rule == AMBIGUOUS:
        raise CircKGError(f"{name!r} could be any of {len(options)}. Choose one: {listed}.")
    advice = f" {'It is a kind of' if found.related else 'Close to it:'} {listed}." if listed else ""
    raise CircKGError(f"The graph has no {word} {name!r}.{advice}")


def _named(lines: pd.DataFrame, data: Snapshot) -> pd.DataFrame:
    def names(kind: NodeType, rows: np.ndarray) -> pd.Series:
        return data.tables[kind.name]["name"].take(rows).to_pandas()

    circrnas = data.locate(CIRCRNA, lines["circrna_id"])
    hosts = data.tables[HOSTS.name]
    genes = pd.Series(names(GENE, hosts["row"].to_numpy()).array, hosts["column"].to_numpy())
    named = lines.assign(
        circrna=names(CIRCRNA, circrnas),
        host_gene=genes.reindex(circrnas).array,
        disease=names(DISEASE, data.locate(DISEASE, lines["disease_id"])),
    )
    first = ["rank", "circrna_id", "circrna", "host_gene", "disease_id", "disease", "score", "tied"]
    return named[[*first, *named.columns.difference(first)]]
