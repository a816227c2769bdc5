"""An outside tool's scores: a table with a circRNA, a disease and a score on each row."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from circkg.core.columns import encoded
from circkg.core.errors import InputError
from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.files.numbers import integers, numbers
from circkg.ingest.files.table import read_rows
from circkg.ingest.names.resolver import Resolver
from circkg.ingest.sources.evidence import CIRCRNA_IDS, DISEASE_IDS, FIELDS

LAYOUT = Headed(
    {
        "circrna": f"{CIRCRNA_IDS}|{FIELDS['circrna'][1]}",
        "disease": f"{DISEASE_IDS}|{FIELDS['disease'][1]}",
        "score": "score|probability|prediction|predicted score",
    },
    {"split": "split|fold"},
)


def read_scores(path: Path, resolver: Resolver, nodes: dict[str, pd.Index]) -> pd.DataFrame:
    """`circrna` and `disease` as categories of ids, `score`, and `split` (0 where the file gives none)."""
    head = FileHead(path)
    if not head.find(LAYOUT):
        raise InputError(path, "needs the columns circrna, disease and score")
    batches = []
    for rows in read_rows(head, LAYOUT):
        for end in nodes:
            if rows[end].null_count:
                raise InputError(path, f"has no {end}", rows["row"].filter(rows[end].is_null())[0].as_py())
        figures = {
            "score": numbers(rows, ["score"], path)[0],
            "split": integers(rows, "split", path).fill_null(0),
        }
        batches.append(pa.table({end: encoded(rows[end]) for end in nodes} | figures).drop_null())
    if not sum(map(len, batches)):
        raise InputError(path, "has a header but no scores")
    table = pa.concat_tables(batches).to_pandas()
    for end, ids in nodes.items():
        names = table[end].cat.categories
        found = [
            name if is_id else resolver.resolve(end, name).node
            for name, is_id in zip(names, ids.get_indexer(names) >= 0, strict=True)
        ]
        distinct, codes = np.unique(found, return_inverse=True)
        table[end] = pd.Categorical.from_codes(codes[table[end].cat.codes], distinct)
    return table
