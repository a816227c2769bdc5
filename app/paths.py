"""The paths between a circRNA and a disease, each with who vouches for its steps.

A path's weight falls with the degrees of the nodes along it, so one through a hub counts for little.
"""

from collections.abc import Sequence

import numpy as np

from circkg.core.columns import pair_keys
from circkg.core.schema import (
    BINDS,
    CIRCRNA_DISEASE,
    GENE_DISEASE,
    HOSTS,
    IS_A,
    MATURES_TO,
    MIRNA_DISEASE,
    SPONGES,
    TARGETS,
    NodeType,
    Relation,
)
from circkg.core.snapshot import Snapshot
from circkg.neighbourhoods import Drawing

DAMPING = 0.4
OF_EACH_SHAPE = 3
Step = tuple[Relation, bool]
ALONG, AGAINST = True, False

SHAPES: dict[str, Sequence[Step]] = {
    "reported": [(CIRCRNA_DISEASE, ALONG)],
    "reported for a subtype": [(CIRCRNA_DISEASE, ALONG), (IS_A, ALONG)],
    "reported for a parent": [(CIRCRNA_DISEASE, ALONG), (IS_A, AGAINST)],
    "reported for a sister disease": [(CIRCRNA_DISEASE, ALONG), (IS_A, ALONG), (IS_A, AGAINST)],
    "host gene": [(HOSTS, AGAINST), (GENE_DISEASE, ALONG)],
    "another isoform": [(HOSTS, AGAINST), (HOSTS, ALONG), (CIRCRNA_DISEASE, ALONG)],
    "sponged miRNA": [(SPONGES, ALONG), (MATURES_TO, AGAINST), (MIRNA_DISEASE, ALONG)],
    "sponged miRNA's target": [(SPONGES, ALONG), (TARGETS, ALONG), (GENE_DISEASE, ALONG)],
    "predicted binding": [(BINDS, ALONG), (MATURES_TO, AGAINST), (MIRNA_DISEASE, ALONG)],
    "diseases that share a circRNA": [
        (CIRCRNA_DISEASE, ALONG),
        (CIRCRNA_DISEASE, AGAINST),
        (CIRCRNA_DISEASE, ALONG),
    ],
}
RELATIONS = list({relation: None for steps in SHAPES.values() for relation, _ in steps})


def best_paths(data: Snapshot, circrna: int, disease: int, drawing: Drawing) -> list[dict[str, object]]:
    """Between positions in the snapshot: `factor`, `weight`, `path`, `sources` and `pmids`, the best first.

    Their nodes and edges are added to `drawing`.
    """
    found = [
        (shape, *walk) for shape, steps in SHAPES.items() for walk in _walks(data, steps, circrna, disease)
    ]
    return [
        {"factor": shape, "weight": weight, **_described(data, SHAPES[shape], nodes, drawing)}
        for shape, nodes, weight in sorted(found, key=lambda path: (path[0] != "reported", -path[2]))
    ]


def _ends(data: Snapshot, step: Step) -> tuple[np.ndarray, np.ndarray]:
    lines, along = data.tables[step[0].name], step[1]
    rows, columns = lines["row"].to_numpy(), lines["column"].to_numpy()
    return (rows, columns) if along else (columns, rows)


def _lines_from(data: Snapshot, step: Step, nodes: np.ndarray) -> np.ndarray:
    """A build's lines are in the order of their starts, so the millions of bindings need no scan."""
    tails = _ends(data, step)[0]
    return _matches(np.unique(nodes), tails)[1] if step[1] is ALONG else np.flatnonzero(np.isin(tails, nodes))


def _matches(values: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two positions of every pair of equals."""
    firsts, ends = (
        np.searchsorted(ordered, values.astype(ordered.dtype), side) for side in ("left", "right")
    )
    owners = np.repeat(np.arange(len(values)), ends - firsts)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(ends - firsts))[owners]


def _walks(data: Snapshot, steps: Sequence[Step], start: int, end: int) -> list[tuple[list[int], float]]:
    """The nodes and the weight of the best few."""
    nodes, weights, kinds = np.array([[start]]), np.ones(1), [_kinds(steps[0])[0]]
    for place, step in enumerate(steps, 1):
        tails, heads = _ends(data, step)
        wanted = _lines_from(data, step, nodes[:, -1])
        wanted = wanted[heads[wanted] == end] if place == len(steps) else wanted
        edges = np.unique(pair_keys(tails[wanted], heads[wanted]))
        walk, edge = _matches(nodes[:, -1], edges >> 32)
        tail, head = np.divmod(edges[edge], 2**32)
        # No path comes back to a node.
        same_kind = [kind is _kinds(step)[1] for kind in kinds]
        fresh = ~(nodes[walk][:, same_kind] == head[:, None]).any(axis=1)
        of_tails, of_heads = data.degrees(step[0])[:: 1 if step[1] is ALONG else -1]
        weights = (weights[walk] * (of_tails[tail] * of_heads[head].astype(float)) ** -DAMPING)[fresh]
        nodes = np.column_stack([nodes[walk], head])[fresh]
        kinds.append(_kinds(step)[1])
    best = np.argsort(-weights, kind="stable")[:OF_EACH_SHAPE]
    return list(zip(nodes[best].tolist(), weights[best].tolist(), strict=True))


def _kinds(step: Step) -> tuple[NodeType, NodeType]:
    relation, along = step
    return (relation.start, relation.end) if along else (relation.end, relation.start)


def _described(
    data: Snapshot, steps: Sequence[Step], nodes: Sequence[int], drawing: Drawing
) -> dict[str, object]:
    last = drawing.add_node(data, _kinds(steps[0])[0], nodes[0])
    text, sources, pmids = last["name"], set[str](), set[int]()
    for step, tail, head in zip(steps, nodes, nodes[1:], strict=False):
        (relation, along), leaving = step, _lines_from(data, step, np.array([tail]))
        node = drawing.add_node(data, _kinds(step)[1], head)
        text += (f" -{relation.type}-> " if along else f" <-{relation.type}- ") + node["name"]
        lines = data.tables[relation.name].take(leaving[_ends(data, step)[1][leaving] == head]).to_pylist()
        papers = {line.get("pmid", 0) for line in lines} - {0}
        start, end = (last, node) if along else (node, last)
        drawing.add_edge(start["id"], relation.type, end["id"], pmids=sorted(papers))
        last, sources, pmids = (
            node,
            sources | {line.get("source", "circbank") for line in lines},
            pmids | papers,
        )
    return {"path": text, "sources": sorted(sources), "pmids": sorted(pmids)}
