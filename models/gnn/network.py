"""Two layers of GraphSAGE, with weights for each edge type, and a dot product.

h'_i = tanh(W h_i + Σ_t W_t mean of h_j over i's neighbours of edge type t)
"""

import warnings

import torch
from torch import Tensor, nn

from circkg.core.schema import CIRCRNA, DISEASE
from circkg.models.gnn.graph import EMBEDDED, MESSAGES, TARGETS, MessageGraph

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # its use of torch.jit.script
    from torch_geometric.nn import HeteroConv, SAGEConv


class Network(nn.Module):
    def __init__(self, sizes: dict[str, int], width: int) -> None:
        """`sizes` has the number of features of circRNAs and diseases, and of nodes of the other types."""
        super().__init__()
        self.inputs = nn.ModuleDict({name: nn.Linear(sizes[name], width) for name in TARGETS})
        self.tables = nn.ParameterDict(
            {
                kind.name: nn.functional.pad(torch.randn(sizes[kind.name], width) * 0.01, (0, 0, 1, 0))
                for kind in EMBEDDED
            }
        )
        types = [edge_type for edge_type, _, _ in MESSAGES]
        pooled = [each for each in types if each[0] == CIRCRNA.name and each[2] != DISEASE.name]
        self.pooled = nn.ModuleDict(
            {each[2]: nn.Linear(sizes[CIRCRNA.name], width, bias=False) for each in pooled}
        )
        first = [each for each in types if each not in pooled]
        with warnings.catch_warnings(
            action="ignore"
        ):  # that the last layer updates only the two that are scored
            self.layers = nn.ModuleList(
                HeteroConv(
                    {each: SAGEConv(width, width, "sum", root_weight=False, bias=False) for each in chosen}
                )
                for chosen in (first, [each for each in first if each[2] in TARGETS])
            )
        self.outputs = nn.ModuleDict({name: nn.Linear(width, width + 1) for name in TARGETS})

    def forward(self, graph: MessageGraph) -> tuple[Tensor, Tensor]:
        """The asked circRNAs and all diseases, as vectors whose product is the score."""
        states = {name: layer(graph.features[name]) for name, layer in self.inputs.items()}
        states |= {name: table[graph.codes[name]] for name, table in self.tables.items()}
        heard = self.layers[0](states, graph.adjacency)
        for (_, _, receiver), means in graph.pooled.items():
            heard[receiver] = heard.get(receiver, 0) + self.pooled[receiver](means)
        states = {name: torch.tanh(state + heard[name]) for name, state in states.items()}
        heard = self.layers[1](states, graph.adjacency)
        u, v = (self.outputs[name](torch.tanh(states[name] + heard[name])) for name in TARGETS)
        # Each side's first output is its own level, whatever the other.
        return nn.functional.pad(u[graph.asked], (1, 0), value=1), torch.cat(
            [v[:, :1], torch.ones_like(v[:, :1]), v[:, 1:]], dim=1
        )
