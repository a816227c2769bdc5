"""circBase: the catalogue where circBank's cannot be had, old names, and sequences."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.files.numbers import integers
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, Recognised, TableSource, locus

JUNCTION_FLANK = 100


def _locus_and_length(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    return {
        "locus": locus(rows, head),
        "length": integers(rows, "length", head.path),
    }


class Sequences:
    """FASTA. Only the bases on either side of the back-splice junction are kept."""

    kind = Kind.JUNCTIONS

    def recognise(self, head: FileHead) -> Recognised | None:
        return Recognised("sequences") if re.match(r"(?i)\s*>hsa_circ_\d", head.text) else None

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        records = self._records(head)
        while batch := list(islice(records, 20_000)):
            yield pa.Table.from_pylist(batch)

    def _records(self, head: FileHead) -> Iterator[dict[str, Any]]:
        def record() -> dict[str, Any]:
            bases = "".join(pieces).upper()
            flank = min(JUNCTION_FLANK, len(bases) // 2)
            junction = f"{bases[len(bases) - flank :]}|{bases[:flank]}"
            return {
                "row": row,
                "id": name,
                "junction": junction,
                "skip": None if flank else "has no sequence",
            }

        row, name = 0, ""
        pieces: list[str] = []
        with head.lines() as lines:
            for number, line in enumerate(map(str.strip, lines), 1):
                if line.startswith(">"):
                    if row:
                        yield record()
                    row, name, pieces = number, re.split(r"[|\s]", line[1:])[0], []
                else:
                    pieces.append(line)
        yield record()


CATALOGUE = TableSource(
    "catalogue",
    Kind.CATALOGUE,
    {
        "": Headed(
            {"chrom": "chrom", "start": "start", "end": "end", "id": "circRNA ID"},
            {
                "strand": "strand",
                "length": "spliced seq length",
                "annotation": "annotation",
                "gene": "gene symbol",
            },
            marks=["genomic length|circRNA study"],
        )
    },
    derive=_locus_and_length,
)
OLD_NAMES = TableSource(
    "old names", Kind.CIRCRNA_NAMES, {"": Headed({"circbase": "circID", "name": "name"})}, {"on_array": False}
)

PUBLISHER = Publisher(
    "circbase",
    "circBase",
    "Cite the studies behind it (second-hand)",
    [CATALOGUE, OLD_NAMES, Sequences()],
    lost_without="circBase's old six-digit names",
    downloads={
        "circbase_catalogue": "http://www.circbase.org/download/hsa_hg19_circRNA.txt",
        "circbase_old_names": "http://www.circbase.org/download/hg19_circID_to_name.txt",
    },
)
