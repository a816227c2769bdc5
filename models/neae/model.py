"""iCircDA-NEAE: fused similarities, AANE, a dynamic convolutional autoencoder and a random forest."""

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from numpy.typing import NDArray

from circkg.core.progress import step
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, EXPRESSED_IN, NodeType
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores
from circkg.models.neae.classifiers import Predict, fit_classifier
from circkg.models.neae.dcae import Autoencoder, learn_codes
from circkg.models.neae.entities import learn_vectors, vectors
from circkg.models.neae.fusion import circrna_fusion, disease_fusion
from circkg.models.neae.settings import NeaeSettings
from circkg.models.sparse import unreported_pairs
from circkg.models.training import choose_device, restore, seeded, weights_of

FUSIONS = {CIRCRNA: circrna_fusion, DISEASE: disease_fusion}
PAIRS_A_BLOCK, PAIRS_AT_ONCE = 2**15, 2048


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

        examples = examples or _with_negatives(data, random)
        circrnas, rows = self._vectors(data, CIRCRNA, examples.circrnas)
        diseases, columns = self._vectors(data, DISEASE, examples.diseases)
        pairs = np.stack([circrnas[rows], diseases[columns]], axis=2)
        if self.settings.autoencoder != "none":
            with seeded(self.seed):
                network = Autoencoder(pairs.shape[1], self.settings).to(self.device)
                error = learn_codes(network, torch.from_numpy(pairs).to(self.device), self.settings)
            self.learned.arrays.update(weights_of(network, "autoencoder"))
            self.learned.metrics["reconstruction_error"] = error
        features = self._features(self._network(pairs.shape[1]), pairs)
        self.learned.arrays.update(features=features, labels=np.asarray(examples.labels))
        self._classifier()

    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        (left, rows), (right, columns) = (
            self._vectors(data, CIRCRNA, circrnas),
            self._vectors(data, DISEASE, diseases),
        )
        network, predict = self._network(left.shape[1]), self._classifier()
        scores = np.empty((len(right), len(left)), np.float32)

        def fill(first: int) -> int:
            cells = np.arange(first, min(first + PAIRS_A_BLOCK, scores.size))
            pairs = np.stack([left[cells % len(left)], right[cells // len(left)]], axis=2)
            scores.flat[cells] = predict(self._features(network, pairs))
            return len(cells)

        threads = Parallel(torch.get_num_threads(), backend="threading", return_as="generator")
        with step("iCircDA-NEAE: distinct pairs", scores.size, quiet=scores.size < 10**6) as advance:
            for done in threads(map(delayed(fill), range(0, scores.size, PAIRS_A_BLOCK))):
                advance(done)
        return scores[columns].take(rows, axis=1).T

    def _vectors(self, data: Snapshot, kind: NodeType, ids: pd.Index) -> tuple[NDArray, NDArray]:
        """Distinct vectors, and each id's place among them."""
        rows = data.locate(kind, ids)
        if kind is CIRCRNA:  # those with neither a disease nor a profile are all alike, so one stands for all
            blank = ((data.matrix(CIRCRNA_DISEASE).sum(axis=1) + data.matrix(EXPRESSED_IN).sum(axis=1)) == 0)[
                rows
            ]
            rows[blank] = rows[blank][:1]
        distinct, places = np.unique(rows, return_inverse=True)
        references = data.locate(kind, self.learned.ids[kind.name])
        arrays = {
            name.partition(".")[2]: array
            for name, array in self.learned.arrays.items()
            if name.startswith(f"{kind.name}.")
        }
        return vectors(FUSIONS[kind](data, references), distinct, references, arrays, self.settings), places

    def _network(self, length: int) -> Autoencoder | None:
        if self.settings.autoencoder == "none":
            return None
        with seeded(self.seed):
            network = Autoencoder(length, self.settings)
        restore(network, "autoencoder", self.learned.arrays, self.device)
        return network

    @torch.no_grad()
    def _features(self, network: Autoencoder | None, pairs: NDArray) -> NDArray:
        if network is None:
            return pairs.reshape(len(pairs), -1)
        blocks = torch.from_numpy(pairs).to(self.device).split(PAIRS_AT_ONCE)
        return torch.cat([network(block) for block in blocks]).cpu().numpy()

    def _classifier(self) -> Predict:
        if self._grown is None or self._grown[0] is not self.learned:
            features, labels = self.learned.arrays["features"], self.learned.arrays["labels"]
            self._grown = self.learned, fit_classifier(features, labels, self.settings, self.seed)
        return self._grown[1]


def _with_negatives(data: Snapshot, random: np.random.Generator) -> LabelledPairs:
    """The reported pairs, and as many unreported ones among the same circRNAs and diseases."""
    reported = data.matrix(CIRCRNA_DISEASE).nonzero()
    drawn = unreported_pairs(*map(np.unique, reported), reported, len(reported[0]), random)
    rows, columns = (np.concatenate(ends) for ends in zip(reported, drawn, strict=True))
    labels = np.repeat([1, 0], [len(reported[0]), len(drawn[0])])
    return LabelledPairs(data.ids(CIRCRNA)[rows], data.ids(DISEASE)[columns], labels)
