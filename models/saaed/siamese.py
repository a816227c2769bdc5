"""The Pseudo-Siamese network (section 2.7).

u = tower_1(disease),  v = tower_2(circRNA),  p = sigmoid(head([u, v, u - v, u * v]))
"""

import torch
from torch import Tensor, nn

from circkg.models.saaed.settings import SaaedSettings
from circkg.models.training import perceptron

ROWS_AT_ONCE = 4096


class PseudoSiamese(nn.Module):
    def __init__(self, settings: SaaedSettings) -> None:
        super().__init__()
        tower = [settings.width] * (settings.tower_layers + 1)
        self.disease_tower, self.circrna_tower = perceptron(tower), perceptron(tower)
        self.head = perceptron([4 * settings.width, *settings.head, 1])

    def forward(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        u, v = self.disease_tower(diseases), self.circrna_tower(circrnas)
        return torch.sigmoid(self.head(torch.cat([u, v, u - v, u * v], dim=1))).squeeze(1)

    def log_odds(self, circrnas: Tensor, diseases: Tensor) -> Tensor:
        """diseases x circRNAs, before the sigmoid, which would round all the best candidates to 1.

        For one disease the head's first layer is linear in v, which is a quarter of the work.
        """
        first, *rest = self.head
        on_u, on_v, on_difference, on_product = first.get_parameter("weight").chunk(4, dim=1)
        after, towered = nn.Sequential(*rest), self.circrna_tower(circrnas).split(ROWS_AT_ONCE)
        scores = circrnas.new_empty(len(diseases), len(circrnas))
        for u, row in zip(self.disease_tower(diseases), scores, strict=True):
            weight = on_v - on_difference + on_product * u
            bias = (on_u + on_difference) @ u + first.get_parameter("bias")
            torch.cat([after(nn.functional.linear(v, weight, bias)).squeeze(1) for v in towered], out=row)
        return scores
