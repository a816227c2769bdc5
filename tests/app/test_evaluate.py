import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builds import command

from circkg import CircKGError, InputError
from circkg.core.snapshot import Snapshot
from circkg.models.registry import make_model


@pytest.fixture(scope="module")
def evaluated(trained):
    return trained.evaluate(model="katz")


def saved_scores(folder):
    with np.load(Path(folder) / "split-1" / "scores-katz.npz") as saved:
        blocks = [
            pd.DataFrame(saved[key], saved[f"{key}_circrnas"], saved[f"{key}_diseases"]).stack()
            for key in ("disease_to_circrna", "circrna_to_disease")
        ]
    return pd.concat(blocks).astype(float).rename_axis(["circRNA", "Disease"]).reset_index(name="Score")


def test_the_command_prints_the_fixed_keys_with_popularity_beside_the_model(trained, evaluated, tmp_path):
    done = command(
        trained.workspace.home, "evaluate", "--model", "katz", "--format", "json", "--output", tmp_path
    )
    rows = json.loads(done.stdout)
    assert [(row["model"], row["direction"]) for row in rows] == list(
        zip(evaluated["model"], evaluated["direction"], strict=True)
    )
    assert {row["model"] for row in rows} == {"katz", "popularity"} and len(rows) == 4
    assert all(0 < row[key] <= 1 for row in rows for key in ("auc", "mrr", "hits_at_100"))
    report = (tmp_path / "report.html").read_text()
    assert (
        report.count("<svg") >= 2
        and "SYNTHETIC" in report
        and "Hits at k" in report
        and "LEAKS" not in report
    )


def test_a_saved_split_gives_the_saved_scores(evaluated):
    training = Snapshot.load(Path(evaluated.attrs["folder"]) / "split-1" / "snapshot")
    assert training.pairs()["pmid"].max() < evaluated.attrs["facts"]["cutoff PMID"]
    best = saved_scores(evaluated.attrs["folder"]).nlargest(1, "Score")
    again = make_model("katz").score(training, pd.Index(best["circRNA"]), pd.Index(best["Disease"]))
    assert again.item() == best["Score"].item()


def test_outside_scores_are_graded_like_a_model(trained, evaluated, tmp_path):
    scores = saved_scores(evaluated.attrs["folder"])
    scores["circRNA"] = scores["circRNA"].str.removeprefix("circbase:").str.upper()
    scores.to_csv(tmp_path / "<b>.csv", sep=";", decimal=",", index=False)
    graded = trained.evaluate(scores=tmp_path / "<b>.csv")
    theirs, ours = graded[graded["model"] == "file:<b>.csv"], evaluated[evaluated["model"] == "katz"]
    assert theirs[["auc", "mrr"]].to_numpy().tolist() == ours[["auc", "mrr"]].to_numpy().tolist()
    assert theirs["coverage"].tolist() == [1, 1]
    assert "<b>" not in Path(graded.attrs["folder"], "report.html").read_text()


def test_missing_pairs_rank_last_and_coverage_says_how_many(trained, evaluated, tmp_path):
    test = pd.read_csv(Path(evaluated.attrs["folder"]) / "split-1" / "test.tsv", sep="\t")
    test[:100].assign(score=-5).to_csv(tmp_path / "some.csv", index=False)
    line = trained.evaluate(scores=tmp_path / "some.csv").iloc[0]
    share = 100 / len(test)
    assert (line["coverage"], line["auc"]) == pytest.approx((share, share + (1 - share) / 2))
    with pytest.raises(InputError, match="needs a column split"):
        trained.evaluate("balanced", scores=tmp_path / "some.csv")


def test_a_dataset_keeps_its_own_names_and_species_under_published_alone(trained, world, tmp_path):
    rows = [
        (name, f"Synthetic Disease {n % 7 + 1}", 900_000_001 + n, species)
        for n in range(30)
        for name, species in (
            (world.circrnas["id"][n], "human"),
            (world.circrnas["circbank"][n], "human"),
            (f"circM{n}", "mouse"),
        )
    ]
    rows.append(("hsa_circ_8000100", "Severe Synthetic Disease 1", 900_000_001, "human"))
    pd.DataFrame(rows, columns=["circRNA", "disease", "PMID", "species"]).to_csv(
        tmp_path / "set.csv", index=False
    )
    published, balanced = (
        trained.evaluate(protocol, "katz", dataset=tmp_path / "set.csv", folds=3, jobs=1)
        for protocol in ("published", "balanced")
    )
    assert (published["pairs"][0], balanced["pairs"][0]) == (91, 30)
    assert published["leaks"].all() and not balanced["leaks"].any()
    assert "LEAKS" in Path(published.attrs["folder"], "report.html").read_text()
    assert trained.resolve("circrna", "circM1")["id"].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "other"}, "must be one of"),
        ({"folds": 3}, "no --folds"),
        ({"protocol": "balanced", "folds": 1}, "from 2"),
        ({"protocol": "balanced", "cutoff": 5}, "Only the time"),
        ({"model": "other"}, "no model"),
    ],
)
def test_a_bad_request_is_refused(trained, options, message):
    with pytest.raises(CircKGError, match=message):
        trained.evaluate(**options)
