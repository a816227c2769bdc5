"""Fitting the ranker's weights, with torch. `scorer` has the formula."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from circkg.core.snapshot import Snapshot
from circkg.models.base import Learned
from circkg.models.features.base import Columns
from circkg.models.features.loss import WindowLoss
from circkg.models.features.scaling import learn_scaling, node_features, standardised
from circkg.models.features.windows import Window, windows
from circkg.models.ranker.settings import RankerSettings
from circkg.models.training import minimise, seeded

# Multiples of `decay`. The hidden layer is cheaper than the linear one, so that the score saturates.
DECAYS = {"linear": 10, "inner": 2, "bias": 0, "outer": 0.1, "disease": 0.1, "pair": 0.1}


def learn_weights(
    data: Snapshot, molecules: Columns, settings: RankerSettings, seed: int, device: str
) -> Learned:
    made, learned = windows(data, molecules, np.random.default_rng(seed)), Learned()
    learn_scaling(learned, made[-1], molecules, settings.without)
    batches = [_batch(learned, window, molecules, settings, device) for window in made]
    sizes = {side: len(names) for side, names in learned.ids.items()}
    with seeded(seed):
        weights = nn.ParameterDict({
            "linear": torch.zeros(sizes["circrna"]),
            "inner": torch.randn(sizes["circrna"], settings.hidden) * 0.1,
            "bias": torch.randn(settings.hidden) * 0.5,
            "outer": torch.randn(settings.hidden) * 0.1,
            "disease": torch.zeros(sizes["disease"]),
            "pair": torch.zeros(sizes["pair"]),
        }).to(device)  # fmt: skip

        def epoch() -> Iterator[Tensor]:
            for loss, (x, y, *pairs) in (batches[place] for place in torch.randperm(len(batches))):
                u = (
                    x @ weights["linear"]
                    + torch.tanh(x @ weights["inner"] + weights["bias"]) @ weights["outer"]
                )
                v = y @ weights["disease"]
                by_disease, by_circrna = (torch.tensordot(weights["pair"], block, 1) for block in pairs)
                misfit = loss(u[:, None] + v[loss.columns] + by_disease, u[loss.rows, None] + v + by_circrna)
                squares = sum(decay * weights[name].square().sum() for name, decay in DECAYS.items())
                yield misfit + settings.decay * squares / len(batches)

        label = "Ranker: learning what was reported next"
        minimise(label, weights, epoch, settings.learning_rate, settings.epochs, 0, anneal=True)
    learned.arrays.update({name: weight.cpu().numpy() for name, weight in weights.state_dict().items()})
    return learned


def _batch(
    learned: Learned, window: Window, molecules: Columns, settings: RankerSettings, device: str
) -> tuple[WindowLoss, list[Tensor]]:
    loss, features = WindowLoss(window, device), node_features(window.evidence, molecules)
    circrnas, diseases = window.circrnas.nodes, window.diseases.nodes
    tables = {
        name: (table, shared.index)
        for shared in window.evidence.of_pairs(circrnas, diseases)
        for name, table in shared.tables.items()
        if not name.startswith(settings.without)
    }
    learned.ids["pair"] = list(tables)
    by_disease = [table[:, loss.columns][index] for table, index in tables.values()]
    by_circrna = [table[index[loss.rows]] for table, index in tables.values()]
    inputs = (
        standardised(learned, features, "circrna", circrnas),
        standardised(learned, features, "disease", diseases),
        np.array(by_disease, np.float32).reshape(len(tables), len(circrnas), len(loss.columns)),
        np.array(by_circrna, np.float32).reshape(len(tables), len(loss.rows), len(diseases)),
    )
    return loss, [torch.from_numpy(array).to(device) for array in inputs]
