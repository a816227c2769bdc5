"""SAAED: two Entity Relation Networks, their general embeddings, and a Pseudo-Siamese network."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from torch import Tensor

from circkg.core.columns import pair_keys
from circkg.core.schema import (
    BINDS,
    CIRCRNA,
    CIRCRNA_DISEASE,
    DISEASE,
    DRUG_DISEASE,
    GENE_DISEASE,
    MIRNA_DISEASE,
    NodeType,
)
from circkg.core.snapshot import Snapshot
from circkg.models.base import LabelledPairs, Learned, Scores
from circkg.models.device import choose_device
from circkg.models.saaed.general_embedding import GeneralEmbedding, as_input, learn_general_embedding
from circkg.models.saaed.relation_network import learn_embeddings
from circkg.models.saaed.settings import SaaedSettings
from circkg.models.saaed.siamese import PseudoSiamese
from circkg.models.sparse import distinct_rows, with_columns
from circkg.models.training import minimise, restore, seeded, weights_of

PAIRS_A_STEP = 256
# lncRNAs are genes, so the gene block holds the paper's lncRNA block too.
BLOCKS = {CIRCRNA: (CIRCRNA_DISEASE, BINDS), DISEASE: (GENE_DISEASE, MIRNA_DISEASE, DRUG_DISEASE)}


def association_rows(data: Snapshot, kind: NodeType) -> tuple[csr_array, pd.Index]:
    """[diseases | miRNAs] for circRNAs, [genes and lncRNAs | miRNAs | drugs] for diseases; and the columns' ids."""
    blocks = [
        data.matrix(relation) if kind is CIRCRNA else data.matrix(relation).T for relation in BLOCKS[kind]
    ]
    first, *others = (
        data.ids(relation.end if kind is CIRCRNA else relation.start) for relation in BLOCKS[kind]
    )
    return csr_array(hstack(blocks, format="csr")), first.append(others)


