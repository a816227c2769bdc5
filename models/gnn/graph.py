"""The part of a snapshot that two layers of messages need, as sparse matrices."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, COHORT, DISEASE, DRUG, GENE, MIRNA, MODEL_RELATIONS
from circkg.models.base import Learned
from circkg.models.features.base import Columns
from circkg.models.features.evidence import Evidence
from circkg.models.features.scaling import node_features, standardised

EdgeType = tuple[str, str, str]
# circRNAs and diseases enter by their features alone, which is what lets the network score new ones.
EMBEDDED = (GENE, MIRNA, DRUG, COHORT)
TARGETS = (CIRCRNA.name, DISEASE.name)
# Each relation carries messages both ways: the edge type, the relation, and whether it runs against it.
MESSAGES = [
    ((sender.name, relation.type + "_back" * back, receiver.name), relation, back)
    for relation in MODEL_RELATIONS
    for back, (sender, receiver) in enumerate(
        [(relation.start, relation.end), (relation.end, relation.start)]
    )
]


@dataclass(frozen=True)
class MessageGraph:
    """Only the asked and the reported circRNAs are nodes. The others send their features and hear nothing."""

    features: dict[str, Tensor]
    # For each embedded node, its row of the learned table; 0 for one that is new.
    codes: dict[str, Tensor]
    # Receivers x senders, with rows that sum to 1.
    adjacency: dict[EdgeType, Tensor]
    # The mean features of all the circRNAs around each receiver.
    pooled: dict[EdgeType, Tensor]
    # Where the asked circRNAs stand among the nodes.
    asked: NDArray[np.intp]


def message_graph(
    learned: Learned, evidence: Evidence, molecules: Columns, circrnas: NDArray, device: str
) -> MessageGraph:
    data, features = evidence.data, node_features(evidence, molecules)
    nodes = np.union1d(circrnas, data.tables[CIRCRNA_DISEASE.name]["row"])
    every = standardised(learned, features, "circrna", np.arange(len(data.tables[CIRCRNA.name])))
    inputs = (
        every[nodes],
        standardised(learned, features, "disease", np.arange(len(data.tables[DISEASE.name]))),
    )
    adjacency, pooled = {}, {}
    for edge_type, relation, back in MESSAGES:
        sender, _, receiver = edge_type
        matrix = data.matrix(relation) if back else csr_array(data.matrix(relation).T)
        matrix = matrix[nodes] if receiver == CIRCRNA.name else matrix
        degrees = np.diff(matrix.indptr)
        matrix.data /= degrees.repeat(degrees)
        if sender == CIRCRNA.name and receiver != DISEASE.name:
            pooled[edge_type] = torch.from_numpy(matrix @ every).to(device)
        else:
            adjacency[edge_type] = _sparse(matrix[:, nodes] if sender == CIRCRNA.name else matrix).to(device)
    codes = {
        kind.name: pd.Index(learned.ids[kind.name], dtype="str").get_indexer(data.ids(kind)) + 1
        for kind in EMBEDDED
    }
    return MessageGraph(
        {name: torch.from_numpy(matrix).to(device) for name, matrix in zip(TARGETS, inputs, strict=True)},
        {name: torch.from_numpy(places).to(device) for name, places in codes.items()},
        adjacency,
        pooled,
        np.searchsorted(nodes, circrnas),
    )


def _sparse(matrix: csr_array) -> Tensor:
    matrix.sort_indices()
    with warnings.catch_warnings(action="ignore"):  # that CSR tensors are in beta
        return torch.sparse_csr_tensor(
            matrix.indptr, matrix.indices, matrix.data, matrix.shape, check_invariants=False
        )
