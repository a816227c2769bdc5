"""Ingest: read what changed, rebuild, and apply the difference."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from circkg.core.errors import CircKGError, InputError
from circkg.core.progress import log
from circkg.core.storage import digest, file_sha256, write_text
from circkg.holding import held_notices, renewed, shrunken, sources_named
from circkg.ingest.builder import make_build
from circkg.ingest.download import download_all, planned
from circkg.ingest.intake import Options, code_version, one_file_each, read_file, read_folder
from circkg.ingest.ledger import Ledger
from circkg.ingest.names.overrides import overrides_file, read_overrides
from circkg.ingest.parts import Part, Parts
from circkg.ingest.sources.evidence import source_name
from circkg.ingest.sources.registry import PUBLISHERS
from circkg.ingested import Ingested
from circkg.kg.bulk import import_build
from circkg.kg.graph import Graph
from circkg.render import render
from circkg.workspace import Workspace

MANUAL_FOLDER = "manual"
REPORTS = ("rejected", "notes")


@dataclass(frozen=True)
class Request:
    folder: Path | None
    files: Sequence[Path]
    reading: Options
    download: bool
    remove: Sequence[str]
    accept: Sequence[str]


def ingest(workspace: Workspace, request: Request) -> pd.DataFrame:
    if (request.reading.name or request.reading.sheet) and len(request.files) != 1:
        raise CircKGError("--name and --sheet go with exactly one file.")
    with workspace.writing():
        last = Ingested.read(workspace)
        given, not_downloaded = _read(workspace, last.parts, request)
        if not (given or last.inputs):
            raise CircKGError(
                "There is nothing to load. Give files or --data DIR, or let `circkg run` download."
            )
        if workspace.other_server:
            workspace.on_graph(Graph.check_writable)
            current, changes = _next(last, given, request), None
        else:
            server = workspace.server
            with ThreadPoolExecutor(1) as pool:  # the server gets ready while the names are resolved
                ready = pool.submit(lambda: server.prepare() if server.is_new else server.launch())
                current = _next(last, given, request)
            ready.result()
            changes = import_build(server, current.build, workspace.id)
        applied = workspace.on_graph(lambda graph: graph.apply(current.build))
        changes = changes or applied
        current.delete_the_rest()

    if request.folder or request.download:
        _state_missing(workspace, current.parts)
    if changes.confirmed_predictions:
        log.info(
            "%d prediction(s) are now known; `circkg runs confirmed` lists them",
            changes.confirmed_predictions,
        )
    log.info("Rejected rows and notes on names are in %s", workspace.folder("reports"))
    for notice in (notices := held_notices(current)).values():
        log.warning(notice)
    table = current.by_source()
    table.attrs = {
        "changes": [
            {"table": name, "added": added, "changed": changed, "retracted": retracted}
            for name, (added, changed, retracted) in changes.tables.items()
        ],
        "held": [
            notice
            for source, notice in notices.items()
            if any(part.source == source for part in given.values())
        ],
        "not_downloaded": not_downloaded,
    }
    return table


def _read(workspace: Workspace, stored: Parts, request: Request) -> tuple[dict[str, Part], list[str]]:
    """The parts, and the downloads that failed. A file that the user put by hand wins over a download."""
    fetched: dict[str, Part] = {}
    failed: list[str] = []
    if request.download:
        settings, manual = workspace.settings.download, workspace.home / MANUAL_FOLDER
        manual.mkdir(exist_ok=True)
        by_hand = one_file_each(read_folder(stored, manual))
        downloads = list(planned(workspace.folder("downloads"), settings.addresses))
        fetched, failed = download_all(stored, downloads, settings.timeout_seconds, settings.attempts)
        fetched |= by_hand
    found = read_folder(stored, request.folder) if request.folder else []
    if request.folder and not found:
        raise InputError(request.folder, "holds no file of any source")
    named = ((path, read_file(stored, path, request.reading)) for path in request.files)
    return fetched | one_file_each([*found, *named]), failed


def _next(last: Ingested, given: Mapping[str, Part], request: Request) -> Ingested:
    """Recorded before the graph is touched, so that the next ingest can finish an interrupted one."""
    accepted = sources_named(request.accept, [*last.waiting, *given.values()])
    kept = _without(last.parts.by_name, request.remove)
    removed = {part.source for name, part in last.parts.by_name.items() if name not in kept}
    held = {source: each for source, each in last.held.items() if source not in removed}
    reopened = held.keys() & (accepted | renewed(last, given))
    offered = {part.name: part for source in reopened for part in held.pop(source).parts} | dict(given)
    while True:
        parts = kept | {name: part for name, part in offered.items() if part.source not in held}
        current, ledger = _built(replace(last, held=held), replace(last.parts, by_name=parts))
        if not (lost := shrunken(last, current, accepted | removed)):
            break
        held = held | lost
    if ledger:
        for name, listing in zip(REPORTS, (ledger.rejected, ledger.notes), strict=True):
            rows = listing.to_pandas().astype({"row": "Int64"})
            write_text(last.workspace.folder("reports") / f"{name}.tsv", render(rows, "tsv"))
    if current != last:
        current.write()
    return current


def _without(parts: Mapping[str, Part], names: Iterable[str]) -> dict[str, Part]:
    kept = dict(parts)
    for name in names:
        gone = [key for key, part in parts.items() if name == key or source_name(name) == part.source]
        if not gone:
            raise CircKGError(
                f"There is no source or part {name!r} to remove. The parts are: {', '.join(parts)}."
            )
        kept = {key: part for key, part in kept.items() if key not in gone}
    return kept


def _built(last: Ingested, parts: Parts) -> tuple[Ingested, Ledger | None]:
    """There is no ledger where the last build still stands."""
    rulings = overrides_file(last.workspace.home)
    described = sorted((name, part.checksum, part.reader) for name, part in parts.by_name.items())
    current = replace(
        last, parts=parts, inputs=digest(described, rulings and file_sha256(rulings), code_version())
    )
    products = [current.index_path, *map(last.build.store.path, last.build.digests.values())]
    products += [last.workspace.folder("reports") / f"{name}.tsv" for name in REPORTS]
    if current.inputs == last.inputs and all(path.exists() for path in products):
        return last, None
    built = make_build(parts, list(read_overrides(rulings)), last.build.store, current.index_path)
    return replace(current, build=built.build, accounts=built.ledger.accounts()), built.ledger


def _state_missing(workspace: Workspace, parts: Parts) -> None:
    for name, publisher in PUBLISHERS.items():
        if publisher.lost_without and name not in parts.by_source():
            advice = f" Get it from {publisher.by_hand}, and put it in {workspace.home / MANUAL_FOLDER} or ingest it."
            log.warning("%s is missing, so the graph lacks %s.%s", publisher.title, publisher.lost_without,
                        "" if publisher.downloads else advice)  # fmt: skip
