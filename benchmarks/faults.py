"""Faults at seeded points of `circkg run`, each followed by a check that nothing was lost. Linux only."""

import argparse
import logging
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pandas as pd
import psutil
from measure import command_line, show
from relay import HOST, Relay

from circkg import CircKG
from circkg.core.schema import CIRCRNA, DISEASE, RELATIONS
from circkg.core.snapshot import Snapshot
from circkg.core.storage import remove
from circkg.ingested import Ingested
from circkg.job import RUNNING, last_job
from circkg.kg.connection import Connection
from circkg.kg.server.process import is_alive
from circkg.runs.publishing import best_candidates
from circkg.runs.store import Runs
from circkg.synthetic.release import write_release
from circkg.synthetic.revision import revised
from circkg.synthetic.world import Size, make_world

KILLS = ("kill circkg", "kill Neo4j", "kill both")
FAULTS = (*KILLS, "dropped connection", "full disk", "second circkg")
EXIT_CODES = {"kill circkg": [-9], "kill both": [-9], "full disk": [1]}
# The first word of the line that starts each stage.
STAGES = {
    "reading": "Reading",
    "resolving": "Resolving",
    "importing": "Importing",
    "starting Neo4j": "Waiting",
    "loading": "Updating",
    "exporting": "Rejected",
    "saving a run": "Scoring",
    "evaluating": "Evaluating",
    "publishing": "Publishing",
}
OF_FIRST_LOAD = ["importing", "starting Neo4j", "loading", "resolving"]
OF_UPDATE = [
    "reading",
    "resolving",
    "loading",
    "exporting",
    "saving a run",
    "evaluating",
    "publishing",
    "loading",
]
ON_THE_GRAPH = ["loading", "exporting", "publishing"]
# Models without torch, since faults strike what is stored and not the fit. No run is held back.
MODELS = ["katz", "popularity"]
SETTINGS = f"[train]\nmodels = {MODELS}\nkeep_runs = 1\nworse_by = 1\n"
# The first is large enough for the offline importer.
FIRST_LOAD_SIZE, UPDATE_SIZE = 0.03, 0.004
NOTED = "MATCH (d:Disease {id: 'mesh:D900000001'})"
Pair = tuple[str, str]


