"""What the torch models share: the device, the seed, and the rule for when to stop."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from circkg.core.progress import step

PATIENCE = 10
# torch has one generator to a process, and a Dask worker fits on several threads.
_GENERATOR = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Weights are drawn on the CPU, so every device starts alike; the caller's generator is left as it was."""
    with _GENERATOR, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def perceptron(sizes: Sequence[int]) -> nn.Sequential:
    layers = [layer for shape in pairwise(sizes) for layer in (nn.Linear(*shape), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def minimise(
    label: str,
    network: nn.Module,
    epoch: Callable[[], Iterable[Tensor]],
    learning_rate: float,
    epochs: int,
    tolerance: float,
    *,
    anneal: bool = False,
) -> float:
    """Adam, with a step for each loss that `epoch` yields. Returns the last epoch's total.

    It stops once ten epochs have gained less than `tolerance` times the first epoch's loss.
    With `anneal`, the learning rate falls in a line to 0, which settles a noisy loss.
    """
    optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    totals: list[float] = []
    with step(label, epochs) as advance:
        for done in range(epochs):
            optimiser.param_groups[0]["lr"] = learning_rate * (1 - anneal * done / epochs)
            losses = []
            for loss in epoch():
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                losses.append(loss.detach())
            totals.append(torch.stack(losses).sum().item())
            advance(1)
            if len(totals) > 2 * PATIENCE and min(totals[:-PATIENCE]) - min(totals) < tolerance * totals[0]:
                break
    return totals[-1]


def weights_of(network: nn.Module, prefix: str) -> dict[str, NDArray]:
    return {f"{prefix}.{name}": tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def restore(network: nn.Module, prefix: str, arrays: dict[str, NDArray], device: str) -> None:
    network.load_state_dict({name: torch.tensor(arrays[f"{prefix}.{name}"]) for name in network.state_dict()})
    network.to(device).eval()
