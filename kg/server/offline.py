"""What Neo4j's admin tool does to a private store while no server has it open: import, dump and load."""

import secrets
from collections.abc import Callable
from pathlib import Path

from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.core.storage import remove
from circkg.kg.server.private import DATABASE, PrivateServer
from circkg.kg.server.process import end

IMPORT_OPTIONS = ["--max-off-heap-memory=1g", "--high-parallel-io=on"]
DUMP = f"{DATABASE}.dump"


def import_store(server: PrivateServer, write_files: Callable[[Path], list[str]]) -> bool:
    """Fill a new server's store. `write_files` makes a folder of input, and returns the importer's arguments."""
    files = server.home.folder / "import"

    def fill(name: str) -> None:
        remove(files)
        try:
            server.admin(["database", "import", "full", name, *IMPORT_OPTIONS, *write_files(files)], files)
        finally:
            remove(files)

    with step("Importing the graph"):
        return _make_store(server, fill)


def load_store(server: PrivateServer, dump: Path) -> None:
    """Fill a new server's store from a dump, which is used up."""

    def fill(name: str) -> None:
        dump.rename(dump.with_name(f"{name}.dump"))
        server.admin(["database", "load", name, "--from-path=."], dump.parent)

    with step("Loading the graph"):
        if not _make_store(server, fill):
            raise CircKGError(f"{server.home.folder} already holds a graph.")


def dump_store(server: PrivateServer, folder: Path) -> Path:
    """The server is stopped meanwhile, and started again where it was running."""
    was_running = server.is_running
    # Only a store that was closed in good order can be dumped, and a start recovers any other.
    server.start()
    with server.home.lock(), step("Dumping the graph"):
        if process := server.home.process():
            end(process)
        server.admin(["database", "dump", DATABASE, "--to-path=."], folder)
    if was_running:
        server.launch()
    return folder / DUMP


def _make_store(server: PrivateServer, fill: Callable[[str], None]) -> bool:
    """It is made under another name, so that a crash leaves none."""
    data, name = server.home.folder / "data", f"import{secrets.token_hex(4)}"
    with server.home.lock():
        if not server.is_new:
            return False
        server.end_admin_tool()
        for leftover in (*data.glob("*/import*"), data / "transactions" / DATABASE):
            remove(leftover)
        server.configure(0)
        try:
            fill(name)
            for kind in ("transactions", "databases"):
                (data / kind / name).rename(data / kind / DATABASE)
        finally:
            for leftover in data.glob("*/import*"):
                remove(leftover)
    return True
