import datetime
import json
import socket

import pytest
from builds import REFERENCES
from publisher import ALL_OFF, serving

from circkg import CircKGError
from circkg.core.storage import file_sha256
from circkg.ingest.download import download_all, planned
from circkg.ingest.parts import Parts

GOOD = b"code\tPMID\tmiRNA\tdisease\nother\t900000001\thsa-mir-90001\tLeukemia\n"
NEWER = GOOD + b"other\t900000002\thsa-mir-90001\tLung cancer\n"


@pytest.fixture
def site():
    with serving({"hmdd": GOOD, "hgnc": REFERENCES["hgnc.txt"].encode()}) as site:
        yield site


@pytest.fixture
def fetch(site, tmp_path):
    def fetch(**addresses):
        addresses = ALL_OFF | {"hmdd": f"{site.url}/hmdd", "hgnc": f"{site.url}/hgnc"} | addresses
        downloads = list(planned(tmp_path / "downloads", addresses))
        parts, _ = download_all(Parts(tmp_path / "parts", {}), downloads, timeout=0.5, attempts=2)
        return {name: part.rows for name, part in parts.items()}

    return fetch


def test_a_file_is_fetched_again_only_when_it_has_changed(site, fetch, tmp_path):
    assert fetch() == fetch() == {"hmdd/associations": 1, "hgnc/genes": 4}
    site.files["hmdd"] = NEWER
    assert fetch()["hmdd/associations"] == 2
    assert [status for name, status in site.log if name == "hmdd"] == [200, 304, 200]
    record = json.loads((tmp_path / "downloads/hmdd/.download.json").read_text())
    assert record["sha256"] == file_sha256(tmp_path / "downloads/hmdd/alldata_v4.txt")


@pytest.mark.parametrize("fault", ["busy", "cut", "silent"])
def test_a_passing_fault_is_retried(site, fetch, fault):
    site.faults["hmdd"] = [fault]
    assert fetch()["hmdd/associations"] == 1


@pytest.mark.parametrize(
    ("content", "faults", "message"),
    [
        (b"<html><body>Log in</body></html>", [], "is a web page"),
        (b"", [], "is empty"),
        (REFERENCES["old.txt"].encode(), [], "is not a file of hmdd"),
        (None, [], "answered 404"),
        (NEWER, ["cut"] * 2, "cut off"),
        (NEWER, ["cut without length"] * 2, "cut off"),
        (NEWER, ["silent"] * 2, "did not answer in time"),
    ],
    ids=range(7),
)
def test_a_bad_download_never_replaces_the_last_good_copy(
    site, fetch, tmp_path, caplog, content, faults, message
):
    before = fetch()
    site.files["hmdd"], site.faults["hmdd"] = content, faults
    assert fetch() == before
    assert message in caplog.text
    assert [path.read_bytes() for path in (tmp_path / "downloads/hmdd").glob("[!.]*")] == [GOOD]


def test_one_dead_publisher_does_not_stop_the_rest(fetch, caplog):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert fetch(hmdd=f"http://me:secret@127.0.0.1:{reserved.getsockname()[1]}/x") == {"hgnc/genes": 4}
    assert "Could not download hmdd" in caplog.text
    assert "secret" not in caplog.text


def test_last_years_mesh_serves_until_this_years_is_out(site, fetch):
    site.files[f"desc{datetime.date.today().year - 1}"] = REFERENCES["mesh.xml"].encode()
    assert "mesh/descriptors" in fetch(mesh=site.url + "/desc{year}")


def test_a_download_must_be_named_after_a_source(tmp_path):
    with pytest.raises(CircKGError, match="must be named after a source"):
        list(planned(tmp_path, {"hmd": ""}))
