"""The five protocols: which pairs are held out, and which candidates they are ranked among."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circkg.core.errors import CircKGError, TooFewPairsError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs
from circkg.models.evaluation.hiding import past, without_claims
from circkg.models.sparse import unreported_pairs

PROTOCOLS = ("time", "new-circrna", "new-disease", "balanced", "published")
TO_CIRCRNA, TO_DISEASE = DIRECTIONS = ("disease_to_circrna", "circrna_to_disease")
USUAL_CUTOFF = 32_000_000
MAX_FOLDS = 50
PAIR = ["circrna", "disease"]


@dataclass(frozen=True)
class Grid:
    """The cells that are scored for one direction. A test pair is ranked among the `rivals` of its query."""

    circrnas: pd.Index
    diseases: pd.Index
    rivals: NDArray[np.bool_]


@dataclass(frozen=True)
class Split:
    training: Snapshot
    # `circrna`, `disease`, and `paper`: the first that reported the pair.
    test: pd.DataFrame
    grids: dict[str, Grid]
    # Where the candidates are sampled pairs: the test's negatives, and what the model is to learn from.
    negatives: pd.DataFrame | None = None
    examples: LabelledPairs | None = None
    # Under `time`: how many circRNA papers are hidden.
    papers: int = 0


def default_cutoff(data: Snapshot, usual: int = USUAL_CUTOFF) -> int:
    """Early 2020 as usual, unless the papers lie elsewhere; then the one that leaves a quarter of the pairs."""
    papers = _first_reports(data.pairs())["paper"]
    papers = papers[papers > 0]
    if papers.empty or 0.1 <= (papers >= usual).mean() <= 0.9:
        return usual
    return int(papers.quantile(0.75, interpolation="higher"))


def splits(data: Snapshot, protocol: str, cutoff: int, folds: int, seed: int) -> Iterator[Split]:
    if protocol not in PROTOCOLS:
        raise CircKGError(f"The protocol must be one of {', '.join(PROTOCOLS)}; not {protocol!r}.")
    if not 2 <= folds <= MAX_FOLDS:
        raise CircKGError(f"--folds must be from 2 to {MAX_FOLDS}.")
    made = (
        _published(data, folds, seed)
        if protocol == "published"
        else _honest(data, protocol, cutoff, folds, seed)
    )
    if (first := next(made, None)) is None:
        where = f" on both sides of PMID {cutoff}" if protocol == "time" else ""
        raise TooFewPairsError(
            f"There is nothing to test under {protocol}: it needs pairs of catalogue circRNAs, with PMIDs{where}."
        )
    yield first
    yield from made


def _honest(data: Snapshot, protocol: str, cutoff: int, folds: int, seed: int) -> Iterator[Split]:
    claims = data.pairs()
    pairs = _first_reports(claims)
    if protocol == "time":
        parts = [pairs["paper"] >= cutoff]
    else:
        # A paper's rows are hidden together, so its pairs share a fold, or most would never be trained on.
        group = pairs[{"new-circrna": "circrna", "new-disease": "disease", "balanced": "paper"}[protocol]]
        can_test = group[(pairs["paper"] > 0) & (data.catalogue.get_indexer(pairs["circrna"]) >= 0)]
        order = np.random.default_rng(seed).permutation(np.unique(can_test))
        parts = [group.isin(order[fold::folds]) for fold in range(folds)]

    for fold, held in enumerate(pairs[part] for part in parts):
        training = (
            past(data, cutoff) if protocol == "time" else without_claims(data, claims.merge(held[PAIR]))
        )
        test = _testable(held, training)
        if test.empty or training.studied_diseases.empty:
            continue
        if protocol == "balanced":
            yield _balanced(data, training, test, np.random.default_rng([seed, fold]))
            continue
        circrnas, diseases = (pd.Index(test[end].unique()) for end in PAIR)
        candidates = {
            "time": (training.catalogue, training.studied_diseases),
            "new-circrna": (circrnas, training.studied_diseases.union(diseases)),
            "new-disease": (training.catalogue, diseases),
        }[protocol]
        cells = (candidates[0], diseases), (circrnas, candidates[1])
        grids = (Grid(*ends, ~data.known_among(*ends).toarray()) for ends in cells)
        papers = claims["pmid"][claims["pmid"] >= cutoff].nunique() if protocol == "time" else 0
        yield Split(training, test, dict(zip(DIRECTIONS, grids, strict=True)), papers=papers)


def _balanced(data: Snapshot, training: Snapshot, test: pd.DataFrame, random: np.random.Generator) -> Split:
    """Each negative keeps a positive's circRNA, so an empty row says nothing of the label."""
    known = training.pairs()[PAIR].drop_duplicates()
    examples = _labelled(known, _other_diseases(training, known, training.studied_diseases, random))
    diseases = data.studied_diseases.intersection(training.ids(DISEASE))
    return _sampled(training, test, _other_diseases(data, test, diseases, random), examples)


