"""The record of one fit of one model."""

from dataclasses import dataclass
from typing import Any

from circkg.core.storage import digest


@dataclass(frozen=True)
class Run:
    id: str
    model: str
    settings: dict[str, Any]
    seed: int
    device: str
    fingerprint: str
    metrics: dict[str, float]
    created: str
    synthetic: bool


def run_id(model: str, settings: dict[str, Any], seed: int, fingerprint: str) -> str:
    """Equal data, settings and seed name the same run, which is how a refit is skipped."""
    return f"run:{model}-{digest(settings, seed, fingerprint)[:12]}"
