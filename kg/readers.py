"""Keeping circkg's readers from seeing half a run.

Neo4j commits a transaction whole, but a query that runs during the commit can see part of it. So a writer
raises a flag around its commit, and a reader repeats any read that overlapped one.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from circkg.core.errors import CircKGError
from circkg.kg.connection import Connection, LostConnectionError, Result
from circkg.kg.state import NODE

# The flag lapses by itself, in case its writer was killed.
LEASE_MILLISECONDS = 30_000
# A read whose connection drops is repeated too, so many times.
MOST_DROPS = 2


def raise_flag(connection: Connection) -> None:
    connection.write(
        f"MATCH {NODE} SET state.commits = coalesce(state.commits, 0) + 1, state.busy_until = timestamp() + $lease",
        lease=LEASE_MILLISECONDS,
    )


def lower_flag(connection: Connection) -> None:
    connection.write(f"MATCH {NODE} REMOVE state.busy_until")


@contextmanager
def changing_predictions(connection: Connection) -> Iterator[None]:
    raise_flag(connection)
    yield
    lower_flag(connection)


def between_commits(connection: Connection, read: Callable[[], Result]) -> Result:
    def flag() -> list[list[object]]:
        return connection.read(
            f"MATCH {NODE} RETURN state.commits, coalesce(state.busy_until > timestamp(), false)"
        )

    drops = 0
    while True:
        before = flag()
        if before and before[0][1]:
            time.sleep(0.05)
            continue
        try:
            result = read()
        except CircKGError as error:
            drops += (is_drop := isinstance(error, LostConnectionError))
            if drops > MOST_DROPS if is_drop else flag() == before:
                raise
        else:
            if flag() == before:
                return result
