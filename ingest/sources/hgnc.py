"""HGNC: approved, previous and alias gene symbols."""

from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource

GENES = TableSource(
    "genes",
    Kind.GENES,
    {
        "": Headed(
            {"id": "hgnc_id", "symbol": "symbol", "previous": "prev_symbol"},
            {
                "aliases": "alias_symbol",
                "entrez": "entrez_id",
                "ensembl": "ensembl_gene_id",
                "locus_type": "locus_type",
                "location": "location",
            },
        )
    },
)

PUBLISHER = Publisher(
    "hgnc",
    "HGNC",
    "CC0 (second-hand)",
    [GENES],
    lost_without="gene ids, and CTD's genes, whose species cannot be told without it",
    downloads={
        "hgnc": "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
    },
)
