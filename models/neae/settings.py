"""iCircDA-NEAE's sizes, and its ablations and other classifiers."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from circkg.models.base import ModelSettings

Classifier = Literal["random_forest", "svm", "rotation_forest", "dnn", "xgboost"]


class NeaeSettings(ModelSettings):
    embedding: Literal["aane", "plain", "none"] = "aane"
    autoencoder: Literal["dynamic", "plain", "none"] = "dynamic"
    classifier: Classifier = "random_forest"
    components: PositiveInt = 200
    # Similarities are taken to this many training circRNAs at most, which keeps their cost linear.
    references: PositiveInt = 4000
    width: PositiveInt = 32
    neighbours: PositiveInt = 10
    balance: NonNegativeFloat = 0.05
    penalty: PositiveFloat = 5
    admm_steps: PositiveInt = 10
    kernels: PositiveInt = 4
    channels: PositiveInt = 32
    code: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-3
    epochs: PositiveInt = 100
    tolerance: NonNegativeFloat = 0.01
    trees: PositiveInt = 100
    max_features: float = Field(0.2, gt=0, le=1)