def _published(data: Snapshot, folds: int, seed: int) -> Iterator[Split]:
    random, positives = np.random.default_rng(seed), _first_reports(data.pairs())
    reported = data.matrix(CIRCRNA_DISEASE).nonzero()
    rows, columns = unreported_pairs(reported, random)
    negatives = pd.DataFrame({"circrna": data.ids(CIRCRNA)[rows], "disease": data.ids(DISEASE)[columns]})
    in_fold, negative_in_fold = (random.permutation(len(part)) % folds for part in (positives, negatives))
    if positives["paper"].any():
        in_fold[positives["paper"] == 0] = -1
    for fold in range(folds):
        held, held_negatives = in_fold == fold, negative_in_fold == fold
        if held.any() and held_negatives.any():
            examples = _labelled(positives[~held], negatives[~held_negatives])
            yield _sampled(data, positives[held], negatives[held_negatives], examples)


def _sampled(
    training: Snapshot, test: pd.DataFrame, negatives: pd.DataFrame, examples: LabelledPairs
) -> Split:
    if negatives.empty:
        raise CircKGError("Every pair is reported, so there is no negative to sample.")
    circrnas, diseases = (pd.Index(pd.concat([test[end], negatives[end]]).unique()) for end in PAIR)
    rivals = np.zeros((len(circrnas), len(diseases)), bool)
    rivals[circrnas.get_indexer(negatives["circrna"]), diseases.get_indexer(negatives["disease"])] = True
    grids = dict.fromkeys(DIRECTIONS, Grid(circrnas, diseases, rivals))
    return Split(training, test.reset_index(drop=True), grids, negatives, examples)


def _other_diseases(
    data: Snapshot, pairs: pd.DataFrame, diseases: pd.Index, random: np.random.Generator
) -> pd.DataFrame:
    """For each pair, its circRNA with a disease for which it is not known."""
    circrnas = pd.Index(pairs["circrna"])
    luck = (1 + random.random((len(pairs), len(diseases)))) * ~data.known_among(circrnas, diseases).toarray()
    drawn = pd.DataFrame({"circrna": circrnas, "disease": diseases[luck.argmax(axis=1)]})
    return drawn[luck.any(axis=1)]


def _first_reports(claims: pd.DataFrame) -> pd.DataFrame:
    """A pair with an undated claim has paper 0, and is never tested."""
    return claims.groupby(PAIR, as_index=False).agg(paper=("pmid", "min"))


def _testable(held: pd.DataFrame, training: Snapshot) -> pd.DataFrame:
    """Those that could have been predicted: a candidate, a disease that the graph had, and news for it."""
    held = held[
        (held["paper"] > 0)
        & (training.catalogue.get_indexer(held["circrna"]) >= 0)
        & training.holds(DISEASE, held["disease"])
    ]
    if held.empty:
        return held
    cells = training.locate(CIRCRNA, held["circrna"]), training.locate(DISEASE, held["disease"])
    return held[~training.known()[cells]].reset_index(drop=True)


def _labelled(positives: pd.DataFrame, negatives: pd.DataFrame) -> LabelledPairs:
    circrnas, diseases = (pd.Index(pd.concat([positives[end], negatives[end]])) for end in PAIR)
    return LabelledPairs(circrnas, diseases, np.repeat([1, 0], [len(positives), len(negatives)]))
