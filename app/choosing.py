"""The one node that a user's name stands for."""

from circkg.core.errors import CircKGError
from circkg.core.schema import NodeType
from circkg.core.snapshot import Snapshot
from circkg.ingest.names.resolution import AMBIGUOUS
from circkg.ingest.names.resolver import Resolver

SHOWN_CANDIDATES = 8


def node_named(resolver: Resolver, data: Snapshot, kind: NodeType, name: str) -> str:
    word = kind.name.lower()
    found = resolver.resolve(word, name)
    if found.rule != AMBIGUOUS and found.node in data.ids(kind):
        return found.node
    options = found.candidates or found.related or resolver.suggestions(word, name)
    listed = ", ".join(f"{resolver.name(word, id_)} ({id_})" for id_ in options[:SHOWN_CANDIDATES])
    if found.rule == AMBIGUOUS:
        raise CircKGError(f"{name!r} could be any of {len(options)}. Choose one: {listed}.")
    advice = f" {'It is a kind of' if found.related else 'Close to it:'} {listed}." if listed else ""
    raise CircKGError(f"The graph has no {word} {name!r}.{advice}")
