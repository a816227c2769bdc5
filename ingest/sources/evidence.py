"""Users' own evidence: any table with a circRNA column and a disease column."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.errors import CircKGError, InputError
from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, column, listed

TABLE = "evidence"
TERMS = "Your own"
CIRCRNA_IDS = "circRNA id|circBase id|circBase|circ id"
DISEASE_IDS = "disease id|MeSH id|MeSH|MONDO id"

# For each word of `--columns`: the part's column, and the headers that are taken to mean it.
FIELDS = {
    "circrna": (
        "name",
        f"circRNA|circRNA name|circRNAs|circular RNA|circ name|circRNA symbol|circ|{CIRCRNA_IDS}",
    ),
    "disease": ("disease", f"disease|disease name|diseases|condition|cancer type|phenotype|{DISEASE_IDS}"),
    "pmid": ("pmids", "PMID|PMIDs|PubMed ID|PubMed IDs|PubMed"),
    "direction": ("effect", "direction|expression pattern|regulation|expression|effect|change|pattern"),
    "species": ("species", "species|organism|taxon"),
    "synonyms": ("synonyms", "synonyms|synonym|aliases|alias|circRNA synonyms|circRNA alias"),
    "locus": ("locus", "locus|region|position|genomic position|coordinates"),
    "gene": ("gene", "host gene|gene symbol"),
}
PREDICTIONS = Headed({"circrna": "circrna_id", "disease": "disease_id"}, marks=["score", "rank"])


def own_source(name: str, columns: Mapping[str, str]) -> Publisher:
    """The source that reads a user's table. `columns` maps a field to its header where that is unusual."""
    if unknown := set(columns) - set(FIELDS):
        raise CircKGError(f"--columns takes {', '.join(FIELDS)}; not {', '.join(sorted(unknown))}.")
    needed = {"circrna", "disease", *columns}
    required = {FIELDS[word][0]: columns.get(word, FIELDS[word][1]) for word in needed}
    optional = {field: headers for word, (field, headers) in FIELDS.items() if word not in needed}
    optional |= {"circrna_id": CIRCRNA_IDS} if "circrna" not in columns else {}
    optional |= {"disease_xref": DISEASE_IDS} if "disease" not in columns else {}
    source = TableSource(TABLE, Kind.CLAIMS, {"": Headed(required, optional)}, {"type": "circrna"}, _ids)
    return Publisher(source_name(name), name, TERMS, [source])


def source_name(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name.casefold()).strip("-") or "own"


def _ids(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    if head.find(PREDICTIONS):
        raise InputError(head.path, "holds predictions, which are not evidence; keep the rows that you "
                         "confirmed, and drop the score and rank columns")  # fmt: skip
    ids = column(rows, "circrna_id")
    return {
        "name": pc.coalesce(ids, rows["name"]),
        "synonyms": listed(rows["name"], rows["synonyms"]),
        "disease": pc.coalesce(rows["disease"], column(rows, "disease_xref")),
    }
