"""Deciding which part each file is, and reading those that have changed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from circkg.core.errors import CircKGError, InputError
from circkg.core.progress import log
from circkg.core.storage import digest, file_sha256
from circkg.core.threads import in_threads
from circkg.ingest.files.head import FileHead
from circkg.ingest.parts import Part, Parts, store_part
from circkg.ingest.sources.evidence import own_source
from circkg.ingest.sources.registry import PUBLISHERS

NOT_DATA = re.compile(
    r"(?i)^(\.|~\$|readme|licen[cs]e|thumbs\.db|desktop\.ini)|\.(md|pdf|docx?|png|jpe?g|py|r|sh)$"
)


class UnknownFileError(InputError):
    """A readable file that is no source's."""


@dataclass(frozen=True)
class Options:
    """How to read the files that the user named."""

    name: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None


@cache
def code_version() -> str:
    """Changes with the code that reads and resolves, so that stored results never outlive it."""
    return digest([file_sha256(path) for path in sorted(Path(__file__).parent.rglob("*.py"))])


def read_file(parts: Parts, path: Path, options: Options) -> Part:
    """The file as a part; the stored one where neither the file nor the way to read it has changed."""
    if not path.is_file():
        raise InputError(path, "is a folder; use --data" if path.is_dir() else "does not exist")
    if not path.stat().st_size:
        raise InputError(path, "is empty")
    try:
        checksum = file_sha256(path)
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from error
    reader = digest(code_version(), path.name, options.name, dict(options.columns), options.sheet)
    for part in parts.by_name.values():
        if (part.checksum, part.reader) == (checksum, reader) and parts.path(part).exists():
            return part

    head = FileHead(path, options.sheet)
    if re.match(
        r"(?i)\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html|head|body|script|meta)", head.text
    ):
        raise InputError(
            path, "is a web page, not data; the publisher may want a login or have moved the file"
        )
    own = own_source(options.name or re.sub(r"(\.\w{2,4}){1,2}$", "", path.name), options.columns)
    for publisher in [own] if options.columns else [*PUBLISHERS.values(), own]:
        for source in publisher.sources:
            if (found := source.recognise(head)) is None:
                continue
            if publisher is own and own.name in PUBLISHERS:
                cause = f"is not in a layout of {own.name}; to load it as your own evidence, give it a --name"
                raise InputError(path, cause)
            if publisher is not own and options.name:  # a lab's sheet in a publisher's layout
                publisher = replace(own, sources=[source])
            return replace(store_part(parts.folder, head, checksum, publisher, source, found), reader=reader)
    raise UnknownFileError(path, _why_unknown(head, options))


def read_folder(parts: Parts, folder: Path) -> list[tuple[Path, Part]]:
    """Every source file under the folder. Other files are named and passed over."""
    if not folder.is_dir():
        raise InputError(folder, "is not a folder")
    loaded_before = {part.file for part in parts.by_name.values()}
    paths = [
        path
        for path in sorted(folder.glob("**/*"))
        if not path.is_dir() and not any(map(NOT_DATA.search, path.relative_to(folder).parts))
    ]

    def read(path: Path) -> Part | None:
        try:
            return read_file(parts, path, Options())
        except UnknownFileError as error:
            if path.name in loaded_before:
                raise
            log.warning("Passed over %s", error)
            return None

    return [(path, part) for path, part in zip(paths, in_threads(read, paths), strict=True) if part]


def one_file_each(found: Iterable[tuple[Path, Part]]) -> dict[str, Part]:
    chosen: dict[str, tuple[Path, Part]] = {}
    for path, part in found:
        first, _ = chosen.setdefault(part.name, (path, part))
        if first.resolve() != path.resolve():
            raise CircKGError(f"{first} and {path} are both the part {part.name}. Give one of them.")
    return {name: part for name, (_, part) in chosen.items()}


def _why_unknown(head: FileHead, options: Options) -> str:
    widest = max((row for grid in head.grids[:4] for row in grid.rows[:10]), key=len, default=[])
    seen = ", ".join(cell[:30] for cell in widest[:12] if cell)
    if options.columns:
        return f"has no row with the headers {', '.join(options.columns.values())} (it has: {seen})"
    return (
        f"is in no known layout (it has: {seen}). For your own evidence, name the columns: "
        "--columns circrna=HEADER,disease=HEADER"
    )
