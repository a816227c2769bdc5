"""How much has been published on each circRNA and each disease."""

import pandas as pd

from circkg.core.snapshot import Snapshot


def paper_counts(data: Snapshot, end: str) -> pd.Series:
    """By the id of each reported `circrna` or `disease`. All undated claims count as one paper."""
    return data.pairs().groupby(end)["pmid"].nunique()
