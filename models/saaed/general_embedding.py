"""The general entity embedding (section 2.8): from an association row to an embedding, for unseen entities."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from circkg.models.saaed.settings import SaaedSettings
from circkg.models.training import minimise

LEARNING_RATE = 0.01


class GeneralEmbedding(nn.Module):
    def __init__(self, columns: int, width: int) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.randn(max(columns, 1), width) * 0.01)
        self.bias = nn.Parameter(torch.full((width,), 0.1))
        self.second = nn.Linear(width, width)

    def forward(self, rows: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        columns, offsets, weights = rows
        summed = nn.functional.embedding_bag(
            columns, self.first, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
        )
        return self.second(torch.relu(summed + self.bias))


def as_input(rows: csr_array, device: str) -> tuple[Tensor, Tensor, Tensor]:
    """Each row at unit length, since a disease can have one link or thousands."""
    degrees = np.diff(rows.indptr)
    weights = np.repeat(degrees.clip(min=1) ** -0.5, degrees).astype(np.float32)
    columns, offsets = (
        torch.tensor(part, dtype=torch.int64, device=device) for part in (rows.indices, rows.indptr)
    )
    return columns, offsets, torch.from_numpy(weights).to(device)


def learn_general_embedding(
    label: str, rows: csr_array, embeddings: Tensor, settings: SaaedSettings, device: str
) -> GeneralEmbedding:
    network = GeneralEmbedding(rows.shape[1], settings.width).to(device)
    inputs = as_input(rows, device)

    def epoch() -> Iterator[Tensor]:
        yield nn.functional.mse_loss(network(inputs), embeddings)

    minimise(label, network, epoch, LEARNING_RATE, settings.embedding_epochs, settings.tolerance)
    return network
