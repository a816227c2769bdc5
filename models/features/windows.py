"""Rolling windows: what was known before some paper, and the pairs that the next papers reported.

Training on them looks like use, and no target is ever among the features that predict it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from circkg.core.errors import TooFewPairsError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.models.features.base import Columns
from circkg.models.features.evidence import Evidence

# Shares of the papers: where the windows start, and how far each looks ahead.
STARTS, REACH = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), 0.2
FEWEST_PAPERS = 20
# A target from a paper with n new pairs counts for n^-CROWDING.
CROWDING = 0.25
# How many candidates are drawn from likely circRNAs, from the others, and from unstudied diseases.
LIKELY, UNLIKELY, UNSTUDIED = 2000, 1000, 150


@dataclass(frozen=True)
class Candidates:
    """A sample of nodes. Each stands for exp(`log_weights`) of those that it was drawn from."""

    nodes: NDArray[np.intp]
    log_weights: NDArray[np.float32]


@dataclass(frozen=True)
class Window:
    evidence: Evidence
    circrnas: Candidates
    diseases: Candidates
    # The targets, as places among the candidates, and what each counts for.
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    weights: NDArray[np.float32]
    # circRNAs x diseases: already known, and so no candidate.
    known: NDArray[np.bool_]


def windows(data: Snapshot, molecules: Columns, random: np.random.Generator) -> list[Window]:
    if data.studied_diseases.empty or not (made := list(_windows(data, molecules, random))):
        raise TooFewPairsError(
            "There are too few pairs of catalogue circRNAs to learn from. Ingest CircR2Disease."
        )
    return made


def _windows(data: Snapshot, molecules: Columns, random: np.random.Generator) -> Iterator[Window]:
    data = _dated(data, random)
    claims, listed = data.edges(CIRCRNA_DISEASE), data.tables[CIRCRNA.name]["catalogue"].to_numpy()
    papers = np.unique(claims["pmid"][claims["pmid"] > 0])
    pairs = claims[listed[claims["row"]]].groupby(["row", "column"], as_index=False)["pmid"].min()
    likely = molecules["array: has a probe"] | (molecules["expression: samples"] > 1)
    headings = data.tables[DISEASE.name]["tree_numbers"].is_valid().to_numpy()
    for start in STARTS:
        first, last = (
            papers[min(int(share * len(papers)), len(papers) - 1)] for share in (start, start + REACH)
        )
        evidence = Evidence(data.before(first))
        known, later = evidence.data.known(), pairs[pairs["pmid"].between(first, last)]
        if later.empty or (later := later[~known[later["row"].to_numpy(), later["column"].to_numpy()]]).empty:
            continue
        reported = np.flatnonzero((known.sum(axis=1) > 0) & listed)
        strata = (listed & likely, LIKELY), (listed & ~likely, UNLIKELY)
        circrnas = _sample(np.union1d(reported, later["row"]), strata, random)
        diseases = _sample(np.union1d(evidence.studied, later["column"]), [(headings, UNSTUDIED)], random)
        yield Window(
            evidence,
            circrnas,
            diseases,
            np.searchsorted(circrnas.nodes, later["row"]),
            np.searchsorted(diseases.nodes, later["column"]),
            later.groupby("pmid")["row"].transform("size").to_numpy(np.float32) ** -CROWDING,
            known[circrnas.nodes][:, diseases.nodes].toarray(),
        )


def _dated(data: Snapshot, random: np.random.Generator) -> Snapshot:
    """Where hardly any claim has a PMID, a random order stands in for time."""
    claims = data.tables[CIRCRNA_DISEASE.name]
    if len(np.unique(claims["pmid"])) > FEWEST_PAPERS:
        return data
    order = pa.array(10**9 + random.permutation(len(claims)))
    return data.with_table(
        CIRCRNA_DISEASE, claims.set_column(claims.schema.get_field_index("pmid"), "pmid", order)
    )


def _sample(
    certain: NDArray, strata: Sequence[tuple[NDArray[np.bool_], int]], random: np.random.Generator
) -> Candidates:
    nodes, weights = [certain], [np.ones(len(certain))]
    for members, count in strata:
        pool = np.setdiff1d(np.flatnonzero(members), certain, assume_unique=True)
        nodes.append(random.choice(pool, min(count, len(pool)), replace=False))
        weights.append(np.full(len(nodes[-1]), len(pool) / max(len(nodes[-1]), 1)))
    order = np.argsort(np.concatenate(nodes))
    return Candidates(np.concatenate(nodes)[order], np.log(np.concatenate(weights)[order], dtype=np.float32))
