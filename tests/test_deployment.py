"""The containers' command and environment, without a container."""

import json
import os
import re
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from builds import ROOT, quick
from publisher import ALL_OFF
from serving import eventually, served

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_the_image_is_the_pinned_neo4j_and_every_port_is_on_loopback():
    (version,) = re.findall(r"\norg\.neo4j:neo4j:([\d.]+)", (ROOT / "kg/server/neo4j.lock").read_text())
    assert SERVICES["neo4j"]["image"] == f"neo4j:{version}-community"
    assert {port.split(":")[0] for service in SERVICES.values() for port in service["ports"]} == {"127.0.0.1"}


def test_compose_accepts_the_file_only_with_a_password():
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(program[0]) or subprocess.run([*program, "version"], capture_output=True).returncode:
        pytest.skip("needs Docker Compose on the PATH")
    line = [*program, "--env-file", os.devnull, "--profile", "gpu", "config", "--services"]
    without, given = (
        subprocess.run(line, cwd=ROOT, env=os.environ | more, capture_output=True, text=True)
        for more in ({}, {"NEO4J_PASSWORD": "long enough"})
    )
    assert without.returncode and "set NEO4J_PASSWORD" in without.stderr
    assert sorted(given.stdout.split()) == ["circkg", "circkg-gpu", "neo4j"]


def test_the_service_fills_an_empty_workspace_by_itself(neo4j, shared_address, release, tmp_path, http):
    defaults = {
        name: re.sub(r"\$\{\w+:-(.*)\}", r"\1", value)
        for name, value in SERVICES["circkg"]["environment"].items()
    }
    environment = defaults | {
        "NEO4J_URI": shared_address.uri,
        "NEO4J_PASSWORD": shared_address.password,
        "CIRCKG_TOKEN": "t",
    }
    arguments = json.loads(re.search(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
    quick(home := tmp_path / "home", "[download.addresses]\n" + "".join(f'{key} = ""\n' for key in ALL_OFF))
    shutil.copytree(release, home / "manual")
    with served(home, [*arguments, "--host", "127.0.0.1"], **environment) as address:
        site, token = address.partition("?")[0], parse_qs(urlsplit(address).query)["token"][0]
        assert eventually(lambda: http.get(f"{site}health").json()["state"] == "succeeded")
        assert (http.get(f"{site}health").json()["cron"], http.get(f"{site}api/job").status_code) == (
            "0 3 * * 1",
            401,
        )
        assert http.get(f"{site}api/summary", headers={"Authorization": f"Bearer {token}"}).json()[
            "models"
        ] == ["katz"]
    assert neo4j.read("MATCH ()-[p:PREDICTED]->() RETURN DISTINCT p.model") == [["katz"]]
