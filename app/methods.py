"""Where a table of predictions came from, in words for a paper."""

from collections.abc import Mapping
from importlib.metadata import version

import pandas as pd

from circkg.core.schema import SOURCE
from circkg.ingest.sources.registry import PUBLISHERS
from circkg.runs.saved import SavedRun

CITATIONS = {
    "circr2disease": "Fan et al. 2018, doi:10.1093/database/bay044",
    "circbank": "Liu et al. 2019, doi:10.1080/15476286.2019.1600395",
    "disgenet": "Piñero et al. 2016, doi:10.1093/nar/gkw943",
    "hmdd": "Huang et al. 2019, doi:10.1093/nar/gky1010",
    "lncrnadisease": "Bao et al. 2019, doi:10.1093/nar/gky905",
    "ctd": "Davis et al. 2021, doi:10.1093/nar/gkaa891",
    "exorbase": "Li et al. 2018, PMID 30053265",
    "mesh": "U.S. National Library of Medicine",
}


def provenance(saved: SavedRun, about: Mapping[str, object]) -> pd.DataFrame:
    """The releases are those that the run was trained on."""
    run, sources = saved.run, saved.trained_on.nodes(SOURCE).set_index("name")
    titles = {name: PUBLISHERS[name].title if name in PUBLISHERS else name for name in sources.index}
    cited = (
        title + f" ({CITATIONS[name]})" if name in CITATIONS else title for name, title in titles.items()
    )
    methods = (
        f"CircRNAs were ranked with circkg {version('circkg')} (model {run.model}, seed {run.seed}), "
        f"trained on a graph of {', '.join(cited)}. Names were resolved to circBase and MeSH ids. "
        "A pair counts as known if it was reported, for the disease or a subtype, "
        f"up to PMID {about['newest_pmid']}. Scores rank the chance of being reported, "
        "which includes study bias, and are no evidence of an association."
    )
    if about.get("read_as"):
        methods += f" Coordinates were read as {about['read_as']}."
    rows = [
        *[("Warning", "The data is SYNTHETIC: none of this is a finding.")] * run.synthetic,
        ("Methods", methods),
        ("Run", run.id),
        ("Trained", run.created),
        *(
            (titles[each.Index], f"Release: {each.release}. Terms: {each.terms}")
            for each in sources.itertuples()
        ),
    ]
    return pd.DataFrame(rows, columns=["item", "value"])
