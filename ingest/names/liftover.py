"""hg19 loci as hg38, through the blocks of a chain file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from circkg.core.columns import pair_keys
from circkg.ingest.names.loci import Locus

FLIPPED = {"+": "-", "-": "+", "": ""}


def lift(loci: Sequence[Locus], blocks: pd.DataFrame) -> list[Locus | None]:
    """A locus lifts when its first and last base land on one chromosome, the same way round."""
    if blocks.empty or not loci:
        return [None] * len(loci)
    blocks = blocks.sort_values(["chromosome", "start"])
    block_chromosomes, names = pd.factorize(blocks["chromosome"])
    starts = pair_keys(block_chromosomes, blocks["start"].to_numpy())
    sizes, new_starts, reverse = (blocks[name].to_numpy() for name in ("size", "new_start", "reverse"))
    targets, target_names = pd.factorize(blocks["new_chromosome"])

    chromosomes = names.get_indexer([locus.chromosome for locus in loci])
    ends = np.array([(locus.start, locus.end - 1) for locus in loci])
    keys = pair_keys(chromosomes[:, None], ends)
    block = (np.searchsorted(starts, keys, side="right") - 1).clip(min=0)
    offset = keys - starts[block]
    lifted = new_starts[block] + np.where(reverse[block], -offset, offset)
    first, last = block.T
    lifts = (
        ((offset >= 0) & (offset < sizes[block])).all(axis=1)
        & (targets[first] == targets[last])
        & (reverse[first] == reverse[last])
        & (reverse[first] == (lifted[:, 0] > lifted[:, 1]))
    )
    backwards = reverse[first].tolist()
    landed = zip(
        np.array(target_names)[targets[first]],
        lifted.min(axis=1).tolist(),
        lifted.max(axis=1).tolist(),
        strict=True,
    )
    return [
        Locus(chromosome, low, high + 1, FLIPPED[locus.strand] if flipped else locus.strand) if ok else None
        for locus, (chromosome, low, high), flipped, ok in zip(
            loci, landed, backwards, lifts.tolist(), strict=True
        )
    ]


def inverted(blocks: pd.DataFrame) -> pd.DataFrame:
    """The blocks that lead from hg38 back to hg19."""
    if blocks.empty:
        return blocks
    shift = (blocks["size"] - 1) * blocks["reverse"]
    return blocks.assign(
        chromosome=blocks["new_chromosome"],
        new_chromosome=blocks["chromosome"],
        start=blocks["new_start"] - shift,
        new_start=blocks["start"] + shift,
    )
