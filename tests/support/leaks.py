"""The proof against leaks: rewrite all that a split holds out, split again, and compare the scores."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, CLAIM_RELATIONS, DISEASE, GENE, GENE_DISEASE
from circkg.models.evaluation.protocols import default_cutoff, splits

HONEST_PROTOCOLS = ["time", "new-circrna", "new-disease", "balanced"]
# A leak shows after one step as well as after a thousand.
QUICK = {
    "ranker": {"epochs": 1},
    "gnn": {"epochs": 1},
    "saaed": {"embedding_epochs": 3, "pair_epochs": 2},
    "neae": {"epochs": 2, "trees": 10},
}


def first_split(data, protocol, cutoff):
    return next(splits(data, protocol, cutoff, 5, 0))


@cache
def two_worlds(data, protocol):
    """(data, split) as they are, and with other held-out labels and other rows from their papers."""
    cutoff = default_cutoff(data)
    split, random = first_split(data, protocol, cutoff), np.random.default_rng(1)
    pairs = data.pairs()
    keys = pairs["circrna"] + pairs["disease"]
    single = ~keys.duplicated(keep=False) & ~pairs["pmid"].duplicated(keep=False)
    held = (single & keys.isin(split.test["circrna"] + split.test["disease"])).to_numpy()
    assert held.sum() > 50

    # Held-out pairs trade partners, unless that would touch a pair that the data already has.
    claims = data.edges(CIRCRNA_DISEASE)
    moved = claims.copy()
    side = "row" if protocol == "new-disease" else "column"
    moved.loc[held, side] = random.permutation(claims.loc[held, side])
    cells = [frame["row"].astype(int) * 10**6 + frame["column"] for frame in (claims, moved)]
    changed = held & ~cells[1].isin(cells[0]) & ~cells[1].duplicated(keep=False)
    assert changed.sum() > 25
    other = data.with_table(
        CIRCRNA_DISEASE, _like(data, CIRCRNA_DISEASE, claims.mask(changed, moved, axis=0))
    )

    papers = pairs["pmid"][held]
    for relation in set(CLAIM_RELATIONS) - {CIRCRNA_DISEASE}:
        lines = data.edges(relation)
        theirs = lines["pmid"] >= cutoff if protocol == "time" else lines["pmid"].isin(papers)
        lines.loc[theirs, "column"] = lines["column"].iloc[0]
        other = other.with_table(relation, _like(data, relation, lines))
    # One of those papers also names a gene and a disease that nothing else does.
    for kind in (GENE, DISEASE):
        other = other.with_rows(kind, pd.DataFrame({"id": [f"local:{kind.name}"], "name": "new"}))
    line = {
        "row": len(data.ids(GENE)),
        "column": len(data.ids(DISEASE)),
        "source": "ctd",
        "pmid": papers.iloc[0],
    }
    other = other.with_rows(GENE_DISEASE, pd.DataFrame([line]))
    return (data, split), (other, first_split(other, protocol, cutoff))


def leaks(data, protocol, maker_for):
    """`maker_for` is handed the whole data, which an honest model ignores."""
    scores = []
    for whole, split in two_worlds(data, protocol):
        model = maker_for(whole)(1)
        model.fit(split.training, split.examples)
        scores.append(model.score(split.training, split.training.ids(CIRCRNA), split.training.ids(DISEASE)))
    return not np.array_equal(*scores)


def _like(data, relation, lines):
    return pa.Table.from_pandas(lines, data.tables[relation.name].schema, preserve_index=False)
