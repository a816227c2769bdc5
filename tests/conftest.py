import os
from contextlib import closing

import pytest
from builds import FEWER_MODELS, REAL_DATA, Built
from hypothesis import HealthCheck, settings
from serving import served

from circkg import CircKG
from circkg.kg.connection import Connection
from circkg.kg.server.private import PrivateServer, ServerSettings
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


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test may reach the developer's own server or workspace."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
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
def shared_address(tmp_path_factory):
    """A Neo4j that no workspace manages, like the one that a user names in NEO4J_URI."""
    server = PrivateServer(tmp_path_factory.mktemp("neo4j"), cache_folder(), ServerSettings())
    yield server.start()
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
