import os
from contextlib import closing

import pytest
import requests
import trustme
from builds import FEWER_MODELS, REAL_DATA, Built, write_files
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect
from serving import browser, chromium, served

from circkg import CircKG
from circkg.kg.connection import Connection
from circkg.kg.server.private import CONFIGURATION, PrivateServer, ServerSettings
from circkg.synthetic.leaks import with_leaks
from circkg.synthetic.release import write_release
from circkg.synthetic.world import Size, make_world
from circkg.workspace import cache_folder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture, or else a file, go to one worker."""
    for item in items:
        shared = [name for name in ("trained", "real_data") if name in item.fixturenames]
        item.add_marker(pytest.mark.xdist_group(shared[0] if shared else item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test may reach the developer's own server or workspace."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith(("NEO4J_", "CIRCKG_CRON", "CIRCKG_TOKEN"))
        ]:
            patch.delenv(name)
        patch.setenv("CIRCKG_HOME", str(tmp_path_factory.mktemp("default-home")))
        yield


@pytest.fixture(scope="session")
def world():
    return with_leaks(make_world(Size.scaled(0.004)))


@pytest.fixture(scope="session")
def release(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    write_release(world, folder)
    return folder


@pytest.fixture(scope="session")
def synthetic(release, tmp_path_factory):
    return Built.of_folder(tmp_path_factory.mktemp("synthetic"), release)


@pytest.fixture(scope="session")
def data(synthetic):
    return synthetic.snapshot()


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the publishers' files, which cannot be redistributed, are not in ../shared/data")
    return REAL_DATA


@pytest.fixture(scope="session")
def real(real_data, tmp_path_factory):
    return Built.of_folder(tmp_path_factory.mktemp("real"), real_data / "sources")


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def shared_address(tmp_path_factory, authority):
    """A Neo4j that no workspace manages, like the one that a user names in NEO4J_URI. It speaks TLS too."""
    folder, certificate = tmp_path_factory.mktemp("neo4j"), authority.issue_cert("127.0.0.1")
    key = load_pem_private_key(certificate.private_key_pem.bytes(), None)
    files = {
        "private.key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
        "public.crt": certificate.cert_chain_pems[0].bytes(),
    }
    write_files(folder / "certificates" / "bolt", files)
    server = PrivateServer(folder, cache_folder(), ServerSettings())
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(CONFIGURATION, "server.bolt.tls_level", "OPTIONAL")
        patch.setitem(CONFIGURATION, "dbms.ssl.policy.bolt.enabled", "true")
        address = server.start()
    yield address
    server.stop()


@pytest.fixture
def neo4j(shared_address):
    """A connection to that server, emptied."""
    with closing(Connection(shared_address)) as connection:
        connection.write("MATCH (n) DETACH DELETE n")
        yield connection


@pytest.fixture
def kg(neo4j, shared_address, tmp_path, monkeypatch):
    """A new workspace on that server."""
    monkeypatch.setenv("NEO4J_URI", shared_address.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", shared_address.password)
    return CircKG(tmp_path / "home")


@pytest.fixture
def private(tmp_path):
    """A new workspace with a server of its own."""
    workspace = CircKG(tmp_path / "home")
    yield workspace
    workspace.db("stop")


@pytest.fixture(scope="session")
def trained(release, tmp_path_factory):
    """The whole job, done once on a private server. Tests only read it."""
    home = tmp_path_factory.mktemp("trained")
    (home / "circkg.toml").write_text(f"[neo4j]\nprivate = true\n{FEWER_MODELS}")
    workspace = CircKG(home)
    workspace.run(release)
    yield workspace
    workspace.db("stop")


@pytest.fixture(scope="session")
def site(trained):
    with served(trained.workspace.home) as address:
        yield address


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture(scope="module")
def launched():
    if not chromium():
        pytest.skip("needs Chromium or Chrome on the PATH")
    expect.set_options(timeout=30_000)
    with browser() as launched:
        yield launched


@pytest.fixture
def page(launched):
    page, faults = launched.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda asked: (
            asked.url.startswith(("http://127.0.0.1", "blob:", "data:")) or faults.append(asked.url)
        ),
    )
    yield page
    page.close()
    assert not faults
