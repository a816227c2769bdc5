"""How much has been published on each circRNA and each disease."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from circkg.core.schema import CIRCRNA_DISEASE
from circkg.core.snapshot import Snapshot

# By the number of the disease's papers.
LITERATURE = {"disease with no paper": 0, "disease with 1-9 papers": 1, "disease with 10-49 papers": 10,
              "disease with 50+ papers": 50}  # fmt: skip


def paper_counts(data: Snapshot, end: str) -> pd.Series:
    """By the id of each reported `circrna` or `disease`. All undated claims count as one paper."""
    return data.pairs().groupby(end)["pmid"].nunique()


def newest_paper(data: Snapshot) -> int:
    """The highest PMID of a circRNA-disease claim, or 0. Nothing later can be known to be reported."""
    return int(data.tables[CIRCRNA_DISEASE.name]["pmid"].to_numpy().max(initial=0))


def literature(papers: ArrayLike) -> NDArray:
    """The kind of each disease with so many papers."""
    return np.array(list(LITERATURE))[np.searchsorted(list(LITERATURE.values()), papers, "right") - 1]
