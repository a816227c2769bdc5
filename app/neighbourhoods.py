"""Small pieces of the graph, as lists of nodes and edges to draw."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from circkg.core.errors import CircKGError
from circkg.core.schema import (
    BINDS,
    CIRCRNA,
    HOSTS,
    NODE_TYPES,
    RELATIONS,
    SPONGES,
    TARGETS,
    NodeType,
    Relation,
)
from circkg.core.snapshot import Snapshot

ENDS = ("row", "column")


@dataclass
class Drawing:
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    edges: dict[tuple[str, str, str], dict[str, Any]] = field(default_factory=dict)
    # For a hub: what was left out, and how much of it.
    hidden: dict[str, int] = field(default_factory=dict)

    def add_node(self, data: Snapshot, kind: NodeType, node: int) -> dict[str, Any]:
        id_, name = (data.tables[kind.name][column][node].as_py() for column in ("id", "name"))
        return self.nodes.setdefault(id_, {"id": id_, "name": name, "type": kind.name})

    def add_edge(self, start: str, type_: str, end: str, **properties: Any) -> None:
        self.edges[start, type_, end] = {"source": start, "target": end, "type": type_, **properties}

    def as_json(self) -> dict[str, Any]:
        return {"nodes": list(self.nodes.values()), "edges": list(self.edges.values()), "hidden": self.hidden}


class Neighbourhoods:
    """A snapshot of all relations, indexed so that a node's lines are found at once, even a hub's."""

    def __init__(self, data: Snapshot) -> None:
        self.data = data
        self._ends = {
            (each, end): data.tables[each.name][end].to_numpy() for each in RELATIONS for end in ENDS
        }
        self._orders = {
            key: np.argsort(nodes, kind="stable").astype(np.int32) for key, nodes in self._ends.items()
        }
        self._offsets = {key: np.append(0, self.degrees(*key).cumsum()) for key in self._ends}

    def find(self, id_: str) -> tuple[NodeType, int]:
        for kind in NODE_TYPES:
            if id_ in self.data.ids(kind):
                return kind, self.data.ids(kind).get_loc(id_)
        raise CircKGError(f"The graph has no node with the id {id_!r}.")

    def lines(self, relation: Relation, end: str, node: int) -> NDArray[np.int32]:
        return self._orders[relation, end][slice(*self._offsets[relation, end][node : node + 2])]

    def degrees(self, relation: Relation, end: str) -> NDArray:
        return self.data.degrees(relation)[ENDS.index(end)]

    def others(self, relation: Relation, end: str, node: int) -> NDArray:
        return self._ends[relation, ENDS[end == "row"]][self.lines(relation, end, node)]

    def named(self, kind: NodeType, nodes: NDArray) -> list[dict[str, Any]]:
        ids, names = (self.data.tables[kind.name][name].take(nodes).to_pylist() for name in ("id", "name"))
        return [{"id": id_, "name": name, "type": kind.name} for id_, name in zip(ids, names, strict=True)]

    def around(self, id_: str, most: int) -> Drawing:
        """Of each relation, the neighbours with most claims, or the highest score or level."""
        (kind, node), drawing = self.find(id_), Drawing()
        drawing.add_node(self.data, kind, node)
        for relation in RELATIONS:
            for end, own in zip(ENDS, (relation.start, relation.end), strict=True):
                if own is kind:
                    self._add(drawing, relation, end, node, id_, most)
        return drawing

    def sponge_network(self, circrnas: Iterable[str], most: int) -> Drawing:
        """circRNA-miRNA-gene. A circRNA with no reported sponge gets circBank's best predicted bindings."""
        drawing = Drawing()
        for id_ in circrnas:
            node = self.data.ids(CIRCRNA).get_loc(id_)
            drawing.add_node(self.data, CIRCRNA, node)
            self._add(drawing, HOSTS, "column", node, id_, 1)
            relation = SPONGES if len(self.lines(SPONGES, "row", node)) else BINDS
            for mirna, mirna_id in self._add(drawing, relation, "row", node, id_, most):
                self._add(drawing, TARGETS, "row", mirna, mirna_id, most)
        return drawing

    def _add(
        self, drawing: Drawing, relation: Relation, end: str, node: int, id_: str, most: int
    ) -> list[tuple[int, str]]:
        lines, table, other = (
            self.lines(relation, end, node),
            self.data.tables[relation.name],
            relation.end if end == "row" else relation.start,
        )
        if not len(lines):
            return []
        measure = next((name for name in ("score", "mean") if name in table.column_names), None)
        weights = np.nan_to_num(table[measure].take(lines).to_numpy()) if measure else None
        neighbours, line_of = np.unique(self.others(relation, end, node), return_inverse=True)
        best = np.argsort(-np.bincount(line_of, weights), kind="stable")[:most]
        if len(neighbours) > most:
            label = f"{other.name} by {relation.type}"
            drawing.hidden[label] = drawing.hidden.get(label, 0) + len(neighbours) - most
        found = self.named(other, neighbours[best])
        for place, neighbour in zip(best, found, strict=True):
            drawing.nodes[neighbour["id"]] = neighbour
            pmids = table["pmid"].take(lines[line_of == place]).to_pylist() if relation.has_claims else []
            start, stop = (id_, neighbour["id"]) if end == "row" else (neighbour["id"], id_)
            drawing.add_edge(start, relation.type, stop, pmids=sorted(set(pmids) - {0}))
        return [(int(node), each["id"]) for node, each in zip(neighbours[best], found, strict=True)]
