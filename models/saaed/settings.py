"""SAAED's sizes. The defaults fit two cores; the preset `authors` has those of the paper's code."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from circkg.models.base import ModelSettings

AUTHORS = {
    "width": 300,
    "tower_layers": 6,
    "head": (1800, 600, 600, 600),
    "embedding_learning_rate": 1e-3,
    "embedding_epochs": 10_000,
    "pair_learning_rate": 1e-5,
    "pair_epochs": 1000,
    "pair_steps": 10**9,
    "tolerance": 0,
    "mirna_share": 0,
    "noise": 0,
}


class SaaedSettings(ModelSettings):
    preset: Literal["default", "authors"] = "default"
    width: PositiveInt = 64
    tower_layers: PositiveInt = 2
    head: tuple[PositiveInt, ...] = (64, 32)
    embedding_learning_rate: PositiveFloat = 0.02
    embedding_epochs: PositiveInt = 300
    pair_learning_rate: PositiveFloat = 2e-3
    pair_epochs: PositiveInt = 600
    # Training on pairs also ends after this many steps, so that it costs the same on any graph.
    pair_steps: PositiveInt = 2500
    # Added to embeddings of spread 1 while training on pairs, so that a circRNA cannot be learned by heart.
    noise: NonNegativeFloat = 1.5
    # The part of a circRNA's embedding that its miRNAs get, which outnumber its diseases a hundred to one.
    # At 0, one network fits the whole row.
    mirna_share: float = Field(0.25, ge=0, lt=1)
    tolerance: NonNegativeFloat = 0.01
    # How many entities without a circRNA-disease pair join each network, to teach the general embedding.
    unlinked_entities: NonNegativeInt = 400

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Any) -> Any:
        return AUTHORS | given if isinstance(given, dict) and given.get("preset") == "authors" else given
