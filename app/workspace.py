"""The one folder that holds circkg's state."""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from filelock import FileLock, Timeout

from circkg.core.errors import InputError
from circkg.core.progress import log
from circkg.core.storage import read_record, write_record
from circkg.kg.address import Address, address_from_environment
from circkg.kg.server.private import PrivateServer, ServerSettings
from circkg.settings import read_settings

if TYPE_CHECKING:
    from circkg.kg.connection import Result
    from circkg.kg.graph import Graph

RECORD, SETTINGS = "workspace.json", "circkg.toml"
# Half a minute of waiting in all, for a server that has answered before, and three seconds for any other.
ATTEMPTS, FIRST_ATTEMPTS = 6, 3
OWN_FOLDERS = ("parts", "tables", "names", "reports", "exports", "runs", "snapshots", "downloads", "neo4j")


def default_home() -> Path:
    return Path(os.environ.get("CIRCKG_HOME") or platformdirs.user_data_dir("circkg", appauthor=False))


def cache_folder() -> Path:
    """Neo4j and Java, shared by all of a user's workspaces."""
    return Path(
        os.environ.get("CIRCKG_CACHE") or platformdirs.user_cache_dir("circkg", appauthor=False)
    ).resolve()


class Workspace:
    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = Path(home or default_home()).expanduser().resolve()
        if self.home.exists() and not self.home.is_dir():
            raise InputError(self.home, "is a file, and a workspace is a folder")
        self.record = self.home / RECORD
        if not read_record(self.record):
            self._refuse_foreign_folders()
        self.settings = read_settings(self.home / SETTINGS)
        self._attempts = FIRST_ATTEMPTS

    def folder(self, name: str) -> Path:
        """One of circkg's own folders, in which it deletes what it no longer needs."""
        assert name in OWN_FOLDERS
        return self.home / name

    @property
    def exists(self) -> bool:
        return self.record.exists()

    @cached_property
    def id(self) -> str:
        """Asking for it creates the workspace."""
        if not self.record.exists():
            self.home.mkdir(parents=True, exist_ok=True)
            with FileLock(self.home / "workspace.lock"):
                if not self.record.exists():
                    write_record(self.record, {"id": uuid.uuid4().hex})
        if "id" not in (record := read_record(self.record)):
            raise InputError(self.home, "is half restored; run `circkg restore` again")
        return record["id"]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time; a second waits. Readers never do."""
        try:
            self._write_lock.acquire(timeout=0)
        except Timeout:
            log.warning("Waiting for another circkg that is writing to %s", self.home)
            self._write_lock.acquire()
        try:
            yield
        finally:
            self._write_lock.release()

    @cached_property
    def server(self) -> PrivateServer:
        return self.server_for(self.id)

    def server_for(self, id_: str) -> PrivateServer:
        chosen = self.settings.neo4j
        folder = (
            self.home / chosen.folder.expanduser() / f"circkg-{id_}"
            if chosen.folder
            else self.folder("neo4j")
        )
        settings = ServerSettings(chosen.heap, chosen.page_cache, chosen.idle_minutes, chosen.maven_mirror)
        return PrivateServer(folder, cache_folder(), settings)

    @property
    def other_server(self) -> Address | None:
        return None if self.settings.neo4j.private else address_from_environment()

    @contextmanager
    def graph(self) -> Iterator[Graph]:
        from circkg.kg.graph import Graph

        graph = Graph(self.other_server or self.server.start(), self.id)
        try:
            yield graph
        finally:
            graph.close()

    def on_graph(self, work: Callable[[Graph], Result]) -> Result:
        """For work that can be repeated: it is, where the connection drops or the server dies."""
        from circkg.kg.connection import BrokenDatabaseError, InterruptionError

        attempt = 1
        while True:
            try:
                with self.graph() as graph:
                    self._attempts = ATTEMPTS
                    return work(graph)
            except InterruptionError as error:
                if isinstance(error, BrokenDatabaseError) and not self.other_server:
                    self.server.stop(is_broken=True)  # only a restart mends it
                if attempt == self._attempts:
                    raise
                log.warning("%s Trying again.", str(error).rstrip(".") + ".")
            time.sleep(2 ** (attempt - 1))
            attempt += 1

    @cached_property
    def _write_lock(self) -> FileLock:
        return FileLock(self.home / f"writer-{self.id}.lock")

    def _refuse_foreign_folders(self) -> None:
        for name in OWN_FOLDERS:
            if any(self.folder(name).glob("*")) and not self.record.exists():
                raise InputError(
                    self.home, f"is not a circkg workspace, and has a {name} folder; choose an empty one"
                )
