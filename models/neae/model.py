"""iCircDA-NEAE: fused similarities, AANE, a dynamic convolutional autoencoder and a random forest."""

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, EXPRESSED_IN, NodeType
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores
from circkg.models.device import choose_device
from circkg.models.neae.classifiers import Predict, fit_classifier
from circkg.models.neae.dcae import Autoencoder, learn_codes
from circkg.models.neae.entities import ROWS_AT_ONCE, learn_vectors, vectors
from circkg.models.neae.fusion import circrna_fusion, disease_fusion
from circkg.models.neae.settings import NeaeSettings
from circkg.models.sparse import unreported_pairs
from circkg.models.training import restore, seeded, weights_of

FUSIONS = {CIRCRNA: circrna_fusion, DISEASE: disease_fusion}


class Neae:
    """The classifier is stored as its training set, and grown again from the seed, so nothing is pickled."""

    threshold = 0.5

    def __init__(self, settings: NeaeSettings, seed: int, device: str) -> None:
        self.settings, self.seed, self.device = settings, seed, choose_device(device)
        self.learned = Learned()
        self._grown: tuple[Learned, Predict] | None = None

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        self.learned, random = Learned(), np.random.default_rng(self.seed)
        for kind, ends in zip(FUSIONS, data.matrix(CIRCRNA_DISEASE).nonzero(), strict=True):
            references = np.sort(random.permutation(np.unique(ends))[: self.settings.references])
            arrays = learn_vectors(FUSIONS[kind](data, references)(references), self.settings)
            self.learned.arrays.update({f"{kind.name}.{name}": array for name, array in arrays.items()})
            self.learned.ids[kind.name] = data.ids(kind)[references].tolist()
            if self.settings.autoencoder != "none":
                self._fit_autoencoder(kind, self._vectors(data, kind, references))

        examples = examples or _with_negatives(data, random)
        halves = self._codes(data, CIRCRNA, examples.circrnas), self._codes(data, DISEASE, examples.diseases)
        features = np.hstack([codes[places] for codes, places in halves])
        self.learned.arrays.update(features=features, labels=np.asarray(examples.labels))
        self._classifier()

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        (left, rows), (right, columns) = (
            self._codes(data, CIRCRNA, circrnas),
            self._codes(data, DISEASE, diseases),
        )
        return self._classifier()(left, right)[columns].take(rows, axis=1).T

    def _fit_autoencoder(self, kind: NodeType, rows: Tensor) -> None:
        with seeded(self.seed):
            network = Autoencoder(rows.shape[1], self.settings).to(self.device)
            error = learn_codes(f"iCircDA-NEAE: encoding each {kind.name}", network, rows, self.settings)
        self.learned.arrays.update(weights_of(network, f"{kind.name} autoencoder"))
        self.learned.metrics[f"{kind.name.lower()}_reconstruction_error"] = error

    @torch.no_grad()
    def _codes(self, data: Snapshot, kind: NodeType, ids: pd.Index) -> tuple[NDArray, NDArray]:
        """Distinct codes, and each id's place among them."""
        rows = data.locate(kind, ids)
        if kind is CIRCRNA:  # those with neither a disease nor a profile are all alike, so one stands for all
            blank = (data.matrix(CIRCRNA_DISEASE).sum(axis=1) + data.matrix(EXPRESSED_IN).sum(axis=1))[
                rows
            ] == 0
            rows[blank] = rows[blank][:1]
        distinct, places = np.unique(rows, return_inverse=True)
        codes = self._vectors(data, kind, distinct)
        if self.settings.autoencoder != "none":
            with seeded(self.seed):
                network = Autoencoder(codes.shape[1], self.settings)
            restore(network, f"{kind.name} autoencoder", self.learned.arrays, self.device)
            codes = torch.cat([network(block) for block in codes.split(ROWS_AT_ONCE)])
        return codes.cpu().numpy(), places

    def _vectors(self, data: Snapshot, kind: NodeType, rows: NDArray) -> Tensor:
        references, prefix = data.locate(kind, self.learned.ids[kind.name]), f"{kind.name}."
        arrays = {name.removeprefix(prefix): array for name, array in self.learned.arrays.items()}
        found = vectors(FUSIONS[kind](data, references), rows, references, arrays, self.settings)
        return torch.from_numpy(found).to(self.device)

    def _classifier(self) -> Predict:
        if self._grown is None or self._grown[0] is not self.learned:
            features, labels = self.learned.arrays["features"], self.learned.arrays["labels"]
            self._grown = self.learned, fit_classifier(features, labels, self.settings, self.seed)
        return self._grown[1]


def _with_negatives(data: Snapshot, random: np.random.Generator) -> LabelledPairs:
    """The reported pairs, and as many unreported ones among the same circRNAs and diseases."""
    reported = data.matrix(CIRCRNA_DISEASE).nonzero()
    drawn = unreported_pairs(reported, random)
    rows, columns = (np.concatenate(ends) for ends in zip(reported, drawn, strict=True))
    labels = np.repeat([1, 0], [len(reported[0]), len(drawn[0])])
    return LabelledPairs(data.ids(CIRCRNA)[rows], data.ids(DISEASE)[columns], labels)
