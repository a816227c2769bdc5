"""Genomic loci, however they are spelled."""

import re
from typing import NamedTuple

BUILDS = {"hg19": "hg19", "grch37": "hg19", "hg38": "hg38", "grch38": "hg38"}

_LOCUS = re.compile(
    r"(?:(?:hsa_)?circ(?:rna)?[:_-]?)?(?:(?P<build>hg19|hg38|grch3[78])[:_])?"
    r"(?:chr(?P<long>\w+?)|(?P<short>\d\d?|x|y|mt?))[:|_-](?P<start>\d{1,10})(?:[:|_-]|\.\.)(?P<end>\d{1,10})"
    r"[:|_(]?(?P<strand>[+.-])?\)?",
    re.IGNORECASE,
)


class Locus(NamedTuple):
    chromosome: str
    start: int
    end: int
    strand: str = ""
    build: str = ""

    def __str__(self) -> str:
        return f"{self.chromosome}:{self.start}-{self.end}{':' if self.strand else ''}{self.strand}"

    def key(self, base: int = 0) -> str:
        """Without the strand, which unstranded runs get wrong and no two catalogue loci differ in alone."""
        return f"{self.chromosome.lower()}:{self.start - base}-{self.end}"


def parse_locus(text: str) -> Locus | None:
    found = _LOCUS.fullmatch(text.replace(",", "").replace(" ", ""))
    if found is None:
        return None
    name = found["long"] or found["short"]
    name = name.upper().replace("MT", "M") if len(name) <= 2 else name
    start, end = sorted((int(found["start"]), int(found["end"])))
    strand = (found["strand"] or "").strip(".")
    return Locus(f"chr{name}", start, end, strand, BUILDS.get((found["build"] or "").lower(), ""))
