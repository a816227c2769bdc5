"""`explain`: what a score is made of, and the paths that a reader can check."""

import pandas as pd

from circkg.choosing import node_named
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.ingested import Ingested
from circkg.models.base import Explaining
from circkg.paths import RELATIONS, best_paths
from circkg.runs import Runs
from circkg.workspace import Workspace

COLUMNS = ["kind", "factor", "contribution", "weight", "path", "sources", "pmids"]


def explain(workspace: Workspace, circrna: str, disease: str, model: str) -> pd.DataFrame:
    ingested = Ingested.read(workspace)
    resolver, saved = ingested.resolver(), Runs(workspace).of(model)
    data = Snapshot.of(ingested.build.table, RELATIONS)
    circrna, disease = (
        node_named(resolver, data, CIRCRNA, circrna),
        node_named(resolver, data, DISEASE, disease),
    )
    ends = pd.Index([circrna]), pd.Index([disease])

    loaded, trained_on = saved.model(), saved.snapshot(*ends)
    if isinstance(loaded, Explaining):
        parts = loaded.contributions(trained_on, *ends).iloc[0].sort_values(ascending=False)
    else:
        general = float(saved.general_of(ends[0])[0])
        score = float(loaded.score(trained_on, *ends)[0, 0])
        parts = pd.Series({"for any disease": general, "particular to this disease": score - general})
    rows = [
        {"kind": "contribution", "factor": name, "contribution": value}
        for name, value in parts.items()
        if value
    ]
    paths = best_paths(data, *data.locate(CIRCRNA, ends[0]), *data.locate(DISEASE, ends[1]))
    table = pd.DataFrame([*rows, *({"kind": "path", **path} for path in paths)], columns=COLUMNS)
    table.attrs = {"circrna_id": circrna, "disease_id": disease, "model": model, "score": float(parts.sum())}
    saved.warn_if_synthetic()
    return table
