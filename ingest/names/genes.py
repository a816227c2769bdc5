"""Gene and lncRNA symbols."""

import calendar
import re
from collections.abc import Iterable
from typing import Any

from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.resolution import Resolution, among, local_id, plain, squeezed

PROTEIN_CODING = "gene with protein product"
SYMBOL_RULES = ("approved symbol", "previous symbol", "alias")
# The symbols that spreadsheets take for each month.
MONTH_STEMS = {"feb": ["FEB"], "mar": ["MARCH", "MARC"], "apr": ["APR"], "sep": ["SEPT", "SEP"],
               "oct": ["OCT"], "nov": ["NOV"], "dec": ["DEC"]}  # fmt: skip


def split_symbols(cell: str | None) -> list[str]:
    return [symbol.strip() for symbol in cell.split("|")] if cell else []


def _bare(xref: str) -> str:
    """Without Ensembl's version, or the `.0` that a data frame gives an Entrez id."""
    return re.sub(r"\.\d+$", "", xref)


def index_genes(index: NameIndex, genes: Iterable[dict[str, Any]]) -> None:
    genes = [gene | {"id": gene["id"].lower()} for gene in genes]
    index.add("gene name", ((gene["id"], gene["symbol"]) for gene in genes))
    for rule, column in zip(SYMBOL_RULES, ("symbol", "previous", "aliases"), strict=True):
        entries = ((symbol.upper(), gene["id"]) for gene in genes for symbol in split_symbols(gene[column]))
        index.add(f"gene {rule}", entries)
    index.add("gene spelling", ((squeezed(gene["symbol"]), gene["id"]) for gene in genes))
    xrefs = ((gene[column], gene["id"]) for gene in genes for column in ("entrez", "ensembl"))
    index.add("gene id", ((_bare(xref).upper(), id_) for xref, id_ in xrefs if xref))
    index.add("gene coding", ((gene["id"], "") for gene in genes if gene["locus_type"] == PROTEIN_CODING))
    places = ((gene["id"], re.findall(r"\b(\d+|X|Y)(?=[pq]|$)", gene["location"] or "")) for gene in genes)
    index.add("gene chromosome", ((id_, f"chr{name}") for id_, names in places for name in names))


class Genes:
    def __init__(self, index: NameIndex) -> None:
        self._index = index

    def by_id(self, xref: str) -> Resolution | None:
        """By HGNC, Entrez or Ensembl id."""
        xref = _bare(xref)
        ids = (
            [xref.lower()]
            if self._index.get("gene name", xref.lower())
            else self._index.get("gene id", xref.upper())
        )
        return Resolution(ids[0], "id") if len(ids) == 1 else None

    def resolve(self, name: str, chromosome: str = "", *, lncrna: bool = False) -> Resolution:
        """`chromosome` and `lncrna` rule out genes that merely share the symbol."""
        symbol = plain(name).upper()
        kept_as = local_id("lncrna" if lncrna else "gene", squeezed(symbol), name)
        if not lncrna and (found := self.by_id(symbol)):
            return found
        readings = [(rule, self._index.get(f"gene {rule}", symbol)) for rule in SYMBOL_RULES]
        readings.append(("symbol turned into a date", self._from_date(symbol)))
        readings.append(("symbol without punctuation", self._index.get("gene spelling", squeezed(symbol))))
        for rule, ids in readings:
            if ids := [id_ for id_ in ids if self._fits(id_, chromosome, lncrna)]:
                return among(ids, rule, kept_as)
        if lncrna and (bare := re.sub(r"^(LNC|LINC)RNA[-_ ]+(?=[A-Z])", "", symbol)) != symbol:
            return self.resolve(bare, lncrna=True)
        return among([], "", kept_as)

    def _fits(self, id_: str, chromosome: str, lncrna: bool) -> bool:
        if lncrna and self._index.get("gene coding", id_):
            return False
        return not chromosome or chromosome in (self._index.get("gene chromosome", id_) or [chromosome])

    def _from_date(self, symbol: str) -> list[str]:
        if found := re.fullmatch(r"(?:19|20)(\d\d)-(0[1-9]|1[0-2])-(\d\d)(?:T.*)?", symbol):
            month, number = calendar.month_abbr[int(found[2])], found[3]
        elif found := re.fullmatch(r"([A-Z]{3})-(\d\d?)|(\d\d?)-([A-Z]{3})(?:-\d+)?", symbol):
            month, number = found[1] or found[4], found[2] or found[3]
        else:
            return []
        symbols = [f"{stem}{int(number)}" for stem in MONTH_STEMS.get(month.lower(), [])]
        for rules in (SYMBOL_RULES[:2], SYMBOL_RULES[2:]):
            if ids := [
                id_ for rule in rules for name in symbols for id_ in self._index.get(f"gene {rule}", name)
            ]:
                return ids
        return []
