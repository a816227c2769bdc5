import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from builds import command, write_files
from hypothesis import given
from hypothesis import strategies as st

from circkg import CircKG, CircKGError
from circkg.cli.main import main
from circkg.core.storage import file_sha256
from circkg.ranking import Ranking
from circkg.render import render
from circkg.synthetic.leaks import with_leaks
from circkg.synthetic.release import write_release
from circkg.synthetic.world import Size, make_world


def test_resolve_gives_a_row_for_each_name_in_order(trained):
    names = ["hsa_circ_8000002", "nonsense", "hsa_circ_8000002", "hsa_circRNA_900010"]
    done = command(trained.workspace.home, "resolve", "circrna", *names, "--format", "json")
    assert [(row["query"], row["id"], row["rule"], row["candidates"]) for row in json.loads(done.stdout)] == [
        (names[0], "circbase:hsa_circ_8000002", "circBase id", []),
        (names[1], None, "unknown", []),
        (names[2], "circbase:hsa_circ_8000002", "circBase id", []),
        (names[3], "circbase:hsa_circ_8000010", "Arraystar probe", []),
    ]


def test_query_takes_typed_parameters(trained):
    cypher = "UNWIND [$n, null] AS n RETURN n, $text AS text"
    done = command(
        trained.workspace.home, "query", cypher, "--param", "n=3", "--param", "text=a=b", "--format", "json"
    )
    assert done.stdout == '[{"n": 3, "text": "a=b"},\n {"n": null, "text": "a=b"}]\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict"], "Name a disease"),
        (
            ["predict", "--disease", "Synthetik Disease 1"],
            "Close to it: Synthetic Disease 1 (mesh:D900000001)",
        ),
        (["predict", "--disease", "Synthetic Disease 1", "--top", "0"], "at least 1"),
        (["train", "--model", "oracle"], "There is no model 'oracle'"),
        (["query", "best"], "top_predictions"),
        (["query", "MATCH (n) DELETE n"], "Only a query that reads"),
        (["ingest", "absent.csv"], "absent.csv: does not exist"),
        (["ingest", "--accept", "hmdd"], "No release of hmdd is waiting"),
        (["predict", "--disease", "x", "--run", "../x"], "There is no run '../x'"),
        (["runs", "rollback"], "No earlier published run of ranker"),
        (["ingest", "--remove", "nobody"], "no source or part 'nobody'"),
    ],
)
def test_a_mistake_gets_one_clear_line(trained, arguments, message):
    done = command(trained.workspace.home, *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "name",
    [
        "demo",
        "run",
        "ingest",
        "train",
        "predict",
        "resolve",
        "query",
        "status",
        "runs",
        "backup",
        "restore",
        "db",
    ],
)
def test_each_command_has_help_and_a_twin(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    assert "--format" in capsys.readouterr().out
    assert getattr(CircKG, name).__doc__


def test_status_creates_nothing(tmp_path):
    assert CircKG(tmp_path / "new").status().attrs["graph"] == "empty"
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"workspace.json": '{"format": 99, "id": "x"}'}, "format version 99"),
        ({"circkg.toml": "[train]\nsede = 1"}, r"circkg.toml: train.sede"),
        ({"circkg.toml": "[models.saaed]\nwidth = 0"}, r"models.saaed.width"),
        ({"circkg.toml": "[schedule]\ncron = '0 25 * * *'"}, r"schedule.cron: .*Bad hour"),
        ({"circkg.toml": "[train"}, r"circkg.toml: .*line|end of document"),
    ],
)
def test_a_workspace_that_cannot_be_used_is_refused(tmp_path, files, message):
    with pytest.raises(CircKGError, match=message):
        CircKG(write_files(tmp_path, files))


def test_a_folder_with_the_users_own_files_is_not_made_a_workspace(tmp_path):
    write_files(tmp_path / "tables", {"thesis.csv": "1"})
    with pytest.raises(CircKGError, match="not a circkg workspace"):
        CircKG(tmp_path)


def test_text_stays_text_in_spreadsheets_and_terminals():
    texts = ["=1+1", "@x", "-x", "+", "\x1b[2J"]
    table = pd.DataFrame({"=text": texts, "mixed": [-1, ["=a", "b"], None, True, "-2+3"], "number": -0.5})
    assert list(csv.reader(io.StringIO(render(table, "csv")))) == [
        ["'=text", "mixed", "number"],
        ["'=1+1", "-1", "-0.5"],
        ["'@x", "'=a; b", "-0.5"],
        ["'-x", "", "-0.5"],
        ["+", "true", "-0.5"],
        ["\x1b[2J", "'-2+3", "-0.5"],
    ]
    assert render(pd.DataFrame({"number as text": ["-1.5e-3"]}), "csv").endswith("\n-1.5e-3\n")
    assert "\x1b" not in render(table, "table")
    assert [row["=text"] for row in json.loads(render(table, "json"))] == texts


@given(
    st.lists(
        st.tuples(st.sampled_from([-2.5, -0.0, 0.0, 1e-30, 3.0]) | st.floats(-9, 9, width=32), st.booleans())
    )
)
def test_a_ranking_is_by_score_then_position(entries):
    scores = np.array([score for score, _ in entries], np.float32)
    excluded = np.array([flag for _, flag in entries], bool)
    ranking = Ranking.of(scores, excluded)
    expected = sorted(np.flatnonzero(~excluded), key=lambda place: (-scores[place], place))
    assert ranking.order.tolist() == expected
    assert Ranking.of(scores, excluded, 2).order[:2].tolist() == expected[:2]
    assert ranking.tied.tolist() == [(scores[~excluded] == scores[place]).sum() > 1 for place in expected]


def test_a_seed_gives_one_release_and_another_seed_another(release, tmp_path):
    def checksums(folder):
        return {path.name: file_sha256(path) for path in folder.glob("*/*")}

    for seed in (0, 1):
        write_release(with_leaks(make_world(Size.scaled(0.004), seed), seed), tmp_path / str(seed))
    assert checksums(tmp_path / "0") == checksums(release) != checksums(tmp_path / "1")
