"""The addresses of a cluster or Aura, on a real server that routes and speaks TLS."""

import pytest
from builds import write_files

from circkg import CircKG, CircKGError


@pytest.mark.parametrize("scheme", ["neo4j", "neo4j+s"])
def test_a_routed_address_is_written_and_read(kg, shared_address, authority, tmp_path, monkeypatch, scheme):
    write_files(
        tmp_path, {"lab.csv": "circRNA,disease\ncircX,toe pain\n", "ca.pem": authority.cert_pem.bytes()}
    )
    monkeypatch.setenv("NEO4J_URI", shared_address.uri.replace("bolt", scheme))
    if scheme == "neo4j+s":
        with pytest.raises(CircKGError, match="cannot be reached"):  # its certificate is not yet trusted
            kg.query("RETURN 1")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    kg = CircKG(kg.workspace.home)
    kg.ingest(tmp_path / "lab.csv")
    assert kg.query("MATCH (c)-[:ASSOCIATED_WITH]->(d) RETURN c.name, d.name").values.tolist() == [
        ["circX", "toe pain"]
    ]
    assert len(kg.snapshot().pairs()) == 1
