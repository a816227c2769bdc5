"""A whole `Build` as input for Neo4j's offline importer, which fills an empty store several times faster."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from circkg.core.build import Build
from circkg.core.columns import positions
from circkg.core.schema import FLAG, INTEGER, NODE_TYPES, NUMBER, RELATIONS, TABLE_TYPES, TEXT
from circkg.kg.load import Changes
from circkg.kg.server.offline import import_store
from circkg.kg.server.private import PrivateServer
from circkg.kg.state import IMPORTED, LOADING, STATE_ID, State, state_properties

# Below this, starting the importer takes longer than it saves.
MIN_ROWS = 200_000
LIST_SEPARATOR = "\x1f"
TYPE_NAMES = {TEXT: "string", INTEGER: "long", NUMBER: "double", FLAG: "boolean"}


class UnfitTextError(Exception):
    """Text that the importer's files cannot carry unchanged."""


def import_build(
    server: PrivateServer, build: Build, workspace: str, min_rows: int = MIN_ROWS
) -> Changes | None:
    """Nothing where the build is better left to `Graph.apply`, which must follow in either case."""
    if not server.is_new:
        return None
    sizes = {kind.name: len(build.table(kind, [kind.keys[0]])) for kind in TABLE_TYPES}
    with suppress(UnfitTextError):
        if sum(sizes.values()) >= min_rows and import_store(
            server, partial(_write_files, build, workspace, sizes)
        ):
            return Changes({name: (size, 0, 0) for name, size in sizes.items() if size})
    return None


def _write_files(build: Build, workspace: str, sizes: Mapping[str, int], folder: Path) -> list[str]:
    """Returns the importer's arguments. Node numbers are ours, so it need not map ids."""
    folder.mkdir()
    arguments = ["--id-type=actual", "--strict=true", "--array-delimiter=U+001F"]
    first_number, ids, nodes = {}, {}, 0
    for kind in NODE_TYPES:
        table = build.table(kind)
        first_number[kind], ids[kind] = nodes, table["id"]
        labels = pa.repeat(kind.name, len(table))
        for flag, label in kind.labels.items():
            labels = pc.if_else(
                table[flag], pc.binary_join_element_wise(labels, label, LIST_SEPARATOR), labels
            )
        keys = {":ID": np.arange(nodes, nodes + len(table)), ":LABEL": labels}
        arguments.append(f"--nodes={_write(folder / kind.name, keys, table.drop_columns(list(kind.labels)))}")
        nodes += len(table)
    for relation in RELATIONS:
        table = build.table(relation)
        ends = {":START_ID": ("start", relation.start), ":END_ID": ("end", relation.end)}
        keys = {
            name: positions(table[key], ids[kind]) + first_number[kind] for name, (key, kind) in ends.items()
        }
        path = _write(folder / relation.name, keys, table.drop_columns(list(relation.keys)))
        arguments.append(f"--relationships={relation.type}={path}")

    # `loading`, since the constraints and indexes are still to come.
    state = State(
        workspace, LOADING, IMPORTED, {name: (build.digests[name], size) for name, size in sizes.items()}
    )
    node = pa.Table.from_pylist([{"id": STATE_ID, **state_properties(state)}])
    arguments.append(f"--nodes=CircKG={_write(folder / 'CircKG', {':ID': [nodes]}, node)}")
    return arguments


def _write(path: Path, keys: Mapping[str, object], properties: pa.Table) -> str:
    columns = {**keys, "circkg:boolean": pa.repeat(True, len(properties))}
    for field, column in zip(properties.schema, properties.columns, strict=True):
        is_list = pa.types.is_list(field.type)
        values = pc.list_flatten(column) if is_list else column
        unfit = r"[\x00-\x1f]|^$|^\s|\s$"
        if values.type == TEXT and pc.any(pc.match_substring_regex(values, unfit)).as_py():
            raise UnfitTextError(field.name)
        written = pc.binary_join(column.cast(pa.list_(TEXT)), LIST_SEPARATOR) if is_list else column
        columns[f"{field.name}:{TYPE_NAMES[values.type]}{'[]' if is_list else ''}"] = written
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(batch_size=2**16))
    # Relative, because the importer reads a path as a list of regular expressions.
    return path.name
