"""The meaning of the species, PMID and direction cells of a claim."""

import re

from circkg.ingest.files.numbers import without_exponent
from circkg.ingest.names.resolution import plain

UNSTATED = "unstated"

_PMID = re.compile(r"(?:pmid|pubmed|https?://\S*pubmed[^\s\d]*)?\W*(\d{1,9})(?:\.0+)?/?", re.IGNORECASE)
_UP = r"(?<![a-z])(up(?![a-z])|up-?reg|high|over-?express|increas|elevat)|^[+↑]$"
_DOWN = r"(?<![a-z])(down(?![a-z])|down-?reg|low(er|ly)?(?![a-z])|under-?express|decreas|reduc)|^↓$"


def is_human(species: str) -> bool:
    """An empty cell counts as human, since a lab that studies nothing else leaves it out."""
    pattern = r"(?<!non-)\bhumans?\b|sapiens|^(hsa?|9606|patients?|homo|人|人类)$"
    return not species or re.search(pattern, plain(species).casefold()) is not None


def pmids(cell: str) -> list[int] | None:
    """The PMIDs in a cell, or None where it holds anything else, such as a DOI."""
    cell = without_exponent(plain(cell))
    if re.fullmatch(r"\d{1,3}([,.' ]\d{3}){1,2}", cell):
        return [int(re.sub(r"\D", "", cell))]
    pieces = re.split(r"[|;,]|(?<=\d)(?: and | +|/+(?=\d))", re.sub(r"(?<=\d),00?$", "", cell))
    found = [_PMID.fullmatch(piece.strip()) for piece in pieces if piece.strip()]
    return [int(match[1]) for match in found if match] if all(found) else None


def effect(cell: str) -> str:
    """`up`, `down`, `mixed`, CTD's `therapeutic` or `marker/mechanism`, or `unstated`."""
    text = plain(cell).casefold()
    if text in ("therapeutic", "marker/mechanism"):
        return text
    # HMDD's genetics categories say what was done to the miRNA, not how it is expressed.
    if text.startswith(("genetics", "interaction")) or re.search(r"\b(not|no)\b", text):
        return UNSTATED
    up, down = bool(re.search(_UP, text)), bool(re.search(_DOWN, text))
    return "mixed" if up and down else "up" if up else "down" if down else UNSTATED
