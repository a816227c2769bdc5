"""CircR2Disease: circRNA-disease associations from the literature, and the miRNAs that they sponge."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed, Headerless
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, column, listed

NAMES = {"name": "circRNA Name", "disease": "Disease Name", "species": "Species"}
DETAILS = {"locus": "Region", "gene": "Gene Symbol", "effect": "Expression pattern"}
REPOSITORY = "https://raw.githubusercontent.com/bioinforlab/CircR2Disease-v2.0/main/"


def _linked_id(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    linked = pc.struct_field(pc.extract_regex(column(rows, "link"), r"(?i)id=(?P<id>\w+)"), "id")
    return {"synonyms": listed(column(rows, "synonyms"), linked)}


ENTRIES = TableSource(
    "entries",
    Kind.CLAIMS,
    {
        "v2.0": Headed(NAMES | {"pmids": "PubMed ID"}, DETAILS | {"synonyms": "Synonyms"}, marks=["CRD ID"]),
        "v1": Headed(NAMES | {"pmids": "PMID", "link": "CircBase Link"}, DETAILS),
    },
    constants={"type": "circrna", "build": "hg19"},
    derive=_linked_id,
)
SPONGES = TableSource(
    "sponges",
    Kind.SPONGES,
    {"v2.0": Headed(NAMES | {"mirnas": "miRNA validated"}, {"targets": "miRNA target"})},
)
NAME_LIST = TableSource(
    "name list",
    Kind.CLAIMS,
    {"v1": Headerless({"name": 0}, lambda cells: cells[0].lower().startswith("#circrna name: the circbase"))},
    constants={"skip": "a list of names holds no association"},
)

PUBLISHER = Publisher(
    "circr2disease",
    "CircR2Disease",
    "Freely accessible, all rights reserved",
    [ENTRIES, SPONGES, NAME_LIST],
    lost_without="the main set of circRNA-disease associations",
    downloads={
        "circr2disease_entries": REPOSITORY + "The circRNA-disease entries.xlsx",
        "circr2disease_sponges": REPOSITORY
        + "The manually curated associations between circRNAs and other associations.xlsx",
    },
)
