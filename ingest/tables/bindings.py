"""circBank's predicted bindings. There are millions, so only their distinct names are resolved."""

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.core.columns import pair_keys, run_offsets
from circkg.core.schema import BINDS
from circkg.ingest.kinds import Kind
from circkg.ingest.names.mirnas import is_human
from circkg.ingest.tables import mentions
from circkg.ingest.tables.draft import Draft, is_public


def bindings_table(draft: Draft) -> pa.Table:
    """Where two rows are one pair, the higher score stands."""
    tables = [BINDS.schema.empty_table()]
    for part in draft.parts.of(Kind.BINDINGS):
        rows = draft.ledger.rows(part, "circrna", "mirna", as_codes=["circrna", "mirna", "skip"])
        foreign = [name for name in rows["mirna"].cat.categories if not is_human(name)]
        rows = draft.ledger.reject(part, rows, rows["mirna"].isin(foreign), "not human", "mirna")

        ends, resolved = [], np.ones(len(rows), bool)
        for column in ("circrna", "mirna"):
            names, codes = rows[column].cat.categories.tolist(), rows[column].cat.codes.to_numpy()
            used = np.bincount(codes, minlength=len(names)) > 0
            nodes = pd.Series([_node(draft, column, name) if use else "" for name, use in zip(names, used, strict=True)], dtype="str")
            merged, ids = pd.factorize(nodes, sort=True)
            ends.append((merged.astype(np.int32)[codes], pa.array(ids, pa.string())))
            resolved &= is_public(nodes).to_numpy()[codes]
        draft.ledger.load(part, rows, pd.Series(resolved))

        keys = pair_keys(ends[0][0], ends[1][0])
        order = np.argsort(keys)
        firsts = run_offsets(keys[order])[:-1]
        scores = np.fmax.reduceat(rows["score"].to_numpy()[order], firsts)
        columns = [pa.DictionaryArray.from_arrays(codes[order[firsts]], ids) for codes, ids in ends]
        tables.append(pa.table([*columns, pa.array(scores, from_pandas=True)], schema=BINDS.schema))
    return tables[-1]


def _node(draft: Draft, column: str, name: str) -> str:
    return (mentions.circrna(draft, name) if column == "circrna" else mentions.mirna(draft, name, "mature")).node
