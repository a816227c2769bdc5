import ast
import subprocess
import sys

import pytest
from builds import ROOT

MAY_IMPORT = {
    "core": {"core"},
    "cypher": set(),
    "ingest": {"core", "ingest"},
    "kg": {"core", "cypher", "kg"},
    "models": {"core", "models"},
}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield f"{node.module}.{node.names[0].name}" if not node.level else "circkg.relative"


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    used = {name.split(".")[1] for name in imports(folder) if name.startswith("circkg.")}
    assert used <= MAY_IMPORT[folder]


@pytest.mark.parametrize(("library", "owner"), [("neo4j", "kg"), ("torch", "models")])
def test_one_folder_holds_each_heavy_library(library, owner):
    users = [
        folder
        for folder in [*MAY_IMPORT, "app"]
        if library in {name.split(".")[0] for name in imports(folder)}
    ]
    assert users == [owner]


def test_help_imports_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-P", "-X", "importtime", "-m", "circkg", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout
    assert "circkg.cli.parser" in loaded
    assert not loaded & {"numpy", "pandas", "pyarrow", "pydantic", "neo4j", "torch"}
