"""`explain`: what a score is made of, and the paths that a reader can check."""

import pandas as pd

from circkg.choosing import node_named
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.ingested import Ingested
from circkg.models.base import Explaining
from circkg.neighbourhoods import Drawing
from circkg.paths import RELATIONS, best_paths
from circkg.runs.store import Runs

COLUMNS = ["kind", "factor", "contribution", "weight", "path", "sources", "pmids"]


class Explainer:
    def __init__(self, ingested: Ingested, model: str | None, run: str | None = None) -> None:
        self._resolver, self.saved = ingested.resolver(), Runs(ingested.workspace).of(model, run)
        self._data, self._model = Snapshot.of(ingested.build.table, RELATIONS), self.saved.model

    def explain(self, circrna: str, disease: str) -> pd.DataFrame:
        data, model = self._data, self._model
        circrna, disease = (
            node_named(self._resolver, data, CIRCRNA, circrna),
            node_named(self._resolver, data, DISEASE, disease),
        )
        ends = pd.Index([circrna]), pd.Index([disease])
        trained_on = self.saved.snapshot(*ends)
        if isinstance(model, Explaining):
            parts = model.contributions(trained_on, *ends).iloc[0].sort_values(ascending=False)
        else:
            general, score = (
                float(self.saved.general_of(ends[0])[0]),
                float(model.score(trained_on, *ends)[0, 0]),
            )
            parts = pd.Series({"for any disease": general, "particular to this disease": score - general})
        rows = [
            {"kind": "contribution", "factor": name, "contribution": value}
            for name, value in parts.items()
            if value
        ]
        cells, drawing = (*data.locate(CIRCRNA, ends[0]), *data.locate(DISEASE, ends[1])), Drawing()
        for kind, node in zip((CIRCRNA, DISEASE), cells, strict=True):
            drawing.add_node(data, kind, node)
        paths = best_paths(data, cells[0], cells[1], drawing)
        table = pd.DataFrame([*rows, *({"kind": "path", **path} for path in paths)], columns=COLUMNS)
        table.attrs = {
            "circrna_id": circrna,
            "disease_id": disease,
            "model": self.saved.run.model,
            "run": self.saved.run.id,
            "score": float(parts.sum()),
            "graph": drawing.as_json(),
        }
        return table
