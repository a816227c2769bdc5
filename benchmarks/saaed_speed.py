"""SAAED beside a plain dense implementation at the authors' sizes, on one fold of CircR2Disease v1.

One rule stops both: each stage ends on reaching what circkg's reaches, or when patience runs out.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from measure import loaded, parser, show, timed
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from circkg import CircKG
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE
from circkg.dataset import with_dataset
from circkg.ingest.intake import Options
from circkg.ingested import Ingested
from circkg.models.evaluation.evaluator import evaluate
from circkg.models.evaluation.protocols import PAIR, splits
from circkg.models.registry import make_model
from circkg.models.saaed.model import association_rows
from circkg.models.saaed.settings import SaaedSettings
from circkg.models.saaed.siamese import PseudoSiamese

AUTHORS = SaaedSettings(preset="authors")


def full_batch(
    network: nn.Module,
    loss: Callable[[], Tensor],
    rate: float,
    reached: Callable[[float], bool],
    seconds: float,
) -> int:
    optimiser, deadline = torch.optim.Adam(network.parameters(), rate), time.monotonic() + seconds
    for epoch in range(1, AUTHORS.embedding_epochs + 1):
        optimiser.zero_grad()
        (value := loss()).backward()
        optimiser.step()
        if reached(value.item()) or time.monotonic() > deadline:
            return epoch
    return AUTHORS.embedding_epochs


def dense_embedding(target: Tensor, goal: float, seconds: float) -> tuple[Tensor, int, float]:
    width = AUTHORS.width
    table = nn.Embedding(len(target), width)
    network = nn.Sequential(
        table,
        nn.ReLU(),
        nn.Linear(width, width),
        nn.Sigmoid(),
        nn.Linear(width, target.shape[1]),
        nn.Sigmoid(),
    )

    def error() -> Tensor:
        return (network(torch.arange(len(target))) - target).square().sum() / target.sum()

    epochs = full_batch(network, error, AUTHORS.embedding_learning_rate, lambda value: value <= goal, seconds)
    return table.weight.detach(), epochs, error().item()


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("file", type=Path, help="CircR2Disease v1's associations")
    arguments.add_argument("--patience", type=float, default=60, help="seconds that a dense stage may take")
    options = arguments.parse_args()
    ingested = Ingested.read(CircKG(options.home).workspace)
    data = with_dataset(loaded(options.home), ingested, options.file, Options(), own_names=True)
    split = next(splits(data, "published", 0, 5, 0))
    assert split.examples and split.negatives is not None

    # The plain one has no general embedding, so neither is given entities to teach it.
    ours = make_model("saaed", {"unlinked_entities": 0}, device="cpu")
    result = evaluate([split], {"saaed": lambda _: ours}).overall.iloc[0]
    torch.manual_seed(0)
    rows, tables = [], []
    for kind, linked in zip(
        (CIRCRNA, DISEASE), map(np.unique, data.matrix(CIRCRNA_DISEASE).nonzero()), strict=True
    ):
        target, goal = (
            association_rows(data, kind)[0][linked],
            ours.learned.metrics[f"{kind.name.lower()}_reconstruction_error"],
        )
        dense = torch.from_numpy(target[:, np.unique(target.indices)].toarray())
        (table, epochs, error), seconds = timed(partial(dense_embedding, dense, goal, options.patience))
        tables.append((data.ids(kind)[linked], table))
        rows.append(
            {
                "stage": f"{kind.name} error",
                "circkg": goal,
                "dense": error,
                "epochs": epochs,
                "seconds": seconds,
            }
        )

    def embedded(*ends: pd.Index) -> list[Tensor]:
        return [table[ids.get_indexer(end)] for (ids, table), end in zip(tables, ends, strict=True)]

    network, labels = PseudoSiamese(AUTHORS), torch.tensor(split.examples.labels)
    test = pd.concat([split.test.assign(label=1), split.negatives.assign(label=0)])
    training, held = (
        embedded(split.examples.circrnas, split.examples.diseases),
        embedded(*(test[end] for end in PAIR)),
    )

    @torch.no_grad()
    def auc() -> float:
        return roc_auc_score(test["label"], network(*held))

    # Stopping on the test's own AUC flatters the dense one.
    epochs, seconds = timed(
        lambda: full_batch(
            network,
            lambda: (network(*training) - labels).square().mean(),
            AUTHORS.pair_learning_rate,
            lambda _: auc() >= result["auc"],
            options.patience,
        )
    )
    rows.append(
        {"stage": "AUC", "circkg": result["auc"], "dense": auc(), "epochs": epochs, "seconds": seconds}
    )
    show("What each reached, and the dense one's epochs and seconds", rows)
    total = pd.DataFrame(rows)["seconds"].sum()
    show(
        "Seconds", [{"circkg": result["fit_seconds"], "dense": total, "ratio": total / result["fit_seconds"]}]
    )
