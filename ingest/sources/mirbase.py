"""miRBase: precursors, their mature miRNAs, and former names."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headerless
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, holds, reason_where


def _attributes(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    def attribute(pattern: str) -> pa.ChunkedArray:
        return pc.struct_field(pc.extract_regex(rows["attributes"], pattern), "value")

    names = attribute(r"Name=(?P<value>[^;]+)")
    return {
        "id": attribute(r"ID=(?P<value>MI(?:MAT)?\d+)"),
        "name": names,
        "precursor": attribute(r"Derives_from=(?P<value>MI\d+)"),
        "skip": _not_human(names),
    }


def _not_human(names: pa.ChunkedArray) -> pa.ChunkedArray:
    return reason_where(pc.invert(holds(names, r"(^|;)hsa-")), "not human")


GENOME = TableSource(
    "genome",
    Kind.MIRNAS,
    {"": Headerless({"attributes": 8}, lambda cells: cells[8].startswith("ID=MI"))},
    derive=_attributes,
    release_pattern=r"miRBase (v[\d.]+)",
)
FORMER_NAMES = TableSource(
    "former names",
    Kind.MIRNA_NAMES,
    {"": Headerless({"id": 0, "names": 1}, lambda cells: re.fullmatch(r"MI(MAT)?\d{7}", cells[0].strip()))},
    derive=lambda rows, head: {"skip": _not_human(rows["names"])},
)

PUBLISHER = Publisher(
    "mirbase",
    "miRBase",
    "CC0 (second-hand)",
    [GENOME, FORMER_NAMES],
    lost_without="miRNA ids, and the link from HMDD's precursors to circBank's mature miRNAs",
    downloads={"mirbase": "https://www.mirbase.org/download/hsa.gff3"},
    by_hand="aliases.txt (former names) of release 21 at https://www.mirbase.org",
)
