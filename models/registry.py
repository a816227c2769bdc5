"""The models by name. A model's code, and so torch, is imported only when the model is made."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from circkg.core.errors import CircKGError
from circkg.models.base import Model, ModelSettings
from circkg.models.gnn.settings import GnnSettings
from circkg.models.katz import KatzSettings
from circkg.models.neae.settings import NeaeSettings
from circkg.models.ranker.settings import RankerSettings
from circkg.models.saaed.settings import SaaedSettings

MODELS: dict[str, tuple[type[ModelSettings], str]] = {
    "ranker": (RankerSettings, "circkg.models.ranker.model:Ranker"),
    "gnn": (GnnSettings, "circkg.models.gnn.model:Gnn"),
    "saaed": (SaaedSettings, "circkg.models.saaed.model:Saaed"),
    "neae": (NeaeSettings, "circkg.models.neae.model:Neae"),
    "katz": (KatzSettings, "circkg.models.katz:Katz"),
    "popularity": (ModelSettings, "circkg.models.popularity:Popularity"),
}
DEFAULT_MODEL = "ranker"
DEVICES = ("auto", "cpu", "cuda")


def check_model(name: str) -> str:
    if name not in MODELS:
        raise CircKGError(f"There is no model {name!r}. The models are {', '.join(MODELS)}.")
    return name


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise CircKGError(f"The seed must be from 0 to {2**32 - 1}.")


def model_settings(name: str, given: Mapping[str, Any]) -> ModelSettings:
    return MODELS[check_model(name)][0].model_validate(given)


def make_model(
    name: str, settings: Mapping[str, Any] | None = None, seed: int = 0, device: str = "auto"
) -> Model:
    if device not in DEVICES:
        raise CircKGError(f"The device must be one of {', '.join(DEVICES)}; not {device!r}.")
    checked = model_settings(name, settings or {})
    module, _, cls = MODELS[name][1].partition(":")
    return getattr(import_module(module), cls)(checked, seed, device)
