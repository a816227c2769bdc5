"""miRNA names: precursors and mature forms, current and former, with or without prefix and arm."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.resolution import Resolution, among, local_id, plain

Form = Literal["precursor", "mature"]

_NAME = re.compile(
    r"(?:(?P<species>[a-z]{3,4}\d?)[-_ ])?(?P<family>micro-?rna|mirna|mir|let)[-_ ]?"
    r"(?P<number>[a-z]*\d+[a-z]*(?:-\d+(?![\dp]))?)(?:[-_ ]?(?P<arm>[35]p)|(?P<star>\*))?(?:\.\d)?\.?",
    re.IGNORECASE,
)


def mirna_key(name: str) -> str:
    """miRBase's spelling in lower case, as far as the name can be parsed."""
    name = plain(name).lower()
    found = _NAME.fullmatch(name)
    if found is None:
        return name
    species = "hsa" if found["species"] in (None, "has") else found["species"]
    arm = f"-{found['arm']}" if found["arm"] else found["star"] or ""
    return f"{species}-{'let' if found['family'] == 'let' else 'mir'}-{found['number']}{arm}"


def is_human(name: str) -> bool:
    return not re.match(r"(?!hsa|has|mir|let)[a-z]{3,5}\d?-(mir|let)", plain(name).lower())


def split_mirnas(cell: str) -> list[str]:
    return [name for name in map(str.strip, re.split(r"[,;/]|\band\b", plain(cell))) if name]


def form_of(id_: str) -> Form:
    return "mature" if "MIMAT" in id_ else "precursor"


def index_mirnas(index: NameIndex, mirnas: Iterable[dict[str, Any]], former: dict[str, list[str]]) -> None:
    for mirna in mirnas:
        id_, key = f"mirbase:{mirna['id']}", mirna_key(mirna["name"])
        form = form_of(id_)
        index.add("mirna name", [(id_, mirna["name"])])
        index.add(f"mirna {form}", [(key, id_)])
        index.add(f"mirna former {form}", ((mirna_key(name), id_) for name in former.get(id_, [])))
        if form == "mature":
            index.add("mirna arms", [(re.sub(r"-[35]p$", "", key), id_)])
            index.add(
                "mirna matures to", [(f"mirbase:{mirna['precursor']}", id_)] if mirna["precursor"] else []
            )
        else:
            # `hsa-mir-16` stands for its copies 16-1 and 16-2, and `hsa-mir-29` for 29a to 29c.
            copies = re.sub(r"(?<=\d|[a-z])(?<!mir)(?<!let)-\d+$", "", key)
            index.add("mirna copies", [(copies, id_)])
            index.add("mirna family", [(re.sub(r"(?<=\d)[a-z]+$", "", copies), id_)])


class MiRNAs:
    def __init__(self, index: NameIndex) -> None:
        self._index = index

    def resolve(self, name: str, form: Form | None = None) -> Resolution:
        """Without `form`, miRBase's convention decides: `mir-21` is the precursor and `miR-21` mature."""
        accession = "mirbase:" + plain(name).upper().removeprefix("MIRBASE:")
        if self._index.get("mirna name", accession):
            return Resolution(accession, "id")
        key = mirna_key(name)
        if key.endswith(("-3p", "-5p", "*")):
            form = "mature"
        form = form or ("precursor" if re.search("[Mm]ir(?!na)|let", name) else "mature")
        kept_as = local_id("mirna", key if form == "precursor" else key.replace("-mir-", "-miR-"), name)
        for space, rule in _PRECURSOR_RULES if form == "precursor" else _MATURE_RULES:
            if ids := self._index.get(f"mirna {space}", key):
                if space == "family" and len(ids) == 1:  # a lone `mir-451a` does not make `mir-451` its name
                    break
                found = among(ids, rule, kept_as)
                return found if found.id or space != "copies" else replace(found, related=self._shared(ids))
        return among([], "", kept_as)

    def _shared(self, precursors: list[str]) -> tuple[str, ...]:
        matures = [set(self._index.get("mirna matures to", id_)) for id_ in precursors]
        return tuple(sorted(set.intersection(*matures)))


_PRECURSOR_RULES = [
    ("precursor", "precursor name"),
    ("copies", "precursor name without its copy number"),
    ("former precursor", "former name"),
    ("family", ""),
]
_MATURE_RULES = [
    ("mature", "mature name"),
    ("former mature", "former name"),
    ("arms", "mature name without its arm"),
    *_PRECURSOR_RULES,
]
