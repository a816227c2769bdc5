"""What the explorer shows, held in memory: the last ingest and the runs in service."""

import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np

from circkg.choosing import node_named
from circkg.core.hierarchy import with_ancestors
from circkg.core.schema import (
    CIRCRNA,
    CIRCRNA_DISEASE,
    COHORT,
    DISEASE,
    EXPRESSED_IN,
    GENE,
    HOSTS,
    IS_A,
    NODE_TYPES,
    PREDICTED,
    RELATIONS,
    NodeType,
)
from circkg.core.snapshot import Snapshot
from circkg.explaining import Explainer
from circkg.ingested import INGEST_RECORD, Ingested
from circkg.models.registry import DEFAULT_MODEL
from circkg.neighbourhoods import Drawing, Neighbourhoods
from circkg.prediction import Predictor
from circkg.runs.store import Runs
from circkg.web.search import Search
from circkg.workspace import Workspace

MOST_NEIGHBOURS = 8


class Atlas:
    def __init__(self, workspace: Workspace) -> None:
        ingested = Ingested.read(workspace)
        self.resolver, self.data = ingested.resolver(), Snapshot.of(ingested.build.table, RELATIONS)
        self.graph = Neighbourhoods(self.data)
        self.search = Search(self.graph, self.resolver)
        self._in_service = cache(lambda model: Predictor(ingested, model))
        # Each of these holds a snapshot of its own.
        self._earlier = lru_cache(1)(lambda model, run: Predictor(ingested, model, run))
        self.explainer = cache(lambda model: Explainer(ingested, model))
        self.models = list(Runs(workspace).in_service())
        self._subtypes = with_ancestors(self.data.matrix(IS_A)).T.tocsr()

    def predictor(self, model: str | None, run: str = "") -> Predictor:
        return self._earlier(model, run) if run else self._in_service(model or DEFAULT_MODEL)

    def warm_up(self) -> None:
        """So that the first visitor does not wait for indexes and caches."""
        for kind in NODE_TYPES:
            self.data.ids(kind).get_indexer([""])
        if DEFAULT_MODEL in self.models and len(
            studied := self.predictor(DEFAULT_MODEL).saved.diseases.intersection(self.data.ids(DISEASE))
        ):
            self.predictor(DEFAULT_MODEL).predict(studied[0], None, 1, detected=True)

    def summary(self) -> dict[str, Any]:
        reports = self.graph.degrees(CIRCRNA_DISEASE, "column")
        return {
            "models": sorted(self.models, key=lambda model: model != DEFAULT_MODEL),
            "synthetic": self.data.synthetic,
            "circrnas": int(self.data.tables[CIRCRNA.name]["catalogue"].to_numpy().sum()),
            "diseases": int((reports > 0).sum()),
            "reports": int(reports.sum()),
            "studied": self.graph.named(DISEASE, np.argsort(-reports)[: min(8, (reports > 0).sum())]),
        }

    def disease(self, name: str) -> dict[str, Any]:
        node, page = self._page(DISEASE, name)
        lines = [self.graph.lines(CIRCRNA_DISEASE, "column", each) for each in self._subtypes[[node]].indices]
        return page | {
            "parents": self.graph.named(DISEASE, self.graph.others(IS_A, "row", node)),
            "subtypes": self.graph.named(DISEASE, self.graph.others(IS_A, "column", node)),
            "evidence": self._evidence(np.concatenate(lines)),
        }

    def circrna(self, name: str) -> dict[str, Any]:
        node, page = self._page(CIRCRNA, name)
        measured = (
            self.data.tables[EXPRESSED_IN.name].take(self.graph.lines(EXPRESSED_IN, "row", node)).to_pylist()
        )
        values = {line["column"]: line["values"] for line in measured}
        return page | {
            "hosts": self.graph.named(GENE, self.graph.others(HOSTS, "column", node)),
            "expression": [
                {"cohort": cohort["name"], "values": values.get(place, [0] * len(cohort["samples"]))}
                for place, cohort in enumerate(self.data.tables[COHORT.name].to_pylist())
            ],
            "evidence": self._evidence(self.graph.lines(CIRCRNA_DISEASE, "row", node)),
        }

    def around(self, id_: str, model: str) -> Drawing:
        drawing = self.graph.around(id_, MOST_NEIGHBOURS)
        kind, node = self.graph.find(id_)
        is_studied = kind is DISEASE and len(self.graph.lines(CIRCRNA_DISEASE, "column", node))
        if model in self.models and (
            is_studied or (kind is CIRCRNA and id_ in self.predictor(model).saved.catalogue)
        ):
            disease, circrna = (id_, None) if is_studied else (None, id_)
            best = self.predictor(model).predict(disease, circrna, MOST_NEIGHBOURS, with_outlook=False)
            ends = [
                self.graph.named(kind, self.data.locate(kind, best[f"{kind.name.lower()}_id"]))
                for kind in (CIRCRNA, DISEASE)
            ]
            for start, end, score in zip(*ends, best["score"].tolist(), strict=True):
                drawing.nodes |= {start["id"]: start, end["id"]: end}
                drawing.add_edge(start["id"], PREDICTED.type, end["id"], score=score, model=model)
        return drawing

    def node_named(self, kind: NodeType, name: str) -> str:
        return name if name in self.data.ids(kind) else node_named(self.resolver, self.data, kind, name)

    def _page(self, kind: NodeType, name: str) -> tuple[int, dict[str, Any]]:
        node = self.data.ids(kind).get_loc(self.node_named(kind, name))
        return node, self.data.tables[kind.name].slice(node, 1).to_pylist()[0]

    def _evidence(self, lines: np.ndarray) -> list[dict[str, Any]]:
        """A row for each claim, the newest paper first."""
        claims = self.data.tables[CIRCRNA_DISEASE.name].take(lines).sort_by([("pmid", "descending")])
        for end, kind in (("row", CIRCRNA), ("column", DISEASE)):
            for name, suffix in (("id", "_id"), ("name", "")):
                claims = claims.append_column(
                    kind.name.lower() + suffix, self.data.tables[kind.name][name].take(claims[end])
                )
        return claims.drop_columns(["row", "column"]).to_pylist()


class CurrentAtlas:
    """Gives the atlas, read again once an ingest or a training has changed the workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._records = workspace.home / INGEST_RECORD, Runs(workspace).record
        self._held: tuple[list[int], Atlas] | None = None

    def __call__(self) -> Atlas:
        with self._lock:
            stamps = [path.stat().st_mtime_ns for path in self._records if path.exists()]
            if self._held is None or self._held[0] != stamps:
                self._held = stamps, Atlas(self._workspace)
            return self._held[1]
