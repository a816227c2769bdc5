"""A file's bytes, from inside whatever compression it came in."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from circkg.core.errors import InputError

MAX_NESTING = 3
MAX_WORKBOOK_BYTES = 2**30

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The content as a stream. Damage met while reading it becomes an `InputError`."""
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
            for _ in range(MAX_NESTING):
                if inner := _content(stream, path):
                    stream = stack.enter_context(inner)
            yield stream
    except EOFError as error:
        raise InputError(path, "is cut off; fetch or copy it again") from error
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(path, f"is cut off or damaged ({error})") from error
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror or error})") from error


def is_plain(path: Path) -> bool:
    """Neither compressed nor a workbook, and so without a mark of its own end."""
    with path.open("rb") as stream:
        return not _start(stream).startswith((ZIP, OLD_EXCEL, *DECOMPRESSORS))


def is_workbook(stream: IO[bytes]) -> bool:
    return _start(stream).startswith((ZIP, OLD_EXCEL))


def _start(stream: IO[bytes]) -> bytes:
    start = stream.read(8)
    stream.seek(0)
    return start


def _content(stream: IO[bytes], path: Path) -> IO[bytes] | None:
    start = _start(stream)
    for magic, decompress in DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(decompress(stream))
    if not start.startswith(ZIP):
        return None
    archive = zipfile.ZipFile(stream)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(path, "is a workbook of more than 1 GB unpacked; save the sheet as text")
        stream.seek(0)
        return None
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise InputError(path, f"is an archive of {len(members)} files; unpack it first")
    if members[0].flag_bits & 1:
        raise InputError(path, "is protected by a password; unpack it first")
    return archive.open(members[0])
