"""The named queries in `circkg.cypher`."""

import re
from importlib.resources import files


def named_queries() -> dict[str, str]:
    entries = sorted(files("circkg.cypher").iterdir(), key=lambda entry: entry.name)
    return {
        entry.name.removesuffix(".cypher"): entry.read_text("utf-8")
        for entry in entries
        if entry.name.endswith(".cypher")
    }


def is_name(text: str) -> bool:
    """No Cypher statement is a single word."""
    return re.fullmatch(r"[\w.-]+", text.strip()) is not None
