"""circBank's predicted bindings. There are millions, so only their distinct names are resolved."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from circkg.core.build import TableStore, canonical
from circkg.core.columns import pair_keys, run_offsets
from circkg.core.schema import BINDS, CIRCRNA
from circkg.core.storage import digest
from circkg.ingest.kinds import Kind
from circkg.ingest.names.mirnas import is_human
from circkg.ingest.tables import mentions
from circkg.ingest.tables.draft import Draft, is_public


def add_bindings(draft: Draft, store: TableStore) -> Callable[[], str]:
    """Returns what stores the table and gives its digest, which needs the draft no more.

    The table is sorted and written again only if its rows, or what their names mean, changed.
    """
    for part in draft.parts.of(Kind.BINDINGS):
        rows = draft.ledger.rows(part, "circrna", "mirna", as_codes=["circrna", "mirna", "skip"])
        foreign = [name for name in rows["mirna"].cat.categories if not is_human(name)]
        rows = draft.ledger.reject(part, rows, rows["mirna"].isin(foreign), "not human", "mirna")

        ends, resolved, inputs = [], np.ones(len(rows), bool), [part.content]
        for column in ("circrna", "mirna"):
            names, codes = rows[column].cat.categories.tolist(), rows[column].cat.codes.to_numpy()
            used = np.bincount(codes, minlength=len(names)) > 0
            nodes = [_node(draft, column, name) if use else "" for name, use in zip(names, used, strict=True)]
            inputs += nodes
            resolved &= is_public(pd.Series(nodes, dtype="str")).to_numpy()[codes]
            merged, ids = pd.factorize(pd.Series(nodes, dtype="str"), sort=True)
            ends.append(
                pa.DictionaryArray.from_arrays(merged.astype(np.int32)[codes], pa.array(ids, pa.string()))
            )
        draft.ledger.load(part, rows, pd.Series(resolved))
        return partial(
            store.made_from, digest(inputs), partial(_one_edge_a_pair, ends, rows["score"].to_numpy())
        )
    return partial(store.put, BINDS.schema.empty_table())


def _one_edge_a_pair(ends: list[pa.DictionaryArray], scores: NDArray[np.float64]) -> pa.Table:
    """Where two rows are one pair, the higher score stands."""
    keys = pair_keys(*(end.indices.to_numpy() for end in ends))
    order = np.argsort(keys)
    firsts = run_offsets(keys[order])[:-1]
    best = pa.array(np.fmax.reduceat(scores[order], firsts), from_pandas=True)
    return canonical(BINDS, pa.table([*(end.take(order[firsts]) for end in ends), best], schema=BINDS.schema))


def _node(draft: Draft, column: str, name: str) -> str:
    if column == "mirna":
        return mentions.mirna(draft, name, "mature").node
    # Nearly every name is a catalogue's id as it stands, which needs none of the resolver's rules.
    if (id_ := f"circbase:{name}") in draft.nodes[CIRCRNA] and not draft.resolver.ruling("circrna", name):
        return id_
    return mentions.circrna(draft, name).node
