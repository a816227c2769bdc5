"""Circ2Disease: circRNA-disease associations, in 24 columns with no header.

Its gene is not read, because it is often a target rather than the host.
"""

import re
from collections.abc import Sequence

import pyarrow.compute as pc

from circkg.ingest.files.layout import Headerless
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource

POSITIONS = {
    "name": 0,
    "synonyms": 1,
    "chrom": 2,
    "span": 3,
    "build": 5,
    "disease": 9,
    "effect": 13,
    "pmids": 19,
}


def _is_row(cells: Sequence[str]) -> object:
    build, pmid, year = (cells[place].strip() for place in (5, 19, 20)) if len(cells) > 22 else ("", "", "")
    is_number = all(re.fullmatch(r"\d[\d\W]{3,}", cell) for cell in (pmid, year))
    return is_number and re.fullmatch(r"(?i)hg\d\d|GRCh\d\d|N/A|", build)


ASSOCIATIONS = TableSource(
    "associations",
    Kind.CLAIMS,
    {"": Headerless(POSITIONS, _is_row)},
    constants={"type": "circrna", "species": "human"},
    derive=lambda rows, head: {"locus": pc.binary_join_element_wise(rows["chrom"], rows["span"], ":")},
)

PUBLISHER = Publisher("circ2disease", "Circ2Disease", "Not known; ask the publisher", [ASSOCIATIONS])
