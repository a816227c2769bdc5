"""Each step on a synthetic release, up to the sources' full size, beside the usual way of doing it."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import usual
from measure import command_line, show, throwaway, timed, with_peak_memory

from circkg import CircKG
from circkg.core.build import Build
from circkg.core.schema import MODEL_RELATIONS, RELATIONS, Relation
from circkg.ingested import Ingested
from circkg.kg.connection import Connection
from circkg.kg.state import counts
from circkg.models.registry import MODELS
from circkg.synthetic.release import write_release
from circkg.synthetic.revision import revised
from circkg.synthetic.world import Size, make_world

# Above this size, the baselines that go over Bolt would take a quarter of an hour each.
SLOW_BASELINES_UP_TO = 0.1
Row = dict[str, object]


def row(step: str, seconds: float, memory: float | None = None, baseline: float | None = None) -> Row:
    print(f"{step}: {seconds:.1f} s", flush=True)
    ratio = baseline and baseline / seconds
    return {
        "step": step,
        "circkg": seconds,
        "peak GB, with Neo4j": memory,
        "usual way": baseline,
        "ratio": ratio,
    }


def command(kg: CircKG, *arguments: object) -> tuple[float, float]:
    line = command_line(kg, *arguments)
    return with_peak_memory(partial(subprocess.run, line, check=True, capture_output=True), kg.workspace.home)


def edges(build: Build, relations: tuple[Relation, ...] = RELATIONS) -> int:
    return sum(len(build.table(relation, ["start"])) for relation in relations)


def connected(kg: CircKG) -> closing[Connection]:
    return closing(Connection(kg.workspace.server.start()))


def into_new_server(build: Build, load: Callable[[CircKG], object], *, started: bool) -> float:
    with throwaway() as kg:
        if started:
            kg.db("start")
        seconds = timed(partial(load, kg))[1]
        with connected(kg) as connection:
            held = counts(connection)
        assert sum(held[relation.name] for relation in RELATIONS) == edges(build)
    return seconds


def loads(first: Path, second: Path, slow_baselines: bool) -> Iterator[Row]:
    with throwaway() as kg:
        first_load = command(kg, "ingest", "--data", first)
        build = Ingested.read(kg.workspace).build
        export, usual_export = timed(kg.snapshot)[1], None
        if slow_baselines:
            with connected(kg) as connection:
                exported, usual_export = timed(partial(usual.row_for_each_edge, connection))
            assert exported == edges(build, MODEL_RELATIONS)
        yield row(f"export of {edges(build, MODEL_RELATIONS):,} edges", export, baseline=usual_export)
        update = command(kg, "ingest", "--data", second)
        build = Ingested.read(kg.workspace).build
        kg.db("stop")
        yield row(
            "first load",
            *first_load,
            into_new_server(build, partial(usual.biocypher_then_admin, kg), started=False),
        )

        def apply(other: CircKG) -> None:
            other.workspace.on_graph(lambda graph: graph.apply(build))

        def merge(other: CircKG) -> None:
            with connected(other) as connection:
                usual.merge_rows(connection, build)

        usual_load = into_new_server(build, merge, started=True) if slow_baselines else None
        over_bolt = into_new_server(build, apply, started=True)
        yield row(f"load of {edges(build):,} edges into a running server", over_bolt, baseline=usual_load)
        yield row("a release with 1% of its rows changed", *update, usual_load)


def runs(release: Path) -> Iterator[Row]:
    with throwaway('[train]\nmodels = ["ranker"]') as kg:
        yield row("run, with the default model", *command(kg, "run", "--data", release))
        for model in list(MODELS)[1:]:
            (kg.workspace.home / "circkg.toml").write_text(
                "[neo4j]\nprivate = true\n[train]\nevaluate = false"
            )
            yield row(f"train {model}", *command(kg, "train", "--model", model))
        with tempfile.TemporaryDirectory() as folder, throwaway() as restored:
            yield row("backup", *command(kg, "backup", Path(folder, "backup.zip")))
            kg.db("stop")
            yield row("restore", *command(restored, "restore", Path(folder, "backup.zip")))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sizes", nargs="*", type=float, default=[0.1, 1], help="1 is the real size")
    arguments.add_argument("--only", choices=("loads", "runs"))
    options = arguments.parse_args()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            world, first, second = make_world(Size.scaled(size), seed=2), Path(folder, "1"), Path(folder, "2")
            write_release(world, first)
            write_release(revised(world, 0.01), second)
            del world
            steps = {"loads": loads(first, second, size <= SLOW_BASELINES_UP_TO), "runs": runs(first)}
            rows = [each for name, made in steps.items() if options.only in (None, name) for each in made]
        show(f"Seconds on a synthetic release of size {size}", rows)
