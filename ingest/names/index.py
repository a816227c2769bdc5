"""The name index: sets of values by key, in SQLite, so that a lookup needs no loading."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from circkg.core.errors import CircKGError
from circkg.core.storage import replacing


class NameIndex:
    """A *space* is one table of keys, such as `circrna hg19` or `gene previous symbol`."""

    def __init__(self, path: Path, *, writable: bool = False) -> None:
        mode = "mode=rwc" if writable else "mode=ro&immutable=1"
        try:
            self._db = sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True, check_same_thread=False)
        except sqlite3.OperationalError as error:
            raise CircKGError(
                f"The name index {path} cannot be opened; `circkg ingest` rebuilds it."
            ) from error
        if writable:
            # The file gets its name only once it is whole, so it needs no journal.
            self._db.executescript(
                "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-200000"
            )
        self._spaces = {name for (name,) in self._db.execute("SELECT name FROM sqlite_master")}

    def add(self, space: str, entries: Iterable[tuple[str, str]]) -> None:
        pairs = iter(entries)
        while batch := list(islice(pairs, 100_000)):
            if space not in self._spaces:
                self._db.execute(
                    f'CREATE TABLE "{space}" (key, value, PRIMARY KEY (key, value)) WITHOUT ROWID'
                )
                self._spaces.add(space)
            self._db.executemany(f'INSERT OR IGNORE INTO "{space}" VALUES (?, ?)', batch)

    def has(self, space: str) -> bool:
        return space in self._spaces

    def get(self, space: str, key: str) -> list[str]:
        if space not in self._spaces:
            return []
        return [value for (value,) in self._db.execute(f'SELECT value FROM "{space}" WHERE key = ?', (key,))]

    def one(self, space: str, key: str) -> str | None:
        return next(iter(self.get(space, key)), None)

    def entries(self, space: str) -> list[tuple[str, str]]:
        return (
            self._db.execute(f'SELECT key, value FROM "{space}"').fetchall() if space in self._spaces else []
        )

    def close(self) -> None:
        self._db.commit()
        self._db.close()


@contextmanager
def new_index(path: Path) -> Iterator[NameIndex]:
    """It gets its name once it is whole."""
    try:
        with replacing(path) as draft, closing(NameIndex(draft, writable=True)) as index:
            yield index
    except sqlite3.OperationalError as error:
        raise CircKGError(f"The name index cannot be written in {path.parent}: {error}.") from error
