"""Each export is loaded by a library that reads its form."""

import json

import networkx
import numpy as np
import pandas as pd
import pytest
import torch
from pykeen.triples import TriplesFactory
from scipy.sparse import load_npz
from torch_geometric.data import HeteroData

from circkg import CircKGError
from circkg.core.schema import CIRCRNA_DISEASE, MODEL_RELATIONS

DISEASE = "mesh:D900000001"


@pytest.fixture
def exported(trained, tmp_path):
    def export(form, **options):
        trained.export(form, tmp_path / "out", **options)
        about = json.loads((tmp_path / "out" / "about.json").read_text())
        assert about["synthetic"] and about["releases"]["hmdd"] == "synthetic" and len(about["runs"]) == 3
        return tmp_path / "out"

    return export


def pairs(data):
    return set(data.pairs()[["circrna", "disease"]].itertuples(index=False, name=None))


def test_matrices_with_their_ids(exported, data):
    folder = exported("npz")
    rows, columns = load_npz(folder / f"{CIRCRNA_DISEASE.name}.npz").nonzero()
    with np.load(folder / "ids.npz") as ids:
        assert set(zip(ids["CircRNA"][rows], ids["Disease"][columns], strict=True)) == pairs(data)
    with pytest.raises(CircKGError, match="already exists"):
        exported("npz")


def test_parquet_with_the_predictions(exported, data, trained):
    folder = exported("parquet")
    claims = pd.read_parquet(folder / f"{CIRCRNA_DISEASE.name}.parquet")
    assert set(zip(claims["start"], claims["end"], strict=True)) == pairs(data)
    predicted = pd.read_parquet(folder / "CircRNA-PREDICTED-Disease.parquet")
    assert len(predicted) == trained.query("MATCH ()-[p:PREDICTED]->() RETURN count(p)").iloc[0, 0]


def test_pytorch_geometric(exported, data):
    graph = HeteroData.from_dict(torch.load(exported("pyg") / "graph.pt", weights_only=True))
    assert graph.validate() and graph["CircRNA", "ASSOCIATED_WITH", "Disease"].num_edges == len(pairs(data))


def test_pykeen(exported, data):
    triples = TriplesFactory.from_path(exported("pykeen") / "triples.tsv")
    assert triples.num_triples == sum(data.matrix(relation).nnz for relation in MODEL_RELATIONS)


def test_graphml_of_a_neighbourhood(exported, data):
    network = networkx.read_graphml(
        exported("graphml", disease="synthetic syndrome 1") / "neighbourhood.graphml"
    )
    circrnas = {node for node, type_ in network.nodes(data="type") if type_ == "CircRNA"}
    assert circrnas == {circrna for circrna, disease in pairs(data) if disease == DISEASE}
