"""Data that betrays a label by its mere presence, because it was collected for disease circRNAs alone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.schema import BINDS, BY_NAME, BY_SITE, CIRCRNA, COHORT, EXPRESSED_IN, HOSTS
from circkg.core.snapshot import Snapshot

# Shares of the catalogue. All circRNAs ever reported are about 1.5% of it, and exoRBase's smallest cohort 2.8%.
WHOLE_BINDINGS, WHOLE_COHORT = 0.9, 0.02


def without_tells(data: Snapshot) -> Snapshot:
    """Without bindings and cohorts that are excerpts, and without the aliases and hosts that papers add."""
    bound = np.bincount(data.tables[BINDS.name]["row"], minlength=len(data.ids(CIRCRNA))) > 0
    if bound[data.locate(CIRCRNA, data.catalogue)].sum() < WHOLE_BINDINGS * len(data.catalogue):
        data = data.keeping(pc.scalar(False), [BINDS])
    cohorts = data.tables[EXPRESSED_IN.name]["column"].to_numpy()
    sizes = np.bincount(cohorts, minlength=len(data.ids(COHORT)))
    data = data.keeping((sizes >= WHOLE_COHORT * len(data.catalogue))[cohorts], [EXPRESSED_IN])
    circrnas, hosts = data.tables[CIRCRNA.name], data.tables[HOSTS.name]
    derived = pc.is_in(hosts["source"], pa.array([BY_NAME, BY_SITE])).to_numpy()
    data = data.keeping(derived | circrnas["catalogue"].to_numpy()[hosts["column"].to_numpy()], [HOSTS])
    place, field = circrnas.schema.get_field_index("aliases"), circrnas.field("aliases")
    return data.with_table(
        CIRCRNA, circrnas.set_column(place, field, pa.repeat(pa.scalar([], field.type), len(circrnas)))
    )
