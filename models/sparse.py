"""Operations on sparse 0/1 matrices that models share."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circkg.core.columns import pair_keys


def distinct_rows(matrix: csr_array) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """One row of each kind, and for every row which of those it equals. Rows are compared by a 64-bit hash."""
    weights = np.random.default_rng(0).integers(2**64, size=matrix.shape[1], dtype=np.uint64)
    _, first, kind = np.unique(matrix.astype(np.uint64) @ weights, return_index=True, return_inverse=True)
    return first, kind


def with_columns(matrix: csr_array, held: pd.Index, wanted: pd.Index) -> csr_array:
    """The matrix with the columns `wanted`, in their order; zeros where it does not hold one."""
    source = held.get_indexer(wanted)
    target = np.flatnonzero(source >= 0)
    picker = csr_array(
        (np.ones(len(target), np.float32), (source[target], target)), shape=(len(held), len(wanted))
    )
    return matrix @ picker


def unreported_pairs(reported: tuple[NDArray, ...], random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """As many other cells of the same rows and columns, drawn uniformly; fewer where there are no more."""
    (rows, columns), count = map(np.unique, reported), len(reported[0])
    size = len(rows) * len(columns)
    cells = random.choice(size, min(size, 2 * count), replace=False)
    drawn = rows[cells // len(columns)], columns[cells % len(columns)]
    kept = np.flatnonzero(~np.isin(pair_keys(*drawn), pair_keys(*reported)))[:count]
    return drawn[0][kept], drawn[1][kept]
