"""Features are named `group: detail`. An explanation adds up each group."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray]


@dataclass(frozen=True)
class PairFeatures:
    """Features that many circRNAs share: circRNA c has the row `index[c]` of each rows x diseases table."""

    index: NDArray[np.intp]
    tables: Columns


def group_of(name: str) -> str:
    return name.partition(":")[0]


def group_totals(groups: NDArray, values: NDArray) -> NDArray:
    """For each member, the sum over its group; 0 in the group -1."""
    return np.append(np.bincount(groups + 1, values)[1:], 0)[groups]