class Saaed:
    threshold = 0.0

    def __init__(self, settings: SaaedSettings, seed: int, device: str) -> None:
        self.settings, self.seed, self.device = settings, seed, choose_device(device)
        self.learned = Learned()

    def fit(self, data: Snapshot, examples: LabelledPairs | None = None) -> None:
        self.learned, random = Learned(), np.random.default_rng(self.seed)
        if examples is None:
            rows, columns = data.matrix(CIRCRNA_DISEASE).nonzero()
        else:
            rows, columns = data.locate(CIRCRNA, examples.circrnas), data.locate(DISEASE, examples.diseases)
        reported = data.matrix(CIRCRNA_DISEASE).nonzero()
        # Negatives come from the catalogue at large too, or nothing would tell the network what those score.
        unreported = random.permutation(data.locate(CIRCRNA, data.catalogue))[
            : self.settings.unlinked_entities
        ]
        pools = np.union1d(rows, unreported), np.unique(columns)
        with seeded(self.seed):
            circrnas = self._fit_side(data, CIRCRNA, np.unique(reported[0]), pools[0], random)
            diseases = self._fit_side(data, DISEASE, np.unique(reported[1]), pools[1], random)
            pairs = [np.searchsorted(pool, side) for pool, side in zip(pools, (rows, columns), strict=True)]
            self._fit_pairs(circrnas, diseases, pairs, examples, random)

    @torch.no_grad()
    def score(self, data: Snapshot, circrnas: pd.Index, diseases: pd.Index) -> Scores:
        with seeded(self.seed):
            network = PseudoSiamese(self.settings)
            restore(network, "pairs", self.learned.arrays, self.device)
            distinct_circrnas, rows = self._embed(data, CIRCRNA, circrnas)
            distinct_diseases, columns = self._embed(data, DISEASE, diseases)
        scores = network.log_odds(distinct_circrnas, distinct_diseases[columns]).cpu().numpy()
        return scores.take(rows, axis=1).T

    def _fit_side(
        self, data: Snapshot, kind: NodeType, linked: NDArray, wanted: NDArray, random: np.random.Generator
    ) -> Tensor:
        """Learn to embed one kind of entity, and return the embeddings of those `wanted`."""
        rows, column_ids = association_rows(data, kind)
        unlinked = np.setdiff1d(np.flatnonzero(np.diff(rows.indptr)), linked)
        entities = np.concatenate([linked, random.permutation(unlinked)[: self.settings.unlinked_entities]])
        # An empty row too, or its embedding would be whatever the network's biases happen to give.
        target = csr_array(rows[entities], shape=(len(entities), rows.shape[1]))
        target.resize(len(entities) + 1, rows.shape[1])
        used = np.unique(target.indices)
        target = target[:, used]

        width = self.settings.width
        blocks = [(target, width)]
        if kind is CIRCRNA and (for_mirnas := int(width * self.settings.mirna_share)):
            is_disease = used < len(data.ids(DISEASE))
            blocks = [(target[:, is_disease], width - for_mirnas), (target[:, ~is_disease], for_mirnas)]
        tables, errors = zip(*(self._fit_block(kind, *block) for block in blocks), strict=True)
        table, error = torch.cat(tables, dim=1), sum(errors) / max(target.nnz, 1)
        label = f"SAAED: the general {kind.name} embedding"
        general = learn_general_embedding(label, target, table, self.settings, self.device)
        self.learned.arrays.update(
            weights_of(general, kind.name), **{kind.name: table[: len(linked)].cpu().numpy()}
        )
        self.learned.ids[kind.name] = data.ids(kind)[linked].tolist()
        self.learned.ids[f"{kind.name} columns"] = column_ids[used].tolist()
        self.learned.metrics[f"{kind.name.lower()}_reconstruction_error"] = error
        embeddings, places = self._embed(data, kind, data.ids(kind)[wanted])
        return embeddings[places]

    def _fit_block(self, kind: NodeType, target: csr_array, width: int) -> tuple[Tensor, float]:
        """Equal circRNAs are fitted once. Diseases are not, or all without side information would be one."""
        first, places = distinct_rows(target) if kind is CIRCRNA else (np.arange(target.shape[0]),) * 2
        label = f"SAAED: embedding each {kind.name}"
        table, error = learn_embeddings(label, target[first], width, self.settings, self.device)
        table = table[places] - table[places].mean(dim=0)
        return table / table.std(dim=0).mean().clamp(min=1e-6), error * target.nnz / max(target[first].nnz, 1)

    def _fit_pairs(
        self,
        circrnas: Tensor,
        diseases: Tensor,
        pairs: list[NDArray],
        examples: LabelledPairs | None,
        random: np.random.Generator,
    ) -> None:
        settings, network = self.settings, PseudoSiamese(self.settings).to(self.device)
        given = np.stack([*pairs, np.ones(len(pairs[0]), int) if examples is None else examples.labels])

        def epoch() -> Iterator[Tensor]:
            sample = given
            if examples is None:  # as many uniform negatives as positives, drawn afresh
                rows, columns = (
                    random.integers(len(side), size=given.shape[1]) for side in (circrnas, diseases)
                )
                unreported = ~np.isin(pair_keys(rows, columns), pair_keys(*pairs))
                sample = np.hstack([given, np.stack([rows, columns, np.zeros_like(rows)])[:, unreported]])
            shuffled = torch.from_numpy(random.permutation(sample, axis=1)).to(self.device)
            for row, column, label in shuffled.split(PAIRS_A_STEP, dim=1):
                noise = settings.noise * torch.randn(2, len(row), settings.width).to(self.device)
                yield (
                    network(circrnas[row] + noise[0], diseases[column] + noise[1]) - label
                ).square().sum() / sample.shape[1]

        steps = math.ceil(given.shape[1] * (2 if examples is None else 1) / PAIRS_A_STEP)
        epochs = min(settings.pair_epochs, math.ceil(settings.pair_steps / steps))
        # Noise makes the loss too rough for the rule that stops the embeddings.
        error = minimise(
            "SAAED: pairs",
            network,
            epoch,
            settings.pair_learning_rate,
            epochs,
            0,
            anneal=bool(settings.noise),
        )
        self.learned.arrays.update(weights_of(network, "pairs"))
        self.learned.metrics["pair_training_error"] = error

    @torch.no_grad()
    def _embed(self, data: Snapshot, kind: NodeType, ids: pd.Index) -> tuple[Tensor, NDArray]:
        """Distinct embeddings, and each id's place among them. Unseen entities with equal rows share one."""
        trained = pd.Index(self.learned.ids[kind.name]).get_indexer(ids)
        rows, column_ids = association_rows(data, kind)
        columns = pd.Index(self.learned.ids[f"{kind.name} columns"], dtype="str")
        unseen = with_columns(rows[data.locate(kind, ids[trained < 0])], column_ids, columns)
        first, kind_of_row = distinct_rows(unseen)
        general = GeneralEmbedding(len(columns), self.settings.width)
        restore(general, kind.name, self.learned.arrays, self.device)
        table = torch.from_numpy(self.learned.arrays[kind.name][trained[trained >= 0]]).to(self.device)
        places = np.empty(len(ids), np.intp)
        places[trained >= 0], places[trained < 0] = np.arange(len(table)), len(table) + kind_of_row
        return torch.cat([table, general(as_input(unseen[first], self.device))]), places
