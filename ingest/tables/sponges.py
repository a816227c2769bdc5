"""Validated circRNA-miRNA and miRNA-gene links, which take their papers from the entries that they join."""

import re
from functools import partial

import pandas as pd

from circkg.core.schema import SPONGES, TARGETS
from circkg.ingest.kinds import Kind
from circkg.ingest.names.circrnas import name_key
from circkg.ingest.names.disease_words import bag, words
from circkg.ingest.names.mirnas import is_human, split_mirnas
from circkg.ingest.names.resolution import plain
from circkg.ingest.tables import mentions
from circkg.ingest.tables.cells import UNSTATED
from circkg.ingest.tables.claims import human_rows
from circkg.ingest.tables.draft import Draft, is_public, node_ids, per_distinct


def add_sponges(draft: Draft, claims: dict[str, pd.DataFrame]) -> None:
    for part in draft.parts.of(Kind.SPONGES):
        rows = human_rows(draft, part)
        named = per_distinct(rows, ["mirnas"], lambda cell: list(filter(is_human, split_mirnas(cell))))
        rows = draft.ledger.reject(
            part, rows.assign(mirna=named), named.map(len) == 0, "names no validated human miRNA", "name"
        )

        links = rows.assign(key=per_distinct(rows, ["name", "disease"], _entry_key))
        entries = claims.get(part.source, pd.DataFrame(columns=["name", "disease", "start", "pmid"]))
        entries = entries.assign(key=per_distinct(entries, ["name", "disease"], _entry_key))
        links = links.merge(entries[["key", "start", "pmid"]].drop_duplicates(), on="key", how="left")
        alone = links[links["start"].isna()]
        by_name = node_ids(per_distinct(alone, ["name"], partial(mentions.circrna, draft)))
        links = links.assign(
            start=links["start"].astype("str").fillna(by_name), source=part.source, effect=UNSTATED
        )
        links = links.assign(
            pmid=links["pmid"].fillna(0).astype("int64"), several=links["mirna"].map(len) > 1
        )
        links = links.explode("mirna", ignore_index=True)
        links["end"] = node_ids(per_distinct(links, ["mirna"], partial(mentions.mirna, draft, form="mature")))
        draft.edges[SPONGES].append(links)
        resolved = (is_public(links["start"]) & is_public(links["end"])).groupby(links["row"]).all()
        draft.ledger.load(part, rows, resolved)

        # With several miRNAs and several targets, a row does not say which goes with which.
        links["gene"] = per_distinct(links, ["targets"], _split_targets)
        unpaired = links["several"] & (links["gene"].map(len) > 1)
        noted = links[unpaired].drop_duplicates("row")
        remarks = pd.Series("names several miRNAs and several targets; no TARGETS edge is made", noted.index)
        draft.ledger.note(part, noted, remarks, "targets")
        targets = links[~unpaired].explode("gene", ignore_index=True).dropna(subset="gene")
        genes = node_ids(per_distinct(targets, ["gene"], partial(mentions.gene, draft)))
        draft.edges[TARGETS].append(targets.assign(start=targets["end"], end=genes))


def _entry_key(name: str, disease: str) -> str:
    return f"{name_key(plain(name))} {bag(words(disease))}"


def _split_targets(cell: str) -> list[str]:
    return [name for name in map(str.strip, re.split(r"[,;]|/(?!\d)|\band\b", plain(cell))) if name]
