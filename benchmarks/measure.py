"""What the benchmarks share: clocks, a memory gauge, a throwaway workspace and the printed table."""

import argparse
import os
import platform
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import pandas as pd
import psutil

from circkg import CircKG
from circkg.core.snapshot import Snapshot
from circkg.ingested import Ingested
from circkg.render import render

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    work()
    return statistics.median(timed(work)[1] for _ in range(repeats))


def with_peak_memory(work: Callable[[], object], home: Path) -> tuple[float, float]:
    """Seconds, and the most GB held at once by the processes whose command line names the workspace."""
    peak, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.2):
            held = 0
            for process in psutil.process_iter(["cmdline"]):
                with suppress(psutil.Error):
                    if str(home) in " ".join(process.info["cmdline"] or []):
                        held += process.memory_info().rss
            peak = max(peak, held)

    threading.Thread(target=watch, daemon=True).start()
    try:
        return timed(work)[1], peak / 1e9
    finally:
        finished.set()


@contextmanager
def throwaway(settings: str = "") -> Iterator[CircKG]:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "circkg.toml").write_text(f"[neo4j]\nprivate = true\n{settings}")
        kg = CircKG(home)
        try:
            yield kg
        finally:
            kg.db("stop")


def command_line(kg: CircKG, *arguments: object) -> list[str]:
    return [sys.executable, "-P", "-m", "circkg", "--home", str(kg.workspace.home), *map(str, arguments)]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--home", help="a workspace with the real sources loaded (default: the usual one)")
    return arguments


def loaded(home: str | None) -> Snapshot:
    return Snapshot.of(Ingested.read(CircKG(home).workspace).build.table)


def show(title: str, rows: pd.DataFrame | list[dict[str, object]]) -> None:
    print(f"{title} ({os.cpu_count()} cores, {platform.machine()})")
    print(render(pd.DataFrame(rows).round(4), "table"), flush=True)
