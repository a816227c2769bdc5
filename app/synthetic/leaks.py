"""The ways in which real data gives a label away, planted so that tests can show that none gets through.

The release adds two more: the table of sponges, and circRNA rows among LncRNADisease's.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from circkg.synthetic.world import FIRST_PMID, MODULES, PAPERS, World

EXCERPT_COHORT = "SYNX"


def with_leaks(world: World, seed: int = 0) -> World:
    random, reports = np.random.default_rng([seed, 1]), world.reports

    def by_other_papers(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(pmid=FIRST_PMID + random.integers(PAPERS, size=len(rows)))

    # A circRNA with a single disease has an empty row once that pair is hidden.
    unstudied = np.setdiff1d(np.arange(len(world.circrnas)), reports["left"])
    singles = random.permutation(unstudied)[: min(len(unstudied) // 2, len(reports) // 4)]
    by_module = reports.groupby(reports["right"] % MODULES)["right"].agg(list)
    diseases = [random.choice(by_module[circrna % MODULES]) for circrna in singles]
    once = by_other_papers(pd.DataFrame({"left": singles, "right": diseases, "up": True}))
    # A second paper reports the same pair under another of the circRNA's names.
    again = by_other_papers(reports.sample(frac=0.1, random_state=random)).assign(alias=True)
    reports = pd.concat([reports, once.assign(alias=False), again], ignore_index=True)

    # The same paper stands in CTD, for the circRNA's host gene.
    echoed = reports.sample(frac=0.3, random_state=random)
    echoes = echoed.assign(left=world.circrnas["gene"].to_numpy()[echoed["left"]])

    # A cohort that was measured for much-reported circRNAs alone.
    famous = reports["left"].value_counts().index[: len(world.circrnas) // 100]
    excerpt = pd.DataFrame(random.lognormal(3, 1, (len(famous), 3)).round(3), famous)
    excerpt.columns = [f"{EXCERPT_COHORT}{n + 1}" for n in excerpt.columns]
    return replace(
        world, reports=reports, echoes=echoes, expression=world.expression | {EXCERPT_COHORT: excerpt}
    )


def with_bindings_excerpt(world: World) -> World:
    """Bindings for reported circRNAs alone, as in the copies of circBank that papers pass around."""
    return replace(world, bindings=world.bindings[world.bindings["left"].isin(world.reports["left"])])
