"""The publishers' own files. These skip where the files are absent."""

import pandas as pd
import pytest
from builds import Built

from circkg import InputError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, EXPRESSED_IN, HOSTS, IS_A
from circkg.ingest.intake import Options, read_file
from circkg.ingest.names.circrnas import Mention
from circkg.ingest.parts import Parts
from circkg.ingest.tables.cells import is_human

HIPK3 = "circbase:hsa_circ_0000284"


def human_rows(parts, name):
    rows = parts.rows(parts.by_name[name]).to_pandas().fillna("")
    return rows[rows["species"].map(is_human)]


@pytest.mark.parametrize(
    ("part", "with_id", "placed"),
    [
        ("circr2disease/entries", 0.94, 0.98),
        ("hmdd/associations", 0.92, 0.96),
        ("lncrnadisease/associations", 0.96, 0.98),
    ],
)
def test_share_of_diseases_resolved(real, part, with_id, placed):
    names = human_rows(real.ledger.parts, part)["disease"]
    ids = names.map({name: real.resolver.disease(name).id or "" for name in set(names)})
    assert ids.str.startswith("mesh:").mean() >= with_id
    assert (ids != "").mean() >= placed


def test_share_of_circrnas_resolved_and_no_two_ids_merged(real):
    rows = human_rows(real.ledger.parts, "circr2disease/entries")
    ids = pd.Series(
        [real.resolver.circrna(Mention(*row)).id for row in rows[list(Mention._fields)].values], rows.index
    )
    assert ids.notna().mean() >= 0.83
    stated = rows["name"].str.fullmatch(r"hsa_circ_\d{7}") & ids.notna()
    assert stated.sum() > 2000
    assert (ids[stated] == "circbase:" + rows["name"][stated]).all()


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("circrna", "hsa_circRNA_001937", "circbase:hsa_circ_0000700"),
        ("circrna", "hsa_circ_001569", "circbase:hsa_circ_0000677"),
        ("circrna", "hsa_circRNA_001569", "circbase:hsa_circ_0001569"),
        ("circrna", "CDR1as", "circbase:hsa_circ_0001946"),
        ("circrna", "ciRS-7", "circbase:hsa_circ_0001946"),
        ("circrna", "circHIPK3", HIPK3),
        ("circrna", "11_33286413_33287511_+", HIPK3),
        ("circrna", "circFOXM1", None),
        ("circrna", "ASCRP000064", None),
        ("disease", "HCC", "mesh:D006528"),
        ("disease", "Carcinoma, Lung, Non-Small-Cell", "mesh:D002289"),
        ("disease", "Small cell lung cancer", "mesh:D055752"),
        ("disease", "Pancreatic ductal adenocarcinoma", "mesh:D021441"),
        ("disease", "oesophageal tumours", "mesh:D004938"),
        ("disease", "C0024623", "mesh:D013274"),
        ("disease", "Lipopolysaccharide", None),
        ("disease", "AD", None),
        ("mirna", "miR‑21", "mirbase:MIMAT0000076"),
        ("mirna", "hsa-mir-21", "mirbase:MI0000077"),
        ("gene", "Sep-02", "hgnc:7729"),
        ("gene", "Mar-01", None),
    ],
)
def test_the_known_traps(real, kind, name, expected):
    assert real.resolver.resolve(kind, name).id == expected


def test_the_real_graph(real):
    circrnas = real.build.table(CIRCRNA).to_pandas()
    assert circrnas["catalogue"].sum() == 140_790
    assert ("hgnc:4915", HIPK3) in real.rows(HOSTS)
    claims = real.rows(CIRCRNA_DISEASE)
    assert sum(start == HIPK3 for start, _ in claims) >= 25
    assert {"up", "down"} <= set(claims[HIPK3, "mesh:D013274"]["claim_effects"])
    assert len({start for start, _ in real.rows(EXPRESSED_IN) if start.startswith("circbase:")}) > 29_600


def test_no_disease_is_placed_by_name_under_a_root(real):
    roots = {
        id_
        for id_, row in real.rows(DISEASE).items()
        if any("." not in tree for tree in row["tree_numbers"] or [])
    }
    parents = {end for (_, end), row in real.rows(IS_A).items() if row["source"] == "name"}
    assert roots
    assert parents
    assert not roots & parents


def test_every_layout_and_benchmark_file_is_read(real_data, tmp_path):
    for number, path in enumerate(sorted([*real_data.glob("layouts/*"), *real_data.glob("benchmarks/*")])):
        if "cut_off" in path.name:
            with pytest.raises(InputError, match=r"mesh_desc_cut_off\.xml.*cut off"):
                read_file(Parts(tmp_path, {}), path, Options())
            continue
        folder = tmp_path / str(number) / "data"
        folder.mkdir(parents=True)
        (folder / "renamed").symlink_to(path)
        (account,) = Built.of_folder(folder.parent, folder).ledger.accounts().values()
        assert account["loaded"] or path.name == "CircR2Disease_circRNA names.xlsx", path.name


def test_v1_saved_as_text_gives_the_workbooks_claims(real_data, tmp_path):
    def claims(name):
        parts = Parts(tmp_path, {})
        return parts.rows(read_file(parts, real_data / name, Options())).select(["disease", "pmids", "locus"])

    workbook = claims("benchmarks/CircR2Disease_circRNA-disease associations.xlsx")
    assert len(workbook) == 739
    assert claims("layouts/CircR2Disease_v1_saved_as_text.txt")["pmids"] == workbook["pmids"]
