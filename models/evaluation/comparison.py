"""Setting two fits against each other on one `time` split, even where their data differs."""

import pandas as pd

from circkg.core.errors import TooFewPairsError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.models.base import Model
from circkg.models.evaluation.evaluator import fitted_scores
from circkg.models.evaluation.metrics import against
from circkg.models.evaluation.protocols import PAIR, splits
from circkg.models.evaluation.ranks import ranked

# With fewer, a bootstrap cannot tell.
FEWEST_PAIRS = 20


def later_ranks(
    models: dict[str, Model], data: Snapshot, cutoff: int, also: pd.DataFrame | None
) -> pd.DataFrame:
    """Each model is fitted on the papers before the cutoff, and ranks the pairs that were reported after it.

    `also` has another fit's test pairs. They are ranked too, and `own` is false for those that the data lacks:
    a release with wrong pairs must not be tested on its own pairs alone.
    """
    own = pd.MultiIndex.from_frame(data.pairs()[PAIR])
    if also is not None:
        also = also[data.holds(CIRCRNA, also["circrna"]) & data.holds(DISEASE, also["disease"])]
        also = also[
            ~pd.MultiIndex.from_frame(also[PAIR]).isin(own) & (also["paper"] >= cutoff)
        ].drop_duplicates(PAIR)
        cells = {
            "row": data.locate(CIRCRNA, also["circrna"]),
            "column": data.locate(DISEASE, also["disease"]),
        }
        data = data.with_rows(CIRCRNA_DISEASE, pd.DataFrame(cells | {"pmid": also["paper"].to_numpy()}))
    try:
        (split,) = splits(data, "time", cutoff, 2, 0)
        ranks = pd.concat(
            ranked(split.test, split.grids[direction], scores, direction).assign(model=name)
            for name, model in models.items()
            for direction, scores in fitted_scores(model, split)[0].items()
        )
    except TooFewPairsError:
        return pd.DataFrame()
    return ranks.assign(own=pd.MultiIndex.from_frame(ranks[PAIR]).isin(own)).reset_index(drop=True)


def head_to_head(ranks: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """For two models' ranks, a row for each model and direction, on the pairs that both have ranked."""
    both = ranks.groupby([*PAIR, "direction"])["paper"]
    shared = ranks.assign(paper=both.transform("min"))[both.transform("size") == 2]
    rows = (
        row
        for _, each in shared.groupby("direction", sort=False)
        if len(each) >= 2 * FEWEST_PAIRS
        for row in against(each, baseline, 0)
    )
    return pd.DataFrame(rows)
