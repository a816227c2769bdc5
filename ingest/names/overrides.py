"""The user's own rulings on names, which win over every rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from circkg.core.errors import CircKGError, InputError
from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.files.table import read_rows

LAYOUT = Headed({"kind": "kind", "name": "name", "id": "id"})


@dataclass(frozen=True)
class Override:
    file: Path
    row: int
    kind: str
    name: str
    id: str


def overrides_file(home: Path) -> Path | None:
    files = [
        path for suffix in ("tsv", "csv", "txt", "xlsx") if (path := home / f"overrides.{suffix}").exists()
    ]
    if len(files) > 1:
        raise CircKGError(f"There are two override files, {files[0]} and {files[1]}. Keep one.")
    return files[0] if files and files[0].stat().st_size else None


def read_overrides(path: Path | None) -> Iterator[Override]:
    if path is None:
        return
    head = FileHead(path)
    if not head.find(LAYOUT):
        raise InputError(path, "needs the columns kind, name and id")
    for batch in read_rows(head, LAYOUT):
        for row in batch.to_pylist():
            if empty := [column for column, value in row.items() if value is None]:
                raise InputError(path, f"has no {empty[0]}", row["row"])
            yield Override(path, row["row"], row["kind"].lower(), row["name"], row["id"])
