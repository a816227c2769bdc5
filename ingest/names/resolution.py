"""What a name resolved to, and by which rule."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from circkg.core.schema import LOCAL_PREFIX
from circkg.core.storage import digest

UNKNOWN, AMBIGUOUS = "unknown", "ambiguous"

_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹣", "-") | dict.fromkeys("‘’`´", "'") | dict.fromkeys("\u200b\xad\ufeff")
)
_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa"})


@dataclass(frozen=True)
class Resolution:
    id: str | None
    rule: str
    candidates: tuple[str, ...] = ()
    # The node that holds the name where it has no id.
    kept_as: str = ""
    # For a `local:` node: the headings above a disease, or the mature forms of a miRNA family.
    related: tuple[str, ...] = ()
    # How the row contradicts itself.
    problem: str = ""

    @property
    def node(self) -> str:
        return self.id or self.kept_as


def among(ids: Collection[str], rule: str, kept_as: str) -> Resolution:
    """The id where there is exactly one. Several are never chosen between."""
    distinct = tuple(sorted(set(ids)))
    if len(distinct) == 1:
        return Resolution(distinct[0], rule)
    return Resolution(None, AMBIGUOUS if distinct else UNKNOWN, distinct, kept_as)


def local_id(kind: str, key: str, name: str = "") -> str:
    return f"{LOCAL_PREFIX}{kind}:{key or digest(name)}"


def plain(text: str) -> str:
    """Without typographic dashes, odd spaces, full-width forms and Greek letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_PLAIN)).translate(_PLAIN).translate(_GREEK)
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """Lower case without punctuation, except between digits, where `1-1` is not `11`."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[\W_]+", "-", text.casefold()))
