"""The catalogue of circRNAs: their loci, host genes and other names."""

import re

import pandas as pd

from circkg.core.schema import CIRCRNA, HOSTS
from circkg.ingest.kinds import Kind
from circkg.ingest.names.circrnas import Mention, circbase_id, name_key
from circkg.ingest.names.liftover import lift
from circkg.ingest.names.loci import BUILDS, parse_locus
from circkg.ingest.parts import Part
from circkg.ingest.tables import mentions
from circkg.ingest.tables.draft import Draft, node_ids, per_distinct, records

# Where several parts list a circRNA, the first describes it and the others only add names.
PRECEDENCE = ["circbank/catalogue", "circbase/catalogue"]


def add_catalogue(draft: Draft) -> None:
    blocks = pd.DataFrame()
    for part in draft.parts.of(Kind.CHAIN):
        blocks = draft.ledger.rows(part)
        draft.ledger.load(part, blocks)
    for part in sorted(
        draft.parts.of(Kind.CATALOGUE), key=lambda part: [*PRECEDENCE, part.name].index(part.name)
    ):
        _add_entries(draft, part, blocks)
    for part in draft.parts.of(Kind.CIRCRNA_NAMES):
        _add_names(draft, part)
    for part in draft.parts.of(Kind.JUNCTIONS):
        rows = draft.ledger.rows(part, "id")
        rows = _in_catalogue(draft, part, rows, per_distinct(rows, ["id"], circbase_id), "id")
        for id_, junction in zip(rows["node"].tolist(), rows["junction"].tolist(), strict=True):
            draft.nodes[CIRCRNA][id_]["junction"] = junction
        draft.ledger.load(part, rows)


def _add_entries(draft: Draft, part: Part, blocks: pd.DataFrame) -> None:
    ledger, circrnas = draft.ledger, draft.nodes[CIRCRNA]
    rows = ledger.rows(part, "id", "locus")
    rows = rows.assign(
        node=[circbase_id(name) for name in rows["id"].tolist()],
        place=pd.Series([parse_locus(text) for text in rows["locus"].tolist()], rows.index, object),
        build=rows["build"].fillna("hg19").str.lower().map(BUILDS),
    )
    rows = ledger.reject(part, rows, rows["node"].isna(), "is not a human circBase id", "id")
    rows = ledger.reject(
        part, rows, rows["place"].isna() | rows["build"].isna(), "is not an hg19 or hg38 locus", "locus"
    )
    rows = ledger.reject(part, rows, rows.duplicated("node"), "repeats the id of an earlier row", "id")
    ledger.load(part, rows)

    new = rows[[id_ not in circrnas for id_ in rows["node"].tolist()]]
    strands = new["strand"].where(new["strand"].isin(["+", "-"]), "").tolist()
    loci = [
        locus._replace(strand=locus.strand or strand)
        for locus, strand in zip(new["place"], strands, strict=True)
    ]
    is_hg19 = (new["build"] == "hg19").tolist()
    places = {
        "hg19": [locus if old else None for locus, old in zip(loci, is_hg19, strict=True)],
        "hg38": [
            lifted if old else locus
            for locus, lifted, old in zip(loci, lift(loci, blocks), is_hg19, strict=True)
        ],
    }
    ids = new["node"].tolist()
    lengths = new["length"].astype("Int64").to_numpy(object, na_value=None)
    flags = per_distinct(new, ["annotation"], lambda text: re.findall(r"\w+", text) or None)
    for id_, hg19, hg38, length, annotation in zip(ids, *places.values(), lengths, flags, strict=True):
        circrnas[id_] = {
            "name": id_.removeprefix("circbase:"),
            "aliases": [],
            "catalogue": True,
            "hg19": hg19 and str(hg19),
            "hg38": hg38 and str(hg38),
            "length": length,
            "annotation": annotation,
        }
    for build, built in places.items():
        draft.index.add(
            f"circrna {build}",
            sorted((locus.key(), id_) for locus, id_ in zip(built, ids, strict=True) if locus),
        )
    draft.index.add(
        "circrna locus",
        sorted((id_, text) for id_ in ids for build in places if (text := circrnas[id_][build])),
    )

    aliases = [
        (alias, id_)
        for id_, cell in zip(rows["node"].tolist(), rows["aliases"].fillna("").tolist(), strict=True)
        for alias in re.findall(r"[^;,\s]+", cell)
        if alias != circrnas[id_]["name"]
    ]
    _add_aliases(draft, "circrna circbank", aliases)
    # Haplotypes and unplaced contigs say nothing of the gene's chromosome, and X and Y share genes.
    chromosomes = [locus.chromosome if locus.chromosome[3:].isdigit() else "" for locus in loci]
    _add_hosts(draft, part, new.assign(chromosome=chromosomes).dropna(subset="gene"))


def _add_hosts(draft: Draft, part: Part, rows: pd.DataFrame) -> None:
    found = per_distinct(
        rows, ["gene", "chromosome"], lambda gene, chromosome: mentions.gene(draft, gene, "", chromosome)
    )
    pairs = list(zip(node_ids(found).tolist(), rows["node"].tolist(), strict=True))
    antisense = rows["annotation"].str.contains("ANTISENSE", case=False).to_numpy(bool, na_value=False)
    draft.link(HOSTS, pairs, antisense=antisense, source=part.source)
    draft.index.add("circrna hosted by", sorted(pairs))
    draft.index.add("circrna host", sorted((circrna, gene) for gene, circrna in pairs))


def _add_names(draft: Draft, part: Part) -> None:
    def identify(circbase: str, locus: str) -> str | None:
        place = parse_locus(locus)
        if circbase or not place:
            return draft.resolver.circrnas.resolve(Mention(circbase)).id if circbase_id(circbase) else None
        return draft.resolver.circrnas.at(place._replace(build="hg19"), base=0).id

    rows = draft.ledger.rows(part, "name")
    ids = per_distinct(rows, ["circbase", "locus"], identify)
    rows = _in_catalogue(draft, part, rows, ids, "name")
    for row in records(rows[["name", "probe", "node", "on_array"]]):
        space = "circrna probe" if row["on_array"] else "circrna old name"
        if row["on_array"]:
            draft.nodes[CIRCRNA][row["node"]].setdefault("probe", row["name"])
        _add_aliases(draft, space, [(name, row["node"]) for name in (row["name"], row["probe"]) if name])
    draft.ledger.load(part, rows)


def _in_catalogue(draft: Draft, part: Part, rows: pd.DataFrame, ids: pd.Series, shown: str) -> pd.DataFrame:
    outside = pd.Series([id_ not in draft.nodes[CIRCRNA] for id_ in ids], rows.index, bool)
    return draft.ledger.reject(
        part, rows.assign(node=ids.astype("str")), outside, "is not in the catalogue", shown
    )


def _add_aliases(draft: Draft, space: str, aliases: list[tuple[str, str]]) -> None:
    draft.index.add(space, sorted((name_key(alias), id_) for alias, id_ in aliases))
    for alias, id_ in aliases:
        draft.nodes[CIRCRNA][id_]["aliases"].append(alias)
