"""What the literature up to some paper says of circRNAs, of diseases and of their pairs."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from circkg.core.columns import whole
from circkg.core.schema import (
    BINDS,
    CIRCRNA,
    CIRCRNA_DISEASE,
    DISEASE,
    DRUG_DISEASE,
    GENE,
    GENE_DISEASE,
    IS_A,
    MATURES_TO,
    MIRNA_DISEASE,
)
from circkg.core.snapshot import Snapshot
from circkg.models.features.base import Columns, PairFeatures, group_totals
from circkg.models.features.molecules import hosts
from circkg.models.similarity import ratio

# How fast a paper's weight falls with the share of papers that came after it.
RECENT, VERY_RECENT = 0.3, 0.08
NEOPLASMS = "C04"


class Evidence:
    def __init__(self, data: Snapshot) -> None:
        self.data, self.hosts = data, hosts(data)
        claims = (
            data.tables[CIRCRNA_DISEASE.name].select(["row", "column", "pmid"]).to_pandas().drop_duplicates()
        )
        self._rows, self._columns = claims["row"].to_numpy(), claims["column"].to_numpy()
        papers, paper = np.unique(claims["pmid"], return_inverse=True)
        self._age = 1 - (paper + 1) / max(len(papers), 1)
        # A paper that lists many circRNAs says little of each.
        self._weight = 1 / np.bincount(paper)[paper]
        self.studied = np.unique(self._columns)
        self._shape = len(data.tables[CIRCRNA.name]), len(data.tables[DISEASE.name])
        self._listed = data.tables[CIRCRNA.name]["catalogue"].to_numpy()
        self._side = {
            relation: csr_array(data.matrix(relation).T)
            for relation in (GENE_DISEASE, MIRNA_DISEASE, DRUG_DISEASE)
        }

    def of_circrnas(self) -> Columns:
        def total(weights: NDArray | None) -> NDArray:
            return np.bincount(self._rows, weights, self._shape[0])

        reports, cancer = total(None), self._is_cancer[self._columns]
        on_host = group_totals(self.hosts, reports)
        unresolved = group_totals(self.hosts, reports * ~self._listed)
        links = self._side[GENE_DISEASE]
        return {
            "earlier reports: any": reports > 0,
            "earlier reports: all": np.log1p(reports),
            "earlier reports: focused": np.log1p(total(self._weight)),
            "earlier reports: recent": np.log1p(3 * total(self._recency(RECENT) * np.sqrt(self._weight))),
            "earlier reports: very recent": np.log1p(3 * total(self._recency(VERY_RECENT))),
            "earlier reports: in cancers": np.log1p(total(cancer * 1.0)),
            "earlier reports: diseases": np.log1p(self.data.matrix(CIRCRNA_DISEASE).sum(axis=1)),
            "host gene: other isoforms' reports": np.log1p(
                (on_host - unresolved - reports * self._listed).clip(min=0)
            ),
            "host gene: unresolved reports": np.log1p(unresolved),
            "host gene: diseases": np.log1p(np.append(links.sum(axis=0), 0))[self.hosts],
            "host gene: cancers": np.log1p(np.append(self._is_cancer @ links, 0))[self.hosts],
        }

    def of_diseases(self) -> Columns:
        def share(weights: NDArray) -> NDArray:
            """The logarithm of a share, so that a longer literature gives the same figures."""
            return np.log(np.bincount(self._columns, weights, self._shape[1]) / (weights.sum() or 1) + 1e-3)

        unstudied = ~np.isin(np.arange(self._shape[1]), self.studied)
        degrees = {
            "genes": self._side[GENE_DISEASE].sum(axis=1),
            "lncRNAs": self._side[GENE_DISEASE] @ self.data.tables[GENE.name]["lncrna"].to_numpy(),
            "miRNAs": self._side[MIRNA_DISEASE].sum(axis=1),
            "drugs": self._side[DRUG_DISEASE].sum(axis=1),
        }
        return {
            "disease's literature: any": ~unstudied,
            "disease's literature: pairs": share(np.ones(len(self._rows))),
            "disease's literature: papers": share(self._weight),
            "disease's literature: recent": share(self._weight * self._recency(RECENT)),
            "disease's literature: very recent": share(self._weight * self._recency(VERY_RECENT)),
            "disease's other links: miRNAs": np.log1p(degrees["miRNAs"]),
            # Once a disease has circRNA papers, they say more than these do.
            **{
                f"disease's other links: {name}, if unstudied": np.log1p(count) * unstudied
                for name, count in degrees.items()
            },
            "disease's kind: cancer": self._is_cancer,
        }

    def of_pairs(self, circrnas: NDArray, diseases: NDArray) -> list[PairFeatures]:
        reports = csr_array((np.sqrt(self._weight), (self._rows, self._columns)), shape=self._shape)
        kernels = self._kernels(diseases)
        reported, index = np.unique(
            np.where(reports.sum(axis=1)[circrnas] > 0, circrnas, -1), return_inverse=True
        )
        own = _rows_of(reports, reported)[:, self.studied].sqrt()
        found = [
            PairFeatures(
                index,
                {f"its other diseases: {name}": np.log1p(own @ kernel) for name, kernel in kernels.items()},
            )
        ]

        genes, index = np.unique(self.hosts[circrnas], return_inverse=True)
        hosted = np.flatnonzero(self.hosts >= 0)
        members = csr_array(
            (np.ones(len(hosted)), (self.hosts[hosted], hosted)),
            shape=(len(self.data.tables[GENE.name]), self._shape[0]),
        )
        family = _rows_of(members, genes)
        links = _rows_of(csr_array(self._side[GENE_DISEASE].T), genes)
        is_a = self.data.matrix(IS_A)
        near = ((is_a + is_a.T)[diseases]).T
        tables = {
            "host gene in this disease: isoforms": np.log1p((family @ reports)[:, diseases].toarray()),
            "host gene in this disease: linked": links[:, diseases].toarray(),
            "host gene in this disease: linked to a parent or subtype": np.log1p((links @ near).toarray()),
        }
        found.append(PairFeatures(index, tables))
        if len(self.data.tables[BINDS.name]):
            found.append(
                PairFeatures(np.arange(len(circrnas)), {"miRNAs: paths": self._paths(circrnas, diseases)})
            )
        return found

    def _kernels(self, diseases: NDArray) -> Columns:
        """Studied diseases x these diseases, 0 from a disease to itself."""
        kernels = {
            "by their genes, miRNAs and drugs": _cosines(*self._rare_links, self.studied, diseases),
            "cancers": np.outer(self._is_cancer[self.studied], self._is_cancer[diseases]),
            "other than cancers": np.outer(~self._is_cancer[self.studied], ~self._is_cancer[diseases]),
        }
        return {name: kernel * (self.studied[:, None] != diseases) for name, kernel in kernels.items()}

    def _paths(self, circrnas: NDArray, diseases: NDArray) -> NDArray:
        """circRNA-miRNA-disease paths, weighted by degree, against what shuffled bindings would give."""
        (binds, degrees), links = self._bindings, self._side[MIRNA_DISEASE][diseases]
        weights = ((links + links @ self.data.matrix(MATURES_TO)) > 0).toarray().T * degrees.clip(min=1)[
            :, None
        ] ** -0.5
        theirs = binds[circrnas]
        expected = np.outer(theirs.sum(axis=1), degrees @ weights / degrees.sum())
        typical = np.mean(degrees[degrees > 0] ** -0.5)
        return np.log((theirs @ weights + typical) / (expected + typical), dtype=np.float32)

    def _recency(self, scale: float) -> NDArray:
        return np.exp(-self._age / scale)

    @cached_property
    def _bindings(self) -> tuple[csr_array, NDArray]:
        """With each miRNA's degree."""
        binds = self.data.matrix(BINDS)
        return binds, binds.sum(axis=0)

    @cached_property
    def _rare_links(self) -> tuple[csr_array, NDArray]:
        """Each disease's genes, miRNAs and drugs, weighted by their rarity, and the length of that row."""
        links = csr_array(hstack(list(self._side.values()), format="csr"))
        links = csr_array(links * np.log(links.shape[0] / links.sum(axis=0).clip(min=1)))
        return links, np.sqrt((links * links).sum(axis=1))

    @cached_property
    def _is_cancer(self) -> NDArray[np.bool_]:
        trees = whole(self.data.tables[DISEASE.name]["tree_numbers"])
        owners = pc.list_parent_indices(trees).filter(pc.starts_with(pc.list_flatten(trees), NEOPLASMS))
        marked = np.bincount(owners, minlength=len(trees)) > 0
        return marked | (~trees.is_valid().to_numpy(False) & (self.data.matrix(IS_A) @ marked > 0))


def _rows_of(matrix: csr_array, rows: NDArray) -> csr_array:
    """An empty row for -1."""
    held = np.flatnonzero(rows >= 0)
    return (
        csr_array((np.ones(len(held), np.float32), (held, rows[held])), shape=(len(rows), matrix.shape[0]))
        @ matrix
    )


def _cosines(matrix: csr_array, lengths: NDArray, rows: NDArray, columns: NDArray) -> NDArray:
    return ratio((matrix[rows] @ matrix[columns].T).toarray(), np.outer(lengths[rows], lengths[columns]))
