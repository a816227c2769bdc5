"""A made-up biology with a planted signal.

Every entity belongs to a hidden module, and most links stay inside their module. Degrees are skewed. All
ids, names and PMIDs lie outside the ranges that the real databases use.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.columns import pair_keys
from circkg.core.errors import CircKGError

MODULES = 8
FIRST_PMID, PAPERS = 900_000_001, 100_000
MAX_SCALE = 10
CHROMOSOMES = 4
# The synthetic chain moves every base this far from hg19 to hg38.
HG38_SHIFT = 777
COHORTS = {"SYNA": 6, "SYNB": 4}


@dataclass(frozen=True)
class Size:
    """The defaults are the sizes that the SAAED paper gives for its sources."""

    circrnas: int = 140_790
    mirnas: int = 1_917
    bindings: int = 16_844_375
    diseases: int = 5_000
    # MeSH's headings that are no diseases.
    other_headings: int = 25_764
    genes: int = 21_671
    gene_links: int = 1_134_942
    drugs: int = 10_152
    drug_links: int = 224_627
    mirna_links: int = 35_547
    lncrna_links: int = 20_595
    reports: int = 4_000

    @classmethod
    def scaled(cls, scale: float) -> "Size":
        """Rows grow in proportion to `scale`. The floors keep a small release learnable."""
        if not 0 < scale <= MAX_SCALE:
            raise CircKGError(
                f"The size must be above 0 and at most {MAX_SCALE}, where 1 is the real sources' size."
            )
        full = cls()
        floors = {
            "circrnas": 400,
            "diseases": 64,
            "genes": 240,
            "drugs": 80,
            "reports": 1200,
            "other_headings": 0,
        }
        counts = {
            name: max(round(count * scale), floors.get(name, 400)) for name, count in vars(full).items()
        }
        mirnas = min(full.mirnas, max(counts["circrnas"] // 4, 160))
        bindings = counts["circrnas"] * full.bindings // full.circrnas * mirnas // full.mirnas
        return replace(cls(**counts), mirnas=mirnas, bindings=bindings)


@dataclass(frozen=True)
class World:
    """Entity tables have a `module`. Link tables have `left` and `right`, positions in entity tables."""

    circrnas: pd.DataFrame
    diseases: pd.DataFrame
    genes: pd.DataFrame
    lncrnas: pd.DataFrame
    mirnas: pd.DataFrame
    drugs: pd.DataFrame
    reports: pd.DataFrame
    bindings: pd.DataFrame
    gene_links: pd.DataFrame
    mirna_links: pd.DataFrame
    lncrna_links: pd.DataFrame
    drug_links: pd.DataFrame
    # Gene links that only repeat what a report's paper says.
    echoes: pd.DataFrame
    # Reads per million, for each cohort: circRNAs' positions x samples.
    expression: dict[str, pd.DataFrame]
    other_headings: int


def make_world(size: Size, seed: int = 0) -> World:
    random = np.random.default_rng(seed)

    def entities(count: int, skew: float, **patterns: str) -> pd.DataFrame:
        names = {
            column: [pattern.format(n) for n in range(1, count + 1)] for column, pattern in patterns.items()
        }
        return pd.DataFrame(
            {**names, "module": np.arange(count) % MODULES, "weight": random.lognormal(0, skew, count)}
        )

    diseases = entities(size.diseases, 1, id="D9{:08}", name="Synthetic Disease {}", term="Synthetic Syndrome {}",
                        cui="C9{:06}")  # fmt: skip
    genes = entities(size.genes, 0.8, id="HGNC:9{:06}", name="SYNG{}", entrez="91{:07}")
    lncrnas = entities(max(size.genes // 8, 40), 0.8, id="HGNC:8{:06}", name="SYNLNC{}", entrez="92{:07}")
    mirnas = entities(size.mirnas, 0.6, id="MIMAT9{:06}", name="hsa-miR-9{:05}-5p", precursor_id="MI9{:06}",
                      precursor="hsa-mir-9{:05}")  # fmt: skip
    drugs = entities(size.drugs, 1, id="C9{:08}", name="Synthetic Drug {}")
    circrnas = entities(size.circrnas, 0.6, circbank="hsa_circSYN_{:03}")
    number = np.arange(size.circrnas)
    circrnas = circrnas.assign(
        id=[f"hsa_circ_{8_000_001 + n}" for n in number],
        chromosome=[f"chrSyn{n % CHROMOSOMES + 1}" for n in number],
        start=1000 + number // CHROMOSOMES * 2000,
        length=random.integers(200, 1800, size.circrnas),
        gene=_partners(random, circrnas["module"].to_numpy(), genes, 0.5),
    )

    # As in the literature, reports crowd on a few circRNAs and diseases.
    studied = circrnas.assign(
        weight=circrnas["weight"] * (random.permutation(size.circrnas) < size.reports // 3)
    )
    common = diseases.assign(
        weight=diseases["weight"] * (np.arange(size.diseases) < max(size.diseases // 16, 48))
    )
    bindings = _links(random, circrnas, mirnas, size.bindings, 0.5)

    def claims(left: pd.DataFrame, right: pd.DataFrame, count: int) -> pd.DataFrame:
        links = _links(random, left, right, count, 0.9)
        papers = FIRST_PMID + random.integers(PAPERS, size=len(links))
        return links.assign(pmid=papers, up=random.random(len(links)) < 0.6)

    def cohort(name: str, samples: int) -> pd.DataFrame:
        detected = np.flatnonzero(random.random(size.circrnas) < 0.2)
        values = random.lognormal(3, 1, (len(detected), samples)).round(3)
        values[:, 1:] *= random.random((len(detected), samples - 1)) < 0.6
        return pd.DataFrame(values, detected, [f"{name}{n + 1}" for n in range(samples)])

    reports = claims(studied, common, size.reports).assign(alias=False)
    return World(
        circrnas=circrnas,
        diseases=diseases,
        genes=genes,
        lncrnas=lncrnas,
        mirnas=mirnas,
        drugs=drugs,
        reports=reports,
        echoes=reports[:0],
        bindings=bindings.assign(score=140 + random.geometric(0.02, len(bindings)).astype(np.int32)),
        gene_links=claims(genes, diseases, size.gene_links),
        mirna_links=claims(mirnas, diseases, size.mirna_links),
        lncrna_links=claims(lncrnas, diseases, size.lncrna_links),
        drug_links=claims(drugs, diseases, size.drug_links),
        expression={name: cohort(name, samples) for name, samples in COHORTS.items()},
        other_headings=size.other_headings,
    )


def _partners(random: np.random.Generator, modules: NDArray, others: pd.DataFrame, loyalty: float) -> NDArray:
    """For each module, one of `others`: from that module with the probability `loyalty`, else from any."""
    modules = np.where(
        random.random(len(modules)) < loyalty, modules, random.integers(MODULES, size=len(modules))
    )
    chosen = np.empty(len(modules), np.int32)
    for module, members in others.groupby("module"):
        wanted = modules == module
        chosen[wanted] = random.choice(
            members.index, wanted.sum(), p=members["weight"] / members["weight"].sum()
        )
    return chosen


def _links(
    random: np.random.Generator, left: pd.DataFrame, right: pd.DataFrame, count: int, loyalty: float
) -> pd.DataFrame:
    """`count` distinct pairs, in no order."""
    keys = np.empty(0, np.int64)
    while len(keys) < count:
        rows = random.choice(
            len(left), (count - len(keys)) * 3 // 2 + 100, p=left["weight"] / left["weight"].sum()
        )
        columns = _partners(random, left["module"].to_numpy()[rows], right, loyalty)
        keys = np.sort(np.concatenate([keys, pair_keys(rows, columns)]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
    keys = random.permutation(keys)[:count]
    return pd.DataFrame({"left": (keys >> 32).astype(np.int32), "right": keys.astype(np.int32)})
