"""The graph as a pure function of the parts and the overrides."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from circkg.core.build import Build, TableStore, canonical
from circkg.core.progress import step
from circkg.core.schema import (
    BINDS,
    CIRCRNA,
    DISEASE,
    GENE,
    LOCAL_PREFIX,
    MIRNA,
    SOURCE,
    TABLE_TYPES,
    NodeType,
    TableType,
)
from circkg.core.threads import collector_paused, in_threads
from circkg.ingest.ledger import Ledger
from circkg.ingest.names.index import new_index
from circkg.ingest.names.overrides import Override
from circkg.ingest.names.resolver import Resolver
from circkg.ingest.parts import Parts, release_of
from circkg.ingest.sources.registry import PUBLISHERS, terms_of
from circkg.ingest.tables.bindings import add_bindings
from circkg.ingest.tables.catalogue import add_catalogue
from circkg.ingest.tables.claims import add_claims
from circkg.ingest.tables.diseases import add_parents_by_name, add_vocabulary
from circkg.ingest.tables.draft import Draft
from circkg.ingest.tables.expression import add_expression
from circkg.ingest.tables.finish import edge_table, node_table
from circkg.ingest.tables.references import add_genes, add_mirnas
from circkg.ingest.tables.sponges import add_sponges


@dataclass(frozen=True)
class Built:
    build: Build
    ledger: Ledger


def make_build(parts: Parts, overrides: Sequence[Override], store: TableStore, index_path: Path) -> Built:
    """Resolve every part, put the tables in `store`, and write the name index."""
    with new_index(index_path) as index, step("Resolving names", total=5) as advance, collector_paused():
        draft = Draft(Ledger(parts), Resolver(index))
        add_genes(draft)
        add_mirnas(draft)
        add_vocabulary(draft)
        # An override's id is checked against the tables above, and the catalogue needs those for genes.
        draft.resolver.follow(overrides, ["gene", "mirna", "disease"])
        advance(1)
        add_catalogue(draft)
        draft.resolver.follow(overrides, ["circrna"])
        advance(1)
        add_sponges(draft, add_claims(draft))
        advance(1)
        add_expression(draft)
        store_bindings = add_bindings(draft, store)
        advance(1)
        add_parents_by_name(draft)
        _add_sources(draft)
        _share_names(draft)

        def stored(kind: TableType) -> tuple[str, str]:
            if kind is BINDS:
                return kind.name, store_bindings()
            table = node_table(draft, kind) if isinstance(kind, NodeType) else edge_table(draft, kind)
            return kind.name, store.put(canonical(kind, table))

        digests = dict(in_threads(stored, sorted(TABLE_TYPES, key=lambda kind: kind is not BINDS)))
        advance(1)
    return Built(Build(store, digests), draft.ledger)


def _add_sources(draft: Draft) -> None:
    for name, parts in draft.parts.by_source().items():
        draft.node(
            SOURCE,
            f"source:{name}",
            name,
            aliases=[PUBLISHERS[name].title] if name in PUBLISHERS else [],
            release=release_of(parts),
            terms=terms_of(name),
            files=[part.file for part in parts],
            checksums=[part.checksum for part in parts],
            synthetic=any(part.synthetic for part in parts),
        )


def _share_names(draft: Draft) -> None:
    """Nodes get the common names that rows tied to them, and the index gets the nodes that only rows name."""
    circrnas = draft.nodes[CIRCRNA]
    for id_, alias in draft.index.entries("circrna alias"):
        circrnas[id_]["aliases"].append(alias)
    for word, kind in {"circrna": CIRCRNA, "disease": DISEASE, "gene": GENE, "mirna": MIRNA}.items():
        unnamed = (
            (id_, node["name"])
            for id_, node in draft.nodes[kind].items()
            if id_.startswith(LOCAL_PREFIX) or not draft.resolver.name(word, id_)
        )
        draft.index.add(f"{word} name", sorted(unnamed))
