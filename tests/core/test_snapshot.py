import json

import pandas as pd
import pytest
from builds import LUNG, SMALL_CELL, STOMACH, Built, circ, tsv

from circkg import CircKGError
from circkg.core.schema import BINDS, CIRCRNA, CIRCRNA_DISEASE, DISEASE, HOSTS, MIRNA_DISEASE, SPONGES
from circkg.core.snapshot import Snapshot


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    lab = tsv("""circRNA | disease | PMID
        hsa_circ_8000001 | gastric cancer | 900000001; 900000005
        hsa_circ_8000002 | small cell lung carcinoma | 900000005
        circUNKNOWN | gastric cancer | NA""")
    hmdd = tsv("category | mir | disease | pmid\nother | hsa-mir-90001 | Leukemia | 900000005")
    bindings = tsv("miR_ID | circbase_ID\nhsa-miR-90001-5p | hsa_circ_8000001")
    return Built.of(tmp_path_factory.mktemp("snapshot"), lab=lab, hmdd=hmdd, bindings=bindings).snapshot()


def pairs(data, matrix=None):
    rows, columns = (data.matrix(CIRCRNA_DISEASE) if matrix is None else matrix).nonzero()
    return set(zip(data.ids(CIRCRNA)[rows], data.ids(DISEASE)[columns], strict=True))


UNDATED = ("local:circrna:circunknown", STOMACH)


def test_a_pair_with_two_claims_is_still_one(data):
    assert data.matrix(CIRCRNA_DISEASE).sum() == 3
    assert len(data.edges(CIRCRNA_DISEASE)) == 4


def test_before_hides_later_claims_in_every_source(data):
    earlier = data.before(900000005)
    assert pairs(earlier) == {(circ(1), STOMACH), UNDATED}
    assert (data.matrix(MIRNA_DISEASE).nnz, earlier.matrix(MIRNA_DISEASE).nnz) == (1, 0)


def test_without(data):
    assert pairs(data.without(pairs=[(circ(1), STOMACH)])) == {(circ(2), SMALL_CELL), UNDATED}
    assert pairs(data.without(papers=[900000005])) == {(circ(1), STOMACH), UNDATED}
    assert pairs(data.without(sources=["lab"])) == set()
    bare = data.without(sources=["circbank"])
    assert [view.matrix(relation).nnz for view in (data, bare) for relation in (BINDS, HOSTS)] == [1, 4, 0, 0]


def test_a_pair_is_known_for_the_diseases_above_its_own(data):
    known = pairs(data, data.known())
    assert {(circ(2), SMALL_CELL), (circ(2), LUNG), (circ(2), "mesh:D900000001")} <= known
    assert (circ(1), LUNG) not in known


def test_added_circrnas_have_empty_rows_and_are_no_candidates(data):
    wider = data.with_circrnas(pd.DataFrame({"id": ["new"], "hg38": ["chr1:5-9:+"]}))
    assert wider.nodes(CIRCRNA).loc["new", "hg38"] == "chr1:5-9:+"
    assert wider.matrix(BINDS).shape[0] == len(data.ids(CIRCRNA)) + 1
    assert pairs(wider) == pairs(data)
    assert list(wider.catalogue) == [circ(n) for n in range(1, 6)]
    with pytest.raises(CircKGError, match="already in use"):
        data.with_circrnas(pd.DataFrame({"id": [circ(1)]}))


def test_it_saves_and_loads_and_refuses_a_newer_format(data, tmp_path):
    data.save(tmp_path / "saved")
    assert (
        Snapshot.load(tmp_path / "saved").fingerprint
        == data.fingerprint
        != data.before(900000002).fingerprint
    )
    record = tmp_path / "saved" / "snapshot.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format": 99}))
    with pytest.raises(CircKGError, match="format version 99"):
        Snapshot.load(tmp_path / "saved")


def test_models_cannot_see_sponge_edges(data):
    assert SPONGES.name not in data.tables
