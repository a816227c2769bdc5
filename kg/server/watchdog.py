"""Stops a private server once nobody has used it for a while, or its workspace is gone."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from circkg.kg.server.process import ServerHome, end, is_alive

POLL_SECONDS = 1


def watchdog_lock(home: ServerHome, pid: int) -> FileLock:
    return FileLock(home.folder / f"watchdog-{pid}.lock", timeout=0)


def watch(home: ServerHome, server: psutil.Process) -> None:
    while is_alive(server):
        if not home.pid_file.exists():
            return end(server)
        # Any client counts, so a notebook or Neo4j Browser keeps the server up.
        states = {link.status for link in server.net_connections("tcp")}
        is_starting = psutil.CONN_LISTEN not in states
        if is_starting or psutil.CONN_ESTABLISHED in states:
            os.utime(home.last_used)
        # Asked first without the lock, whose file must not be made in a folder that is being deleted.
        if _is_idle(home):
            with home.lock():
                if _is_idle(home):
                    end(server)
        time.sleep(POLL_SECONDS)
    return None


def _is_idle(home: ServerHome) -> bool:
    return 0 < float(home.last_used.read_text()) < time.time() - home.last_used.stat().st_mtime


if __name__ == "__main__":
    watched = ServerHome(Path(sys.argv[1]))
    with suppress(Timeout, psutil.Error):
        if running := watched.process():
            with watchdog_lock(watched, running.pid):
                try:
                    watch(watched, running)
                except FileNotFoundError:  # the workspace is being deleted
                    end(running)
