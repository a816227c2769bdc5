"""The only driver. All Cypher passes here, stated as a read or a write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DatabaseError,
    DatabaseUnavailable,
    DriverError,
    Neo4jError,
)

from circkg.core.errors import CircKGError
from circkg.kg.address import Address

Result = TypeVar("Result")
Transaction = neo4j.ManagedTransaction

RETRY_SECONDS = 5


class InterruptionError(CircKGError):
    """The server, or the way to it, failed. The same work may succeed on a new connection."""


class LostConnectionError(InterruptionError):
    """The server does not answer, or stopped answering."""


class BrokenDatabaseError(InterruptionError):
    """The server answers, but its database does not, as after a full disk."""


class Connection:
    def __init__(self, address: Address) -> None:
        self._address = address
        with self._explained():
            try:
                self._driver = neo4j.GraphDatabase.driver(
                    address.uri,
                    auth=(address.username, address.password) if address.password else None,
                    telemetry_disabled=True,
                    notifications_min_severity="OFF",
                    max_transaction_retry_time=RETRY_SECONDS,
                    initial_retry_delay=0.1,
                    connection_timeout=15,
                )
                self._driver.verify_connectivity()
            except ValueError as error:
                raise CircKGError(f"Neo4j cannot be reached at {address.uri}: {error}") from error
        # With shared bookmarks, a cluster's replicas show each session what the others wrote.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, *, writes: bool) -> Iterator[neo4j.Session]:
        mode = neo4j.WRITE_ACCESS if writes else neo4j.READ_ACCESS
        options: dict[str, Any] = {
            "database": self._address.database,
            "bookmark_manager": self._bookmarks,
            "fetch_size": 10_000,
        }
        with self._explained(), self._driver.session(default_access_mode=mode, **options) as session:
            yield session

    def read(self, cypher: str, /, **parameters: Any) -> list[list[Any]]:
        with self.session(writes=False) as session:
            return session.execute_read(lambda tx: tx.run(cypher, parameters).values())

    def write(self, cypher: str, /, **parameters: Any) -> list[list[Any]]:
        return self.transact(lambda tx: tx.run(cypher, parameters).values())

    def transact(self, work: Callable[[Transaction], Result]) -> Result:
        """All or nothing. `work` runs again after a transient failure."""
        with self.session(writes=True) as session:
            return session.execute_write(work)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            cause = "refused the user name or password (NEO4J_USERNAME, NEO4J_PASSWORD)"
            raise CircKGError(f"Neo4j at {self._address.uri} {cause}.") from error
        except (DatabaseError, DatabaseUnavailable) as error:
            raise BrokenDatabaseError(f"Neo4j says: {error.message}") from error
        except Neo4jError as error:
            kind = InterruptionError if error.is_retryable() else CircKGError
            raise kind(f"Neo4j says: {error.message}") from error
        except DriverError as error:
            kind = CircKGError if isinstance(error, ConfigurationError) else LostConnectionError
            raise kind(f"Neo4j cannot be reached at {self._address.uri}: {error}") from error
