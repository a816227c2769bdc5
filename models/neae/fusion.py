"""Multisource fusion: each entity as its similarities to the training entities."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circkg.core.schema import CIRCRNA_DISEASE, IS_A
from circkg.core.snapshot import Snapshot
from circkg.models import similarity
from circkg.models.expression import by_sample

Fusion = Callable[[NDArray], NDArray]
"""From positions in the snapshot to their fused rows."""


def circrna_fusion(data: Snapshot, references: NDArray) -> Fusion:
    """CM = [GC | JC], with Spearman's correlation in place of GC where both circRNAs have a profile."""
    pairs, samples = data.matrix(CIRCRNA_DISEASE), by_sample(data)
    theirs, their_ranks = pairs[references], similarity.unit_ranks(samples[references].toarray())

    def fuse(rows: NDArray) -> NDArray:
        ranks = similarity.unit_ranks(samples[rows].toarray())
        measured = np.outer(ranks.any(axis=1), their_ranks.any(axis=1))
        first = np.where(measured, ranks @ their_ranks.T, similarity.gaussian_profile(pairs[rows], theirs))
        return np.hstack([first, similarity.jaccard(pairs[rows], theirs)], dtype=np.float32)

    return fuse


def disease_fusion(data: Snapshot, references: NDArray) -> Fusion:
    """DM = [DS | JD], where DS is the mean of the semantic similarities, or GD where that is 0."""
    pairs, is_a = csr_array(data.matrix(CIRCRNA_DISEASE).T), data.matrix(IS_A)
    theirs, their_ancestors = pairs[references], similarity.contributions(is_a, references)

    def fuse(rows: NDArray) -> NDArray:
        both = similarity.contributions(is_a, rows), their_ancestors
        semantic = (similarity.semantic_by_depth(*both) + similarity.semantic_by_rarity(*both)) / 2
        first = np.where(semantic > 0, semantic, similarity.gaussian_profile(pairs[rows], theirs))
        return np.hstack([first, similarity.jaccard(pairs[rows], theirs)], dtype=np.float32)

    return fuse
