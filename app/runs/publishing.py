"""Putting a run in service: its best candidates become the model's edges in the graph."""

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.annotation import Annotator
from circkg.core.schema import CIRCRNA_DISEASE
from circkg.core.snapshot import Snapshot
from circkg.kg.graph import Graph
from circkg.kg.publish import MAX_EDGES
from circkg.ranking import Known, Ranking
from circkg.runs.saved import SavedRun
from circkg.runs.store import Runs
from circkg.workspace import Workspace


def graph_snapshot(workspace: Workspace) -> Snapshot:
    """Of a whole graph that this workspace may write."""

    def read(graph: Graph) -> Snapshot:
        graph.check_writable()
        return graph.snapshot(workspace.folder("exports"))

    return workspace.on_graph(read)


def publish(workspace: Workspace, saved: SavedRun, data: Snapshot) -> tuple[bool, int]:
    """Whether the graph changed, and the run's edges in it. `data` is the graph, which can be newer than the run."""
    depths = workspace.settings.train
    edges = best_candidates(data, saved, depths.circrnas_per_disease, depths.diseases_per_circrna)
    edges = Annotator(data, saved.run.metrics).annotated(edges, saved.general[edges["position"]])
    table = pa.Table.from_pandas(edges.rename(columns={"circrna_id": "start", "disease_id": "end"}))
    changed = workspace.on_graph(lambda graph: graph.publish(saved.run, table))
    Runs(workspace).put_in_service(saved)
    saved.note_published(edges)
    return changed, len(edges)


def best_candidates(data: Snapshot, saved: SavedRun, per_disease: int, per_circrna: int) -> pd.DataFrame:
    """Each studied disease's top circRNAs, and each reported circRNA's top diseases.

    Both depths shrink alike where they would pass the limit.
    """
    catalogue, diseases, scores = saved.catalogue, saved.diseases, saved.scores
    known = Known(data, catalogue)
    reported = np.flatnonzero(np.isin(known.rows, data.tables[CIRCRNA_DISEASE.name]["row"].to_numpy()))
    share = min(1, MAX_EDGES / (per_disease * len(diseases) + per_circrna * len(reported)))
    per_disease, per_circrna = int(per_disease * share), int(per_circrna * share)

    theirs = np.where(known.among(catalogue[reported], diseases), -np.inf, scores[:, reported].T)
    best = np.argsort(-theirs, axis=1, kind="stable")[:, :per_circrna]
    frames = []
    for column, disease in enumerate(diseases):
        ranking = Ranking.of(scores[column], known.excluded(disease))
        wanted = np.zeros(len(catalogue), bool)
        wanted[ranking.order[:per_disease]] = wanted[reported[(best == column).any(axis=1)]] = True
        frames.append(
            pd.DataFrame(ranking.lines(np.flatnonzero(wanted[ranking.order]))).assign(disease_id=disease)
        )
    edges = pd.concat(frames, ignore_index=True)
    return edges.assign(circrna_id=catalogue[edges["position"]])
