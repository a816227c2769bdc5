"""Finding and ending the server's process. The watchdog imports this, so it stays light."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil
from filelock import FileLock

STOP_SECONDS = 30


class ServerHome:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.argument = f"--home-dir={folder}"
        self.pid_file = folder / "pid"
        # Its modification time is when circkg last asked for the server.
        self.last_used = folder / "last-used"

    def lock(self) -> FileLock:
        """Held while starting or stopping."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / "server.lock")

    def process(self) -> psutil.Process | None:
        recorded = self.pid_file.read_text().split() if self.pid_file.exists() else []
        return started_with(self.argument, map(int, recorded))


def started_with(argument: str, likely_pids: Iterable[int] = ()) -> psutil.Process | None:
    """By its arguments, since pids are reused, workspaces are copied, and circkg can die before it records one."""
    for pid in chain(likely_pids, psutil.pids()):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.uids().real == os.getuid() and argument in process.cmdline():
                return process
    return None


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False


def end(process: psutil.Process, *, gently: bool = True) -> None:
    """A runaway query or a full disk makes Neo4j ignore SIGTERM. It recovers from SIGKILL."""
    for signal in [process.terminate] * gently + [process.kill]:
        with suppress(psutil.Error):
            signal()
        for _ in range(STOP_SECONDS * 10):
            if not is_alive(process):
                return
            psutil.wait_procs([process], timeout=0.1)
