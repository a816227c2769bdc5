"""What is known of a circRNA before any paper: its locus, its host gene and its level in blood exosomes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from circkg.core.columns import encoded, pair_keys, whole
from circkg.core.schema import BINDS, CIRCRNA, HOSTS
from circkg.core.snapshot import Snapshot
from circkg.models.expression import by_cohort
from circkg.models.features.base import Columns, group_totals

# What only the catalogue gives. It counts as typical.
UNKNOWN = np.float32("nan")
LOCUS = r"^(?P<chromosome>[^:]+):(?P<start>\d+)-(?P<end>\d+)"
FLAGS = (
    "ANNOTATED",
    "ALT_DONOR",
    "ALT_ACCEPTOR",
    "ANTISENSE",
    "CDS",
    "INTERNAL",
    "INTRONIC",
    "UTR5",
    "UTR3",
    "NCRNA",
)
# circBase numbered each study's finds in turn, so these places in its order tell which study saw a circRNA first.
NUMBERING = (1947, 9200, 92_000)
# Arraystar numbered its probes in series, which entered its arrays at different times.
PROBE_SERIES = {"series 10": r"_10\d{4}$", "series 00": r"_00[0-2]\d{3}$", "series 40": r"_40\d{4}$"}


def hosts(data: Snapshot) -> NDArray[np.intp]:
    """Each circRNA's host gene, or -1."""
    lines, genes = data.tables[HOSTS.name], np.full(len(data.tables[CIRCRNA.name]), -1)
    genes[lines["column"].to_numpy()] = lines["row"].to_numpy()
    return genes


def molecule_features(data: Snapshot) -> Columns:
    nodes, gene = data.tables[CIRCRNA.name], hosts(data)
    listed, probed = nodes["catalogue"].to_numpy(), nodes["probe"].is_valid().to_numpy()
    means, frequencies = by_cohort(data, "mean"), by_cohort(data, "frequency")
    level = means.sum(axis=1)
    features: Columns = {
        "expression: level": np.log1p(level),
        "expression: detected": level > 0,
        "expression: samples": np.sqrt(frequencies.sum(axis=1)),
        "expression: in every cohort": frequencies.min(axis=1, initial=1),
        "array: has a probe": probed,
        "host gene: none": gene < 0,
        "host gene: isoforms": np.log1p(group_totals(gene, listed)),
        "host gene: isoforms on the array": np.log1p(group_totals(gene, probed)),
        "host gene: expression": np.log1p(total := group_totals(gene, level * listed)),
        "host gene: share of its expression": level / (total + level * ~listed + 1) * (gene >= 0),
        "bindings: miRNAs": np.where(
            listed, np.log1p(np.bincount(data.tables[BINDS.name]["row"], minlength=len(nodes))), UNKNOWN
        ),
    }
    for name, pattern in PROBE_SERIES.items():
        features[f"array: {name}"] = (
            pc.match_substring_regex(nodes["probe"], pattern).fill_null(False).to_numpy()
        )
    order = np.where(listed, listed.cumsum(), np.inf)
    features |= {f"circBase: among the first {count}": order <= count for count in NUMBERING}
    return features | _structure(nodes, {"circRNAs": listed, "expression": level, "probes": probed})


def splice_sites(nodes: pa.Table) -> tuple[NDArray, list[NDArray]]:
    """Each circRNA's genomic length, and a number for its start and for its end; -1 where it has no locus."""
    parts = pc.extract_regex(whole(pc.coalesce(nodes["hg38"], nodes["hg19"])), LOCUS).flatten()
    placed, chromosome = (
        parts[0].is_valid().to_numpy(False),
        encoded(parts[0].fill_null("")).indices.to_numpy(),
    )
    start, end = (part.cast(pa.int64()).fill_null(0).to_numpy() for part in parts[1:])
    return end - start, [np.where(placed, _codes(pair_keys(chromosome, place)), -1) for place in (start, end)]


def _structure(nodes: pa.Table, amounts: Columns) -> Columns:
    (span, sites), length = splice_sites(nodes), nodes["length"].fill_null(0).to_numpy()
    features, placed = {"structure: genomic length": np.log1p(span)}, sites[0] >= 0
    of_transcript = {
        "structure: spliced length": np.log1p(length),
        "structure: under 200 bases": length < 200,
        "structure: over 2000 bases": length > 2000,
        "structure: unspliced": length >= span,
    }
    for name, values in amounts.items():
        shared = np.log1p([group_totals(site, values) - values * placed + 1e-3 for site in sites])
        features[f"splice sites: {name}, fewer"], features[f"splice sites: {name}, more"] = (
            shared.min(axis=0),
            shared.max(axis=0),
        )

    annotation = whole(nodes["annotation"])
    owners, flags = pc.list_parent_indices(annotation).to_numpy(), encoded(pc.list_flatten(annotation))
    kinds = pc.index_in(pc.utf8_upper(flags.dictionary), pa.array(FLAGS)).fill_null(-1).to_numpy()
    marks = np.zeros((len(FLAGS) + 1, len(nodes)), bool)
    marks[kinds[flags.indices.to_numpy()], owners] = True
    of_transcript |= {f"structure: {flag}": marked for flag, marked in zip(FLAGS, marks, strict=False)}
    return features | {
        name: np.where(amounts["circRNAs"], values, UNKNOWN) for name, values in of_transcript.items()
    }


def _codes(keys: NDArray) -> NDArray:
    return pa.array(keys).dictionary_encode().indices.to_numpy()
