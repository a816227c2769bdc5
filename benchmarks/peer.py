"""PyKEEN as a circkg model, so that the one evaluator grades it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch
from pykeen.models import model_resolver
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, GENE, GENE_DISEASE, HOSTS
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores

logging.getLogger("pykeen").setLevel(logging.ERROR)
RELATIONS = (CIRCRNA_DISEASE, HOSTS, GENE_DISEASE)
BATCH = 8192
# circRNA-disease pairs are one triple in a hundred, so they are repeated.
REPEATS = 10


@dataclass
class PyKeen:
    interaction: str
    width: int
    learning_rate: float
    epochs: int
    seed: int
    threshold: None = None
    device: str = "cpu"
    learned: Learned = field(default_factory=Learned)

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        for _ in self.epochs_of(data):
            pass

    def epochs_of(self, data: Snapshot) -> Iterator[int]:
        """Pauses after each epoch, so that a search can score the model there."""
        sizes = [len(data.ids(kind)) for kind in (CIRCRNA, DISEASE, GENE)]
        self._first = dict(zip((CIRCRNA, DISEASE, GENE), np.cumsum([0, *sizes]), strict=False))
        blocks = []
        for number, relation in enumerate(RELATIONS):
            rows, columns = data.matrix(relation).nonzero()
            block = [
                rows + self._first[relation.start],
                np.full(len(rows), number),
                columns + self._first[relation.end],
            ]
            blocks += [np.transpose(block)] * (REPEATS if relation is CIRCRNA_DISEASE else 1)
        triples = CoreTriplesFactory.create(torch.from_numpy(np.vstack(blocks)), sum(sizes), len(RELATIONS))
        self._model = model_resolver.make(
            self.interaction,
            triples_factory=triples,
            embedding_dim=self.width,
            random_seed=self.seed,
            loss="softplus" if self.interaction == "DistMult" else "nssa",
        )
        optimiser = torch.optim.Adam(self._model.parameters(), self.learning_rate)
        loop = SLCWATrainingLoop(
            model=self._model,
            triples_factory=triples,
            optimizer=optimiser,
            automatic_memory_optimization=False,
        )
        for epoch in range(1, self.epochs + 1):
            loop.train(triples, epoch, BATCH, continue_training=epoch > 1, use_tqdm=False, pin_memory=False)
            yield epoch

    @torch.no_grad()
    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        heads = torch.from_numpy(data.locate(CIRCRNA, circrnas) + self._first[CIRCRNA])
        queries = [
            torch.tensor([[0, tail]]) for tail in data.locate(DISEASE, diseases) + self._first[DISEASE]
        ]
        self._model.eval()
        return torch.cat([self._model.score_h(query, heads=heads) for query in queries]).numpy().T
