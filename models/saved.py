"""What a model learned, as a safetensors file: arrays and ids, never code."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from circkg.core.storage import FORMAT_VERSION, check_format
from circkg.models.base import Learned


def save_learned(learned: Learned, path: Path) -> None:
    metadata = {"format": FORMAT_VERSION, "ids": learned.ids, "metrics": learned.metrics}
    arrays = {name: np.ascontiguousarray(array) for name, array in learned.arrays.items()}
    path.write_bytes(save(arrays, {"circkg": json.dumps(metadata)}))


def load_learned(path: Path) -> Learned:
    with safe_open(path, "numpy") as file:
        metadata = json.loads(file.metadata()["circkg"])
        check_format(metadata["format"], path)
        names = file.keys()
        return Learned({name: file.get_tensor(name) for name in names}, metadata["ids"], metadata["metrics"])
