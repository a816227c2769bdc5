"""Where a Neo4j server is, and how to sign in."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None


def address_from_environment() -> Address | None:
    get = os.environ.get
    if not get("NEO4J_URI"):
        return None
    return Address(
        os.environ["NEO4J_URI"],
        get("NEO4J_USERNAME") or "neo4j",
        get("NEO4J_PASSWORD", ""),
        get("NEO4J_DATABASE") or None,
    )
