"""The Python API. Each command has a twin here that returns a DataFrame.

Methods import what they need when they are called, so that none waits for another's libraries.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from circkg.core.errors import CircKGError
from circkg.workspace import Workspace

if TYPE_CHECKING:
    from circkg.core.snapshot import Snapshot

AnyPath = str | os.PathLike[str]


class CircKG:
    """A workspace: `home`, else `CIRCKG_HOME`, else the platform's data folder."""

    def __init__(self, home: AnyPath | None = None) -> None:
        self.workspace = Workspace(home)

    def demo(self, size: float = 0.01, seed: int = 0, device: str | None = None) -> pd.DataFrame:
        """The whole job on a synthetic release, in the subfolder `demo`. Returns one disease's top candidates."""
        from circkg.demo import holding_nothing_back, prepare_demo

        home = self.workspace.home / "demo"
        release, disease = prepare_demo(home, size, seed)
        demo = CircKG(home)
        demo.workspace.settings = holding_nothing_back(demo.workspace.settings)
        demo.run(release, device=device)
        table = demo.predict(disease=disease, top=10)
        table.attrs["workspace"] = str(home)
        return table

    def run(
        self, data: AnyPath | None = None, *, seed: int | None = None, device: str | None = None
    ) -> pd.DataFrame:
        """Download (or read `data`), ingest, train, evaluate, publish. `attrs` holds the ingest's tables."""
        from circkg.job import run_job

        def work() -> pd.DataFrame:
            with self.workspace.writing():
                sources = self.ingest(data=data, download=data is None)
                table = self.train(seed=seed, device=device)
            held = sources.attrs["held"] + table.attrs["held"]
            table.attrs = {"sources": sources.to_dict("records"), **sources.attrs, "held": held}
            return table

        return run_job(self.workspace, work)

    def ingest(
        self,
        *files: AnyPath,
        data: AnyPath | None = None,
        download: bool = False,
        name: str | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        remove: str | Iterable[str] = (),
        accept: str | Iterable[str] = (),
    ) -> pd.DataFrame:
        """Bring the graph up to date with these files; other parts stay.

        `attrs` holds the `changes`, what is `held` back, and what was `not_downloaded`.
        """
        from circkg.ingest.intake import Options
        from circkg.ingestion import Request, ingest

        paths, reading = [Path(file).expanduser() for file in files], Options(name, columns or {}, sheet)
        return ingest(
            self.workspace, Request(_path(data), paths, reading, download, _several(remove), _several(accept))
        )

    def train(
        self, model: str | Iterable[str] = (), *, seed: int | None = None, device: str | None = None
    ) -> pd.DataFrame:
        """Export, fit, evaluate and publish these models, or those in the settings."""
        from circkg.runs.training import train

        settings = self.workspace.settings.train
        seed = settings.seed if seed is None else seed
        return train(self.workspace, _several(model) or settings.models, seed, device or settings.device)

    def evaluate(
        self,
        protocol: str = "time",
        model: str | Iterable[str] = (),
        *,
        cutoff: int | None = None,
        folds: int | None = None,
        dataset: AnyPath | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        scores: AnyPath | None = None,
        snapshot: AnyPath | None = None,
        output: AnyPath | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        seed: int | None = None,
        device: str | None = None,
    ) -> pd.DataFrame:
        """A row for each model and direction. `attrs` holds `facts`, the `folder` and all `metrics`."""
        from circkg.core.snapshot import Snapshot
        from circkg.evaluating import Plan, check_plan, evaluate
        from circkg.ingest.intake import Options

        settings = self.workspace.settings.train
        plan = Plan(
            protocol=protocol,
            models=_several(model) or ([] if scores else settings.models),
            seed=settings.seed if seed is None else seed,
            device=device or settings.device,
            cutoff=cutoff,
            folds=folds,
            dataset=_path(dataset),
            reading=Options(None, columns or {}, sheet),
            scores=_path(scores),
            output=_path(output),
            jobs=jobs,
            cluster=cluster,
        )
        check_plan(plan)
        saved = _path(snapshot)
        return evaluate(self.workspace, Snapshot.load(saved) if saved else self.snapshot(), plan)

    def predict(
        self,
        disease: str | None = None,
        circrna: str | None = None,
        *,
        top: int | None = None,
        model: str | None = None,
        run: str | None = None,
        sort: str = "score",
        unreported: bool = False,
        detected: bool = False,
        input: AnyPath | pd.DataFrame | Iterable[str] | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        build: str | None = None,
        base: int | None = None,
        output: AnyPath | None = None,
    ) -> pd.DataFrame:
        """A disease's top circRNAs, a circRNA's top diseases, one pair, or every row of your own `input`.

        With `run`, the answer is the one that this run gave in its time. `attrs` says how far to trust it.
        """
        from circkg.output import check_output, write_predictions

        source = _path(input) if isinstance(input, str | os.PathLike | None) else pd.DataFrame(input)
        target = _path(output)
        if target:
            check_output(target, source)
        if top is not None and top < 1:
            raise CircKGError("--top must be at least 1.")
        if source is None:
            from circkg.ingested import Ingested
            from circkg.prediction import Predictor

            if columns or sheet or build or base is not None:
                raise CircKGError("--columns, --sheet, --build and --base go with --input.")
            predictor = Predictor(Ingested.read(self.workspace), model, run)
            table = predictor.predict(disease, circrna, top or 20, sort, unreported, detected)
            predictor.saved.warn_if_synthetic()
        else:
            from circkg.ingest.intake import Options
            from circkg.shortlist.ranking import Request, rank_list

            if circrna or unreported or detected or sort != "score":
                raise CircKGError("--input gives back every row, so it takes no --circrna, --sort or filter.")
            request = Request(source, Options(None, columns or {}, sheet), build, base)
            table = rank_list(self.workspace, request, disease, top, model, run)
        if target:
            write_predictions(self.workspace, target, table)
            table.attrs["output"] = str(target)
        return table

    def explain(
        self, circrna: str, disease: str, *, model: str | None = None, run: str | None = None
    ) -> pd.DataFrame:
        """The contributions that add up to `attrs["score"]`, and then the best paths with their papers."""
        from circkg.explaining import Explainer
        from circkg.ingested import Ingested

        explainer = Explainer(Ingested.read(self.workspace), model, run)
        explainer.saved.warn_if_synthetic()
        return explainer.explain(circrna, disease)

    def resolve(self, kind: str, names: str | Iterable[str]) -> pd.DataFrame:
        """A row for each name, in order. `kind` is circrna, disease, mirna or gene."""
        from circkg.ingested import Ingested
        from circkg.resolving import resolve_names

        return resolve_names(Ingested.read(self.workspace).resolver(), kind, _several(names))

    def query(self, cypher: str, params: Mapping[str, object] | None = None) -> pd.DataFrame:
        """Read-only Cypher, or the name of a query in the library."""
        from circkg.querying import query

        return query(self.workspace, cypher, params or {})

    def status(self) -> pd.DataFrame:
        """A row for each source. `attrs` holds `workspace`, `graph`, `runs` and `job`."""
        from circkg.status import status

        return status(self.workspace)

    def runs(
        self, action: str = "list", names: str | Iterable[str] = (), *, model: str | None = None
    ) -> pd.DataFrame:
        """`list`, `compare`, `confirmed`, `rollback`, `pin` or `unpin`, for the named runs."""
        from circkg.runs.history import manage_runs

        return manage_runs(self.workspace, action, _several(names), model)

    def backup(self, file: AnyPath) -> pd.DataFrame:
        """Write the workspace and its private Neo4j to a new ZIP file."""
        from circkg.backup import backup

        return backup(self.workspace, Path(file).expanduser().resolve())

    def restore(self, file: AnyPath) -> pd.DataFrame:
        """Fill this workspace, which must be empty, from a backup."""
        from circkg.backup import restore

        return restore(self.workspace, Path(file).expanduser())

    def snapshot(self) -> Snapshot:
        """The graph as arrays, read from Neo4j."""
        with self.workspace.writing():
            return self.workspace.on_graph(lambda graph: graph.snapshot(self.workspace.folder("exports")))

    def export(
        self, form: str, output: AnyPath, *, circrna: str | None = None, disease: str | None = None
    ) -> pd.DataFrame:
        """Write a new folder as `npz`, `parquet`, `pyg`, `pykeen` or `graphml`. A row for each file."""
        from circkg.exporting import export

        return export(self.workspace, form, Path(output).expanduser().resolve(), circrna, disease)

    def serve(self, port: int = 8642, host: str = "127.0.0.1") -> pd.DataFrame:
        """The explorer, the HTTP API and the schedule, until interrupted."""
        from circkg.web.server import serve

        serve(self, host, port)
        return pd.DataFrame({"state": ["stopped"]})

    def db(self, action: str) -> pd.DataFrame:
        """`start`, `stop` or `url` of the private Neo4j. `url` starts it too."""
        if action not in ("start", "stop", "url"):
            raise CircKGError(f"The action must be start, stop or url; not {action!r}.")
        if action == "stop":
            self.workspace.server.stop()
            return pd.DataFrame({"state": ["stopped"]})
        address = self.workspace.other_server or self.workspace.server.start()
        if action == "url":
            return pd.DataFrame([asdict(address)]).drop(columns="database")
        if self.workspace.other_server:
            raise CircKGError("NEO4J_URI is set, so circkg uses that server and starts none.")
        return pd.DataFrame({"state": ["running"], "uri": [address.uri]})


def _path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given).expanduser()


def _several(values: str | Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
