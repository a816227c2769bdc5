"""What gives a list's columns away: their headers, or else the shape of their cells."""

import re
from collections.abc import Mapping, Sequence

from circkg.core.errors import CircKGError
from circkg.ingest.files.layout import Headed, header_key
from circkg.ingest.names.circrnas import circbase_id, name_key
from circkg.ingest.names.loci import parse_locus
from circkg.ingest.names.resolution import plain
from circkg.ingest.sources.evidence import CIRCRNA_IDS, FIELDS

PLACE = {
    "chromosome": "chr|chrom|chromosome|seqnames|seqname",
    "start": "circRNA start|circ start|start|chromStart|txStart|start position",
    "end": "circRNA end|circ end|end|chromEnd|txEnd|stop|end position",
}
DETAILS = {"strand": "strand", "gene": "host gene|gene symbol|gene name|gene|gene id"}
NAMED = Headed({"circrna": f"{CIRCRNA_IDS}|{FIELDS['circrna'][1]}|id|ids|name|names|probe|locus|x"})
PLACED = Headed(PLACE, DETAILS)
LIST_FIELDS = ("circrna", *PLACE, *DETAILS)
HEADER_ENDINGS = r"ular|rna(?![_-]?\d)|base|bank|[_.-]?(type|start|end|list|name)"
COMMON_NAME = rf"(?i)(hsa[_-]?)?(circ(?!{HEADER_ENDINGS})|ciRS|CDR1as)[\w./-]*"
CIRCEXPLORER_WIDTH, CIRCEXPLORER_GENE = 18, 14


def likeness(cell: str) -> int:
    """2 for an id, a probe or a locus; 1 for a common name; 0 for anything else."""
    cell = plain(cell)
    if len(cell) > 80 or NAMED.match([cell]):
        return 0
    if circbase_id(cell) or parse_locus(cell) or re.fullmatch(r"circ(rna)?\d{6}|ascrp\d+", name_key(cell)):
        return 2
    return int(re.fullmatch(COMMON_NAME, cell) is not None)


def by_position(cells: Sequence[str]) -> dict[str, int] | None:
    """The columns of a BED or GTF row, neither of which has a header."""
    for start, strand in ((1, 5), (3, 6)):
        span = "-".join(cells[start : start + 2])
        if len(cells) > start + 1 and re.fullmatch(r"\d+-\d+", span) and parse_locus(f"{cells[0]}:{span}"):
            places = {"chromosome": 0, "start": start, "end": start + 1, "strand": strand}
            if len(cells) == CIRCEXPLORER_WIDTH and cells[CIRCEXPLORER_GENE - 1] in ("circRNA", "ciRNA"):
                places["gene"] = CIRCEXPLORER_GENE
            return {field: place for field, place in places.items() if place < len(cells)}
    return None


def choose_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], given: Mapping[str, str]
) -> dict[str, int]:
    """Each field's column. Coordinates come before a name, which can be the caller's own or another isoform's."""
    if given:
        return _as_given(header, given)
    chosen = {field: places[0] for field, places in (PLACED.match(header) or {}).items() if places}
    chosen = chosen or next(filter(None, map(by_position, rows)), {})
    votes = [sum(likeness(row[place]) for row in rows) for place in range(len(header))]
    if any(votes):
        return chosen | {"circrna": votes.index(max(votes))}
    if not chosen and not (named := NAMED.match(header)) and len(header) > 1:
        raise CircKGError(
            "no column holds circRNA names or coordinates; name them with --columns circrna=HEADER"
        )
    return chosen or {"circrna": named["circrna"][0] if named else 0}


def _as_given(header: Sequence[str], given: Mapping[str, str]) -> dict[str, int]:
    if (
        set(given) - set(LIST_FIELDS)
        or len(set(given) & set(PLACE)) not in (0, len(PLACE))
        or not {"circrna", "start"} & set(given)
    ):
        raise CircKGError(
            "--columns takes circrna, or chromosome, start and end; and optionally strand and gene"
        )
    keys, chosen = [header_key(cell) for cell in header], {}
    for field, wanted in given.items():
        if keys.count(header_key(wanted)) == 1:
            chosen[field] = keys.index(header_key(wanted))
        elif wanted.isdigit() and 0 < int(wanted) <= len(header):
            chosen[field] = int(wanted) - 1
        else:
            raise CircKGError(
                f"has no one column {wanted!r}; give its number. It has: {', '.join(header[:12])}"
            )
    return chosen
