"""Disease nodes and their hierarchy."""

from typing import Any

from circkg.core.schema import BY_NAME, DISEASE, IS_A
from circkg.ingest.kinds import Kind
from circkg.ingest.names.diseases import index_diseases, mesh_id
from circkg.ingest.tables.draft import Draft, records


def add_vocabulary(draft: Draft) -> None:
    vocabulary: dict[str, dict[str, Any]] = {}
    other_headings: dict[str, str] = {}
    # MeSH's own record of a heading stands; MEDIC adds the diseases that it lacks.
    for part in sorted(draft.parts.of(Kind.VOCABULARY), key=lambda part: part.source != "mesh"):
        if part.source == "mesh":
            headings = draft.parts.rows(part).select(["id", "name", "skip"]).drop_null().to_pylist()
            other_headings = {f"mesh:{heading['id']}": heading["name"] for heading in headings}
        rows = draft.ledger.rows(part, "name", "id")
        ids = rows["id"].map(mesh_id)
        rows = draft.ledger.reject(
            part, rows, ids.isna() | ids.isin(other_headings), "is not a MeSH disease", "name"
        )
        for row in records(rows):
            lists = {name: row[name] or [] for name in ("terms", "tree_numbers", "parents")}
            vocabulary.setdefault(str(mesh_id(row["id"])), row | lists | {"source": part.source})
        draft.ledger.load(part, rows)

    mappings = []
    for part in draft.parts.of(Kind.DISEASE_MAPPINGS):
        rows = draft.ledger.rows(part, "target", "xref")
        qualifier = rows["target"].str.match(r"(?i)(mesh:)?Q\d")
        rows = draft.ledger.reject(part, rows, qualifier, "maps to a MeSH qualifier", "target")
        other = rows["target"].map(mesh_id).isin(other_headings)
        rows = draft.ledger.reject(part, rows, other, "maps to a heading that is not a disease", "target")
        mappings += records(rows)
        draft.ledger.load(part, rows)
    index_diseases(draft.index, vocabulary, other_headings, mappings)

    by_tree = {tree: id_ for id_, row in vocabulary.items() for tree in row["tree_numbers"]}
    parents: dict[str, set[tuple[str, str]]] = {}
    for id_, row in vocabulary.items():
        aliases = sorted(set(row["terms"]) - {row["name"]})
        draft.node(
            DISEASE, id_, row["name"], aliases=aliases, tree_numbers=sorted(row["tree_numbers"]) or None
        )
        above = [by_tree.get(tree.rpartition(".")[0]) for tree in row["tree_numbers"]]
        above += map(mesh_id, row["parents"])
        parents.setdefault(row["source"], set()).update(
            (id_, up) for up in above if up in vocabulary and up != id_
        )
    for source, pairs in parents.items():
        draft.link(IS_A, pairs, source=source)


def add_parents_by_name(draft: Draft) -> None:
    """Place the diseases that no vocabulary placed under the headings that their own words name."""
    pairs = []
    for id_, disease in draft.nodes[DISEASE].items():
        above = disease.pop("above", set())
        if "tree_numbers" not in disease:
            if id_.startswith("mesh:"):
                above = draft.resolver.diseases.headings_above(disease["name"])
            pairs += [(id_, heading) for heading in above if heading != id_]
    draft.link(IS_A, pairs, source=BY_NAME)
