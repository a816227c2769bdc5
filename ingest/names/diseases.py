"""Disease names and ids, resolved to MeSH."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from circkg.ingest.names.disease_synonyms import MEANINGS
from circkg.ingest.names.disease_words import bag, loosened, spelled_out, words
from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.resolution import Resolution, among, local_id, plain

MAX_WORDS = 10
NARROWER = "narrower than a heading"
# What follows these words qualifies the disease, or names a second one.
QUALIFIERS = r"\b(?:with|without|due to|secondary to|caused by|associated with|after|following|in|from)\b"
# What comes before these is a cause or a likeness, not the disease.
CAUSES = r"\b(?:induced|associated|related|mediated|derived|dependent|resistant|negative|positive|invasive)\b"
NOT_A_SUBTYPE = (
    r"\b(?:or|not|no|anti|like|pre|pseudo|susceptibility|resistance|protection|risk|family history)\b"
)
# Headings too, but they say nothing on their own.
EMPTY_NOUNS = {"syndrome", "disease"}
_MEANINGS = {bag(words(name)): meanings for name, meanings in MEANINGS.items()}
CANCERS = r"(?:carcinoma|sarcoma)$"


def mesh_id(text: str) -> str | None:
    found = re.fullmatch(r"(?:mesh:\s*)?([CD](?:\d{6}|\d{9}))", text, re.IGNORECASE)
    return f"mesh:{found[1].upper()}" if found else None


def xref_key(text: str) -> str:
    return text.upper().removeprefix("UMLS:").removeprefix("UMLS_").replace("MONDO_", "MONDO:")


def index_diseases(
    index: NameIndex,
    vocabulary: Mapping[str, dict[str, Any]],
    other_headings: Mapping[str, str],
    mappings: Iterable[dict[str, Any]],
) -> None:
    """`vocabulary` holds the diseases by id, and `other_headings` the names of the rest of MeSH."""
    index.add("disease name", ((id_, disease["name"]) for id_, disease in vocabulary.items()))
    index.add(
        "disease tree", ((id_, tree) for id_, row in vocabulary.items() for tree in row["tree_numbers"])
    )
    index.add(
        "not a disease",
        ((key, id_) for id_, name in other_headings.items() for key in (id_, bag(words(name)))),
    )
    index.add("disease heading", ((" ".join(words(row["name"])), id_) for id_, row in vocabulary.items()))
    terms = {(term, id_) for id_, row in vocabulary.items() for term in (row["name"], *row["terms"])}
    _index_terms(index, terms)

    # A supplementary concept is named by the first label that maps to it, and MONDO's are the clearest.
    mappings = sorted(mappings, key=lambda row: not row["xref"].upper().startswith("MONDO"))
    for row in mappings:
        target = mesh_id(row["target"])
        if target and target not in other_headings:
            index.add("disease xref", [(xref_key(row["xref"]), target)])
            if not index.get("disease name", target):
                index.add("disease name", [(target, row["label"] or target)])
    labels = {(row["label"], row["xref"]) for row in mappings if row["label"]}
    via_mondo = [
        (cui, id_)
        for row in mappings
        if not mesh_id(row["target"]) and not index.get("disease xref", cui := xref_key(row["target"]))
        for id_ in index.get("disease xref", xref_key(row["xref"]))
    ]
    index.add("disease xref", via_mondo)
    labelled = (
        (words(label), id_) for label, xref in labels for id_ in index.get("disease xref", xref_key(xref))
    )
    for parts, id_ in list(labelled):
        index.add("disease label", [(bag(parts), id_)])
        index.add("disease loose label", [(bag(loosened(parts)), id_)])


def _index_terms(index: NameIndex, terms: set[tuple[str, str]]) -> None:
    parsed = [(words(term), id_) for term, id_ in terms]
    # MEDIC's supplementary concepts are weaker than MeSH's own terms, and rank with other labels.
    own = [(parts, id_) for parts, id_ in parsed if id_.startswith("mesh:D")]
    others = [(parts, id_) for parts, id_ in parsed if not id_.startswith("mesh:D")]
    index.add("disease term", ((" ".join(parts), id_) for parts, id_ in own))
    for entries, exact, loose in ((own, "words", "loose words"), (others, "label", "loose label")):
        index.add(f"disease {exact}", ((bag(parts), id_) for parts, id_ in entries))
        index.add(f"disease {loose}", ((bag(loosened(parts)), id_) for parts, id_ in entries))


class Diseases:
    def __init__(self, index: NameIndex) -> None:
        self._index = index

    def by_id(self, xref: str) -> Resolution | None:
        """By MeSH id, CUI or MONDO id."""
        if (id_ := mesh_id(xref)) and self._index.get("disease name", id_):
            return Resolution(id_, "MeSH id")
        ids = self._index.get("disease xref", xref_key(xref))
        return Resolution(ids[0], "MONDO id" if "MONDO" in xref.upper() else "CUI") if len(ids) == 1 else None

    def in_row(self, name: str, xref: str) -> Resolution:
        """A source's own id comes before its name, even where it is newer than the loaded MeSH."""
        if found := self.by_id(xref):
            return found
        if (id_ := mesh_id(xref)) and not self._index.get("not a disease", id_):
            return Resolution(id_, "MeSH id")
        return self.resolve(name)

    def resolve(self, name: str) -> Resolution:
        name = plain(name)
        if found := self.by_id(name):
            return found
        bare = _without_remarks(name)
        kept_as = local_id("disease", "-".join(sorted(loosened(spelled_out(words(bare))))), name)
        for text in dict.fromkeys([name, bare]):
            for rule, ids in self._readings(words(text)):
                if ids:
                    return among(ids, rule, kept_as)
        if ids := self._index.get("disease xref", xref_key(name)):
            return among(ids, "", kept_as)
        if parents := self.headings_above(bare):
            return Resolution(kept_as, NARROWER, related=parents)
        return among([], "", kept_as)

    def _readings(self, terms: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Each rule's ids, from the strictest rule on."""
        get = self._index.get
        if not terms:
            return
        yield "heading", get("disease heading", " ".join(terms))
        if meanings := _MEANINGS.get(bag(terms)):
            yield "synonym table", [id_ for meaning in meanings if (id_ := self.resolve(meaning).id)]
        if (full := spelled_out(terms)) != terms:
            yield from (("abbreviation", ids) for _, ids in self._readings(full))
        yield "entry term", get("disease term", " ".join(terms))
        yield "entry term in another order", get("disease words", bag(terms))
        loose = loosened(terms)
        labelled = self._plausible(get("disease label", bag(terms)), terms)
        # A supplementary concept gives way to a heading that says the same in other words.
        yield "MONDO or UMLS label", [id_ for id_ in labelled if id_.startswith("mesh:D")]
        yield "synonymous words", get("disease loose words", bag(loose))
        for wording in _other_wordings(terms):
            yield "synonymous words", get("disease loose words", bag(loosened(wording)))
        yield "MONDO or UMLS label", labelled
        yield "synonymous words", self._plausible(get("disease loose label", bag(loose)), terms)
        if len(terms) == 1 and not get("not a disease", terms[0]):
            yield "name without 'disease'", get("disease words", bag([*terms, "disease"]))

    def _plausible(self, ids: list[str], terms: list[str]) -> list[str]:
        """Mappings have slips: one to another MeSH tree than the name's own words point to is not followed."""

        def roots(id_: str) -> set[str]:
            return {tree[:3] for tree in self._index.get("disease tree", id_)}

        expected = set().union(*map(roots, self.headings_above(" ".join(terms)))) if ids else set()
        return [id_ for id_ in ids if not expected or not roots(id_) or roots(id_) & expected]

    def headings_above(self, name: str) -> tuple[str, ...]:
        """The nearest headings that the name's own words spell, its main noun among them."""
        text = plain(name).casefold()
        first, *pieces = re.split(QUALIFIERS, text)[0].split(",")
        rest = " ".join(piece for piece in pieces if not re.search(rf"{CAUSES}|\bor\b", piece))
        if re.search(NOT_A_SUBTYPE, f"{first} {rest}"):
            return ()
        first = re.split(CAUSES, first)[-1]
        nouns = loosened(spelled_out(words(re.split(r"\bof\b", first)[0])))
        terms = loosened(spelled_out(words(f"{first} {rest}")))
        heads = self._heads(nouns)
        if not heads or len(terms) > MAX_WORDS or (" and " in first and not re.search(CANCERS, heads[0])):
            return ()
        need_company = set(EMPTY_NOUNS)
        if heads == ["neoplasm"] and "cancer" in spelled_out(words(first)):
            heads.append("carcinoma")
            need_company.add("carcinoma")
        found: dict[str, frozenset[str]] = {}
        for head in heads:
            others = [word for word in terms if word != heads[0] and word != head]
            for size in range(len(others), 0 if head in need_company else -1, -1):
                for chosen in combinations(others, size):
                    ids = self._index.get("disease loose words", bag([head, *chosen]))
                    if len(ids) == 1 and self._is_below_root(ids[0]):
                        found.setdefault(ids[0], frozenset([head, *chosen]))
        nearest = [id_ for id_, used in found.items() if not any(used < more for more in found.values())]
        return tuple(
            sorted(id_ for id_ in nearest if not any(self._is_above(id_, other) for other in nearest))
        )

    def _heads(self, nouns: list[str]) -> list[str]:
        """The main noun, then the broader nouns that it implies."""
        while len(nouns) > 1 and (len(nouns[-1]) == 1 or any(map(str.isdigit, nouns[-1]))):
            nouns = nouns[:-1]
        if not nouns:
            return []
        head = nouns[-1]
        if re.search(CANCERS, head):
            return list(dict.fromkeys([head, *re.findall(CANCERS, head), "neoplasm"]))
        return [head]

    def _is_below_root(self, id_: str) -> bool:
        return all("." in tree for tree in self._index.get("disease tree", id_))

    def _is_above(self, upper: str, lower: str) -> bool:
        prefixes = tuple(f"{tree}." for tree in self._index.get("disease tree", upper))
        return any(tree.startswith(prefixes) for tree in self._index.get("disease tree", lower))


def _without_remarks(name: str) -> str:
    """Without a trailing abbreviation in brackets, or a mark that the disease is not specified further."""
    name = re.sub(
        r"(?i)[,\s]*[(\[]?\b(unspecific|unspecified|NOS|disorder(?=\))|disease(?=\)))[)\]]?$", "", name
    )
    found = re.fullmatch(r"(.+?)\s*\((\w{2,7})\)", name)
    return found[1] if found and _abbreviates(found[2], found[1]) else name


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long.casefold())
    return all(letter in letters for letter in short.casefold()) or spelled_out(words(short)) == words(long)


def _other_wordings(terms: list[str]) -> Iterator[list[str]]:
    """Papers and MeSH differ in whether they say cancer, carcinoma or neoplasm of an organ."""
    for said, meant in (("cancer", "carcinoma"), ("carcinoma", "cancer")):
        if said in terms and len(terms) > 1:
            yield [meant if word == said else word for word in terms]
    # A cancer is primary unless it is said not to be.
    if terms[0] == "primary" and terms[-1] in ("cancer", "carcinoma") and len(terms) > 2:
        yield from (terms[1:], *_other_wordings(terms[1:]))
    # A duct's carcinomas are adenocarcinomas.
    if "ductal" in terms and "adenocarcinoma" in terms:
        yield ["carcinoma" if word == "adenocarcinoma" else word for word in terms]
