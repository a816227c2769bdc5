"""Progress on standard error: a log line for each step, and a bar on a terminal."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

log = logging.getLogger("circkg")

SECONDS_BETWEEN_LINES = 10


@contextmanager
def step(label: str, total: int | None = None, *, quiet: bool = False) -> Iterator[Callable[[int], None]]:
    """Announce a step, and give the function that counts units of it as done."""
    log.log(logging.DEBUG if quiet else logging.INFO, "%s", label)
    done, last_line = 0, time.monotonic()
    hidden = None if log.isEnabledFor(logging.INFO) else True  # None: hidden unless on a terminal
    with tqdm(total=total, leave=False, delay=0.5, unit="", unit_scale=True, disable=hidden) as bar:

        def advance(units: int) -> None:
            nonlocal done, last_line
            done += units
            bar.update(units)
            if bar.disable and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                log.info("  %s", f"{done:,} of {total:,}" if total else f"{done:,}")

        yield advance
