"""Format versions, checksums, and writes that leave either the old file or the new one."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from circkg.core.errors import CircKGError, InputError

FORMAT_VERSION = 1


def check_format(version: int, what: object) -> None:
    if version > FORMAT_VERSION:
        raise CircKGError(
            f"{what} has format version {version}, and this circkg reads up to {FORMAT_VERSION}. "
            "Upgrade circkg."
        )


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def keep_only(folder: Path, wanted: Collection[Path]) -> None:
    for path in set(folder.glob("*")) - set(wanted):
        remove(path)


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """An unused path in `folder`; whatever is still there afterwards is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f".partial-{uuid.uuid4().hex}"
    try:
        yield path
    finally:
        remove(path)


def settle(draft: Path, path: Path) -> None:
    """Flush a file or folder to disk, then give it its final name."""
    for file in draft.rglob("*") if draft.is_dir() else [draft]:
        descriptor = os.open(file, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    draft.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write, which becomes `path` only if the block succeeds."""
    with scratch(path.parent) as draft:
        yield draft
        settle(draft, path)


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps({"format": FORMAT_VERSION, **record}, indent=1), encoding="utf-8")


def read_record(path: Path) -> dict[str, Any]:
    """What `write_record` wrote, or nothing where the file does not exist."""
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise InputError(path, f"is damaged ({error})") from error
    check_format(record.pop("format"), path)
    return record


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(*values: object) -> str:
    """A short, stable name for JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]
