"""A few points of `benchmarks/faults.py`, whose checks are assertions."""

import sys

import pytest
from faults import UPDATE_SIZE, Bench

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    bench = Bench(
        tmp_path_factory.mktemp("faults") / "home", tmp_path_factory.mktemp("releases"), UPDATE_SIZE
    )
    yield bench
    bench.kg.db("stop")


@pytest.mark.parametrize(
    ("fault", "stage", "code"),
    [
        ("kill circkg", "loading", -9),
        ("dropped connection", "loading", 0),
        ("full disk", "saving a run", 1),
        ("kill Neo4j", "publishing", 0),
    ],
)
def test_nothing_is_lost(bench, fault, stage, code):
    seed = len(fault)
    assert bench.strike(fault, stage, seed) == code