class Bench:
    """A workspace that goes back and forth between two releases. With `small_disk`, it may fill its file system."""

    def __init__(self, home: Path, releases: Path, size: float, small_disk: bool = False) -> None:
        self._home, self._small_disk, self._turn = home, small_disk, 0
        world = make_world(Size.scaled(size), seed=3)
        # The second also loses nodes: some drugs have no link in it.
        second = replace(revised(world, 0.3), drug_links=world.drug_links.query("left % 8 > 0"))
        self._releases = [releases / "0", releases / "1"]
        for each, folder in zip((world, second), self._releases, strict=True):
            write_release(each, folder)
        self._right: dict[Path, Snapshot] = {}
        self._empty()
        self._first_stages, self._later_stages = self._clean_run(), self._clean_run()
        self._write(f"{NOTED} SET d.note = 'mine' CREATE (d)<-[:STUDIES]-(:Project)")

    def _empty(self) -> None:
        if self._home.exists():
            CircKG(self._home).db("stop")
            remove(self._home)
        self._home.mkdir()
        (self._home / "circkg.toml").write_text(SETTINGS)
        self.kg = CircKG(self._home)

    def strike(self, fault: str, stage: str, seed: int, *, first_load: bool = False) -> int:
        """Bring on the fault during the next release, check, run again, and check. Returns the first exit code."""
        luck = random.Random(seed)
        delay = luck.uniform(*luck.choice((self._first_stages if first_load else self._later_stages)[stage]))
        while True:
            if first_load:
                self._empty()
            release = self._next_release()
            if (code := self._faulty_run(release, fault, stage, delay, seed)) is not None:
                break
            delay /= 2  # the run was over before the fault came, which does not count
        assert self.kg.status().attrs["job"]["state"] != RUNNING
        if fault == "full disk":  # Neo4j does not read again until it has been restarted, as any writer does
            self.kg.workspace.on_graph(lambda graph: graph.state())
        self._check_whole_runs(first_load)
        with self._run(release, seed) as again:
            printed = again.communicate()[1]
        assert again.returncode == 0, printed
        self._check_right_graph(release, first_load)
        return code

    def _faulty_run(self, release: Path, fault: str, stage: str, delay: float, seed: int) -> int | None:
        with ExitStack() as faulty:
            relay = faulty.enter_context(self._relay()) if fault == "dropped connection" else None
            with self._run(release, seed, relay) as process:
                assert process.stderr
                assert any(line.startswith(STAGES[stage]) for line in process.stderr), f"no {stage} stage"
                time.sleep(delay)
                if is_late := (job := last_job(self.kg.workspace)) and job.state != RUNNING:
                    pass
                elif relay:
                    relay.cut()
                elif fault == "full disk":
                    process.send_signal(signal.SIGSTOP)
                    faulty.enter_context(self._disk_full(process.pid))
                    process.send_signal(signal.SIGCONT)
                elif fault == "second circkg":
                    other = "run" if seed % 2 else "ingest", "--data", self._releases[self._turn % 2]
                    assert subprocess.run(command_line(self.kg, *other), capture_output=True).returncode in (
                        0,
                        75,
                    )
                else:
                    self._kill(process, fault)
                printed = process.stderr.read()
        assert "Traceback" not in printed and process.returncode in (0, *EXIT_CODES.get(fault, [])), printed
        return None if is_late else process.returncode

    def _next_release(self) -> Path:
        self._turn += 1
        return self._releases[(self._turn - 1) % 2]

    def _run(self, release: Path, seed: int, relay: Relay | None = None) -> subprocess.Popen[str]:
        environment = dict(os.environ)
        if relay:
            password = self.kg.workspace.server.start().password
            environment |= {"NEO4J_URI": f"bolt://{HOST}:{relay.port}", "NEO4J_PASSWORD": password}
        line = command_line(self.kg, "run", "--data", release, "--seed", seed)
        return subprocess.Popen(
            line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment
        )

    def _clean_run(self) -> dict[str, list[tuple[float, float]]]:
        """For each stage: when each of its lines began and ended, counted from the first."""
        with self._run(release := self._next_release(), 2**31) as process:
            assert process.stderr
            lines = [(line.split(" ")[0], time.monotonic()) for line in process.stderr]
        assert process.returncode == 0
        self._right[release] = Snapshot.of(Ingested.read(self.kg.workspace).build.table, RELATIONS)
        stages, firsts = defaultdict(list), dict(reversed(lines))
        for (word, start), (_, end) in pairwise([*lines, ("", time.monotonic())]):
            stages[word].append((start - firsts[word], end - firsts[word]))
        return {stage: stages[word] for stage, word in STAGES.items()}

    def _kill(self, process: subprocess.Popen[str], fault: str) -> None:
        if fault != "kill Neo4j":
            process.kill()
        if fault != "kill circkg" and (server := self.kg.workspace.server.home.process()):
            server.kill()
            while is_alive(server):
                time.sleep(0.05)

    def _relay(self) -> closing[Relay]:
        return closing(Relay(int(self.kg.workspace.server.start().uri.rpartition(":")[2])))

    @contextmanager
    def _disk_full(self, pid: int) -> Iterator[None]:
        """Without a disk to fill, circkg and Neo4j are given a file size limit of 0, which fails their writes too."""
        filler, server = self._home.with_name("filler"), self.kg.workspace.server.home.process()

        def limit(size: int) -> None:
            for each in (pid, *([server.pid] if server else [])):
                with suppress(psutil.Error):
                    psutil.Process(each).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        if self._small_disk:
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                os.posix_fallocate(file.fileno(), 0, max(shutil.disk_usage(self._home).free - 2**20, 1))
                file.seek(0, os.SEEK_END)
                while file.write(bytes(4096)):
                    pass
        else:
            limit(0)
        yield
        filler.unlink(missing_ok=True)
        limit(psutil.RLIM_INFINITY)

    def _write(self, cypher: str) -> list[list]:
        with closing(Connection(self.kg.workspace.server.start())) as connection:
            return connection.write(cypher)

    def _predictions(self) -> dict[str, tuple[str, list[Pair]]]:
        rows = self._write("MATCH (c)-[p:PREDICTED]->(d) RETURN p.model, p.run, collect([c.id, d.id])")
        assert sorted([run] for _, run, _ in rows) == self._write(
            "MATCH (n:ModelRun) RETURN n.id ORDER BY n.id"
        )
        assert len({model for model, _, _ in rows}) == len(rows), "a model has edges of two runs"
        return {model: (run, sorted(map(tuple, pairs))) for model, run, pairs in rows}

    def _published_by(self, run: str) -> list[Pair]:
        saved, depths = Runs(self.kg.workspace).named(run), self.kg.workspace.settings.train
        best = best_candidates(
            saved.trained_on, saved, depths.circrnas_per_disease, depths.diseases_per_circrna
        )
        return sorted(zip(best["circrna_id"], best["disease_id"], strict=True))

    def _check_whole_runs(self, first_load: bool) -> None:
        """A pair that either release reports may have been withdrawn."""
        runs = Runs(self.kg.workspace)
        whole = {_without_sponges(data).fingerprint for data in self._right.values()}
        assert {saved.run.fingerprint for saved in runs.all()} <= whole, "a model saw a half-loaded graph"
        if first_load and not runs.all():
            return
        reported = {
            pair
            for data in self._right.values()
            for rows, columns in [data.known().nonzero()]
            for pair in zip(data.ids(CIRCRNA)[rows], data.ids(DISEASE)[columns], strict=True)
        }
        predictions = self._predictions()
        assert first_load or sorted(predictions) == MODELS
        for model, (run, pairs) in predictions.items():
            published = set(self._published_by(run))
            assert published - reported <= set(pairs) <= published and len(set(pairs)) == len(pairs)
            assert first_load or len(self.kg.predict("Synthetic Disease 1", model=model)) == 20

    def _check_right_graph(self, release: Path, first_load: bool) -> None:
        workspace = self.kg.workspace
        with tempfile.TemporaryDirectory() as nothing_cached, workspace.graph() as graph:
            assert (
                graph.snapshot(Path(nothing_cached), RELATIONS).fingerprint
                == self._right[release].fingerprint
            )
        serving = Runs(workspace).in_service()
        assert {saved.run.fingerprint for saved in serving.values()} == {
            _without_sponges(self._right[release]).fingerprint
        }
        assert self._predictions() == {
            model: (saved.run.id, self._published_by(saved.run.id)) for model, saved in serving.items()
        }
        assert self._write("MATCH ()-[r:ASSOCIATED_WITH]->() WHERE r.pmids IS NULL RETURN count(r)") == [[0]]
        assert first_load or self._write(f"{NOTED}<-[:STUDIES]-(:Project) RETURN d.note") == [["mine"]]


