"""Associations with diseases: who says what about which pair."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import pandas as pd

from circkg.core.schema import (
    BY_NAME,
    CIRCRNA,
    CIRCRNA_DISEASE,
    DRUG_DISEASE,
    GENE_DISEASE,
    HOSTS,
    LOCAL_PREFIX,
    MIRNA_DISEASE,
    Relation,
)
from circkg.ingest.kinds import Kind
from circkg.ingest.names import mirnas
from circkg.ingest.names.circrnas import Mention
from circkg.ingest.names.resolution import Resolution
from circkg.ingest.names.resolver import MAX_NAME_LENGTH
from circkg.ingest.parts import Part
from circkg.ingest.tables import cells, mentions
from circkg.ingest.tables.draft import Draft, is_public, node_ids, per_distinct, remark

OTHER_SPECIES_NAME = r"(?i)^(mmu|rno|mm9|mm10|gga|ssc|bta|cel|dme)[\W_]*circ"

# For each type of row: its relation, the cells that name its subject, and what resolves them.
SUBJECTS: dict[str, tuple[Relation, list[str], Callable[..., Resolution]]] = {
    "circrna": (CIRCRNA_DISEASE, list(Mention._fields), mentions.circrna),
    "gene": (GENE_DISEASE, ["name", "xref"], mentions.gene),
    "lncrna": (GENE_DISEASE, ["name"], partial(mentions.gene, lncrna=True)),
    "mirna": (MIRNA_DISEASE, ["name"], partial(mentions.mirna, form="precursor")),
    "drug": (DRUG_DISEASE, ["name", "xref"], mentions.drug),
}


def add_claims(draft: Draft) -> dict[str, pd.DataFrame]:
    """Returns each source's circRNA claims, with the names that its rows gave."""
    human = [(part, human_rows(draft, part)) for part in draft.parts.of(Kind.CLAIMS)]
    named = pd.concat(
        [pd.DataFrame(columns=Mention._fields), *(rows[rows["type"] == "circrna"] for _, rows in human)]
    )
    named = named[list(Mention._fields)].fillna("").drop_duplicates()
    draft.resolver.learn(map(Mention._make, named.itertuples(index=False)))

    circrna_claims, every = {}, []
    for part, rows in human:
        rows = _human_subjects(draft, part, rows)
        resolved = []
        for type_, group in rows.groupby("type"):
            claims = _resolve(draft, part, group, type_)
            resolved.append(is_public(claims["start"]) & is_public(claims["end"]))
            claims = claims.explode("pmid").astype({"pmid": "int64"})
            draft.edges[SUBJECTS[type_][0]].append(claims[["start", "end", "source", "pmid", "effect"]])
            if type_ == "circrna":
                circrna_claims[part.source] = claims
                every.append(claims)
        draft.ledger.load(part, rows, pd.concat(resolved) if resolved else None)
    _add_unresolved_hosts(draft, every)
    return circrna_claims


def _add_unresolved_hosts(draft: Draft, claims: list[pd.DataFrame]) -> None:
    """`circFOXM1` is no one circRNA, but its gene is known: from its name, or else where its rows agree on one."""
    stated: dict[str, dict[str, str]] = defaultdict(dict)
    for rows in claims:
        for id_, gene, source in rows[~is_public(rows["start"])][["start", "gene", "source"]].dropna().values:
            if host := draft.resolver.circrnas.host(gene):
                stated[id_].setdefault(host, source)
    pairs = defaultdict(list)
    for id_, node in draft.nodes[CIRCRNA].items():
        if id_.startswith(LOCAL_PREFIX):
            named = draft.resolver.circrnas.host(node["name"])
            if len(hosts := {named: BY_NAME} if named else stated[id_]) == 1:
                ((host, source),) = hosts.items()
                pairs[source].append((host, id_))
    for source, theirs in pairs.items():
        draft.link(HOSTS, theirs, antisense=False, source=source)


def human_rows(draft: Draft, part: Part) -> pd.DataFrame:
    """Species is settled first, because a common name can span species."""
    ledger = draft.ledger
    rows = ledger.rows(part, "name", "disease")
    for column in ("name", "disease"):
        rows = ledger.reject(
            part, rows, rows[column].str.len() > MAX_NAME_LENGTH, "is too long for a name", column
        )
    rows = ledger.reject(
        part, rows, ~per_distinct(rows, ["species"], cells.is_human).astype(bool), "not human", "species"
    )
    return ledger.reject(part, rows, rows["name"].str.match(OTHER_SPECIES_NAME), "not human", "name")


def _human_subjects(draft: Draft, part: Part, rows: pd.DataFrame) -> pd.DataFrame:
    """Where a source has no species column, the miRNA's name or the gene's id tells."""
    unstated = rows[rows["species"].isna()]
    named, numbered = unstated[unstated["type"] == "mirna"], unstated[unstated["type"] == "gene"]
    foreign = named.index[~per_distinct(named, ["name"], mirnas.is_human).astype(bool)]
    rows = draft.ledger.reject(part, rows, rows.index.to_series().isin(foreign), "not human", "name")
    foreign = numbered.index[per_distinct(numbered, ["xref"], draft.resolver.genes.by_id).isna()]
    reason = "is not a human gene by its id in HGNC"
    return draft.ledger.reject(part, rows, rows.index.to_series().isin(foreign), reason, "name")


def _resolve(draft: Draft, part: Part, rows: pd.DataFrame, type_: str) -> pd.DataFrame:
    _, columns, resolve = SUBJECTS[type_]
    subjects = per_distinct(rows, columns, partial(resolve, draft))
    diseases = per_distinct(rows, ["disease", "disease_xref"], partial(mentions.disease, draft))
    papers = per_distinct(rows, ["pmids"], cells.pmids)
    draft.ledger.note(
        part, rows, papers.isna().map({True: "is not a PMID; loaded without one", False: ""}), "pmids"
    )
    for kind, found, shown in ((type_, subjects, "name"), ("disease", diseases, "disease")):
        # Side information has thousands of names that no public id exists for; one line for each is enough.
        once = rows if type_ == "circrna" else rows.drop_duplicates(shown)
        remarks = found[once.index].map(remark)
        if type_ == "circrna":
            remarks += per_distinct(
                once.assign(remark=remarks), [shown, "remark"], partial(_suggest, draft, kind)
            )
        draft.ledger.note(part, once, remarks, shown)
    return rows[["name", "disease", "gene"]].assign(
        start=node_ids(subjects),
        end=node_ids(diseases),
        source=part.source,
        pmid=[found or [0] for found in papers],
        effect=per_distinct(rows, ["effect"], cells.effect).astype("str"),
    )


def _suggest(draft: Draft, kind: str, name: str, said: str) -> str:
    close = draft.resolver.suggestions(kind, name) if said.startswith("unknown") else []
    return f"; close to {', '.join(close)}" if close else ""
