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
# How the name of an unfinished file starts.
PARTIAL = ".partial-"


def check_format(version: int, what: object) -> None:
    if version > FORMAT_VERSION:
        raise CircKGError(
            f"{what} has format version {version}, and this circkg reads up to {FORMAT_VERSION}. "
            "Upgrade circkg."
        )


def remove(path: Path) -> None:
    """A folder loses its name first, so that a crash leaves no half of one under it."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(_unused(path.parent)))
    else:
        path.unlink(missing_ok=True)


def keep_only(folder: Path, wanted: Collection[Path]) -> None:
    for path in set(folder.glob("*")) - set(wanted):
        remove(path)


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """An unused path in `folder`; whatever is still there afterwards is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = _unused(folder)
    try:
        yield path
    finally:
        remove(path)


def _unused(folder: Path) -> Path:
    return folder / f"{PARTIAL}{uuid.uuid4().hex}"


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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT_VERSION, **record}, indent=1))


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
