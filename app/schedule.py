"""Running the whole job when it is due, beside the explorer."""

import datetime
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

from cronsim import CronSim

from circkg.core.errors import CircKGError
from circkg.core.progress import log
from circkg.holding import held_notices
from circkg.ingested import INGEST_RECORD, Ingested
from circkg.job import FAILED, RUNNING, Job, begun_after, last_job, local_time, now, record_job
from circkg.runs.store import Runs
from circkg.settings import ScheduleSettings
from circkg.workspace import Workspace

POLL_SECONDS = 1


def next_due(settings: ScheduleSettings, job: Job) -> float:
    """Counted from the last run and not from now, so however many were missed, one is made up."""
    ended = datetime.datetime.fromisoformat(job.finished or job.started).timestamp()
    times = (each.timestamp() for each in CronSim(settings.cron, datetime.datetime.fromtimestamp(ended)))
    # In the hour that clocks repeat, a later reading can be an earlier time.
    due = next(each for each in times if each > ended)
    if retry := job.failures % (settings.retries + 1):
        return min(due, ended + 60 * settings.retry_minutes * 2 ** (retry - 1))
    return due


class Schedule:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._settings = workspace, workspace.settings.schedule
        self._stopping = threading.Event()
        # A failure that could not be written down, as on a full disk, and the record that it came after.
        self._unrecorded: tuple[Job | None, Job] | None = None

    def job(self) -> Job | None:
        recorded = last_job(self._workspace)
        return self._unrecorded[1] if self._unrecorded and self._unrecorded[0] == recorded else recorded

    def due(self, job: Job | None) -> float | None:
        """An empty workspace is due at once, and one that was filled by hand counts from then."""
        if not self._settings.cron or (job and job.state == RUNNING):
            return None
        if job:
            return next_due(self._settings, job)
        ingested = self._workspace.home / INGEST_RECORD
        return (
            next_due(self._settings, Job("", local_time(ingested.stat().st_mtime)))
            if ingested.exists()
            else time.time()
        )

    def described(self) -> dict[str, Any]:
        """The last run, the next, and what is `held` back now."""
        due, workspace = self.due(job := self.job()), self._workspace
        return asdict(job or Job("never run", "")) | {
            "held": [*held_notices(Ingested.read(workspace)).values(), *Runs(workspace).held_notices()],
            "cron": self._settings.cron or None,
            "next": due and local_time(due),
        }

    @contextmanager
    def running(self, after_each: Callable[[], None]) -> Iterator[None]:
        thread = threading.Thread(target=self._keep, args=[after_each], daemon=True)
        if self._settings.cron:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            if thread.is_alive():
                thread.join()

    def _keep(self, after_each: Callable[[], None]) -> None:
        pause = 0
        while not self._stopping.wait(pause):
            pause = POLL_SECONDS
            try:
                if (due := self.due(self.job())) is not None and due <= time.time():
                    self._run()
                    after_each()
            except Exception as error:  # nothing may end the schedule
                log.error("The schedule: %s", error, exc_info=not isinstance(error, CircKGError | OSError))
                pause = 60 * POLL_SECONDS

    def _run(self) -> None:
        """In a process of its own, which gives its memory back, and whose crash spares the explorer."""
        home, data = self._workspace.home, self._settings.data
        line = [
            sys.executable,
            "-P",
            "-m",
            "circkg",
            f"--home={home}",
            "run",
            *([f"--data={home / data.expanduser()}"] if data else []),
        ]
        before, begun = last_job(self._workspace), begun_after(self.job())
        deadline, overran = time.monotonic() + 3600 * self._settings.limit_hours, False
        log.info("Starting the scheduled run at %s", begun.started)
        with subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=sys.stderr.fileno()) as process:
            while process.poll() is None:
                overran = time.monotonic() > deadline
                if self._stopping.wait(0.1) or overran:
                    process.kill()
                    process.wait()
        recorded = last_job(self._workspace)
        if self._stopping.is_set() or (
            recorded and recorded != before and (recorded.finished or recorded.state == RUNNING)
        ):
            return
        cause = f"ended with the status {process.returncode}; the server's log has what it printed"
        cause = f"was stopped after {self._settings.limit_hours:g} hours" if overran else cause
        self._unrecorded = recorded, replace(begun, state=FAILED, finished=now(), message=f"It {cause}.")
        with suppress(OSError):
            record_job(self._workspace, self._unrecorded[1])
