"""The Entity Relation Network (section 2.4), which learns an embedding by reconstructing its row.

    p_i = sigmoid(sigmoid(ReLU(e_i) W1) W2),   loss = sum_ij (p_ij - target_ij)^2

It is overfitted on purpose. Each step takes one tile of the target, and equal columns are fitted once.
"""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from circkg.models.saaed.settings import SaaedSettings
from circkg.models.sparse import distinct_rows
from circkg.models.training import minimise

TILE_ROWS, TILE_COLUMNS = 512, 512


class RelationNetwork(nn.Module):
    def __init__(self, entities: int, width: int, column_means: list[Tensor]) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.rand(entities, width) * 0.1)
        self.hidden = nn.Linear(width, width)
        # One layer to a block of columns, so that a step updates only the columns that it saw.
        self.outputs = nn.ModuleList()
        for means in column_means:
            output = nn.Linear(width, len(means))
            output.bias.data = torch.logit(means, eps=1e-4)
            self.outputs.append(output)

    def forward(self, rows: slice, block: int) -> Tensor:
        # Centring the hidden layer only shifts the output's bias, and keeps the output from saturating.
        hidden = torch.sigmoid(self.hidden(torch.relu(self.table[rows]))) - 0.5
        return torch.sigmoid(self.outputs[block](hidden))


def learn_embeddings(
    label: str, target: csr_array, width: int, settings: SaaedSettings, device: str
) -> tuple[Tensor, float]:
    """An embedding for each row, and the squared error that is left."""
    if not target.nnz:
        return torch.zeros(target.shape[0], width).to(device), 0.0
    by_column = csr_array(target.T)
    first, kind = distinct_rows(by_column)
    order = torch.randperm(target.shape[0])
    dense = torch.from_numpy(by_column[first].astype(np.bool_).toarray()).T[order]
    blocks = [block.contiguous() for block in dense.split(TILE_COLUMNS, dim=1)]
    network = RelationNetwork(len(order), width, [block.float().mean(dim=0) for block in blocks]).to(device)
    blocks = [block.to(device) for block in blocks]
    copies = torch.from_numpy(np.bincount(kind)).float().to(device).split(TILE_COLUMNS)
    tiles = [
        (slice(top, top + TILE_ROWS), block)
        for top in range(0, len(order), TILE_ROWS)
        for block in range(len(blocks))
    ]

    def epoch() -> Iterator[Tensor]:
        for rows, block in (tiles[place] for place in torch.randperm(len(tiles))):
            errors = (network(rows, block) - blocks[block][rows].float()).square()
            yield errors.sum(dim=0) @ copies[block]

    error = minimise(
        label, network, epoch, settings.embedding_learning_rate, settings.embedding_epochs, settings.tolerance
    )
    # Only the positive part of an embedding reaches the loss; the rest is left over from its start.
    return torch.relu(network.table.detach())[order.argsort()], error
