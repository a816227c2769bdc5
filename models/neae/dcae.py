"""The dynamic convolutional autoencoder. There is one for each half of a pair's descriptor.

π(x) = softmax(F2(ReLU(F1(mean of x over positions))) / τ),   y = sigmoid((Σ π_k W_k) * x + Σ π_k b_k)

A vector is folded into four channels, since with one the attention would see a single number.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from circkg.models.neae.settings import NeaeSettings
from circkg.models.training import minimise, perceptron

SPAN, FOLDS = 3, 4
# A vector is folded, and then halved twice.
LENGTH_STEP = FOLDS * 4
FIRST_TEMPERATURE, COOLING_EPOCHS = 30, 10
ROWS_A_STEP = 128


class DynamicConvolution(nn.Module):
    """On samples x positions x channels. With one kernel it is a plain convolution."""

    def __init__(self, inputs: int, outputs: int, kernels: int) -> None:
        super().__init__()
        self.attention = perceptron([inputs, outputs, kernels])
        self.weight = nn.Parameter(torch.randn(kernels, SPAN * inputs, outputs) * (SPAN * inputs) ** -0.5)
        self.bias = nn.Parameter(torch.zeros(kernels, outputs))

    def forward(self, x: Tensor, temperature: float = 1) -> Tensor:
        shares = torch.softmax(self.attention(x.mean(dim=1)) / temperature, dim=1)
        kernels = (shares @ self.weight.flatten(1)).unflatten(1, self.weight.shape[1:])
        padded = nn.functional.pad(x, (0, 0, SPAN // 2, SPAN // 2))
        windows = padded.flatten(1).unfold(1, SPAN * x.shape[2], x.shape[2])
        return torch.sigmoid(torch.baddbmm((shares @ self.bias)[:, None], windows, kernels))


class Autoencoder(nn.Module):
    def __init__(self, length: int, settings: NeaeSettings) -> None:
        super().__init__()
        channels, kernels = settings.channels, settings.kernels if settings.autoencoder == "dynamic" else 1
        self.layers = nn.ModuleList(
            DynamicConvolution(inputs, channels, kernels) for inputs in (FOLDS, channels)
        )
        self.hidden = nn.Linear(length // LENGTH_STEP * channels, settings.code)
        self.decoder = nn.Sequential(
            nn.Linear(settings.code, length // LENGTH_STEP * channels),
            nn.Unflatten(1, (channels, length // LENGTH_STEP)),
            nn.ConvTranspose1d(channels, channels, 2, stride=2),
            nn.Tanh(),
            nn.ConvTranspose1d(channels, FOLDS, 2, stride=2),
            nn.Flatten(),
        )

    def forward(self, x: Tensor, temperature: float = 1) -> Tensor:
        """The code of each row."""
        x = x.unflatten(1, (FOLDS, -1)).mT
        for layer in self.layers:
            y = layer(x, temperature)
            # Pooling, then sigmoid's range stretched to ±2, without which the next layer starts on a flat signal.
            x = (y[:, ::2] + y[:, 1::2] - 1) * 2
        return self.hidden(x.flatten(1))


def learn_codes(label: str, network: Autoencoder, rows: Tensor, settings: NeaeSettings) -> float:
    """Returns the mean squared error that is left."""
    temperatures = iter(torch.linspace(FIRST_TEMPERATURE, 1, COOLING_EPOCHS).tolist())

    def epoch() -> Iterator[Tensor]:
        temperature = next(temperatures, 1)
        for batch in rows[torch.randperm(len(rows))].split(ROWS_A_STEP):
            yield (network.decoder(network(batch, temperature)) - batch).square().sum() / rows.numel()

    return minimise(label, network, epoch, settings.learning_rate, settings.epochs, settings.tolerance)
