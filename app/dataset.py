"""`--dataset`: a snapshot whose circRNA-disease claims are those of one file."""

import shutil
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from circkg.core.errors import InputError
from circkg.core.schema import (
    BY_NAME,
    CIRCRNA,
    CIRCRNA_DISEASE,
    DISEASE,
    IS_A,
    MODEL_RELATIONS,
    NodeType,
    Relation,
)
from circkg.core.snapshot import Snapshot
from circkg.ingest.intake import Options, read_file
from circkg.ingest.kinds import Kind
from circkg.ingest.ledger import Ledger
from circkg.ingest.names.circrnas import Mention
from circkg.ingest.names.index import NameIndex
from circkg.ingest.parts import Part, Parts
from circkg.ingest.tables import cells, mentions
from circkg.ingest.tables.claims import human_rows
from circkg.ingest.tables.draft import Draft, node_ids, per_distinct
from circkg.ingested import Ingested

ENDS = {CIRCRNA: "name", DISEASE: "disease"}


def with_dataset(
    data: Snapshot, ingested: Ingested, path: Path, options: Options, *, own_names: bool
) -> Snapshot:
    """With `own_names`, as the papers do it: every species stays, and each spelling is a node of its own."""
    ingested.resolver()
    with tempfile.TemporaryDirectory() as scratch:
        parts = Parts(Path(scratch), {})
        part = read_file(parts, path, options)
        # The file's rows teach the resolver common names, and the workspace's index must stay as it is.
        with closing(NameIndex(Path(shutil.copy(ingested.index_path, scratch)), writable=True)) as index:
            draft = Draft(Ledger(replace(parts, by_name={part.name: part})), ingested.resolver(index))
            claims = _claims(draft, part, path, own_names)

    data = data.keeping(pc.scalar(False), [CIRCRNA_DISEASE])
    above = [
        (id_, heading)
        for id_, node in draft.nodes[DISEASE].items()
        for heading in sorted(node["above"])
        if id_ not in data.ids(DISEASE)
    ]
    for kind in ENDS:
        names = pd.Series({id_: node["name"] for id_, node in draft.nodes[kind].items()})
        data = _with_nodes(data, kind, names[~data.holds(kind, names.index)])
    data = _with_edges(data, IS_A, pd.DataFrame(above, columns=["start", "end"]).assign(source=BY_NAME))
    for (kind, column), end in zip(ENDS.items(), ("start", "end"), strict=True) if own_names else ():
        data, claims[end] = _one_node_a_spelling(data, kind, claims[column], claims[end])
    return _with_edges(data, CIRCRNA_DISEASE, claims.assign(source=part.source, effect=cells.UNSTATED))


def _claims(draft: Draft, part: Part, path: Path, any_species: bool) -> pd.DataFrame:
    if part.kind == Kind.CLAIMS:
        rows = draft.ledger.rows(part, "name", "disease") if any_species else human_rows(draft, part)
        rows = rows[rows["type"] == "circrna"]
    if part.kind != Kind.CLAIMS or rows.empty:
        raise InputError(path, "holds no circRNA-disease association")
    described = list(Mention._fields)
    draft.resolver.learn(map(Mention._make, rows[described].fillna("").itertuples(index=False)))
    return (
        rows[["name", "disease"]]
        .assign(
            start=node_ids(per_distinct(rows, described, lambda *row: mentions.circrna(draft, *row))),
            end=node_ids(
                per_distinct(rows, ["disease", "disease_xref"], lambda *row: mentions.disease(draft, *row))
            ),
            pmid=per_distinct(rows, ["pmids"], lambda cell: cells.pmids(cell) or [0]),
        )
        .explode("pmid", ignore_index=True)
    )


def _one_node_a_spelling(
    data: Snapshot, kind: NodeType, names: pd.Series, ids: pd.Series
) -> tuple[Snapshot, pd.Series]:
    """A node's first spelling keeps it. Each later one gets a copy, with the same side information."""
    nodes = ids.groupby(names, sort=False).first()
    copied = nodes[nodes.duplicated()]
    copies = f"spelling:{kind.name.lower()}:" + copied.index
    data = _with_nodes(data, kind, pd.Series(copied.index, copies))
    places = pd.DataFrame({"old": data.locate(kind, copied), "new": data.locate(kind, copies)})
    for relation in MODEL_RELATIONS:
        if kind in (relation.start, relation.end):
            side = "row" if relation.start is kind else "column"
            lines = data.tables[relation.name].filter(pc.field(side).isin(places["old"].tolist())).to_pandas()
            lines = lines.merge(places, left_on=side, right_on="old")
            data = data.with_rows(relation, lines.assign(**{side: lines["new"]}))
    nodes[copied.index] = copies
    return data, names.map(nodes)


def _with_nodes(data: Snapshot, kind: NodeType, names: pd.Series) -> Snapshot:
    nodes = pd.DataFrame({"id": names.index, "name": names.array})
    return data.with_circrnas(nodes) if kind is CIRCRNA else data.with_rows(kind, nodes)


def _with_edges(data: Snapshot, relation: Relation, edges: pd.DataFrame) -> Snapshot:
    cells = {
        "row": data.locate(relation.start, edges["start"]),
        "column": data.locate(relation.end, edges["end"]),
    }
    return data.with_rows(relation, edges.assign(**cells))
