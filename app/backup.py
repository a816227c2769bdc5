"""`backup` and `restore`: the workspace and its private Neo4j, as one ZIP file."""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from circkg.core.errors import CircKGError, InputError
from circkg.core.progress import log, step
from circkg.core.storage import PARTIAL, read_record, remove, replacing, scratch, settle, write_record
from circkg.ingested import INGEST_RECORD
from circkg.kg.server.offline import DUMP, dump_store, load_store
from circkg.settings import read_settings
from circkg.workspace import RECORD, SETTINGS, Workspace

# The store travels as a dump, the exports are a cache, and the demo is a workspace of its own.
LEFT_OUT = ("neo4j", "exports", "demo")
FILES = "workspace/"
OTHER_SERVER = (
    "The graph is on the server in NEO4J_URI, and not in this backup. Save it with `neo4j-admin database dump`, "
    "or a snapshot on Aura, if you have added to it."
)


def backup(workspace: Workspace, file: Path) -> pd.DataFrame:
    if not workspace.exists:
        raise InputError(workspace.home, "holds no workspace to back up")
    if file.is_relative_to(workspace.home) or file.exists():
        raise InputError(
            file, "already exists" if file.exists() else "is inside the workspace; choose another place"
        )
    if workspace.other_server:
        log.warning(OTHER_SERVER)
    with workspace.writing(), replacing(file) as draft, scratch(file.parent) as dumps:
        members = {FILES + path.relative_to(workspace.home).as_posix(): path for path in _files(workspace)}
        if not workspace.server.is_new:
            dumps.mkdir(mode=0o700)
            members[DUMP] = dump_store(workspace.server, dumps)
        draft.touch(0o600)
        # What is large is compressed already, or does not compress.
        with (
            zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive,
            step("Writing the backup", len(members)) as advance,
        ):
            for name, path in members.items():
                archive.write(path, name)
                advance(1)
    return _summary(file, workspace, DUMP in members)


def restore(workspace: Workspace, file: Path) -> pd.DataFrame:
    """Until it is whole, the workspace has no id, and so refuses to work."""
    home, is_second_try = workspace.home, "restoring" in read_record(workspace.record)
    if not is_second_try and any(
        path.name != SETTINGS and not path.name.startswith(PARTIAL) for path in home.glob("*")
    ):
        raise InputError(
            home, "is not empty. Restore into a new folder with --home, or move this one away first"
        )
    for leftover in home.glob(f"{PARTIAL}*"):
        remove(leftover)
    with scratch(home) as draft:
        record, files = _unpacked(file, draft), draft / FILES
        if (home / SETTINGS).exists():  # this machine's own settings stand
            (files / SETTINGS).unlink(missing_ok=True)
        elif (files / SETTINGS).exists():
            workspace.settings = read_settings(files / SETTINGS)
        server, has_graph = workspace.server_for(record["id"]), (draft / DUMP).exists()
        if (
            has_graph
            and not server.is_new
            and not (is_second_try and server.home.folder.is_relative_to(home))
        ):
            raise CircKGError(
                f"{server.home.folder} already holds this workspace's graph. Move it away, or put a {SETTINGS} "
                f"with another neo4j.folder in {home}."
            )
        write_record(workspace.record, {"restoring": True})
        if has_graph:
            remove(workspace.folder("neo4j"))
            load_store(server, draft / DUMP)
        # Readers start from the record of the last ingest, so it comes last.
        for path in sorted(files.iterdir(), key=lambda path: path.name == INGEST_RECORD):
            remove(home / path.name)
            settle(path, home / path.name)
        write_record(workspace.record, record)
    return _summary(file, workspace, has_graph)


def _unpacked(file: Path, folder: Path) -> dict[str, str]:
    """Returns the workspace's record. ZIP checks each member's CRC, and keeps its path inside the folder."""
    if not file.is_file():
        raise InputError(file, "is not a file")
    try:
        with zipfile.ZipFile(file) as archive, step("Unpacking the backup"):
            if FILES + RECORD not in archive.namelist():
                raise InputError(file, "is not a backup of circkg")
            archive.extractall(folder)
    except (zipfile.BadZipFile, EOFError) as error:
        raise InputError(file, f"is damaged, or is not a backup of circkg ({error})") from error
    record = read_record(folder / FILES / RECORD)
    (folder / FILES / RECORD).unlink()
    return record


def _files(workspace: Workspace) -> Iterator[Path]:
    left_out = {workspace.server.home.folder, *(workspace.home / name for name in LEFT_OUT)}
    for folder, folders, names in os.walk(workspace.home, followlinks=True, onerror=_raise):
        for each in (folders, names):
            each[:] = sorted(
                name for name in each if Path(folder, name) not in left_out and not name.startswith(PARTIAL)
            )
        yield from (
            path for name in names if (path := Path(folder, name)).is_file() and path.suffix != ".lock"
        )


def _raise(error: OSError) -> None:
    raise error


def _summary(file: Path, workspace: Workspace, has_graph: bool) -> pd.DataFrame:
    row = {
        "backup": str(file),
        "megabytes": round(file.stat().st_size / 1e6, 1),
        "workspace": str(workspace.home),
    }
    return pd.DataFrame([row | {"graph": has_graph}])
