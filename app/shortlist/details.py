"""What the bench needs to know of each circRNA, and what is already reported of each pair."""

import numpy as np
import pandas as pd

from circkg.core.hierarchy import with_ancestors
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, COHORT, DISEASE, GENE, IS_A
from circkg.core.snapshot import Snapshot
from circkg.models.expression import by_cohort
from circkg.models.features.base import group_totals
from circkg.models.features.molecules import hosts

SIBLINGS_SHOWN = 3


def circrna_details(data: Snapshot, circrnas: pd.Index) -> pd.DataFrame:
    rows, gene, listed = (
        data.locate(CIRCRNA, circrnas),
        hosts(data),
        data.tables[CIRCRNA.name]["catalogue"].to_numpy(),
    )
    nodes = data.tables[CIRCRNA.name].select(["hg19", "hg38", "length", "junction"]).take(rows).to_pandas()
    samples = np.array([len(each) for each in data.tables[COHORT.name]["samples"].to_pylist()])
    detected = by_cohort(data, "frequency") @ samples / max(samples.sum(), 1)

    names = data.tables[CIRCRNA.name]["name"].to_pandas()
    family = pd.DataFrame({"gene": gene, "name": names, "detected": detected})[
        listed & np.isin(gene, gene[rows]) & (gene >= 0)
    ]
    commonest: dict[int, list[str]] = {}
    leading = (
        family.sort_values("detected", ascending=False, kind="stable")
        .groupby("gene")
        .head(SIBLINGS_SHOWN + 1)
    )
    for host, name in zip(leading["gene"].tolist(), leading["name"].tolist(), strict=True):
        commonest.setdefault(host, []).append(name)
    siblings = [
        "; ".join([other for other in commonest.get(host, []) if other != name][:SIBLINGS_SHOWN])
        for host, name in zip(gene[rows].tolist(), names[rows].tolist(), strict=True)
    ]
    return pd.DataFrame({
        "in_catalogue": listed[rows],
        "hg19": nodes["hg19"],
        "hg38": nodes["hg38"],
        "circrna_strand": strand_of(nodes["hg38"].fillna(nodes["hg19"])),
        "spliced_length": nodes["length"].astype("Int64"),
        "host_gene": data.tables[GENE.name]["name"].to_pandas().reindex(gene[rows]).array,
        "sibling_isoforms": (group_totals(gene, listed) - listed * (gene >= 0))[rows].astype(int),
        "commonest_siblings": siblings,
        "exosome_detection": detected[rows].round(3) if len(samples) else np.nan,
        "junction_sequence": nodes["junction"],
    }).set_index(circrnas)  # fmt: skip


def strand_of(loci: pd.Series) -> pd.Series:
    return (last := loci.astype("str").str[-1]).where(last.isin(["+", "-"]))


def reports(data: Snapshot) -> pd.DataFrame:
    """`pmids` and `directions` for each known `circrna_id` and `disease_id`, a subtype's reports included."""
    subtypes, diseases = with_ancestors(data.matrix(IS_A)).nonzero()
    claims = data.edges(CIRCRNA_DISEASE).merge(pd.DataFrame({"column": subtypes, "above": diseases}))
    found: dict[tuple[int, int], tuple[set[int], set[str]]] = {}
    for row, above, pmid, effect in zip(
        *(claims[name].tolist() for name in ("row", "above", "pmid", "effect")), strict=True
    ):
        papers, effects = found.setdefault((row, above), (set(), set()))
        papers.add(pmid)
        effects.add(effect)
    rows, columns = np.array(list(found), int).reshape(-1, 2).T
    return pd.DataFrame({
        "circrna_id": data.ids(CIRCRNA)[rows],
        "disease_id": data.ids(DISEASE)[columns],
        "known": True,
        "pmids": pd.array(["; ".join(map(str, sorted(papers - {0}))) for papers, _ in found.values()], "str"),
        "directions": pd.array(["; ".join(sorted(effects)) for _, effects in found.values()], "str"),
    })  # fmt: skip
