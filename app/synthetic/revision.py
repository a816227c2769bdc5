"""A world's next release."""

from dataclasses import replace

import numpy as np
import pandas as pd

from circkg.synthetic.world import World

# For each table of links, the column whose value a revision can change.
VALUES = {"bindings": "score"} | dict.fromkeys(
    ["reports", "gene_links", "mirna_links", "lncrna_links", "drug_links"], "pmid"
)


def revised(world: World, share: float, seed: int = 0) -> World:
    """In each table of links, this share of the rows changes: half get another partner, and half another value."""
    random = np.random.default_rng([seed, 2])

    def revise(links: pd.DataFrame, value: str) -> pd.DataFrame:
        links = links.copy()
        chosen = random.choice(len(links), round(share * len(links)), replace=False)
        moved, altered = (links.index[half] for half in np.array_split(chosen, 2))
        links.loc[moved, "right"] = random.choice(links["right"].to_numpy(), len(moved))
        links.loc[altered, value] += 1
        return links

    return replace(world, **{name: revise(getattr(world, name), value) for name, value in VALUES.items()})
