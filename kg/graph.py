"""The graph in Neo4j, as the rest of circkg sees it."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from circkg.core.build import Build, read_table, write_table
from circkg.core.errors import CircKGError
from circkg.core.run import Run
from circkg.core.schema import MODEL_RELATIONS, NODE_TYPES, PREDICTED, Relation, TableType
from circkg.core.snapshot import Snapshot
from circkg.core.storage import keep_only, replacing
from circkg.core.threads import collector_paused, in_threads
from circkg.kg import load, publish, readonly
from circkg.kg.address import Address
from circkg.kg.connection import Connection
from circkg.kg.export import Exporter
from circkg.kg.readers import between_commits
from circkg.kg.state import READY, State, check_owner, counts, read_state


class Graph:
    def __init__(self, address: Address, workspace: str) -> None:
        self._connection, self._workspace = Connection(address), workspace

    def close(self) -> None:
        self._connection.close()

    def state(self) -> State | None:
        return read_state(self._connection)

    def check_writable(self) -> None:
        check_owner(self.state(), self._workspace)

    def apply(self, new: Build) -> load.Changes:
        """The graph itself records the build that it holds, so the caller need not."""
        return load.apply(self._connection, new, self._workspace)

    def snapshot(self, cache: Path, relations: Collection[Relation] = MODEL_RELATIONS) -> Snapshot:
        """Read from Neo4j. A table is exported again only when its build or its count has changed."""
        state, held = self._whole_state(), counts(self._connection)
        exporter = Exporter(self._connection)
        paths = {name: cache / f"{digest}-{held[name]}.arrow" for name, (digest, _) in state.tables.items()}

        def table(kind: TableType) -> pa.Table:
            if paths[kind.name].exists():
                return read_table(paths[kind.name])
            exported = exporter.table(kind, held[kind.name])
            if self._whole_state() != state:
                raise CircKGError("The graph changed during the export. Run the command again.")
            with replacing(paths[kind.name]) as draft:
                write_table(exported, draft)
            return exported

        # The largest first, so that the others are converted while the server is busy with it.
        kinds: list[TableType] = [*NODE_TYPES, *relations]
        kinds.sort(key=lambda kind: -held[kind.name])
        with collector_paused():
            snapshot = Snapshot.of(
                dict(zip(kinds, in_threads(table, kinds), strict=True)).__getitem__, relations
            )
        keep_only(cache, paths.values())
        return snapshot

    def publish(self, run: Run, edges: pa.Table) -> bool:
        check_owner(self._whole_state(), self._workspace)
        return publish.publish(self._connection, run, edges)

    def predictions(self) -> pa.Table:
        """Every model's published edges."""
        exporter = Exporter(self._connection)
        tables = [exporter.table(PREDICTED, publish.MAX_EDGES, run["model"]) for run in self.runs()]
        return pa.concat_tables([PREDICTED.schema.empty_table(), *tables])

    def runs(self) -> list[dict[str, Any]]:
        return publish.model_runs(self._connection)

    def read(self, cypher: str, params: Mapping[str, object], limits: readonly.Limits) -> readonly.Rows:
        return between_commits(
            self._connection, lambda: readonly.read(self._connection, cypher, params, limits)
        )

    def _whole_state(self) -> State:
        state = self.state()
        if state is None:
            raise CircKGError("The graph is empty. Load it with `circkg ingest` or `circkg run`.")
        if state.state != READY:
            raise CircKGError("The graph is half-loaded. `circkg ingest` finishes the job.")
        return state
