"""The entry point: parse, call the API's twin of the command, print."""

import errno
import logging
import os
import sys
from collections.abc import Sequence

from circkg.cli.parser import make_parser
from circkg.core.errors import BusyError, CircKGError

# 75 is what sysexits.h gives to a failure that will pass.
FAILED, HELD_BACK, INCOMPLETE, BUSY, INTERRUPTED = 1, 3, 4, 75, 130


class Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from circkg.render import printable

        label = {logging.WARNING: "warning: ", logging.ERROR: "error: "}.get(record.levelno, "")
        return label + "\n".join(map(printable, super().format(record).split("\n")))


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(make_parser().parse_args(arguments))
    command, home, form = options.pop("command"), options.pop("home", None), options.pop("format", "table")
    options |= {name: dict(options[name]) for name in ("params", "columns") if name in options}

    log, handler = logging.getLogger("circkg"), logging.StreamHandler()
    handler.setFormatter(Lines())
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.WARNING if options.pop("quiet", False) else logging.INFO)
    # The driver's retries end in an error that circkg reports itself.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    try:
        from circkg.api import CircKG
        from circkg.cli.report import report

        files = options.pop("files", [])
        result = getattr(CircKG(home), command)(*files, **options)
        report(command, result, form)
        if command in ("run", "ingest", "train"):
            return (
                INCOMPLETE if result.attrs.get("not_downloaded") else HELD_BACK if result.attrs["held"] else 0
            )
    except BrokenPipeError:  # `| head` has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CircKGError, OSError) as error:
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        log.error(
            "%s",
            "The disk is full. Nothing is lost: make room, and run the command again." if is_full else error,
        )
        return BUSY if isinstance(error, BusyError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
