"""Genes and miRNAs from their reference tables."""

from circkg.core.schema import MATURES_TO, MIRNA
from circkg.ingest.kinds import Kind
from circkg.ingest.names.genes import index_genes, split_symbols
from circkg.ingest.names.mirnas import form_of, index_mirnas
from circkg.ingest.tables.draft import Draft, records

LNCRNA = "RNA, long non-coding"


def add_genes(draft: Draft) -> None:
    for part in draft.parts.of(Kind.GENES):
        rows = draft.ledger.rows(part, "symbol", "id")
        genes = records(rows)
        index_genes(draft.index, genes)
        for gene in genes:
            draft.described[gene["id"].lower()] = {
                "name": gene["symbol"],
                "aliases": sorted({*split_symbols(gene["previous"]), *split_symbols(gene["aliases"])}),
                "lncrna": gene["locus_type"] == LNCRNA,
            }
        draft.ledger.load(part, rows)


def add_mirnas(draft: Draft) -> None:
    former: dict[str, list[str]] = {}
    for part in draft.parts.of(Kind.MIRNA_NAMES):
        rows = draft.ledger.rows(part, "names", "id")
        former |= {
            f"mirbase:{row['id']}": [name for name in row["names"].split(";") if name]
            for row in records(rows)
        }
        draft.ledger.load(part, rows)
    for part in draft.parts.of(Kind.MIRNAS):
        rows = draft.ledger.rows(part, "name", "id")
        mirnas = records(rows)
        index_mirnas(draft.index, mirnas, former)
        for mirna in mirnas:
            id_ = f"mirbase:{mirna['id']}"
            aliases = sorted(set(former.get(id_, [])) - {mirna["name"]})
            draft.node(MIRNA, id_, mirna["name"], aliases=aliases, mature=form_of(id_) == "mature")
        pairs = draft.index.entries("mirna matures to")
        draft.link(MATURES_TO, [pair for pair in pairs if pair[0] in draft.nodes[MIRNA]], source=part.source)
        draft.ledger.load(part, rows)
