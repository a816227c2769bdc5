"""Ingest: read what changed, rebuild, and apply the difference."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd

from circkg.core.errors import CircKGError, InputError
from circkg.core.progress import log
from circkg.core.storage import digest, file_sha256, keep_only, replacing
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
from circkg.render import render
from circkg.workspace import Workspace

MANUAL_FOLDER = "manual"
REPORTS = ("rejected", "notes")


def ingest(
    workspace: Workspace,
    folder: Path | None,
    files: Sequence[Path],
    options: Options,
    remove: Iterable[str],
    download: bool,
) -> pd.DataFrame:
    if (options.name or options.sheet) and len(files) != 1:
        raise CircKGError("--name and --sheet go with exactly one file.")
    with workspace.writing():
        last = Ingested.read(workspace)
        given = _read(workspace, last.parts, folder, files, options, download)
        parts = replace(last.parts, by_name=_without(last.parts.by_name, remove) | given)
        if not parts.by_name and not last.inputs:
            raise CircKGError(
                "There is nothing to load. Give files or --data DIR, or let `circkg run` download."
            )
        if workspace.other_server:
            with workspace.graph() as graph:
                graph.check_writable()
            current = _rebuilt(last, parts)
        else:
            server = workspace.server
            with ThreadPoolExecutor(1) as pool:  # the server gets ready while the names are resolved
                ready = pool.submit(lambda: server.prepare() if server.is_new else server.launch())
                current = _rebuilt(last, parts)
            ready.result()
        changes = (
            None if workspace.other_server else import_build(workspace.server, current.build, workspace.id)
        )
        with workspace.graph() as graph:
            applied = graph.apply(current.build)
        changes = changes or applied
        keep_only(parts.folder, [parts.path(part) for part in parts.by_name.values()])
        keep_only(current.index_path.parent, [current.index_path])
        current.build.store.keep_only(current.build.digests.values())

    if folder or download:
        _state_missing(workspace, parts)
    if changes.confirmed_predictions:
        log.info("%d prediction(s) are now known, and were withdrawn", changes.confirmed_predictions)
    log.info("Rejected rows and notes on names are in %s", workspace.folder("reports"))
    table = current.by_source()
    table.attrs["changes"] = [
        {"table": name, "added": added, "changed": changed, "retracted": retracted}
        for name, (added, changed, retracted) in changes.tables.items()
    ]
    return table


def _read(
    workspace: Workspace,
    stored: Parts,
    folder: Path | None,
    files: Sequence[Path],
    options: Options,
    download: bool,
) -> dict[str, Part]:
    """A file that the user put by hand wins over a download of the same part."""
    fetched: dict[str, Part] = {}
    if download:
        settings, manual = workspace.settings.download, workspace.home / MANUAL_FOLDER
        manual.mkdir(exist_ok=True)
        by_hand = one_file_each(read_folder(stored, manual))
        downloads = list(planned(workspace.folder("downloads"), settings.addresses))
        fetched = download_all(stored, downloads, settings.timeout_seconds, settings.attempts) | by_hand
    found = read_folder(stored, folder) if folder else []
    if folder and not found:
        raise InputError(folder, "holds no file of any source")
    return fetched | one_file_each([*found, *((path, read_file(stored, path, options)) for path in files)])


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


def _rebuilt(last: Ingested, parts: Parts) -> Ingested:
    """Recorded before the graph is touched, so that the next ingest can finish an interrupted one."""
    rulings = overrides_file(last.workspace.home)
    described = sorted((name, part.checksum, part.reader) for name, part in parts.by_name.items())
    current = replace(
        last, parts=parts, inputs=digest(described, rulings and file_sha256(rulings), code_version())
    )
    products = [current.index_path, *map(last.build.store.path, last.build.digests.values())]
    products += [last.workspace.folder("reports") / f"{name}.tsv" for name in REPORTS]
    if current.inputs == last.inputs and all(path.exists() for path in products):
        return last
    built = make_build(parts, list(read_overrides(rulings)), last.build.store, current.index_path)
    current = replace(current, build=built.build, accounts=built.ledger.accounts())
    _write_reports(last.workspace, built.ledger)
    current.write()
    return current


def _write_reports(workspace: Workspace, ledger: Ledger) -> None:
    for name, listing in zip(REPORTS, (ledger.rejected, ledger.notes), strict=True):
        with replacing(workspace.folder("reports") / f"{name}.tsv") as draft:
            draft.write_text(render(listing.to_pandas().astype({"row": "Int64"}), "tsv"), encoding="utf-8")


def _state_missing(workspace: Workspace, parts: Parts) -> None:
    for name, publisher in PUBLISHERS.items():
        if publisher.lost_without and name not in parts.by_source():
            advice = f" Get it from {publisher.by_hand}, and put it in {workspace.home / MANUAL_FOLDER} or ingest it."
            log.warning("%s is missing, so the graph lacks %s.%s", publisher.title, publisher.lost_without,
                        "" if publisher.downloads else advice)  # fmt: skip
