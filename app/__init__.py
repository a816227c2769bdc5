"""A circRNA-disease knowledge graph in Neo4j, with link prediction."""

from typing import TYPE_CHECKING

from circkg.core.errors import CircKGError, InputError

if TYPE_CHECKING:
    from circkg.api import CircKG

__all__ = ["CircKG", "CircKGError", "InputError"]


def __getattr__(name: str) -> object:
    # The API brings in pandas, which `circkg --help` must not wait for.
    if name == "CircKG":
        from circkg.api import CircKG

        return CircKG
    raise AttributeError(f"module 'circkg' has no attribute {name!r}")
