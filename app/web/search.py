"""Search as you type, over names, aliases, ids and loci."""

import re
from bisect import bisect_left
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.columns import whole
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, DRUG, GENE, MIRNA
from circkg.ingest.names.resolver import KINDS, Resolver
from circkg.neighbourhoods import Drawing, Neighbourhoods

SEARCHED = (DISEASE, CIRCRNA, GENE, MIRNA, DRUG)
SHOWN = 10
# A disease is found by any of its first words, so that "cancer" finds "Stomach Cancer".
LATER_WORDS = 3
PUNCTUATION = r"[\s!-/:-@\[-`{-~]+"


class Search:
    """Prefixes of sorted keys. Among the matches, what has most circRNA-disease reports comes first."""

    def __init__(self, graph: Neighbourhoods, resolver: Resolver) -> None:
        self._graph, self._resolver, blocks = graph, resolver, []
        for number, kind in enumerate(SEARCHED):
            nodes = graph.data.tables[kind.name]
            aliases, every = whole(nodes["aliases"]), np.arange(len(nodes))
            texts = [
                (whole(nodes[name]), every)
                for name in ("name", "id", "hg19", "hg38")
                if name in nodes.column_names
            ]
            texts.append((pc.list_flatten(aliases), pc.list_parent_indices(aliases).to_numpy()))
            end = {CIRCRNA: "row", DISEASE: "column"}.get(kind)
            fame = (
                graph.degrees(CIRCRNA_DISEASE, end) + 0.5 * (kind is DISEASE)
                if end
                else np.full(len(nodes), 0.2)
            )
            for shown, owners in texts:
                for words in range(1 + LATER_WORDS * (kind is DISEASE)):
                    rest = (
                        pc.replace_substring_regex(
                            shown, rf"^(?:\S+(?:\s+|$)){{0,{words}}}", "", max_replacements=1
                        )
                        if words
                        else shown
                    )
                    columns = {
                        "key": pc.replace_substring_regex(pc.utf8_lower(rest), PUNCTUATION, ""),
                        "shown": shown,
                        "node": owners,
                        "kind": np.full(len(shown), number),
                        "fame": fame[owners] * 1.0,
                    }
                    blocks.append(pa.table(columns).filter(pc.field("key") != ""))
        entries = pa.concat_tables(blocks).sort_by("key").combine_chunks()
        self._entries, self._keys, self._fame = entries, whole(entries["key"]), entries["fame"].to_numpy()

    def __call__(self, text: str) -> list[dict[str, Any]]:
        if not (key := re.sub(PUNCTUATION, "", text.lower())):
            return []
        first, exact, last = (bisect_left(self._keys, key + end, key=str) for end in ("", " ", "\U0010ffff"))
        fame = self._fame[first:last] + 10**6 * (np.arange(first, last) < exact)
        best = (
            np.argpartition(-fame, 8 * SHOWN)[: 8 * SHOWN] if len(fame) > 8 * SHOWN else np.arange(len(fame))
        )
        found = {node["id"]: node | {"matched": text} for node in self._resolved(text)}
        seen = set()
        for entry in self._entries.take(first + best[np.lexsort((best, -fame[best]))]).to_pylist():
            if len(found) < SHOWN and (entry["kind"], entry["node"]) not in seen:
                seen.add((entry["kind"], entry["node"]))
                node = Drawing().add_node(self._graph.data, SEARCHED[entry["kind"]], entry["node"])
                found.setdefault(node["id"], node | {"matched": entry["shown"]})
        return list(found.values())

    def _resolved(self, text: str) -> list[dict[str, Any]]:
        """What the resolver makes of the whole text, such as an abbreviation or a 1-based locus."""
        found = []
        for kind in (kind for kind in SEARCHED if kind.name.lower() in KINDS):
            if (id_ := self._resolver.resolve(kind.name.lower(), text).id) and id_ in self._graph.data.ids(
                kind
            ):
                found += self._graph.named(kind, np.array([self._graph.data.ids(kind).get_loc(id_)]))
        return found
