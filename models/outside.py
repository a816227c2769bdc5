"""Loci outside the catalogue, as nodes that a model can score."""

import numpy as np
import pandas as pd

from circkg.core.schema import BY_SITE, CIRCRNA, HOSTS
from circkg.core.snapshot import Snapshot
from circkg.models.features.molecules import hosts, splice_sites


def with_loci(data: Snapshot, loci: pd.DataFrame) -> Snapshot:
    """`loci` has `id`, `hg19`, `hg38` and perhaps `gene`, the position of a host that its caller named.

    A locus takes the host gene of the catalogue's circRNAs that share a splice site with it, or else that one.
    """
    data = data.with_circrnas(loci[~data.holds(CIRCRNA, loci["id"])])
    nodes, gene, rows = data.tables[CIRCRNA.name], hosts(data), data.locate(CIRCRNA, loci["id"])
    donors = np.flatnonzero(nodes["catalogue"].to_numpy() & (gene >= 0))
    found = loci["gene"].to_numpy() if "gene" in loci else np.full(len(loci), -1)
    for site in splice_sites(nodes)[1]:
        of_site = np.full(len(nodes) + 1, -1)
        of_site[site[donors]] = gene[donors]
        shared = np.where(site[rows] >= 0, of_site[site[rows]], -1)
        found = np.where(shared >= 0, shared, found)
    new = (found >= 0) & (gene[rows] < 0)
    return data.with_rows(
        HOSTS, pd.DataFrame({"row": found[new], "column": rows[new], "antisense": False, "source": BY_SITE})
    )
