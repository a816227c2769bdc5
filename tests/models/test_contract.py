"""What holds for every model."""

import numpy as np
import pandas as pd
import pytest
import torch
from leaks import HONEST_PROTOCOLS, QUICK, leaks

from circkg import CircKGError
from circkg.core.schema import CIRCRNA, DISEASE
from circkg.models.evaluation.evaluator import maker
from circkg.models.registry import MODELS, make_model
from circkg.models.saved import load_learned, save_learned


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, data):
    model = make_model(name, QUICK.get(name), device="cpu")
    model.fit(data)
    return model


@pytest.fixture(scope="module")
def scores(model, data):
    return model.score(data, data.catalogue, data.ids(DISEASE))


def test_it_scores_the_catalogue_against_any_disease(scores, data):
    assert scores.shape == (len(data.catalogue), len(data.ids(DISEASE)))
    assert scores.dtype == np.float32
    assert np.isfinite(scores).all()
    assert scores.std() > 0


def test_a_score_does_not_depend_on_what_else_is_asked(model, scores, data):
    rows, columns = [7, 3, 7], [5, 60]
    some = model.score(data, data.catalogue[rows], data.ids(DISEASE)[columns])
    np.testing.assert_allclose(some, scores[np.ix_(rows, columns)], rtol=1e-3, atol=1e-4)


def test_the_same_seed_gives_the_same_scores(name, scores, data):
    again = make_model(name, QUICK.get(name), device="cpu")
    again.fit(data)
    np.testing.assert_array_equal(again.score(data, data.catalogue, data.ids(DISEASE)), scores)


def test_a_saved_model_scores_alike(name, model, scores, data, tmp_path):
    save_learned(model.learned, tmp_path / "model")
    loaded = make_model(name, QUICK.get(name), device="cpu")
    loaded.learned = load_learned(tmp_path / "model")
    np.testing.assert_array_equal(loaded.score(data, data.catalogue, data.ids(DISEASE)), scores)


def test_it_scores_a_circrna_that_it_has_never_seen(model, data):
    wider = data.with_circrnas(pd.DataFrame({"id": ["new"]}))
    assert np.isfinite(model.score(wider, wider.ids(CIRCRNA)[-1:], data.studied_diseases)).all()


def test_it_fits_with_no_side_information(name, data):
    bare = data.without(sources=["circbank", "disgenet", "ctd", "hmdd", "lncrnadisease", "exorbase", "mesh"])
    model = make_model(name, QUICK.get(name), device="cpu")
    model.fit(bare)
    assert np.isfinite(model.score(bare, bare.catalogue, bare.ids(DISEASE))).all()


def test_an_unknown_id_is_an_error(model, data):
    with pytest.raises(CircKGError, match="no CircRNA with the id absent"):
        model.score(data, pd.Index(["absent"]), data.studied_diseases)


@pytest.mark.parametrize("protocol", HONEST_PROTOCOLS)
def test_what_is_held_out_changes_no_score(name, data, protocol):
    assert not leaks(data, protocol, lambda _: maker(name, QUICK.get(name), device="cpu"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu(name, model, scores, data):
    on_gpu = make_model(name, QUICK.get(name), device="cuda")
    on_gpu.learned = model.learned
    np.testing.assert_allclose(
        on_gpu.score(data, data.catalogue, data.ids(DISEASE)),
        scores,
        rtol=1e-3,
        atol=0.05 if name == "neae" else 1e-3,
    )
    on_gpu.fit(data)
    assert np.isfinite(on_gpu.score(data, data.catalogue, data.studied_diseases)).all()
