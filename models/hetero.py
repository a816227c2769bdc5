"""A `Snapshot` as PyTorch Geometric's `HeteroData`."""

from pathlib import Path

import numpy as np
import torch
from torch_geometric.data import HeteroData

from circkg.core.schema import MODEL_RELATIONS
from circkg.core.snapshot import Snapshot


def to_hetero_data(data: Snapshot) -> HeteroData:
    """Each node type has `ids` in the order of its indices; each edge type has one edge to a pair."""
    graph = HeteroData()
    for relation in MODEL_RELATIONS:
        for kind in (relation.start, relation.end):
            graph[kind.name].ids = data.ids(kind).tolist()
            graph[kind.name].num_nodes = len(data.ids(kind))
        cells = np.stack(data.matrix(relation).nonzero()).astype(np.int64)
        graph[relation.start.name, relation.type, relation.end.name].edge_index = torch.from_numpy(cells)
    return graph


def save_hetero_data(data: Snapshot, path: Path) -> None:
    """As a dictionary for `HeteroData.from_dict`, which `torch.load` reads without running any code."""
    torch.save(to_hetero_data(data).to_dict(), path)
