"""Array operations on Arrow columns that several stages share."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from circkg.core.schema import TEXT

Column: TypeAlias = pa.Array | pa.ChunkedArray


def whole(column: Column) -> pa.Array:
    """One contiguous array, without a copy where it is one already."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def encoded(ids: Column) -> pa.DictionaryArray:
    return whole(ids if pa.types.is_dictionary(ids.type) else ids.cast(TEXT).dictionary_encode())


def positions(ids: Column, among: Column) -> NDArray[np.int32]:
    """Where each id stands in `among`, or -1. Each distinct id is looked up once."""
    codes = encoded(ids)
    found = pc.index_in(codes.dictionary, value_set=whole(among).cast(TEXT)).fill_null(-1)
    return found.to_numpy()[codes.indices.to_numpy()]


def distinct(*columns: Column) -> pa.Array:
    """The sorted ids that occur in any of the columns."""
    used = [
        codes.dictionary.filter(np.bincount(codes.indices, minlength=len(codes.dictionary)) > 0)
        for codes in map(encoded, columns)
    ]
    return pc.unique(pa.chunked_array(used, TEXT)).sort()


def run_offsets(keys: NDArray[np.integer]) -> NDArray[np.int64]:
    """Where each run of equal keys starts, followed by the length."""
    first = np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    return np.append(np.flatnonzero(first), len(keys))


def pair_keys(rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[np.int64]:
    """One integer for each pair of positions, in the pairs' own order."""
    return (rows.astype(np.int64) << 32) | columns