def _without_sponges(data: Snapshot) -> Snapshot:
    return Snapshot(
        {name: table for name, table in data.tables.items() if not ("SPONGES" in name or "TARGETS" in name)}
    )


def points(
    folder: Path, faults: list[str], first_seed: int, first_load: bool, small_disk: bool
) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as releases:
        bench = Bench(
            folder / "home", Path(releases), FIRST_LOAD_SIZE if first_load else UPDATE_SIZE, small_disk
        )
        try:
            for seed, fault in enumerate(faults, first_seed):
                is_remote = fault in ("kill Neo4j", "dropped connection")
                stages = OF_FIRST_LOAD if first_load else ON_THE_GRAPH if is_remote else OF_UPDATE
                stage = stages[faults[: seed - first_seed].count(fault) % len(stages)]
                print(f"Point {seed}: {fault} while {stage}", file=sys.stderr, flush=True)
                code = bench.strike(fault, stage, seed, first_load=first_load)
                yield {"fault": fault, "stage": stage, "exit code": code}
        finally:
            bench.kg.db("stop")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--kills", type=int, default=48, help="during updates (default: 48)")
    arguments.add_argument("--first-load-kills", type=int, default=8, help="default: 8")
    arguments.add_argument("--others", type=int, default=8, help="of each other fault (default: 8)")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument(
        "--small-disk", metavar="DIR", help="on a file system of about 1 GB, which gets filled"
    )
    options = arguments.parse_args()
    logging.disable()
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    later = [(*KILLS, KILLS[0])[n % 4] for n in range(options.kills)] + list(FAULTS[3:]) * options.others
    first = [KILLS[2 * (n % 2)] for n in range(options.first_load_kills)]
    rows: list[dict[str, object]] = []
    for faults, is_first in ((later, False), (first, True)):
        with tempfile.TemporaryDirectory(dir=options.small_disk) as folder:
            rows += (
                points(Path(folder), faults, options.seed + len(rows), is_first, bool(options.small_disk))
                if faults
                else []
            )
    points_of = pd.DataFrame(rows).groupby(["fault", "stage", "exit code"]).size().rename("points")
    show(
        f"Nothing was lost at {len(rows)} points. An exit code of 0 is a run that went on",
        points_of.reset_index(),
    )
