import shutil
import zipfile
from contextlib import closing

import pytest
from builds import command, dump, quick, write_files

from circkg import CircKG, CircKGError, backup
from circkg.kg.connection import Connection

MINE = "MATCH (p:Project)-[r:STUDIES]->(d) RETURN p.name, r.since, d.note"


def connected(kg):
    return closing(Connection(kg.workspace.server.start()))


def test_a_backup_round_trips_with_the_users_additions(private, release, tmp_path, monkeypatch):
    kg, file, home = quick(private.workspace.home), tmp_path / "backup.zip", tmp_path / "restored"
    kg.run(release)
    write_files(kg.workspace.home / "manual", {"notes.txt": "mine"})
    with connected(kg) as connection:
        connection.write(
            "MATCH (d {id: 'mesh:D900000001'}) SET d.note = 'é' CREATE (:Project {name: 'x'})-[:STUDIES {since: 3}]->(d)"
        )
        graph, password = dump(connection.read), kg.db("url")["password"][0]
    predictions = kg.predict("Synthetic Disease 1", model="katz")
    assert command(kg.workspace.home, "backup", file).returncode == 0
    assert kg.workspace.server.is_running
    assert file.stat().st_mode & 0o077 == 0
    assert password.encode() not in file.read_bytes()
    kg.db("stop")
    shutil.rmtree(kg.workspace.home)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(backup, "settle", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        CircKG(home).restore(file)
    with pytest.raises(CircKGError, match="half restored"):
        CircKG(home).ingest(data=release)
    restored = CircKG(home)
    try:
        restored.restore(file)
        with connected(restored) as connection:
            assert (dump(connection.read), connection.read(MINE)) == (graph, [["x", 3, "é"]])
        assert restored.predict("Synthetic Disease 1", model="katz").equals(predictions)
        assert (home / "manual" / "notes.txt").read_text() == "mine"
        again = restored.run(release)
        assert (again.attrs["changes"], again["outcome"].tolist()) == ([], ["unchanged"])
    finally:
        restored.db("stop")


def test_with_another_server_the_workspace_alone_is_saved_and_nothing_is_overwritten(kg, tmp_path):
    kg.ingest(write_files(tmp_path, {"lab.csv": "circRNA,disease\ncircX,toe pain\n"}) / "lab.csv")
    file, new = tmp_path / "backup.zip", CircKG(tmp_path / "new")
    assert "neo4j-admin database dump" in command(kg.workspace.home, "backup", file).stderr
    whole = file.read_bytes()
    write_files(tmp_path, {"cut.zip": whole[:-99], "flipped.zip": whole.replace(b"toe pain", b"toe gain")})
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    for mistake, message in [
        (lambda: kg.backup(file), "already exists"),
        (lambda: kg.backup(kg.workspace.home / "runs" / "b.zip"), "inside the workspace"),
        (lambda: new.backup(tmp_path / "b.zip"), "holds no workspace"),
        (lambda: kg.restore(file), "is not empty"),
        (lambda: new.restore(tmp_path / "cut.zip"), "cut.zip: is damaged"),
        (lambda: new.restore(tmp_path / "flipped.zip"), "flipped.zip: is damaged"),
        (lambda: new.restore(tmp_path / "other.zip"), "not a backup"),
    ]:
        with pytest.raises(CircKGError, match=message):
            mistake()
    assert not new.restore(file)["graph"][0]
    assert new.ingest().attrs["changes"] == []
