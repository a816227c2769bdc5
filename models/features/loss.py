"""The loss on a window: a sampled softmax over each target's circRNAs, and another over its diseases."""

import numpy as np
import torch
from torch import Tensor

from circkg.models.features.windows import Window

EXCLUDED = -1e4


class WindowLoss:
    """A model scores two blocks: all circRNAs x `columns`, and `rows` x all diseases."""

    def __init__(self, window: Window, device: str) -> None:
        self.rows, row_of = np.unique(window.rows, return_inverse=True)
        self.columns, column_of = np.unique(window.columns, return_inverse=True)
        excluded = np.float32(EXCLUDED) * window.known
        arrays = (
            excluded[:, self.columns] + window.circrnas.log_weights[:, None],
            excluded[self.rows] + window.diseases.log_weights,
            window.rows,
            row_of,
            column_of,
            window.weights,
        )
        self._tensors = [torch.from_numpy(array).to(device) for array in arrays]

    def __call__(self, by_disease: Tensor, by_circrna: Tensor) -> Tensor:
        circrna_offsets, disease_offsets, rows, row_of, column_of, weights = self._tensors
        rivals = (by_disease + circrna_offsets).logsumexp(dim=0)[column_of]
        rivals = rivals + (by_circrna + disease_offsets).logsumexp(dim=1)[row_of]
        return (rivals - 2 * by_disease[rows, column_of]) @ weights
