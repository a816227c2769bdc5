"""The default model beside popularity and PyKEEN on later discoveries, and what each source is worth."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from measure import loaded, parser, show
from peer import PyKeen

from circkg import CircKG
from circkg.core.schema import CIRCRNA
from circkg.core.snapshot import Snapshot
from circkg.dataset import with_dataset
from circkg.ingest.intake import Options
from circkg.ingested import Ingested
from circkg.models.evaluation.evaluator import Evaluation, Maker, evaluate, maker
from circkg.models.evaluation.hiding import past
from circkg.models.evaluation.protocols import (
    TO_CIRCRNA,
    TO_DISEASE,
    USUAL_CUTOFF,
    Split,
    default_cutoff,
    splits,
)
from circkg.models.evaluation.ranks import ranked
from circkg.models.evaluation.report import with_intervals

SEEDS = range(5)
# Every setting was chosen on papers before the usual cutoff, so these are all fair tests.
CUTOFFS = (USUAL_CUTOFF, 32_500_000, 33_000_000)
TUNING_CUTOFF = 31_000_000
SEARCH = [
    ("RotatE", 16, 0.03),
    ("RotatE", 16, 0.1),
    ("RotatE", 32, 0.03),
    ("TransE", 32, 0.01),
    ("DistMult", 32, 0.03),
]
MOST_EPOCHS, CHECK_EVERY, PATIENCE = 60, 4, 2


def at(data: Snapshot, cutoff: int) -> Split:
    return next(splits(data, "time", cutoff, 5, 0))


def tuned_peer(data: Snapshot) -> PyKeen:
    """By the mean logarithm of the rank on earlier papers, which is what chose the ranker's settings."""
    split, tried = at(past(data, USUAL_CUTOFF), TUNING_CUTOFF), []
    grid = split.grids[TO_CIRCRNA]
    for settings in SEARCH:
        peer, losses = PyKeen(*settings, MOST_EPOCHS, 0), {}
        for epoch in peer.epochs_of(split.training):
            if epoch % CHECK_EVERY == 0:
                scores = peer.score(split.training, grid.circrnas, grid.diseases)
                losses[epoch] = np.log(ranked(split.test, grid, scores, TO_CIRCRNA)["rank"]).mean()
                if epoch - min(losses, key=losses.__getitem__) >= PATIENCE * CHECK_EVERY:
                    break
        tried.append((min(losses.values()), *settings, min(losses, key=losses.__getitem__)))
    show(
        "PyKEEN's search", pd.DataFrame(tried, columns=["mean log rank", "model", "width", "rate", "epochs"])
    )
    return PyKeen(*min(tried)[1:], 0)


def headline(result: Evaluation, subset: str = "all") -> pd.DataFrame:
    rows = result.metrics[result.metrics["subset"] == subset]
    circrnas, diseases = (
        rows[rows["direction"] == each].set_index("model") for each in (TO_CIRCRNA, TO_DISEASE)
    )
    table = circrnas[["pairs", "auc", "median_rank", "hits_at_100", "overlap", "fit_seconds"]]
    return table.assign(disease_mrr=diseases["mrr"]).reset_index()


def run(made: Sequence[Split], *names: str) -> Evaluation:
    return evaluate(made, {name: maker(name) for name in names}, jobs=1)


def against_peers(data: Snapshot) -> None:
    peer, split = tuned_peer(data), at(data, USUAL_CUTOFF)
    results = []
    for seed in SEEDS:
        makers: dict[str, Maker] = {name: maker(name, seed=seed) for name in ("ranker", "gnn")}
        results.append(evaluate([split], makers | {"PyKEEN": lambda _, seed=seed: replace(peer, seed=seed)}))
    means = pd.concat(map(headline, results)).groupby("model", sort=False).mean()
    show(f"Cutoff {USUAL_CUTOFF:,}, mean of {len(SEEDS)} seeds", means.reset_index())
    for subset in results[0].metrics["subset"].unique()[1:]:
        show(subset, headline(results[0], subset))
    expected = np.mean([result.reliability["ranker"].expected_in_top for result in results])
    observed = np.mean([result.reliability["ranker"].observed_in_top for result in results])
    show("Reports in all diseases' top 100", [{"expected": expected, "observed": observed}])


def other_splits(data: Snapshot) -> None:
    show("The other models, one seed", headline(run([at(data, USUAL_CUTOFF)], "saaed", "neae", "katz")))
    pooled = run([at(data, cutoff) for cutoff in CUTOFFS], "ranker")
    show(f"Pooled over the cutoffs {CUTOFFS}", headline(pooled))
    show("The gain over popularity", with_intervals(pooled.overall.query("model == 'ranker'"), "_gain"))
    for protocol in ("new-circrna", "new-disease"):
        show(protocol, headline(run(list(splits(data, protocol, 0, 5, 0)), "ranker")))


def without_probes(data: Snapshot) -> Snapshot:
    nodes = data.tables[CIRCRNA.name]
    place = nodes.schema.get_field_index("probe")
    return data.with_table(CIRCRNA, nodes.set_column(place, "probe", pa.nulls(len(nodes), pa.string())))


def ablations(data: Snapshot) -> None:
    """A source is taken from the training snapshot alone, so that every row ranks the same test pairs."""
    removals: dict[str, Callable[[Snapshot], Snapshot]] = {
        "nothing": lambda whole: whole,
        **{
            name: partial(Snapshot.without, sources=[name])
            for name in ("exorbase", "disgenet", "ctd", "hmdd", "lncrnadisease", "mesh")
        },
        "Arraystar": without_probes,
        "circBank's host genes": partial(Snapshot.without, sources=["circbank"]),
        "all that needs a manual download": lambda whole: without_probes(whole.without(sources=["disgenet"])),
    }
    split = at(data, USUAL_CUTOFF)
    rows = [
        headline(run([replace(split, training=remove(split.training), papers=0)], "ranker"))[:1].assign(
            model=name
        )
        for name, remove in removals.items()
    ]
    show("The ranker without one source", pd.concat(rows).rename(columns={"model": "without"}))


def other_databases(data: Snapshot, ingested: Ingested, files: Sequence[Path]) -> None:
    for file in files:
        theirs = with_dataset(data, ingested, file, Options(), own_names=False)
        show(
            f"{file.name}, its newest quarter", headline(run([at(theirs, default_cutoff(theirs))], "ranker"))
        )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("databases", nargs="*", type=Path, help="other databases' files to test on")
    options = arguments.parse_args()
    data = loaded(options.home)
    against_peers(data)
    other_splits(data)
    ablations(data)
    other_databases(data, Ingested.read(CircKG(options.home).workspace), options.databases)
