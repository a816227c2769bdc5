import pytest
from builds import LEUKEMIA, LUNG, NON_SMALL_CELL, RETINOPATHY, SMALL_CELL, STOMACH, Built, circ, tsv
from hypothesis import given
from hypothesis import strategies as st

from circkg import InputError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, HOSTS
from circkg.ingest.names.circrnas import Mention
from circkg.ingest.names.resolver import KINDS

LAB = tsv("""
    circRNA | synonyms | disease | species
    hsa_circ_8000001 | circSYNA/ciRS-91 | gastric cancer | human
    hsa_circ_8000002 | circSYNB | gastric cancer | human
    hsa_circ_8000003 | circSYNB | gastric cancer | human
    hsa_circ_8000004 | circSYNA | gastric cancer | mouse
    circ-SYNA | NA | leukemia | human""")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("names"), lab=LAB)


@pytest.mark.parametrize(
    ("name", "number", "rule"),
    [
        *(
            (name, 1, "circBase id")
            for name in ("hsa_circ_8000001", "has_circ_8000001", "HSA-CIRC-8000001", "circ8000001")
        ),
        *(
            (name, 1, "circBase id")
            for name in ("hsa circ 8000001\xa0", "hsa‑circRNA_8000001", "circbase:hsa_circ_8000001")
        ),
        ("SYNA-hsa_circ_8000001", 1, "circBase id"),
        ("circSYNB (hsa_circ_8000003)", 3, "circBase id"),
        ("hsa_circSYNB_002", 3, "circBank id"),
        ("hsa_circRNA_900001", 1, "Arraystar probe"),
        ("ASCRP9900001", 1, "Arraystar probe"),
        ("hsa_circ_900001", 2, "old circBase name"),
        ("hsa_circ_900002", 4, "Arraystar probe"),
        *(
            (name, 1, "common name")
            for name in ("circSYNA", "Circ_SYNA", "cSYNA", "circular RNA SYNA", "ciRS-91")
        ),
        ("chr1:1000-2000", 1, "hg19 locus, 0-based"),
        ("1_1001_2000_+", 1, "hg19 locus, 1-based"),
        ("chr1:1,050–2,050", 1, "hg38 locus, 0-based"),
        ("Chr1:2050|1051", 1, "hg38 locus, 1-based"),
        ("chr2:700-900:-", 4, "hg38 locus, 0-based"),
    ],
)
def test_circrna_spellings(built, name, number, rule):
    found = built.resolver.resolve("circrna", name)
    assert (found.id, found.rule) == (circ(number), rule)


@pytest.mark.parametrize("name", ["circSYNB", "chr1:3001-4000", "hsa_circ_8000002; hsa_circ_8000003"])
def test_an_ambiguous_circrna_gives_its_candidates(built, name):
    found = built.resolver.resolve("circrna", name)
    assert (found.id, found.rule, found.candidates) == (None, "ambiguous", (circ(2), circ(3)))


@pytest.mark.parametrize(
    "name", ["hsa_circ_800001", "mmu_circ_8000001", "hsa_circ_8999999", "SYNA", "circSYNC", "ASCRP990001"]
)
def test_a_circrna_is_never_guessed(built, name):
    found = built.resolver.resolve("circrna", name)
    assert found.id is None
    assert found.kept_as.startswith("local:circrna:")


@pytest.mark.parametrize(
    ("mention", "expected", "contradicts"),
    [
        (Mention("hsa_circ_8000001", locus="chr2:100-300"), circ(1), True),
        (Mention("hsa_circ_8000001", "hsa_circ_8000002"), circ(1), True),
        (Mention("hsa_circRNA_900001", locus="chr2:100-300"), None, True),
        (Mention("hsa_circRNA_900002", gene="SYNA"), None, True),
        (Mention("hsa_circ_8999999", "circSYNA", "chr1:1000-2000"), None, True),
        (Mention("circSYNA", locus="chr1:1500-2000"), None, True),
        (Mention("hsa_circ_900001", gene="SYNA"), circ(1), False),
        (Mention("circSYNB", locus="chr1:3000-4000"), circ(2), False),
    ],
)
def test_a_row_is_weighed_whole(built, mention, expected, contradicts):
    found = built.resolver.circrna(mention)
    assert (found.id, bool(found.problem)) == (expected, contradicts)


