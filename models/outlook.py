"""How far to trust one disease's list."""

from collections.abc import Mapping

from circkg.models.literature import literature

# A list is generic where this share of its top 100 is there for any disease.
GENERIC_SHARE = 0.8


def accuracy_metrics(kind: str, pairs: int, hits: float) -> dict[str, float]:
    return {f"pairs, {kind}": pairs, f"hits_at_100, {kind}": hits}


def measured_accuracy(metrics: Mapping[str, float], papers: int) -> dict[str, object]:
    """What the model measured, on papers that it had not seen, for diseases with about so many papers."""
    kind = str(literature(papers))
    values = [metrics.get(name) for name in accuracy_metrics(kind, 0, 0)]
    return dict(zip(("like", "measured_pairs", "hits_at_100"), (kind, *values), strict=True))
