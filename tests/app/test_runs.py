"""Keeping, judging and rolling back runs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from builds import command, quick

from circkg import CircKGError
from circkg.synthetic.release import write_release

DISEASE = "mesh:D900000001"
IN_GRAPH = "MATCH ()-[p:PREDICTED]->() RETURN DISTINCT p.run"


def report(kg, circrna, pmid):
    """A lab's new finding, and the run on the data with it."""
    (sheet := kg.workspace.home / "lab.csv").write_text(f"circRNA,disease,PMID\n{circrna},{DISEASE},{pmid}\n")
    kg.ingest(sheet)
    return kg.train()["run"][0]


def states(kg):
    return kg.runs().set_index("run")["state"].to_dict()


def test_runs_are_listed_compared_rolled_back_and_pruned(kg, neo4j, release):
    kg = quick(kg.workspace.home, "keep_runs = 1")
    first, before = kg.run(release)["run"][0], kg.predict(DISEASE, model="katz")
    assert kg.runs()["auc"][0] == kg.evaluate(model="katz")["auc"][0]
    second = report(kg, best := before["circrna_id"][2], 900_200_000)
    assert states(kg) == {second: "in service", first: "replaced"}
    assert best not in kg.predict(DISEASE, model="katz")["circrna_id"].tolist()
    assert kg.runs("confirmed")[["run", "circrna_id", "disease_id", "rank", "pmids"]].values.tolist() == [
        [first, best, DISEASE, 3, "900200000"]
    ]
    assert kg.runs()["confirmed"].tolist() == [0, 1]
    compared = kg.runs("compare", first)
    assert compared["run"].tolist() == [first, second] * 2
    assert compared["pairs"].nunique() == 1
    assert [row["in"] for row in compared.attrs["differences"]] == ["data"]

    kg.runs("rollback", model="katz")
    assert kg.run(release)["outcome"][0] == "rolled back"
    assert (states(kg), neo4j.read(IN_GRAPH)) == ({first: "in service", second: "rolled back"}, [[first]])
    assert neo4j.read("MATCH ({id: $c})-[p:PREDICTED]->({id: $d}) RETURN p", c=best, d=DISEASE) == []

    kg.runs("pin", first.removeprefix("run:")[:-4])
    later = [report(kg, best, 900_200_000 + number) for number in (1, 2, 3)]
    assert list(states(kg)) == [later[2], later[1], first]
    done = command(kg.workspace.home, "predict", "--disease", DISEASE, "--run", first, "--format", "json")
    assert json.loads(done.stdout) == json.loads(before.to_json(orient="records", double_precision=15))
    assert kg.predict(DISEASE, input=[best], run=first)[["score", "known"]].values.tolist() == [
        [before["score"][2], False]
    ]
    with pytest.raises(CircKGError, match="no run"):
        kg.predict(DISEASE, run=second)

    kg.runs("unpin", first)
    kg.train()
    assert list(states(kg)) == [later[2], later[1]]
    assert len(list(kg.workspace.folder("snapshots").iterdir())) == 2


def test_a_clearly_worse_model_is_not_published(kg, neo4j, world, release, tmp_path):
    """The release's columns have slipped against each other, so it has all its rows and no signal."""
    kg = quick(kg.workspace.home)
    good = kg.run(release)["run"][0]
    slipped = {
        end: np.random.default_rng(0).integers(count, size=len(world.reports))
        for end, count in (("left", 560), ("right", 48))
    }
    write_release(replace(world, reports=world.reports.assign(**slipped)), tmp_path / "slipped")
    done = command(kg.workspace.home, "run", "--data", tmp_path / "slipped", "--format", "json")
    (row,) = json.loads(done.stdout)
    assert (done.returncode, row["outcome"]) == (3, "held back")
    assert (states(kg), neo4j.read(IN_GRAPH)) == ({row["run"]: "held back", good: "in service"}, [[good]])
    assert kg.predict(DISEASE, model="katz").attrs["run"] == good
    assert "clearly worse" in kg.status().attrs["job"]["held"][0]

    kg.runs("rollback", row["run"])
    assert kg.status().attrs["job"]["held"] == []
    assert (kg.train()["outcome"][0], neo4j.read(IN_GRAPH)) == ("unchanged", [[row["run"]]])
