"""Fetching publishers' files. A copy is replaced only by one that has been read to its end."""

import datetime
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import requests
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from circkg.core.errors import CircKGError, InputError
from circkg.core.progress import log, step
from circkg.core.storage import keep_only, read_record, scratch, settle, write_record
from circkg.ingest.files.unpack import is_plain
from circkg.ingest.intake import Options, one_file_each, read_file
from circkg.ingest.parts import Part, Parts
from circkg.ingest.sources.registry import PUBLISHERS

MAX_BYTES = 2**34
AT_ONCE = 4


@dataclass(frozen=True)
class Download:
    """`key` starts with the publisher's name."""

    key: str
    address: str
    folder: Path
    file_name: str

    @property
    def publisher(self) -> str:
        return self.key.partition("_")[0]

    @property
    def copy(self) -> Path:
        return self.folder / self.file_name

    @property
    def record(self) -> Path:
        return self.folder / ".download.json"


def planned(folder: Path, addresses: Mapping[str, str]) -> Iterator[Download]:
    """The publishers' addresses, as the settings change them. An empty one is switched off."""
    defaults = {key: url for publisher in PUBLISHERS.values() for key, url in publisher.downloads.items()}
    for key, address in (defaults | dict(addresses)).items():
        name = PurePosixPath(unquote(urlsplit(defaults.get(key, address)).path)).name.replace("{year}", "")
        download = Download(key, address, folder / key, name.lstrip(".") or key)
        if download.publisher not in PUBLISHERS or not key.isidentifier():
            raise CircKGError(f"The download {key!r} must be named after a source: {', '.join(PUBLISHERS)}.")
        if address:
            yield download


def download_all(
    parts: Parts, downloads: list[Download], timeout: float, attempts: int
) -> tuple[dict[str, Part], list[str]]:
    """The parts of the newest good copies, and the keys of the downloads that failed while the others went on."""
    retrying = Retrying(
        stop=stop_after_attempt(attempts),
        wait=wait_exponential(0.5),
        retry=retry_if_exception(_may_pass),
        reraise=True,
    )
    found, failed = [], []
    for download in downloads:  # what a killed circkg left
        keep_only(download.folder, [download.copy, download.record])
    with ExitStack() as stack, ThreadPoolExecutor(AT_ONCE) as pool:
        drafts = [
            stack.enter_context(scratch(download.folder)) / download.file_name for download in downloads
        ]
        fetches = [
            pool.submit(retrying.wraps(_fetch), download, draft, timeout)
            for download, draft in zip(downloads, drafts, strict=True)
        ]
        for download, draft, fetch in zip(downloads, drafts, fetches, strict=True):
            part = None
            try:
                if (validators := fetch.result()) is not None:
                    part = _adopt(parts, download, draft, validators)
            except (requests.RequestException, InputError) as error:
                failed.append(download.key)
                cause = f"it {error.cause}" if isinstance(error, InputError) else _cause(error)
                kept = (
                    "The last good copy stays." if download.copy.exists() else "The run goes on without it."
                )
                log.warning(
                    "Could not download %s from %s: %s. %s",
                    download.key,
                    _shown(download.address),
                    cause,
                    kept,
                )
            if download.copy.exists():
                found.append((download.copy, part or read_file(parts, download.copy, Options())))
    return one_file_each(found), failed


def _fetch(download: Download, draft: Path, timeout: float) -> dict[str, object] | None:
    """The headers that identify the new copy, or None where the old one is current."""
    known = read_record(download.record) if download.copy.exists() else {}
    year = datetime.date.today().year
    # Early in a year, its MeSH may not be out yet.
    for address in dict.fromkeys(download.address.replace("{year}", str(year - back)) for back in (0, 1)):
        conditions = known.get("conditions", {}) if known.get("address") == _shown(address) else {}
        response = requests.get(address, headers=conditions, stream=True, timeout=timeout)
        if response.status_code != requests.codes.not_found:
            break
        response.close()
    with response:
        response.raise_for_status()
        if response.status_code == requests.codes.not_modified:
            return None
        _save(response, draft)
    headers = {
        "If-None-Match": response.headers.get("ETag"),
        "If-Modified-Since": response.headers.get("Last-Modified"),
    }
    return {
        "address": _shown(address),
        "conditions": {name: value for name, value in headers.items() if value},
    }


def _save(response: requests.Response, draft: Path) -> None:
    length = response.headers.get("Content-Length", "")
    draft.parent.mkdir(exist_ok=True)
    chunk = b""
    with (
        draft.open("wb") as file,
        step(f"Downloading {draft.name}", int(length) if length.isdigit() else None) as advance,
    ):
        for chunk in response.iter_content(2**20):
            advance(file.write(chunk))
            if file.tell() > MAX_BYTES:
                raise InputError(draft, "is larger than 16 GB, which is the limit")
    states_its_end = length or "chunked" in response.headers.get("Transfer-Encoding", "")
    if not states_its_end and is_plain(draft) and not chunk.endswith((b"\n", b"\r", b">")):
        raise requests.exceptions.ChunkedEncodingError


def _adopt(parts: Parts, download: Download, draft: Path, validators: Mapping[str, object]) -> Part:
    part = read_file(parts, draft, Options())
    if part.source != download.publisher:
        raise InputError(draft, f"is not a file of {download.publisher}")
    # The old record goes first, so that a crash cannot leave its validators beside another copy.
    download.record.unlink(missing_ok=True)
    settle(draft, download.copy)
    fetched = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    write_record(download.record, {**validators, "sha256": part.checksum, "fetched": fetched})
    return part


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return isinstance(error, requests.RequestException) and not isinstance(
        error, ValueError | requests.exceptions.SSLError
    )


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError):
        return f"the server answered {error.response.status_code} {error.response.reason}"
    causes = {
        requests.exceptions.SSLError: "its certificate is not valid",
        requests.exceptions.ChunkedEncodingError: "the transfer was cut off",
        requests.Timeout: "the server did not answer in time",
        requests.ConnectionError: "the connection failed",
    }
    return next((cause for kind, cause in causes.items() if isinstance(error, kind)), type(error).__name__)


def _shown(address: str) -> str:
    """Without a password or a token."""
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
