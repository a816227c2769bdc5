"""circBank: the circRNA catalogue, and predicted miRNA bindings."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.files.numbers import integers, numbers
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, listed, reason_where


def _circbase_id_among_aliases(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    ids = pc.struct_field(pc.extract_regex(rows["aliases"], r"(?i)(?P<id>hsa_circ_\d{7})\b"), "id")
    return {
        "id": ids,
        "aliases": listed(rows["new_id"], rows["aliases"]),
        "locus": pc.coalesce(rows["hg19"], rows["locus"]),
        "build": pc.if_else(rows["hg19"].is_valid(), "hg19", rows["build"]),
        "length": integers(rows, "length", head.path),
        "skip": reason_where(ids.is_null(), "has no circBase id, so is outside the catalogue"),
    }


CATALOGUE = TableSource(
    "catalogue",
    Kind.CATALOGUE,
    {
        "v1": Headed(
            {"aliases": "circBankID", "id": "circbaseID", "locus": "position"},
            {
                "strand": "strand",
                "length": "splicedSeqLength",
                "annotation": "annotation",
                "gene": "geneSymbol",
            },
            marks=["bestTranscript|splicedSeqLength"],
        )
    },
    derive=lambda rows, head: {"length": integers(rows, "length", head.path)},
)
CATALOGUE_2024 = TableSource(
    "catalogue 2024",
    Kind.CATALOGUE,
    {
        "2024": Headed(
            {"new_id": "circBankID|circbank", "aliases": "aliasID"},
            {
                "locus": "Position",
                "hg19": "hg19",
                "build": "Assembly",
                "length": "splicedLength",
                "gene": "geneSymbol",
            },
        )
    },
    derive=_circbase_id_among_aliases,
)
BINDINGS = TableSource(
    "bindings",
    Kind.BINDINGS,
    {"v1": Headed({"mirna": "miR_ID", "circrna": "circbase_ID"}, {"score": "Tot Score"})},
    derive=lambda rows, head: {"score": numbers(rows, ["score"], head.path)[0]},
)

PUBLISHER = Publisher(
    "circbank",
    "circBank",
    "Not known; ask the publisher",
    [CATALOGUE, CATALOGUE_2024, BINDINGS],
    lost_without="predicted miRNA bindings and circBank ids; circBase's table can be the catalogue",
    by_hand="http://www.circbank.cn/#/download",
)
