import hashlib
import shutil
import socket
import time
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
from publisher import serving
from serving import eventually

from circkg import CircKGError
from circkg.kg.connection import Connection
from circkg.kg.server.jars import Jar, class_path, locked_jars
from circkg.kg.server.private import PrivateServer, ServerSettings
from circkg.kg.server.process import is_alive
from circkg.workspace import cache_folder


def test_a_private_server_from_first_start_to_deletion(private, tmp_path):
    server = private.workspace.server
    address = server.start()
    process = server.home.process()
    listening = {link.laddr.ip for link in process.net_connections() if link.status == psutil.CONN_LISTEN}
    assert listening
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
    assert (
        server.home.folder.stat().st_mode & 0o077
        == (server.home.folder / "server.json").stat().st_mode & 0o077
        == 0
    )
    with pytest.raises(CircKGError, match="refused the user name or password"):
        Connection(replace(address, password="neo4j"))
    with closing(Connection(address)) as connection:
        connection.write("CREATE (:Kept)")
    assert (server.start(), server.home.process()) == (address, process)

    shutil.copytree(server.home.folder, tmp_path / "copy")
    assert not PrivateServer(tmp_path / "copy", cache_folder(), ServerSettings()).is_running

    process.kill()
    assert eventually(lambda: not is_alive(process))
    # What a full disk can leave: the start of an entry, and then other bytes.
    with (server.home.folder / "data/transactions/neo4j/neostore.transaction.db.0").open("ab") as log:
        log.write(bytes([20, 3, *[245] * 200]))
    with socket.create_server(("127.0.0.1", int(address.uri.rpartition(":")[2]))):
        assert private.query("MATCH (n:Kept) RETURN count(n) AS n")["n"][0] == 1
    assert private.db("url")["uri"][0] != address.uri

    process = server.home.process()
    server.home.pid_file.unlink()
    assert eventually(lambda: not is_alive(process))


def test_it_stops_when_idle_but_not_while_a_client_is_connected(tmp_path):
    server = PrivateServer(tmp_path, cache_folder(), ServerSettings(idle_minutes=0.04))
    try:
        with closing(Connection(server.start())):
            time.sleep(5)
            assert server.is_running
        assert eventually(lambda: not server.is_running)
    finally:
        server.stop()


def test_a_failed_start_gives_its_cause(tmp_path):
    with pytest.raises(CircKGError, match=r"Neo4j did not start: .*memory"):
        PrivateServer(tmp_path, cache_folder(), ServerSettings(page_cache="999999g")).start()


def test_a_jar_is_used_only_with_its_checksum(tmp_path):
    jar = Jar(hashlib.sha256(b"jar").hexdigest(), "org.example", "a", "1")
    with serving({"org/example/a/1/a-1.jar": b"jar"}) as site:
        assert class_path(tmp_path, [jar], site.url) == str(jar.path(tmp_path / "maven"))
        jar.path(tmp_path / "maven").write_bytes(b"altered")
        class_path(tmp_path, [jar], site.url)
        assert jar.path(tmp_path / "maven").read_bytes() == b"jar"
        with pytest.raises(CircKGError, match="checksum is wrong"):
            class_path(tmp_path, [replace(jar, sha256="0" * 64)], site.url)
    assert not jar.path(tmp_path / "maven").exists()


def test_the_lock_pins_every_jar():
    assert {len(jar.sha256) for jar in locked_jars()} == {64}
