"""A `Snapshot`: the graph as arrays, which is all that a model sees."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circkg.core.build import read_table, write_table
from circkg.core.columns import pair_keys, positions, whole
from circkg.core.errors import CircKGError, InputError
from circkg.core.hierarchy import known_pairs
from circkg.core.schema import (
    BINDS,
    CIRCRNA,
    CIRCRNA_DISEASE,
    CLAIM_RELATIONS,
    DISEASE,
    IS_A,
    MODEL_RELATIONS,
    NODE_TYPES,
    SOURCE,
    NodeType,
    Relation,
    TableType,
)
from circkg.core.storage import read_record, replacing, write_record


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Node tables, and edge tables whose `row` and `column` are positions in them.

    A relation with claims has a line for each claim: `row`, `column`, `source`, `pmid`, `effect`.
    """

    tables: Mapping[str, pa.Table]

    @classmethod
    def of(
        cls, table: Callable[[TableType], pa.Table], relations: Collection[Relation] = MODEL_RELATIONS
    ) -> Snapshot:
        """From a function that gives each table of the schema."""
        nodes = {kind.name: table(kind) for kind in NODE_TYPES}
        edges = {relation.name: _lines(relation, table(relation), nodes) for relation in relations}
        return cls(nodes | edges)

    def ids(self, kind: NodeType) -> pd.Index:
        return self._ids[kind.name]

    def nodes(self, kind: NodeType) -> pd.DataFrame:
        return self.tables[kind.name].to_pandas().set_index("id")

    def edges(self, relation: Relation) -> pd.DataFrame:
        return self.tables[relation.name].to_pandas()

    def locate(self, kind: NodeType, ids: Collection[str]) -> NDArray[np.intp]:
        """The positions of ids that the snapshot must hold."""
        wanted = pd.Index(ids)
        found = self.ids(kind).get_indexer(wanted)
        if (found < 0).any():
            raise CircKGError(f"The snapshot has no {kind.name} with the id {wanted[found < 0][0]}.")
        return found

    def matrix(self, relation: Relation) -> csr_array:
        """The 0/1 adjacency matrix, in the order of `ids`."""
        lines = self.tables[relation.name]
        shape = len(self.tables[relation.start.name]), len(self.tables[relation.end.name])
        cells = lines["row"].to_numpy(), lines["column"].to_numpy()
        matrix = csr_array((np.ones(len(lines), np.float32), cells), shape=shape)
        matrix.data[:] = 1
        return matrix

    def degrees(self, relation: Relation) -> tuple[NDArray[np.intp], ...]:
        """The number of lines at each start, and at each end."""
        if relation not in self._degrees:
            lines, ends = self.tables[relation.name], {"row": relation.start, "column": relation.end}
            self._degrees[relation] = tuple(
                np.bincount(lines[end].to_numpy(), minlength=len(self.tables[kind.name]))
                for end, kind in ends.items()
            )
        return self._degrees[relation]

    def pairs(self) -> pd.DataFrame:
        """The circRNA-disease claims by id: `circrna`, `disease` and `pmid`."""
        claims = self.edges(CIRCRNA_DISEASE)
        ends = {"circrna": self.ids(CIRCRNA)[claims["row"]], "disease": self.ids(DISEASE)[claims["column"]]}
        return pd.DataFrame({**ends, "pmid": claims["pmid"]})

    def known(self) -> csr_array:
        """circRNA x disease pairs that are no news: reported for the disease or for a subtype."""
        return known_pairs(self.matrix(CIRCRNA_DISEASE), self.matrix(IS_A))

    def known_among(self, circrnas: Collection[str], diseases: Collection[str]) -> csr_array:
        """The same, for these ids in their order."""
        return self.known()[self.locate(CIRCRNA, circrnas)][:, self.locate(DISEASE, diseases)]

    def holds(self, kind: NodeType, ids: Collection[str]) -> NDArray[np.bool_]:
        """By hash. pandas' `isin` would walk all the ids in Python."""
        return self.ids(kind).get_indexer(pd.Index(ids)) >= 0

    @property
    def catalogue(self) -> pd.Index:
        """The circRNAs that can be candidates."""
        return self.ids(CIRCRNA)[self.tables[CIRCRNA.name]["catalogue"].to_numpy()]

    @property
    def studied_diseases(self) -> pd.Index:
        """The diseases with a known circRNA."""
        return self.ids(DISEASE)[np.unique(self.tables[CIRCRNA_DISEASE.name]["column"])]

    @property
    def synthetic(self) -> bool:
        return any(self.tables[SOURCE.name]["synthetic"].to_pylist())

    @cached_property
    def fingerprint(self) -> str:
        """A checksum of the content. Renaming or re-saving a source file does not change it."""
        checksum = hashlib.sha256()
        for name, table in sorted(self.tables.items()):
            if name != SOURCE.name:
                for batch in table.combine_chunks().to_batches():
                    checksum.update(batch.serialize())
        return checksum.hexdigest()[:20]

    def before(self, pmid: int) -> Snapshot:
        """Without the claims of this paper and later ones, in every source. Undated claims stay."""
        return self.keeping(pc.field("pmid") < pmid, CLAIM_RELATIONS)

    def without(
        self,
        *,
        pairs: Collection[tuple[str, str]] = (),
        papers: Collection[int] = (),
        sources: Collection[str] = (),
    ) -> Snapshot:
        """Without these (circRNA id, disease id) pairs, these papers' claims and these sources' edges."""
        view = self
        if len(pairs):
            circrnas, diseases = zip(*pairs, strict=True)
            hidden = pair_keys(self.locate(CIRCRNA, circrnas), self.locate(DISEASE, diseases))
            claims = self.tables[CIRCRNA_DISEASE.name]
            held = pair_keys(claims["row"].to_numpy(), claims["column"].to_numpy())
            view = view.keeping(~np.isin(held, hidden), [CIRCRNA_DISEASE])
        if len(papers):
            view = view.keeping(~pc.field("pmid").isin(list(papers)), CLAIM_RELATIONS)
        if len(sources):
            sourced = [relation for relation in MODEL_RELATIONS if relation is not BINDS]
            view = view.keeping(~pc.field("source").isin(list(sources)), sourced)
        if "circbank" in sources:
            view = view.keeping(pc.scalar(False), [BINDS])
        return view

    def keeping(self, wanted: pc.Expression | NDArray[np.bool_], relations: list[Relation]) -> Snapshot:
        """With only the wanted lines of these relations."""
        kept = {relation.name: self.tables[relation.name].filter(wanted) for relation in relations}
        return replace(self, tables={**self.tables, **kept})

    def with_table(self, kind: TableType, table: pa.Table) -> Snapshot:
        return replace(self, tables={**self.tables, kind.name: table})

    def with_rows(self, kind: TableType, rows: pd.DataFrame) -> Snapshot:
        """With more nodes or lines, after those that it has. A column that `rows` lacks is null."""
        held = self.tables[kind.name]
        added = pa.Table.from_pandas(
            rows.reindex(columns=held.column_names).astype(object), held.schema, False
        )
        return self.with_table(kind, pa.concat_tables([held, added.replace_schema_metadata()]))

    def with_circrnas(self, loci: pd.DataFrame) -> Snapshot:
        """With more circRNAs, outside the catalogue. `loci` has `id` and any `CircRNA` properties."""
        taken = loci["id"][self.holds(CIRCRNA, loci["id"]) | loci["id"].duplicated()]
        if len(taken):
            raise CircKGError(f"The circRNA id {taken.iloc[0]} is already in use.")
        defaults = {"name": loci["id"], "aliases": [[]] * len(loci)}
        missing = {name: value for name, value in defaults.items() if name not in loci}
        return self.with_rows(CIRCRNA, loci.assign(**missing, catalogue=False))

    def save(self, folder: Path) -> None:
        """Write a new folder of Arrow files."""
        with replacing(folder) as draft:
            write_record(draft / "snapshot.json", {"tables": list(self.tables)})
            for name, table in self.tables.items():
                write_table(table, draft / f"{name}.arrow")

    @classmethod
    def load(cls, folder: Path) -> Snapshot:
        record = read_record(folder / "snapshot.json")
        if not record:
            raise InputError(folder, "holds no snapshot")
        return cls({name: read_table(folder / f"{name}.arrow") for name in record["tables"]})

    @cached_property
    def _degrees(self) -> dict[Relation, tuple[NDArray[np.intp], ...]]:
        return {}

    @cached_property
    def _ids(self) -> dict[str, pd.Index]:
        return {kind.name: pd.Index(self.tables[kind.name]["id"].to_pandas()) for kind in NODE_TYPES}


def _lines(relation: Relation, edges: pa.Table, nodes: Mapping[str, pa.Table]) -> pa.Table:
    cells = {
        "row": positions(edges["start"], nodes[relation.start.name]["id"]),
        "column": positions(edges["end"], nodes[relation.end.name]["id"]),
    }
    if not relation.has_claims:
        return pa.table(cells | {name: edges[name] for name in relation.properties})
    edge = pc.list_parent_indices(whole(edges["claim_sources"])).to_numpy()
    claims = {name: pc.list_flatten(edges[f"claim_{name}s"]) for name in ("source", "pmid", "effect")}
    return pa.table({name: cell[edge] for name, cell in cells.items()} | claims)
