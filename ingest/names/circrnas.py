"""circRNA names, ids and loci, resolved to circBase ids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from circkg.ingest.names.genes import Genes
from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.loci import BUILDS, Locus, parse_locus
from circkg.ingest.names.resolution import AMBIGUOUS, UNKNOWN, Resolution, among, local_id, plain, squeezed

CIRCBASE_ID, COMMON_NAME = "circBase id", "common name"

_HUMAN = r"h(?:sa|as)[\W_]*"
_CIRCULAR = r"(?:circular[\W_]*rna|(?:circ|cric|cir)[\W_]?rna|circr(?=[\W_])|circular|circ|cir(?=[\W_]))"
_NUMBERED = re.compile(
    rf"(?:(?:\w+-)?{_HUMAN})?(?P<prefix>{_CIRCULAR})[\W_]*(?P<number>\d{{6,7}})(?:_cbc\d)?"
)
_PREFIX = re.compile(rf"(?:{_HUMAN})?{_CIRCULAR}[\W_]*")
_SEPARATORS = re.compile(r"[/;\t]|,(?!\d{3})| or |\((?=(?i:hsa|has|cir|cdr1))")


class Mention(NamedTuple):
    """What one row says about its circRNA."""

    name: str
    synonyms: str = ""
    locus: str = ""
    build: str = ""
    gene: str = ""


@dataclass(frozen=True)
class Clue:
    text: str
    rule: str
    ids: tuple[str, ...]
    # What the same digits mean in the other numbering, should the rest of the row say so.
    or_else: tuple[str, ...] = ()


def split_names(cell: str) -> list[str]:
    cell = re.sub(r"(?i)\bN/A\b", "", cell)
    pieces = (plain(piece) for piece in _SEPARATORS.split(cell))
    names = [piece[:-1] if piece.endswith(")") and "(" not in piece else piece for piece in pieces if piece]
    # "circTADA2A-E5/E6" is one name.
    return [name for place, name in enumerate(names) if len(name) > 3 or place == 0]


def name_key(name: str) -> str:
    """Equal for all spellings of one name. Arraystar's six digits and circBase's old six stay apart."""
    name = re.sub(r"^c(?=[A-Z]{2})", "circ", name).casefold()
    if numbered := _NUMBERED.fullmatch(name.replace(",", "")):
        is_probe = len(numbered["number"]) == 6 and numbered["prefix"].endswith("rna")
        return f"{'circrna' if is_probe else 'circ'}{numbered['number']}"
    prefix = _PREFIX.match(name)
    return f"circ{squeezed(name[prefix.end() :])}" if prefix else squeezed(name)


def circbase_id(name: str) -> str | None:
    found = re.fullmatch(r"circ(\d{7})", name_key(plain(name).removeprefix("circbase:")))
    return f"circbase:hsa_circ_{found[1]}" if found else None


class CircRNAs:
    def __init__(self, index: NameIndex, genes: Genes) -> None:
        self._index, self._genes = index, genes

    def resolve(self, mention: Mention) -> Resolution:
        """By the row's ids, probes and locus; failing those, by what other rows say of its names."""
        found = self._by_identifiers(mention)
        if found.rule != UNKNOWN or any(map(circbase_id, split_names(mention.name))):
            return found
        tied = [set(ids) for name in _names(mention) if (ids := self._tied_to(name_key(name)))]
        if not tied:
            isoforms = self.isoforms(mention.name)
            return among(isoforms if len(isoforms) > 1 else [], "", found.kept_as)
        by_name = among(set.intersection(*tied) or set.union(*tied), COMMON_NAME, found.kept_as)
        if (
            by_name.id
            and (locus := parse_locus(plain(mention.locus)))
            and not self._is_near(by_name.id, locus)
        ):
            problem = f"other rows call {by_name.id} {mention.name}, but its locus is not {locus}"
            return replace(found, candidates=(by_name.id,), problem=problem)
        return by_name

    def learn(self, mentions: Iterable[Mention]) -> None:
        """Tie common names to ids, from the rows that give both and agree with themselves."""
        ties = []
        for mention in mentions:
            found = self._by_identifiers(mention)
            if found.id and not found.problem:
                common = (name for name in _names(mention) if not self._clue(name) and not circbase_id(name))
                ties += [(name, found.id) for name in common if not parse_locus(name)]
        self._index.add("circrna common name", ((name_key(name), id_) for name, id_ in ties))
        self._index.add("circrna alias", ((id_, name) for name, id_ in ties))

    def at(self, locus: Locus, base: int | None = None) -> Resolution:
        """Where the build or the first base is not known, each is tried."""
        hits = {
            id_: f"{build} locus, {first}-based"
            for build in ([locus.build] if locus.build else ["hg38", "hg19"])
            for first in ((1, 0) if base is None else (base,))
            for id_ in self._index.get(f"circrna {build}", locus.key(first))
        }
        key = f"{locus.build}:{locus.key(base or 0)}".lstrip(":")
        return among(hits, next(iter(hits.values()), ""), local_id("circrna", key))

    def has(self, locus: Locus, build: str, base: int) -> bool:
        return bool(self._index.get(f"circrna {build}", locus.key(base)))

    def isoforms(self, name: str) -> list[str]:
        """The catalogue's circRNAs of the gene that a name like `circFOXM1` mentions."""
        return self._index.get("circrna hosted by", self._gene_in(name))

    def host(self, name: str) -> str | None:
        """The catalogue's host gene that a name like `circFOXM1` or `circFOXM1-E2` mentions."""
        genes = (self._gene_in(text) for text in (name, re.sub(r"[\W_]+[^\W_]+\W*$", "", name)))
        return next((gene for gene in genes if self._index.get("circrna hosted by", gene)), None)

    def _gene_in(self, name: str) -> str:
        prefix = _PREFIX.match(name := plain(name).casefold())
        gene = self._genes.resolve(name[prefix.end() :] if prefix else name)
        return gene.node if gene.rule != "id" else ""

    def _tied_to(self, key: str) -> list[str]:
        # "circCDR1as" is "CDR1as", but a gene's bare symbol is not its circRNA.
        return self._index.get("circrna common name", key) or self._index.get(
            "circrna common name", key.removeprefix("circ")
        )

    def _by_identifiers(self, mention: Mention) -> Resolution:
        build = BUILDS.get(mention.build.lower(), "")
        names = split_names(mention.name)
        own = [clue for name in names if (clue := self._clue(name, build))]
        others = (
            self._clue(text, build) for text in (*split_names(mention.synonyms), plain(mention.locus)) if text
        )
        clues = own + [clue for clue in others if clue]
        kept_as = self._kept_as(mention)
        if not clues:
            return among([], "", kept_as)
        # An id that the catalogue lacks is still an id, and must not merge with another.
        if stranger := next((name for name in names if circbase_id(name) and not self._clue(name)), None):
            problem = (
                f"{stranger} is not in the catalogue, and {clues[0].text} is {' or '.join(clues[0].ids)}"
            )
            return Resolution(None, UNKNOWN, clues[0].ids, kept_as, problem=problem)

        agreed = set.intersection(*({*clue.ids, *clue.or_else} for clue in clues))
        if not agreed:
            return self._contradiction(own, clues, kept_as)
        if mention.gene and all(clue.rule.startswith(("Arraystar", "old")) for clue in clues):
            gene = self._genes.resolve(mention.gene).id
            hosts = {id_: self._index.one("circrna host", id_) or "" for id_ in agreed}
            if gene and all(host.startswith("hgnc:") for host in hosts.values()):
                if gene not in hosts.values():
                    problem = f"{clues[0].text} is {' or '.join(sorted(agreed))}, which {mention.gene} does not host"
                    return Resolution(None, AMBIGUOUS, tuple(sorted(agreed)), kept_as, problem=problem)
                agreed = {id_ for id_, host in hosts.items() if host == gene}
        preferred = {id_ for clue in clues for id_ in clue.ids} & agreed or agreed
        rule = next(
            (clue.rule for clue in clues if set(clue.ids) == preferred), "six digits and the rest of the row"
        )
        return among(preferred, rule, kept_as)

    def _contradiction(self, own: list[Clue], clues: list[Clue], kept_as: str) -> Resolution:
        """A circBase id that the row states outright stands. Anything weaker decides nothing."""
        problem = "; ".join(
            dict.fromkeys(f"{clue.text} is {' or '.join(clue.ids or clue.or_else)}" for clue in clues)
        )
        for group in (own, clues):
            if stated := {clue.ids[0] for clue in group if clue.rule == CIRCBASE_ID}:
                return replace(among(stated, CIRCBASE_ID, kept_as), problem=problem)
        candidates = tuple(sorted({id_ for clue in clues for id_ in clue.ids}))
        return Resolution(None, AMBIGUOUS, candidates, kept_as, problem=problem)

    def _clue(self, name: str, build: str = "") -> Clue | None:
        get = self._index.get
        if id_ := circbase_id(name):
            exists = get("circrna locus", id_) or not self._index.has("circrna locus")
            return Clue(name, CIRCBASE_ID, (id_,)) if exists else None
        if locus := parse_locus(name):
            # Papers misstate their build, so the row's only settles a tie.
            found = self.at(locus._replace(build=locus.build or build))
            found = self.at(locus) if found.rule == UNKNOWN else found
            ids = (found.id,) if found.id else found.candidates
            return Clue(name, found.rule, ids) if ids else None
        key = name_key(name)
        if six := re.fullmatch(r"circ(rna)?(\d{6})", key):
            probe, old = (
                tuple(get("circrna probe", f"circrna{six[2]}")),
                tuple(get("circrna old name", f"circ{six[2]}")),
            )
            if old and not six[1]:
                return Clue(name, "old circBase name", old, probe)
            # Authors also write a probe's number after circBase's prefix.
            return Clue(name, "Arraystar probe", probe, old) if probe else None
        for rule, space in (("Arraystar probe", "circrna probe"), ("circBank id", "circrna circbank")):
            if ids := tuple(get(space, key)):
                return Clue(name, rule, ids)
        return None

    def _kept_as(self, mention: Mention) -> str:
        names = split_names(mention.name)
        first = names[0] if names else ""
        if locus := parse_locus(first):
            return self.at(locus).kept_as or local_id("circrna", locus.key())
        # A cell of several ids is not any one of them.
        several_ids = len({circbase_id(name) for name in names} - {None}) > 1
        return local_id("circrna", name_key(mention.name if several_ids else first), mention.name)

    def _is_near(self, id_: str, locus: Locus) -> bool:
        """Papers are often a base or two out at either end."""
        places = (parse_locus(text) for text in self._index.get("circrna locus", id_))
        return any(
            place
            and place.chromosome == locus.chromosome
            and max(abs(place.start - locus.start), abs(place.end - locus.end)) <= 2
            for place in places
        )


def _names(mention: Mention) -> list[str]:
    return split_names(mention.name) + split_names(mention.synonyms)