def test_nodes_carry_both_builds_hosts_and_names(built):
    circrnas = built.rows(CIRCRNA)
    assert (circrnas[circ(1)]["hg19"], circrnas[circ(1)]["hg38"]) == ("chr1:1000-2000:+", "chr1:1050-2050:+")
    assert (circrnas[circ(4)]["hg38"], circrnas[circ(5)]["hg38"]) == ("chr2:700-900:-", None)
    assert {"ciRS-91", "hsa_circRNA_900001", "hsa_circSYNA_001"} <= set(circrnas[circ(1)]["aliases"])
    hosts = {end: (start, row["antisense"]) for (start, end), row in built.rows(HOSTS).items()}
    assert (hosts[circ(2)], hosts[circ(4)]) == (("hgnc:9000002", True), ("hgnc:9000003", False))
    assert circ(5) not in hosts


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, STOMACH)
            for name in ("Stomach Neoplasms", "GASTRIC CANCER", "cancer, gastric", "gastric tumours")
        ),
        *(
            (name, STOMACH)
            for name in (
                "Carcinoma, Gastric",
                "cancer of the stomach",
                "MESH:D900000002",
                "Gastric cancer (GC)",
            )
        ),
        *((name, SMALL_CELL) for name in ("SCLC", "Carcinoma, Lung, Small-Cell", "small cell lung cancer")),
        *(
            (name, NON_SMALL_CELL)
            for name in ("NSCLC", "Carcinoma, Lung, Non-Small-Cell", "non small cell lung cancer")
        ),
        ("leukaemia", LEUKEMIA),
        ("Sjögren’s syndrome", "mesh:D900000008"),
        ("Neoplasms [unspecific]", "mesh:D900000001"),
    ],
)
def test_disease_spellings(built, name, expected):
    assert built.resolver.resolve("disease", name).id == expected


@pytest.mark.parametrize(
    ("name", "parents"),
    [
        ("Proliferative diabetic retinopathy", (RETINOPATHY,)),
        ("metastatic non-small cell lung cancer", (NON_SMALL_CELL,)),
        ("metastatic SCLC", (SMALL_CELL,)),
        ("lung adenocarcinoma", (LUNG,)),
        ("leukemia with lung cancer", (LEUKEMIA,)),
        ("toe cancer", ()),
        ("leukemia-induced fatigue", ()),
        ("non-diabetic retinopathy", ()),
        ("leukemia or lung cancer", ()),
        ("Osteogenesis", ()),
    ],
)
def test_a_narrower_disease_stays_apart_under_its_heading(built, name, parents):
    found = built.resolver.resolve("disease", name)
    assert found.related == parents
    assert found.node.startswith("local:disease:")


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("mirna", "hsa-mir-90001", "mirbase:MI9000001"),
        ("mirna", "miR-90001", "mirbase:MIMAT9000001"),
        ("mirna", "has‑miR‑90001‑3P", "mirbase:MIMAT9000002"),
        ("mirna", "microRNA-90002", "mirbase:MIMAT9000003"),
        ("mirna", "hsa-mir-90002", None),
        ("mirna", "mmu-miR-90001", None),
        ("gene", "syna", "hgnc:9000001"),
        ("gene", "OLDB", "hgnc:9000002"),
        ("gene", "910000002", "hgnc:9000002"),
        ("gene", "Sep-91", "hgnc:9000003"),
        ("gene", "91-Sep", "hgnc:9000003"),
        ("gene", "BOTH", None),
    ],
)
def test_mirnas_and_genes(built, kind, name, expected):
    assert built.resolver.resolve(kind, name).id == expected


def test_a_lncrna_never_becomes_a_coding_gene(built):
    assert built.resolver.gene("SYNA", lncrna=True).id == "hgnc:9000004"
    assert built.resolver.gene("SYNB", lncrna=True).id is None


def test_an_unknown_name_has_suggestions(built):
    assert built.resolver.suggestions("disease", "gastrik cancer")[0] == STOMACH
    assert built.resolver.suggestions("circrna", "circSYNC")[0] == circ(4)


@given(
    kind=st.sampled_from(list(KINDS)), name=st.text(max_size=30) | st.text("circ hsa_-:/,(1)", max_size=20)
)
def test_any_text_resolves_or_is_kept(built, kind, name):
    found = built.resolver.resolve(kind, name)
    assert found.node.startswith(("local:", "circbase:", "mesh:", "hgnc:", "mirbase:"))


def test_an_override_wins_over_every_rule(tmp_path):
    rulings = "kind,name,id\ncircrna,circSYNA,hsa_circ_8000005\ndisease,Gastric cancer,local\ndisease,leukemia,D900000003\n"
    (tmp_path / "overrides.csv").write_text(rulings)
    built = Built.of(tmp_path, lab=LAB)
    assert built.resolver.resolve("circrna", "circ_syna").rule == "override"
    assert {(circ(5), LUNG), (circ(1), "local:disease:gastriccancer")} <= built.rows(CIRCRNA_DISEASE).keys()


def test_an_override_to_an_unknown_id_names_its_row(tmp_path):
    (tmp_path / "overrides.csv").write_text("kind,name,id\ndisease,gout,D999999999\n")
    with pytest.raises(InputError, match=r"overrides.csv, row 2: 'D999999999' is not the id"):
        Built.of(tmp_path)
