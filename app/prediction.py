"""Ranked candidates from a saved run, with no Neo4j."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from circkg.annotation import Annotator
from circkg.choosing import node_named
from circkg.core.errors import CircKGError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, EXPRESSED_IN, GENE, HOSTS, IS_A, NodeType
from circkg.core.snapshot import Snapshot
from circkg.ingested import Ingested
from circkg.models.features.molecules import hosts
from circkg.models.literature import newest_paper, paper_counts
from circkg.models.outlook import GENERIC_SHARE, measured_accuracy
from circkg.ranking import Known, Ranking, exact
from circkg.runs.store import Runs

ORDERS = ("score", "specific")
TOP = 100


class Predictor:
    """What is known comes from the last ingest, which can be newer than the run, unless the run is named."""

    def __init__(self, ingested: Ingested, model: str | None, run: str | None = None) -> None:
        self._resolver, self.saved = ingested.resolver(), Runs(ingested.workspace).of(model, run)
        relations = [CIRCRNA_DISEASE, IS_A, HOSTS, EXPRESSED_IN]
        self._data = self.saved.trained_on if run else Snapshot.of(ingested.build.table, relations)
        self._known = Known(self._data, self.saved.catalogue)
        self._annotator, self._hosts = Annotator(self._data, self.saved.run.metrics), hosts(self._data)

    def predict(
        self,
        disease: str | None,
        circrna: str | None,
        top: int,
        sort: str = "score",
        unreported: bool = False,
        detected: bool = False,
        *,
        with_outlook: bool = True,
    ) -> pd.DataFrame:
        if not disease and not circrna:
            raise CircKGError("Name a disease, a circRNA or both.")
        if sort not in ORDERS:
            raise CircKGError(f"--sort takes {' or '.join(ORDERS)}; not {sort!r}.")
        if circrna and (unreported or detected):
            raise CircKGError(
                "A filter chooses among a disease's circRNAs, so it does not go with --circrna."
            )
        disease = disease and node_named(self._resolver, self._data, DISEASE, disease)
        circrna = circrna and node_named(self._resolver, self._data, CIRCRNA, circrna)
        about: dict[str, object] = {
            "run": self.saved.run.id,
            "newest_pmid": newest_paper(self._data),
            "horizon_papers": self._annotator.horizon,
        }
        if circrna:
            lines = self._pair(circrna, disease) if disease else self._diseases_of(circrna, top)
            general = self.saved.general_of(pd.Index([circrna])).repeat(len(lines["rank"]))
        else:
            assert disease
            scores, excluded = self.saved.of_disease(disease), self._known.excluded(disease)
            about |= self._outlook(disease, scores, excluded) if with_outlook else {}
            if unreported:
                excluded |= self._annotator.papers[self._known.rows] > 0
            if detected:
                excluded |= ~self._detected
            lines = Ranking.of(
                scores - self.saved.general if sort == "specific" else scores, excluded, top
            ).lines(slice(top))
            places = lines.pop("position")
            lines |= {
                "row": self._known.rows[places],
                "column": self._data.locate(DISEASE, [disease]).repeat(len(places)),
                "score": exact(scores[places]),
            }
            general = self.saved.general[places]
        table = self._table(lines, general)
        table.attrs = about
        return table

    def _diseases_of(self, circrna: str, top: int) -> dict[str, NDArray]:
        """The general part is the same for each disease, so both orders are one."""
        diseases = self.saved.diseases
        lines = Ranking.of(self.saved.of_circrna(circrna), self._known.among([circrna], diseases)[0]).lines(
            slice(top)
        )
        columns = self._data.locate(DISEASE, diseases[lines.pop("position")])
        return lines | {"row": self._data.locate(CIRCRNA, [circrna]).repeat(len(columns)), "column": columns}

    def _pair(self, circrna: str, disease: str) -> dict[str, NDArray]:
        """The rank is among the disease's candidates; a pair that is not one of them has none."""
        scores, ends = self.saved.of_disease(disease), (pd.Index([circrna]), pd.Index([disease]))
        known, position = self._known.among(*ends)[0], self.saved.catalogue.get_indexer(ends[0])
        if position[0] >= 0 and not known[0]:
            ranking = Ranking.of(scores, self._known.excluded(disease))
            line = ranking.lines(np.flatnonzero(ranking.order == position))
            del line["position"]
        else:
            score = scores[position] if position[0] >= 0 else self.saved.from_model(*ends)[0]
            line = {"score": exact(score), "rank": pd.array([None], "Int64"), "tied": np.zeros(1, bool)}
        return line | {
            "row": self._data.locate(CIRCRNA, ends[0]),
            "column": self._data.locate(DISEASE, ends[1]),
            "known": known,
        }

    def _outlook(self, disease: str, scores: NDArray, excluded: NDArray) -> dict[str, object]:
        papers = int(self._disease_papers.get(disease, 0))
        own, anyones = (Ranking.of(each, excluded, TOP).order[:TOP] for each in (scores, self.saved.general))
        shared = float(np.isin(own, anyones).mean()) if len(own) else 0
        accuracy = measured_accuracy(self.saved.run.metrics, papers)
        return {
            "disease_papers": papers,
            **accuracy,
            "generic_share": shared,
            "generic": shared >= GENERIC_SHARE,
        }

    def _table(self, lines: dict[str, NDArray], general: NDArray) -> pd.DataFrame:
        def cells(kind: NodeType, name: str, places: NDArray) -> pd.Series:
            return self._data.tables[kind.name][name].take(pa.array(places, mask=places < 0)).to_pandas()

        rows, columns = lines.pop("row"), lines.pop("column")
        named = {
            "rank": lines.pop("rank"),
            "circrna_id": cells(CIRCRNA, "id", rows),
            "circrna": cells(CIRCRNA, "name", rows),
            "host_gene": cells(GENE, "name", self._hosts[rows]),
            "disease_id": cells(DISEASE, "id", columns),
            "disease": cells(DISEASE, "name", columns),
        }
        beside = self._annotator.beside(rows, columns, lines["score"], general)
        # A pair that is reported has no chance of being so later.
        beside["probability"] = np.where(lines.get("known", False), np.nan, beside["probability"])
        return pd.DataFrame(named | lines | beside | {"model": self.saved.run.model})

    @cached_property
    def _disease_papers(self) -> dict[str, int]:
        return paper_counts(self._data, "disease").to_dict()

    @cached_property
    def _detected(self) -> NDArray[np.bool_]:
        return (self._data.matrix(EXPRESSED_IN).sum(axis=1) > 0)[self._known.rows]
