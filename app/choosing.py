"""The one node that a user's name stands for, and the names to show for nodes."""

import numpy as np
import pandas as pd

from circkg.core.errors import CircKGError
from circkg.core.schema import CIRCRNA, DISEASE, GENE, HOSTS, NodeType
from circkg.core.snapshot import Snapshot
from circkg.ingest.names.resolution import AMBIGUOUS
from circkg.ingest.names.resolver import Resolver

SHOWN_CANDIDATES = 8


def node_named(resolver: Resolver, data: Snapshot, kind: NodeType, name: str) -> str:
    word = kind.name.lower()
    found = resolver.resolve(word, name)
    if found.rule != AMBIGUOUS and found.node in data.ids(kind):
        return found.node
    options = found.candidates or found.related or resolver.suggestions(word, name)
    listed = ", ".join(f"{resolver.name(word, id_)} ({id_})" for id_ in options[:SHOWN_CANDIDATES])
    if found.rule == AMBIGUOUS:
        raise CircKGError(f"{name!r} could be any of {len(options)}. Choose one: {listed}.")
    advice = f" {'It is a kind of' if found.related else 'Close to it:'} {listed}." if listed else ""
    raise CircKGError(f"The graph has no {word} {name!r}.{advice}")


def with_names(lines: pd.DataFrame, data: Snapshot) -> pd.DataFrame:
    def names(kind: NodeType, rows: np.ndarray) -> pd.Series:
        return data.tables[kind.name]["name"].take(rows).to_pandas()

    circrnas = data.locate(CIRCRNA, lines["circrna_id"])
    hosts = data.tables[HOSTS.name]
    genes = pd.Series(names(GENE, hosts["row"].to_numpy()).array, hosts["column"].to_numpy())
    named = lines.assign(
        circrna=names(CIRCRNA, circrnas),
        host_gene=genes.reindex(circrnas).array,
        disease=names(DISEASE, data.locate(DISEASE, lines["disease_id"])),
    )
    first = ["rank", "circrna_id", "circrna", "host_gene", "disease_id", "disease", "score", "tied"]
    return named[[*first, *named.columns.difference(first, sort=False)]]
