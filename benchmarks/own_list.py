"""Ranking a user's list: its time as a whole process, and how well loci outside the catalogue are scored."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from measure import command_line, loaded, parser, show, timed

from circkg import CircKG
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, HOSTS
from circkg.core.snapshot import Snapshot
from circkg.models.evaluation.protocols import USUAL_CUTOFF, splits
from circkg.models.evaluation.ranks import mean_ranks
from circkg.models.expression import by_cohort
from circkg.models.features.molecules import LOCUS
from circkg.models.outside import with_loci
from circkg.models.registry import make_model

DISEASE = "mesh:D013274"
HIDDEN_SHARE = 0.1


def synthetic_list(data: Snapshot, size: int) -> pd.DataFrame:
    """Shaped like DESeq2's results. Six rows in ten are outside the catalogue, and share one splice site with it."""
    random = np.random.default_rng(size)
    loci = (
        data.nodes(CIRCRNA)
        .query("catalogue")["hg38"]
        .dropna()
        .sample(size, replace=True, random_state=random)
    )
    chromosome, start, end = (part for _, part in loci.str.extract(LOCUS).items())
    end = end.astype(int) + random.integers(1, 5000, size) * (random.random(size) < 0.6)
    ids = chromosome + ":" + (start.astype(int) + 1).astype("str") + "|" + end.astype("str")
    return pd.DataFrame(random.normal(size=(size, 3)), ids.array, ["baseMean", "log2FoldChange", "padj"])


def timings(kg: CircKG, data: Snapshot, folder: Path) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for size in (500, 50_000, 500_000):
        frame = synthetic_list(data, size)
        frame.to_csv(folder / "list.csv")
        line = command_line(
            kg,
            "predict",
            "--input",
            folder / "list.csv",
        )
        row: dict[str, object] = {"rows": size, "Python": timed(partial(kg.predict, DISEASE, input=frame))[1]}
        for name in ("tsv", "xlsx") if size < 500_000 else ("tsv",):
            whole = [*line, "--disease", DISEASE, "--output", folder / f"out.{name}"]
            row[f"command, to {name}"] = timed(
                partial(subprocess.run, whole, check=True, capture_output=True)
            )[1]
        rows.append(row)
    return rows


def hidden_entries(data: Snapshot) -> list[dict[str, object]]:
    """Later discoveries with no earlier report, against a tenth of the catalogue; all stripped down to a locus."""
    split = next(splits(data, "time", USUAL_CUTOFF, 5, 0))
    whole, nodes = split.training, split.training.tables[CIRCRNA.name]
    unreported = (whole.matrix(CIRCRNA_DISEASE).sum(axis=1) == 0) & nodes["catalogue"].to_numpy()
    test = split.test[unreported[whole.locate(CIRCRNA, split.test["circrna"])]]
    found = whole.ids(CIRCRNA).isin(test["circrna"])
    rivals = unreported & ~found & (np.random.default_rng(0).random(len(nodes)) < HIDDEN_SHARE)
    hidden = found | rivals
    for name, blank in (("catalogue", False), ("probe", None), ("length", None), ("annotation", None)):
        column = pc.if_else(hidden, pa.scalar(blank, nodes[name].type), nodes[name])
        nodes = nodes.set_column(nodes.schema.get_field_index(name), name, column)
    stripped = whole.with_table(CIRCRNA, nodes).keeping(~hidden[whole.tables[HOSTS.name]["column"]], [HOSTS])
    loci = stripped.nodes(CIRCRNA)[hidden].reset_index()[["id", "hg19", "hg38"]]

    ids, diseases = pd.Index(loci["id"]), pd.Index(test["disease"].unique())
    scores = {
        "expression alone": by_cohort(whole, "mean").sum(axis=1)[hidden, None].repeat(len(diseases), axis=1)
    }
    for name, training, asked in (
        ("in the catalogue", whole, whole),
        ("from the locus alone", stripped, with_loci(stripped, loci)),
    ):
        model = make_model("ranker")
        model.fit(training)
        scores[name] = model.score(asked, ids, diseases)

    def auc(matrix: np.ndarray) -> float:
        others = matrix[rivals[hidden]]
        cells = zip(ids.get_indexer(test["circrna"]), diseases.get_indexer(test["disease"]), strict=True)
        return np.mean(
            [
                1 - (mean_ranks(matrix[row, column], others[:, column]) - 1) / len(others)
                for row, column in cells
            ]
        )

    return [{"scored": name, "pairs": len(test), "auc": auc(matrix)} for name, matrix in scores.items()]


if __name__ == "__main__":
    home = parser(__doc__).parse_args().home
    data = loaded(home)
    with tempfile.TemporaryDirectory() as folder:
        show("Seconds for a synthetic list", timings(CircKG(home), data, Path(folder)))
    show("Catalogue entries hidden", hidden_entries(data))
