"""The whole job's record: whether one is running, and how the last one ended."""

from __future__ import annotations

import datetime
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from circkg.core.errors import BusyError
from circkg.core.storage import read_record, write_record
from circkg.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

RUNNING, SUCCEEDED, INCOMPLETE, FAILED = "running", "succeeded", "incomplete", "failed"
RECORD = "job.json"
# Longer than a look at the lock takes.
PATIENCE_SECONDS = 1


@dataclass(frozen=True)
class Job:
    state: str
    started: str
    finished: str | None = None
    message: str = ""
    # Runs in a row that were failed or incomplete. One counts as such until it has ended well.
    failures: int = 0
    last_success: str | None = None


def local_time(moment: float) -> str:
    return datetime.datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")


def now() -> str:
    return local_time(time.time())


def last_job(workspace: Workspace) -> Job | None:
    if (job := _read(workspace)) and job.state == RUNNING:
        with suppress(Timeout), _lock(workspace).acquire(timeout=0):
            if (job := _read(workspace)) and job.state == RUNNING:
                return replace(
                    job, state=FAILED, message="It was killed, or the disk was too full to say why it ended."
                )
    return job


def begun_after(last: Job | None) -> Job:
    return Job(
        RUNNING,
        now(),
        failures=last.failures + 1 if last else 1,
        last_success=last.last_success if last else None,
    )


def run_job(workspace: Workspace, work: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """A second job at once is refused, so that those from cron cannot pile up."""
    try:
        held = _lock(workspace).acquire(timeout=PATIENCE_SECONDS)
    except Timeout:
        raise BusyError(
            f"Another `circkg run` is at work in {workspace.home}; `circkg status` shows it."
        ) from None
    with held:
        record_job(workspace, job := begun_after(_read(workspace)))
        try:
            table = work()
        except BaseException as error:
            message = (
                "It was interrupted." if isinstance(error, KeyboardInterrupt) else str(error) or repr(error)
            )
            with suppress(OSError):
                record_job(workspace, replace(job, state=FAILED, finished=now(), message=message))
            raise
        if missing := ", ".join(table.attrs["not_downloaded"]):
            job = replace(job, state=INCOMPLETE, message=f"Could not download {missing}.")
        else:
            job = replace(job, state=SUCCEEDED, failures=0, last_success=now())
        record_job(workspace, replace(job, finished=now()))
    return table


def record_job(workspace: Workspace, job: Job) -> None:
    write_record(workspace.home / RECORD, asdict(job))


def _read(workspace: Workspace) -> Job | None:
    record = read_record(workspace.home / RECORD)
    return Job(**record) if record else None


def _lock(workspace: Workspace) -> FileLock:
    return FileLock(workspace.home / f"job-{workspace.id}.lock")
