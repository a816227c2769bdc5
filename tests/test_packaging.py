import os
import shutil
import subprocess
import sys

from builds import ROOT, command


def test_an_installed_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source, site, elsewhere = tmp_path / "source", tmp_path / "site", tmp_path / "elsewhere"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    for folder in ("core", "cypher", "ingest", "kg", "models"):
        shipped = {path.relative_to(site / "circkg") for path in (site / "circkg" / folder).rglob("*.*")}
        assert shipped >= {path.relative_to(source) for path in (source / folder).rglob("*.*")}

    elsewhere.mkdir()
    (elsewhere / "models.py").write_text("raise SystemExit('a file of the user was imported')")
    # The server in NEO4J_URI is one that the demo must ignore; this one is no address at all.
    options = {
        "cwd": elsewhere,
        "env": os.environ | {"PYTHONPATH": f"{site}:{elsewhere}", "NEO4J_URI": "unused"},
    }
    home = tmp_path / "home"
    try:
        done = command(home, "demo", "--size", "0.002", **options)
    finally:
        command(home / "demo", "db", "stop")
    assert done.returncode == 0, done.stderr
    assert str(site) in done.stdout
    assert "SYNTHETIC" in done.stdout
    assert done.stdout.count("circbase:hsa_circ_8") == 10
    assert [path.name for path in home.iterdir()] == ["demo"]
