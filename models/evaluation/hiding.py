"""What a model may see of the graph while some pairs are held out."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.schema import BY_NAME, CIRCRNA, DISEASE, MODEL_RELATIONS, NODE_TYPES, SOURCE
from circkg.core.snapshot import Snapshot
from circkg.models.tells import without_tells


def past(data: Snapshot, cutoff: int) -> Snapshot:
    return _without_orphans(without_tells(data.before(cutoff)))


def without_claims(data: Snapshot, claims: pd.DataFrame) -> Snapshot:
    """Without these claims' pairs, and without whatever else their papers say, in any source."""
    pairs = list(zip(claims["circrna"], claims["disease"], strict=True))
    papers = claims["pmid"][claims["pmid"] > 0].unique().tolist()
    return _without_orphans(without_tells(data.without(pairs=pairs, papers=papers)))


def _without_orphans(data: Snapshot) -> Snapshot:
    """A node that only hidden rows named would show that someone has studied it."""
    kept = {kind: np.full(len(data.ids(kind)), kind is SOURCE) for kind in NODE_TYPES}
    kept[CIRCRNA] |= data.tables[CIRCRNA.name]["catalogue"].to_numpy()
    kept[DISEASE] |= data.tables[DISEASE.name]["tree_numbers"].is_valid().to_numpy()
    for relation in MODEL_RELATIONS:
        lines = data.tables[relation.name]
        if "source" in lines.column_names:
            lines = lines.select(["row", "column", "source"]).filter(pc.field("source") != BY_NAME)
        kept[relation.start][lines["row"].to_numpy()] = kept[relation.end][lines["column"].to_numpy()] = True

    tables = {kind.name: data.tables[kind.name].filter(kept[kind]) for kind in NODE_TYPES}
    places = {kind: np.where(marks, marks.cumsum() - 1, -1).astype(np.int32) for kind, marks in kept.items()}
    for relation in MODEL_RELATIONS:
        lines = data.tables[relation.name]
        for place, (name, kind) in enumerate((("row", relation.start), ("column", relation.end))):
            lines = lines.set_column(place, name, pa.array(places[kind][lines[name].to_numpy()]))
        tables[relation.name] = lines.filter((pc.field("row") >= 0) & (pc.field("column") >= 0))
    return Snapshot(tables)
