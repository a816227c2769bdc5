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
from circkg.core.storage import remove
from circkg.ingested import Ingested
from circkg.kg.connection import Connection
from circkg.kg.state import counts
from circkg.models.registry import MODELS
from circkg.synthetic.release import write_release
from circkg.synthetic.revision import revised
from circkg.synthetic.world import Size, make_world

# Above this size, the baselines that go over Bolt would take a quarter of an hour each.
SLOW_BASELINES_UP_TO = 0.1
WARM_UP_SIZE = 0.03
Row = dict[str, object]


def row(step: str, seconds: float, memory: float | None = None, baseline: float | None = None) -> Row:
    print(step, *(round(each, 2) if each else "-" for each in (seconds, memory, baseline)), flush=True)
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


def into_new_server(
    load: Callable[[CircKG, Build], object], build: Build, warm_up: Build | None = None
) -> float:
    """With `warm_up`, the server is running, and its JVM has seen that build loaded in the same way and deleted."""
    with throwaway() as kg:
        if warm_up:
            load(kg, warm_up)
            with connected(kg) as connection, connection.session(writes=True) as session:
                session.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS").consume()
                session.run("MATCH (n) DELETE n").consume()
        seconds = timed(partial(load, kg, build))[1]
        with connected(kg) as connection:
            held = counts(connection)
        assert sum(held[relation.name] for relation in RELATIONS) == edges(build)
    return seconds


def apply(kg: CircKG, build: Build) -> None:
    kg.workspace.on_graph(lambda graph: graph.apply(build))


def merge(kg: CircKG, build: Build) -> None:
    with connected(kg) as connection:
        usual.merge_rows(connection, build)


def exports(kg: CircKG, slow_baselines: bool) -> Iterator[Row]:
    expected, baseline = edges(Ingested.read(kg.workspace).build, MODEL_RELATIONS), None
    first = timed(kg.snapshot)[1]
    if slow_baselines:
        with connected(kg) as connection:
            exported, baseline = timed(partial(usual.row_for_each_edge, connection))
        assert exported == expected
    remove(kg.workspace.folder("exports"))
    yield row(f"export of {expected:,} edges", timed(kg.snapshot)[1], baseline=baseline)
    yield row("the same, as a new server's first", first, baseline=baseline)


def loads(first: Path, second: Path, warm_up: Build, slow_baselines: bool) -> Iterator[Row]:
    with throwaway() as kg:
        first_load = command(kg, "ingest", "--data", first)
        yield from exports(kg, slow_baselines)
        update = command(kg, "ingest", "--data", second)
        kg.db("stop")
        build = Ingested.read(kg.workspace).build
        by_biocypher = into_new_server(lambda other, _: usual.biocypher_then_admin(kg, other), build)
        yield row("first load", *first_load, by_biocypher)
        by_merge = into_new_server(merge, build, warm_up) if slow_baselines else None
        ours = into_new_server(apply, build, warm_up)
        yield row(f"load of {edges(build):,} edges into a running server", ours, baseline=by_merge)
        yield row("a release with 1% of its rows changed", *update, by_merge)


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


def measure(size: float, warm_up: Build, only: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        world, first, second = make_world(Size.scaled(size), seed=2), Path(folder, "1"), Path(folder, "2")
        write_release(world, first)
        write_release(revised(world, 0.01), second)
        del world
        steps = {"loads": loads(first, second, warm_up, size <= SLOW_BASELINES_UP_TO), "runs": runs(first)}
        rows = [each for name, made in steps.items() if only in (None, name) for each in made]
    show(f"Seconds on a synthetic release of size {size}", rows)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sizes", nargs="*", type=float, default=[0.1, 1], help="1 is the real size")
    arguments.add_argument("--only", choices=("loads", "runs"))
    options = arguments.parse_args()
    with throwaway() as small:
        write_release(make_world(Size.scaled(WARM_UP_SIZE)), small.workspace.home / "release")
        small.ingest(data=small.workspace.home / "release")
        small.db("stop")
        for size in options.sizes:
            measure(size, Ingested.read(small.workspace).build, options.only)
