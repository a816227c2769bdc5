"""Holding back a release that has lost many of its rows, as a cut-off or filtered file has."""

from collections.abc import Collection, Mapping

from circkg.core.errors import CircKGError
from circkg.ingest.parts import Part
from circkg.ingest.sources.evidence import source_name
from circkg.ingested import Held, Ingested

# A sheet of a few rows changes by a large share with every edit.
FEWEST_LOST_ROWS = 10


def sources_named(names: Collection[str], parts: Collection[Part]) -> set[str]:
    """The sources that the user accepts. Each must be waiting, or among the files given."""
    sources = set(map(source_name, names))
    if unknown := sources - {part.source for part in parts}:
        raise CircKGError(f"No release of {min(unknown)} is waiting to be accepted.")
    return sources


def renewed(last: Ingested, given: Mapping[str, Part]) -> set[str]:
    """The sources for which a file has come that is not the last one seen."""
    newest = {part.name: part.checksum for part in (*last.parts.by_name.values(), *last.waiting)}
    return {part.source for name, part in given.items() if part.checksum != newest.get(name)}


def shrunken(last: Ingested, new: Ingested, accepted: Collection[str]) -> dict[str, Held]:
    """Rows are counted as loaded, so a file whose rows are now rejected has lost them too."""
    held, loaded = {}, {(name, part.checksum) for name, part in last.parts.by_name.items()}
    for source, parts in new.parts.by_source().items():
        changed = [part for part in parts if (part.name, part.checksum) not in loaded]
        for part in (part for part in changed if part.name in last.accounts and source not in accepted):
            before, now = (each.accounts[part.name]["loaded"] or 0 for each in (last, new))
            if (
                before - now >= FEWEST_LOST_ROWS
                and before - now > before * new.workspace.settings.ingest.most_lost
            ):
                held[source] = Held(
                    changed, f"{part.file} has {now:,} usable rows, and the last release had {before:,}"
                )
    return held


def held_notices(ingested: Ingested) -> dict[str, str]:
    return {
        source: f"The new release of {source} is held back: {held.reason}. "
        f"If that is right, load it with `circkg ingest --accept {source}`."
        for source, held in ingested.held.items()
    }
