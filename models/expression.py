"""exoRBase's measurements as arrays."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circkg.core.columns import whole
from circkg.core.schema import CIRCRNA, COHORT, EXPRESSED_IN
from circkg.core.snapshot import Snapshot


def by_cohort(data: Snapshot, measure: str) -> NDArray[np.float32]:
    """circRNAs x cohorts, of `mean` or `frequency`; 0 where a circRNA was not detected."""
    lines = data.tables[EXPRESSED_IN.name]
    values = np.zeros((len(data.ids(CIRCRNA)), len(data.ids(COHORT))), np.float32)
    values[lines["row"].to_numpy(), lines["column"].to_numpy()] = lines[measure].to_numpy()
    return values


def by_sample(data: Snapshot) -> csr_array:
    """circRNAs x the samples of all cohorts."""
    lines = data.tables[EXPRESSED_IN.name]
    starts = np.cumsum([0, *map(len, data.tables[COHORT.name]["samples"].to_pylist())])
    values = whole(lines["values"])
    line = pc.list_parent_indices(values).to_numpy()
    place = np.arange(len(line)) - np.searchsorted(line, line)
    cells = lines["row"].to_numpy()[line], starts[lines["column"].to_numpy()][line] + place
    shape = len(data.ids(CIRCRNA)), starts[-1]
    return csr_array((pc.list_flatten(values).to_numpy().astype(np.float32), cells), shape=shape)
