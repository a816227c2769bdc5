"""The dynamic convolutional autoencoder. A pair enters as two channels, its circRNA and its disease.

π(x) = softmax(F2(ReLU(F1(mean of x over positions))) / τ),   y = sigmoid((Σ π_k W_k) * x + Σ π_k b_k)
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from circkg.models.neae.settings import NeaeSettings
from circkg.models.training import minimise, perceptron

SPAN = 3
FIRST_TEMPERATURE, COOLING_EPOCHS = 30, 10
PAIRS_A_STEP = 64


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
        self.layers = nn.ModuleList(DynamicConvolution(inputs, channels, kernels) for inputs in (2, channels))
        self.hidden = nn.Linear(length // 4 * channels, settings.code)
        self.decoder = nn.Sequential(
            nn.Linear(settings.code, length // 4 * channels),
            nn.Unflatten(1, (channels, length // 4)),
            nn.ConvTranspose1d(channels, channels, 2, stride=2),
            nn.Tanh(),
            nn.ConvTranspose1d(channels, 2, 2, stride=2),
        )

    def forward(self, x: Tensor, temperature: float = 1) -> Tensor:
        """The code of each pair."""
        for layer in self.layers:
            y = layer(x, temperature)
            # Pooling, then sigmoid's range stretched to ±2, without which the next layer starts on a flat signal.
            x = (y[:, ::2] + y[:, 1::2] - 1) * 2
        return self.hidden(x.flatten(1))


def learn_codes(network: Autoencoder, pairs: Tensor, settings: NeaeSettings) -> float:
    """Returns the mean squared error that is left."""
    temperatures = iter(torch.linspace(FIRST_TEMPERATURE, 1, COOLING_EPOCHS).tolist())

    def epoch() -> Iterator[Tensor]:
        temperature = next(temperatures, 1)
        for batch in pairs[torch.randperm(len(pairs))].split(PAIRS_A_STEP):
            yield (network.decoder(network(batch, temperature)).mT - batch).square().sum() / pairs.numel()

    label = "iCircDA-NEAE: the autoencoder"
    return minimise(label, network, epoch, settings.learning_rate, settings.epochs, settings.tolerance)
