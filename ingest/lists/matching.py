"""Which circRNA each row of a list names. The build and the first base are decided once, for the whole list."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from circkg.core.errors import InputError
from circkg.core.progress import log
from circkg.ingest.files.numbers import without_exponent
from circkg.ingest.lists.reading import UserList
from circkg.ingest.names.liftover import inverted, lift
from circkg.ingest.names.loci import Locus, parse_locus
from circkg.ingest.names.resolution import AMBIGUOUS, UNKNOWN, Resolution, local_id, plain
from circkg.ingest.names.resolver import MAX_NAME_LENGTH, Resolver

BUILDS, BASES = ("hg38", "hg19"), (0, 1)
# Another assembly or species matches a few loci in a thousand by chance; a real list matches hundreds.
FEWEST_MATCHES = 0.02
OUTSIDE = "locus outside the catalogue"
COLUMNS = [
    "query",
    "node",
    "is_scored",
    "rule",
    "problem",
    "candidates",
    "build",
    "given_strand",
    "hg19",
    "hg38",
]
NO_NAME = Resolution(None, UNKNOWN, problem="the row has no name and no whole locus")
LINEAR = Resolution(None, "not a circRNA", problem="its caller tagged the junction LINEAR")


@dataclass(frozen=True)
class Matches:
    # `COLUMNS`, for each row. Only a locus outside the catalogue has `hg19` or `hg38` here.
    rows: pd.DataFrame
    # How many distinct loci each reading matched, and the one that was taken.
    counts: dict[str, int]
    reading: str | None


def match_list(
    given: UserList, resolver: Resolver, chain: pd.DataFrame, build: str | None, base: int | None
) -> Matches:
    fields = given.fields.reindex(columns=["circrna", "chromosome", "start", "end", "strand"], fill_value="")
    linear = given.own.iloc[:, -1].astype("str").str.contains(r"\bLINEAR\b", na=False).tolist()
    named = [
        LINEAR if tagged else _named(*cells)
        for tagged, *cells in zip(linear, *(fields[name].tolist() for name in fields), strict=True)
    ]
    distinct = list(dict.fromkeys(named))
    loci = {each._replace(strand="") for each in distinct if isinstance(each, Locus) and not each.build}
    counts = {
        (one_build, one_base): sum(resolver.circrnas.has(locus, one_build, one_base) for locus in loci)
        for one_build in BUILDS
        for one_base in BASES
    }
    shown = {f"{name}, {first}-based": count for (name, first), count in counts.items()} if loci else {}
    build, base = (
        _decided(given.origin, counts, len(loci), build, base, shown) if loci else (build or BUILDS[0], base)
    )

    found: dict[Locus | Resolution | str, tuple[object, ...]] = {}
    outside = {}
    for each in distinct:
        if isinstance(each, Locus):
            locus = each._replace(build=each.build or build)
            resolved = resolver.ruling("circrna", str(each)) or resolver.circrnas.at(locus, base)
            if resolved.rule == UNKNOWN:
                outside[each] = locus._replace(start=locus.start - (base or 0))
            else:
                found[each] = _row(resolved, locus)
        else:
            found[each] = _row(each if isinstance(each, Resolution) else resolver.resolve("circrna", each))
    found |= zip(outside, _outside_rows(list(outside.values()), chain), strict=True)
    rows = pd.DataFrame(
        [("" if isinstance(each, Resolution) else str(each), *found[each]) for each in named],
        given.own.index,
        COLUMNS,
    )
    return Matches(rows, shown, f"{build}, {base}-based" if loci else None)


def _named(name: str, chromosome: str, start: str, end: str, strand: str) -> Locus | Resolution | str:
    ends = (
        cell if cell.isdigit() else re.sub(r"[.,]0+$|[.,' ](?=\d{3})", "", without_exponent(plain(cell)))
        for cell in (start, end)
    )
    locus = (
        chromosome and parse_locus("{}:{}-{}".format(chromosome.removesuffix(".0"), *ends))
    ) or parse_locus(plain(name))
    if locus and locus.start < locus.end < 2**31:
        return locus._replace(strand=strand) if strand in ("+", "-") else locus
    return name if 0 < len(name) <= MAX_NAME_LENGTH else NO_NAME


def _decided(
    origin: str,
    counts: dict[tuple[str, int], int],
    loci: int,
    build: str | None,
    base: int | None,
    shown: dict[str, int],
) -> tuple[str, int]:
    tally = f"of {loci:,} loci, the catalogue has " + "; ".join(
        f"{count:,} as {name}" for name, count in shown.items()
    )
    allowed = [each for each in counts if build in (None, each[0]) and base in (None, each[1])]
    best, *others = sorted(allowed, key=counts.__getitem__, reverse=True)
    if others and counts[best] <= FEWEST_MATCHES * loci:
        raise InputError(
            origin,
            f"{tally}. That is almost none: is it another species or assembly? --build and --base settle it",
        )
    if others and counts[others[0]] == counts[best]:
        raise InputError(origin, f"{tally}. That is a tie; --build and --base settle it")
    log.info("Read as %s, %d-based: %s", *best, tally)
    return best


def _row(found: Resolution, locus: Locus | None = None) -> tuple[object, ...]:
    reasons = {UNKNOWN: "no catalogue circRNA has this name", AMBIGUOUS: "it could be any of the candidates"}
    problem = found.problem or reasons.get(found.rule)
    where = (locus.build, locus.strand) if locus else ("", "")
    return (
        found.node,
        found.id is not None,
        found.rule,
        problem,
        "; ".join(found.candidates),
        *where,
        None,
        None,
    )


def _outside_rows(loci: Collection[Locus], chain: pd.DataFrame) -> list[tuple[object, ...]]:
    rows = {}
    for build, other, blocks in (("hg19", "hg38", chain), ("hg38", "hg19", inverted(chain))):
        own = [locus for locus in loci if locus.build == build]
        for locus, lifted in zip(own, lift(own, blocks), strict=True):
            both = {build: locus, other: lifted}
            # The id that exoRBase's own loci have, so that one of those brings its expression.
            id_ = local_id(
                "circrna", f"hg38:{hg38.key()}" if (hg38 := both["hg38"]) else f"hg19:{locus.key()}"
            )
            rows[locus] = (
                id_,
                True,
                OUTSIDE,
                None,
                "",
                build,
                locus.strand,
                *(both[name] and str(both[name]) for name in ("hg19", "hg38")),
            )
    return [rows[locus] for locus in loci]
