"""The graph network's sizes."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from circkg.models.base import ModelSettings


class GnnSettings(ModelSettings):
    width: PositiveInt = 32
    epochs: PositiveInt = 12
    learning_rate: PositiveFloat = 0.01
    decay: NonNegativeFloat = 100
