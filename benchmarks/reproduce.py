"""The two papers' figures beside ours: under their protocol, without its leak, and on later discoveries."""

from functools import partial
from itertools import combinations
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from measure import loaded, parser, show, timed

from circkg import CircKG
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.core.snapshot import Snapshot
from circkg.dataset import with_dataset
from circkg.ingest.intake import Options
from circkg.ingested import Ingested
from circkg.models.evaluation.evaluator import Maker, evaluate, maker
from circkg.models.evaluation.protocols import default_cutoff, splits
from circkg.models.neae.settings import Classifier
from circkg.models.registry import make_model

V1 = "CircR2Disease v1"
FILES = {
    V1: "CircR2Disease_circRNA-disease associations.xlsx",
    "circRNADisease": "circRNADisease_2017-12-25.txt",
    "Circ2Disease": "Circ2Disease_Association.txt",
}
# Model, dataset, folds, and the AUC that the paper's text gives.
REPORTED = [
    ("saaed", V1, 5, 0.9892),
    ("neae", V1, 5, None),
    ("neae", "circRNADisease", 5, 0.8809),
    ("neae", "circRNADisease", 10, 0.8962),
    ("neae", "Circ2Disease", 5, 0.8505),
    ("neae", "Circ2Disease", 10, 0.8575),
]
ABLATIONS = {
    "without AANE": {"embedding": "none"},
    "without DCAE": {"autoencoder": "none"},
    "without either": {"embedding": "none", "autoencoder": "none"},
    "plain convolution": {"autoencoder": "plain"},
    "plain network embedding": {"embedding": "plain"},
}
CASES = {"breast cancer": "mesh:D001943", "hepatocellular carcinoma": "mesh:D006528"}
TOP = 20


def graded(data: Snapshot, protocol: str, makers: dict[str, Maker], folds: int = 5) -> pd.DataFrame:
    made = list(splits(data, protocol, default_cutoff(data), folds, 0))
    return evaluate(made, makers).overall.drop_duplicates("model").set_index("model")  # disease to circRNA


def headline(own_names: dict[str, Snapshot], resolved: dict[str, Snapshot]) -> list[dict[str, object]]:
    rows = []
    for model, dataset, folds, paper in REPORTED:
        makers = {model: maker(model)}
        published, seconds = timed(partial(graded, own_names[dataset], "published", makers, folds))
        row = {"model": model, "dataset": dataset, "folds": folds, "paper": paper, "seconds": round(seconds)}
        row["published (leaks)"] = published["auc"][model]
        for protocol in ("balanced", "time"):
            auc = graded(resolved[dataset], protocol, makers, folds)["auc"]
            row |= {protocol: auc[model], f"popularity, {protocol}": auc["popularity"]}
        rows.append(row)
    return rows


def variants(own_names: dict[str, Snapshot], settings: dict[str, dict[str, str]]) -> pd.DataFrame:
    makers = {name: maker("neae", each) for name, each in settings.items()}
    aucs = {dataset: graded(data, "published", makers)["auc"] for dataset, data in own_names.items()}
    return pd.DataFrame(aucs).reset_index()


def case_studies(early: Snapshot, later: Snapshot) -> None:
    """As in the papers, the candidates are the circRNAs that v1 already has for some disease."""
    circrnas, diseases = early.catalogue.intersection(early.pairs()["circrna"]), early.studied_diseases
    known, confirmed = (
        data.known()[data.locate(CIRCRNA, circrnas)].toarray()[:, data.ids(DISEASE).get_indexer(diseases)]
        & diseases.isin(data.ids(DISEASE))
        for data in (early, later)
    )
    names = early.nodes(CIRCRNA)["name"][circrnas].to_numpy()
    summary, lists = [], {}
    for name in ("saaed", "neae", "popularity"):
        model = make_model(name)
        model.fit(early)
        scores = np.where(known, -np.inf, model.score(early, circrnas, diseases))
        tops = np.argsort(-scores, axis=0, kind="stable")[:TOP].T
        best = np.unravel_index(np.argsort(-scores, axis=None, kind="stable")[:TOP], scores.shape)
        row: dict[str, object] = {"model": name}
        for case, column in zip(CASES, diseases.get_indexer(list(CASES.values())), strict=True):
            row[case] = confirmed[tops[column], column].sum()
            lists[f"{name}: {case}"] = names[tops[column]] + np.where(
                confirmed[tops[column], column], " *", ""
            )
        row["top pairs overall"] = confirmed[best].sum()
        row["shared by those two lists"] = len(
            np.intersect1d(*tops[diseases.get_indexer(list(CASES.values()))])
        )
        row["shared by any two"] = np.mean([len(np.intersect1d(*two)) for two in combinations(tops, 2)])
        summary.append(row)
        if name == "neae":
            pairs = {
                "circRNA": names[best[0]],
                "disease": early.nodes(DISEASE)["name"][diseases[best[1]]].array,
            }
            show(
                "iCircDA-NEAE's top pairs",
                pd.DataFrame(pairs | {"score": scores[best], "in v2.0": confirmed[best]}),
            )
    show("Top candidates from v1; * is in v2.0", pd.DataFrame(lists))
    show(f"Of the top {TOP}, how many v2.0 confirmed", summary)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("folder", type=Path, help=f"holds {', '.join(FILES.values())}")
    options = arguments.parse_args()
    graph, ingested = loaded(options.home), Ingested.read(CircKG(options.home).workspace)
    own_names, resolved = (
        {
            name: with_dataset(graph, ingested, options.folder / file, Options(), own_names=own)
            for name, file in FILES.items()
        }
        for own in (True, False)
    )
    show("AUC", headline(own_names, resolved))
    show("iCircDA-NEAE's ablations: AUC under published, which leaks", variants(own_names, ABLATIONS))
    classifiers = {name: {"classifier": name} for name in get_args(Classifier)}
    show("iCircDA-NEAE's classifiers: AUC under published, which leaks", variants(own_names, classifiers))
    case_studies(resolved[V1], graph)
