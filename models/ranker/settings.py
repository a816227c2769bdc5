"""The ranker's sizes."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from circkg.models.base import ModelSettings


class RankerSettings(ModelSettings):
    hidden: PositiveInt = 16
    epochs: PositiveInt = 30
    learning_rate: PositiveFloat = 0.03
    # The squared weights are added to the loss of all targets, so the less data, the more this tells.
    decay: NonNegativeFloat = 50
    # Features to leave out, by the start of their names.
    without: tuple[str, ...] = ()
