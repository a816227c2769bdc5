"""`gnn`. Messages pass over a window's past and its targets come later, so no target is ever an edge."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores
from circkg.models.device import choose_device
from circkg.models.features.evidence import Evidence
from circkg.models.features.loss import WindowLoss
from circkg.models.features.molecules import molecule_features
from circkg.models.features.scaling import learn_scaling
from circkg.models.features.windows import windows
from circkg.models.gnn.graph import EMBEDDED, message_graph
from circkg.models.gnn.network import Network
from circkg.models.gnn.settings import GnnSettings
from circkg.models.tells import without_tells
from circkg.models.training import minimise, restore, seeded, weights_of


class Gnn:
    threshold = None

    def __init__(self, settings: GnnSettings, seed: int, device: str) -> None:
        self.settings, self.seed, self.device = settings, seed, choose_device(device)
        self.learned = Learned()

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        data, settings = without_tells(data), self.settings
        molecules = molecule_features(data)
        made = windows(data, molecules, np.random.default_rng(self.seed))
        self.learned = Learned(ids={kind.name: data.ids(kind).tolist() for kind in EMBEDDED})
        learn_scaling(self.learned, made[-1], molecules)
        batches = [
            (
                message_graph(self.learned, window.evidence, molecules, window.circrnas.nodes, self.device),
                window.diseases.nodes,
                WindowLoss(window, self.device),
            )
            for window in made
        ]
        with seeded(self.seed):
            network = self._network().to(self.device)

            def epoch() -> Iterator[Tensor]:
                for graph, diseases, loss in (batches[place] for place in torch.randperm(len(batches))):
                    u, v = network(graph)
                    misfit = loss(u @ v[diseases[loss.columns]].T, u[loss.rows] @ v[diseases].T)
                    squares = sum(weight.square().sum() for weight in network.parameters())
                    yield misfit + settings.decay * squares / len(batches)

            label = "GNN: learning what was reported next"
            minimise(label, network, epoch, settings.learning_rate, settings.epochs, 0, anneal=True)
        self.learned.arrays.update(weights_of(network, "network"))

    @torch.no_grad()
    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        rows, columns, data = (
            data.locate(CIRCRNA, circrnas),
            data.locate(DISEASE, diseases),
            without_tells(data),
        )
        with seeded(self.seed):
            network = self._network()
        restore(network, "network", self.learned.arrays, self.device)
        u, v = network(
            message_graph(self.learned, Evidence(data), molecule_features(data), rows, self.device)
        )
        return (v[columns] @ u.T).cpu().numpy().T

    def _network(self) -> Network:
        sizes = {name: len(ids) for name, ids in self.learned.ids.items()}
        return Network(
            sizes | {CIRCRNA.name: sizes["circrna"], DISEASE.name: sizes["disease"]}, self.settings.width
        )
