"""A `Build`: every node and edge table that the graph should hold, each named by its content."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import feather

from circkg.core.columns import distinct, pair_keys, positions
from circkg.core.schema import NodeType, TableType
from circkg.core.storage import digest, file_sha256, keep_only, read_record, scratch, settle, write_record


def canonical(kind: TableType, table: pa.Table) -> pa.Table:
    """The table with the schema's columns, sorted by key, so that equal content gives equal bytes."""
    if isinstance(kind, NodeType):
        return table.select(kind.schema.names).cast(kind.schema).sort_by("id").combine_chunks()
    ids = [distinct(table[key]) for key in kind.keys]
    codes = [positions(table[key], among) for key, among in zip(kind.keys, ids, strict=True)]
    order = np.argsort(pair_keys(*codes), kind="stable")
    ends = [
        pa.DictionaryArray.from_arrays(code[order], among) for code, among in zip(codes, ids, strict=True)
    ]
    values = [table[name].cast(type_).take(order) for name, type_ in kind.properties.items()]
    return pa.Table.from_arrays([*ends, *values], schema=kind.schema).combine_chunks()


def write_table(table: pa.Table, path: Path) -> None:
    feather.write_feather(table, path, compression="lz4", chunksize=max(len(table), 1))


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pa.memory_map(str(path)) as source:
        names = pa.ipc.open_file(source).schema.names
        options = pa.ipc.IpcReadOptions(included_fields=[names.index(name) for name in columns or []])
        return pa.ipc.open_file(source, options=options).read_all()


@dataclass(frozen=True)
class TableStore:
    """A folder of tables, each filed under the checksum of its bytes."""

    folder: Path

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.arrow"

    def put(self, table: pa.Table) -> str:
        with scratch(self.folder) as draft:
            write_table(table, draft)
            name = file_sha256(draft)[:20]
            settle(draft, self.path(name))
        return name

    def made_from(self, inputs: str, make: Callable[[], pa.Table]) -> str:
        """Like `put`, but `make` is not called where the last table made this way had the same inputs."""
        last = read_record(self._recipe)
        if last.get("inputs") != inputs or not self.path(last["table"]).exists():
            last = {"inputs": inputs, "table": self.put(make())}
            write_record(self._recipe, last)
        return last["table"]

    def keep_only(self, names: Iterable[str]) -> None:
        keep_only(self.folder, [self._recipe, *map(self.path, names)])

    @property
    def _recipe(self) -> Path:
        return self.folder / "recipe.json"


@dataclass(frozen=True)
class Build:
    store: TableStore
    digests: Mapping[str, str]

    @property
    def id(self) -> str:
        return digest(dict(self.digests))

    def table(self, kind: TableType, columns: list[str] | None = None) -> pa.Table:
        return read_table(self.store.path(self.digests[kind.name]), columns)
