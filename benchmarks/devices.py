"""Each torch model's time on the CPU and on CUDA, and how far their scores differ. It needs no Neo4j."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from measure import show, timed

from circkg.core.build import TableStore
from circkg.core.snapshot import Snapshot
from circkg.ingest.builder import make_build
from circkg.ingest.intake import one_file_each, read_folder
from circkg.ingest.parts import Parts
from circkg.models.registry import make_model
from circkg.synthetic.release import write_release
from circkg.synthetic.world import Size, make_world


def synthetic(folder: Path, size: float) -> Snapshot:
    write_release(make_world(Size.scaled(size)), folder / "release")
    parts = Parts(folder, one_file_each(read_folder(Parts(folder, {}), folder / "release")))
    return Snapshot.of(make_build(parts, [], TableStore(folder / "tables"), folder / "names").build.table)


def measure(data: Snapshot) -> list[dict[str, object]]:
    rows, cells = [], (data, data.catalogue, data.studied_diseases)
    for name in ("ranker", "gnn", "saaed", "neae"):
        for device in ("cpu", "cuda") if torch.cuda.is_available() else ("cpu",):
            model = make_model(name, device=device)
            _, fit = timed(partial(model.fit, data))
            scores, seconds = timed(partial(model.score, *cells))
            rows.append({"model": name, "device": device, "fit": fit, "score": seconds})
            if device == "cuda":
                on_cpu = make_model(name, device="cpu")
                on_cpu.learned = model.learned
                rows[-1]["largest difference"] = np.abs(on_cpu.score(*cells) - scores).max()
    return rows


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--snapshot", type=Path, help="a saved snapshot (default: a synthetic release)")
    arguments.add_argument("--size", type=float, default=0.1, help="of the synthetic release")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Snapshot.load(options.snapshot) if options.snapshot else synthetic(Path(folder), options.size)
        show("Seconds" + " on synthetic data" * data.synthetic, measure(data))
