"""Each layout that the publishers use, as a few synthetic rows."""

import gzip

import pytest
from builds import LEUKEMIA, LUNG, REFERENCES, RETINOPATHY, STOMACH, Built, circ, tsv, write_files

from circkg import CircKGError, InputError
from circkg.core import schema
from circkg.ingest.intake import Options, read_file
from circkg.ingest.parts import Parts
from circkg.ingest.tables import cells

GENE, LNCRNA, PRECURSOR, MATURE = "hgnc:9000001", "hgnc:9000004", "mirbase:MI9000001", "mirbase:MIMAT9000001"
CTD = "# Report created: Sat Jan 01 10:00:00 EST 2000\n# Fields:\n# {}\n#\n{}\n"
ENTRIES = "CRD ID | circRNA Name | Synonyms | Disease Name | Expression pattern | PubMed ID | Species"

# The file, the edge that it must give, and that edge's claim.
CLAIMS = {
    "circr2disease v2.0": (
        tsv(f"{ENTRIES}\n1 | circX | hsa_circ_8000001 | Gastric cancer | Upregulated | 900000001 | Human"),
        (schema.CIRCRNA_DISEASE, circ(1), 900000001, "up"),
    ),
    "circr2disease v1": (
        tsv("""circRNA Name | CircBase Link | Disease Name | Expression Pattern | Species | PMID
            circX | record.cgi?id=hsa_circ_8000001 | Gastric cancer | Downregulated | Human | 900000001"""),
        (schema.CIRCRNA_DISEASE, circ(1), 900000001, "down"),
    ),
    "circrnadisease v3": (
        tsv("""pmid | circrna_id | circ_rna_name | circrna_synonyms | species_details | Disease_MONDO_name | expression_pattern
            900000001 | hsa_circ_8000001 | circX | - | Homo sapiens | gastric cancer | up-regulated"""),
        (schema.CIRCRNA_DISEASE, circ(1), 900000001, "up"),
    ),
    "circ2disease": (
        "circX\tN/A\t1\t1051-2050\t+\tGRCh38\t\t\t\tgastric cancer\t\t\t\tup-regulated\t\t\t\t\t\t900000001\t2000\t\t\t\n",
        (schema.CIRCRNA_DISEASE, circ(1), 900000001, "up"),
    ),
    "lncrnadisease v2.0": (
        tsv(
            "ncRNA Symbol | ncRNA Category | Species | Disease Name\nSYNLNC | lncRNA | Homo sapiens | gastric cancer"
        ),
        (schema.GENE_DISEASE, LNCRNA, 0, "unstated"),
    ),
    "lncrnadisease v3.0": (
        tsv("""ncRNA Symbol | ncRNA Category | Species | Disease Name | Description | Causality | PubMed ID
            hsa_circ_8000001 | CircRNA | Homo sapiens | stomach carcinoma | "two
            lines" | Yes | 900000001"""),
        (schema.CIRCRNA_DISEASE, circ(1), 900000001, "unstated"),
    ),
    "hmdd v3.2": (
        "category\tmir\tdisease\tpmid\tdescription\n"
        "tissue_expression_down\tHSA-MIR-90001\tCarcinoma, Gastric\t900000001\t合成的数据，不是发现\n".encode(
            "gbk"
        ),
        (schema.MIRNA_DISEASE, PRECURSOR, 900000001, "down"),
    ),
    "hmdd v4.0": (
        tsv("""code | PMID | miRNA | disease
            other | 900000001 | hsa-mir-90001 | Stomach Neoplasms
            other | 900000002 | ebv-mir-bart91 | Stomach Neoplasms"""),
        (schema.MIRNA_DISEASE, PRECURSOR, 900000001, "unstated"),
    ),
    "disgenet v3": (
        tsv(
            "geneId | geneSymbol | diseaseId | diseaseName | NumberOfPubmeds\n910000001 | X | umls:C9000001 | Y | 2"
        ),
        (schema.GENE_DISEASE, GENE, 0, "unstated"),
    ),
    "disgenet v6 or v7": (
        "geneId\tgeneSymbol\tDSI\tdiseaseId\tdiseaseName\n   910000001\tX\t0.8\tC9000002\tY\n",
        (schema.GENE_DISEASE, GENE, 0, "unstated"),
    ),
    "disgenet web export": (
        '"Gene"\t"geneNcbiID"\t"Disease"\t"diseaseUMLSCUI"\t"ScoreGDA"\n"X"\t"910000001"\t"Y"\t"C9000001"\t"1.2"\n',
        (schema.GENE_DISEASE, GENE, 0, "unstated"),
    ),
    "ctd Sat Jan 01 2000": (
        CTD.format(
            "ChemicalName,ChemicalID,DiseaseName,DiseaseID,DirectEvidence,InferenceScore,PubMedIDs",
            '"drug #1, a",C900000001,Y,MESH:D900000002,therapeutic,,900000001\nother,C900000002,Y,MESH:D900000002,,4.5,1',
        ),
        (schema.DRUG_DISEASE, "mesh:C900000001", 900000001, "therapeutic"),
    ),
}
MAPPINGS = {
    "mappings": "diseaseId|name|vocabulary|code\nC9000001|Y|MSH|D900000002\nC9000001|Y|DO|1\n",
    "mondo_mesh": tsv(
        "subject_id | subject_label | predicate_id | object_id\nMONDO:9 | tummy lump | skos:exactMatch | mesh:D900000002"
    ),
    "mondo_umls": tsv("subject_id | predicate_id | object_id\nMONDO:9 | skos:exactMatch | UMLS:C9000002"),
}


@pytest.mark.parametrize("layout", CLAIMS)
def test_each_layout_gives_its_one_claim(tmp_path, layout):
    content, (relation, start, pmid, effect) = CLAIMS[layout]
    source, _, release = layout.partition(" ")
    built = Built.of(
        tmp_path,
        anything=gzip.compress(content if isinstance(content, bytes) else content.encode()),
        **MAPPINGS,
    )
    found = {
        (each, *pair, *row["claim_sources"], *row["claim_pmids"], *row["claim_effects"])
        for each in schema.RELATIONS
        if each.has_claims
        for pair, row in built.rows(each).items()
    }
    assert found == {(relation, start, STOMACH, source, pmid, effect)}
    assert built.rows(schema.SOURCE)[f"source:{source}"]["release"] == (release or "not stated")


def test_inferred_rows_are_counted_but_not_stored(tmp_path):
    built = Built.of(tmp_path, ctd=CLAIMS["ctd Sat Jan 01 2000"][0])
    part = built.ledger.parts.by_name["ctd/chemicals"]
    assert (part.rows, len(built.ledger.parts.rows(part))) == (2, 1)
    assert built.listed("rejected", "ctd") == {None: "inferred, with no direct evidence"}


def test_an_edge_keeps_who_said_what(tmp_path):
    entries = tsv(f"""{ENTRIES}
        1 | hsa_circ_8000001 | N/A | Gastric cancer | Downregulated | 900000002 | Human
        2 | hsa_circRNA_900001 | N/A | Stomach neoplasms | Upregulated | 900000001 | human
        3 | hsa_circ_8000001 | N/A | Gastric cancer | Downregulated | 900000002 | Human
        4 | hsa_circ_8000001 | N/A | Leukemia | Upregulated | 900000003 | Mouse
        5 | hsa_circ_8000001 | N/A | N/A | Upregulated | 900000003 | Human
        6 | hsa_circ_8000001 | hsa_circ_8000002 | Proliferative diabetic retinopathy | - | 10.1/x | Human""")
    built = Built.of(
        tmp_path, entries=entries, **{"My Lab.csv": "circRNA,disease\nhsa_circ_8000001,gastric cancer\n"}
    )
    edges = built.rows(schema.CIRCRNA_DISEASE)
    assert edges[circ(1), STOMACH] == {
        "start": circ(1),
        "end": STOMACH,
        "claim_sources": ["circr2disease", "circr2disease", "my-lab"],
        "claim_pmids": [900000001, 900000002, 0],
        "claim_effects": ["up", "down", "unstated"],
        "sources": ["circr2disease", "my-lab"],
        "pmids": [900000001, 900000002],
    }
    assert built.listed("rejected", "circr2disease") == {5: "not human", 6: "has no disease"}
    notes = [row["reason"] for row in built.ledger.notes.to_pylist() if row["row"] == 7]
    assert [note.split(";")[0].split(":")[0] for note in notes] == ["is not a PMID", "contradicts itself"]
    (narrower,) = (end for _, end in edges if end != STOMACH)
    assert built.rows(schema.IS_A)[narrower, RETINOPATHY]["source"] == "name"


def test_sponge_rows_take_the_circrna_and_papers_of_their_entries(tmp_path):
    entries = tsv(f"{ENTRIES}\n1 | circX | hsa_circ_8000002 | Leukemia | N/A | 900000007 | Human")
    sponges = tsv("""circRNA Name | Disease Name | Species | miRNA validated | miRNA target
        circX | Leukemia | Human | miR-90001-5p | SYNA, OLDB
        circX | Lung cancer | Human | miR-90001-3p and miR-90002 | SYNA, SYNC""")
    built = Built.of(tmp_path, entries=entries, sponges=sponges)
    assert {
        end: row["pmids"] for (start, end), row in built.rows(schema.SPONGES).items() if start == circ(2)
    } == {
        MATURE: [900000007],
        "mirbase:MIMAT9000002": [],
        "mirbase:MIMAT9000003": [],
    }
    assert built.rows(schema.TARGETS).keys() == {(MATURE, GENE), (MATURE, "hgnc:9000002")}


def test_a_mirna_family_joins_the_mature_form_that_its_copies_share(tmp_path):
    built = Built.of(
        tmp_path, hmdd=tsv("category | mir | disease | pmid\nother | hsa-mir-90002 | Leukemia | 900000001")
    )
    assert ("local:mirna:hsa-mir-90002", "mirbase:MIMAT9000003") in built.rows(schema.MATURES_TO)


def test_bindings_keep_the_best_score_of_a_pair(tmp_path):
    bindings = "miR_ID;circbase_ID;Tot Score\nhsa-miR-90001-5p;hsa_circ_8000001;140,5\nhsa-miR-90001;hsa_circ_8000001;150,25\n"
    built = Built.of(tmp_path, bindings=bindings + "hsa-miR-90001-5p;hsa_circ_8000002;\n")
    scores = {pair: row["score"] for pair, row in built.rows(schema.BINDS).items()}
    assert scores == {(circ(1), MATURE): 150.25, (circ(2), MATURE): None}


def test_exorbase_joins_through_hg38_in_either_release(tmp_path):
    v1 = tsv("""exo_circ_ID | CircRNA | hcc1 | hcc2 | remark
        NA | chr1:1050-2050:+ | 1 | 0 | checked
        NA | chr1:1050-2050:+ | 3 | 0 | twice
        NA | chr1:1000-2000:+ | 2 | 2 | NA""")
    later = {
        "EVPs_in_Healthy_circRNAs.txt": tsv("circID | H1\nexo_circ_1 | 5\nexo_circ_2 | 6\nexo_circ_3 | 7"),
        "anno.csv": "circID,circBase ID,Genomic position,Strand\nexo_circ_1,NA,chr1:1051-2050,+\nexo_circ_2,NA,chr1:1001-2000,+\n",
    }
    built = Built.of(tmp_path, v1=v1, **later)
    outside = "local:circrna:hg38:chr1:1000-2000"
    assert {
        pair: (row["values"], row["mean"], row["frequency"])
        for pair, row in built.rows(schema.EXPRESSED_IN).items()
    } == {
        (circ(1), "exorbase:HCC"): ([4, 0], 2, 0.5),
        (outside, "exorbase:HCC"): ([2, 2], 2, 1),
        (circ(1), "exorbase:EVPs_in_Healthy"): ([5], 5, 1),
        (outside, "exorbase:EVPs_in_Healthy"): ([6], 6, 1),
    }
    assert list(built.listed("rejected", "exorbase")) == [4]


def test_a_sample_whose_values_start_late_is_not_taken_for_remarks(tmp_path):
    rows = "".join(f"NA | chr1:{n}-9000:+ | 1 | {'NA' if n < 150 else 2} | ok\n" for n in range(1, 200))
    with pytest.raises(InputError, match=r"row 151: has its first number in the column 'HCC2'"):
        Built.of(tmp_path, late=tsv(f"exo_circ_ID | CircRNA | HCC1 | HCC2 | Note\n{rows}"))


def test_a_cohorts_own_file_comes_before_one_of_several_cohorts(tmp_path):
    own = tsv("exo_circ_ID | CircRNA | HCC1\nNA | chr1:1050-2050:+ | 1")
    several = tsv("exo_circ_ID | CircRNA | N1 | HCC1 | circBase_ID\nNA | chr1:1050-2050:+ | 2 | 9 | x")
    edges = Built.of(tmp_path, own=own, several=several).rows(schema.EXPRESSED_IN)
    assert {end: row["mean"] for (_, end), row in edges.items()} == {"exorbase:HCC": 1, "exorbase:N": 2}


def test_other_catalogues_add_circrnas_names_and_junctions(tmp_path):
    circbase = tsv("""# chrom | start | end | strand | circRNA ID | genomic length | spliced seq length | gene symbol
        chr1 | 10 | 90 | - | hsa_circ_8000009 | 80 | 60 | SYNA""")
    newer = 'circBankID\tPosition\taliasID\tAssembly\nhsa_SYNA_0000100\tchr1:1000-2000|+\t"hsa_circ_8000001\tother"\thg19\n'
    built = Built.of(tmp_path, circbase=circbase, newer=newer, fasta=">hsa_circ_8000009|chr1\nAACC\nggtt\n")
    added = built.rows(schema.CIRCRNA)[circ(9)]
    assert (added["hg38"], added["length"], added["junction"]) == ("chr1:60-140:-", 60, "GGTT|AACC")
    assert built.resolver.resolve("circrna", "hsa_SYNA_0000100").id == circ(1)


def test_medic_adds_supplementary_concepts_under_their_parents(tmp_path):
    rows = "Rare Thing\tMESH:C900000001\tMESH:D900000003|MESH:D900000007\tC01.9\tOdd Thing\nRenamed\tMESH:D900000002\t\t\t"
    built = Built.of(
        tmp_path, medic=CTD.format("DiseaseName\tDiseaseID\tParentIDs\tTreeNumbers\tSynonyms", rows)
    )
    assert {end for start, end in built.rows(schema.IS_A) if start == "mesh:C900000001"} == {LUNG, LEUKEMIA}
    assert built.resolver.resolve("disease", "odd thing").id == "mesh:C900000001"
    assert built.rows(schema.DISEASE)[STOMACH]["name"] == "Stomach Neoplasms"


def test_xml_entities_are_not_followed(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    doctype = f'<!DOCTYPE DescriptorRecordSet [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    built = Built.of(
        tmp_path, **{"mesh.xml": doctype + REFERENCES["mesh.xml"].replace("Leukemia", "Leukemia&e;")}
    )
    assert built.rows(schema.DISEASE)[LEUKEMIA]["name"] == "Leukemia"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("<!DOCTYPE html><html>Please log in</html>", "is a web page"),
        (REFERENCES["mesh.xml"][:900], "cut off"),
        (REFERENCES["lift.chain"].removesuffix("1000\n"), "cut off"),
        (REFERENCES["lift.chain"].replace("249250621", "248956422"), "other assemblies"),
        ("circRNA,disease\n", "no rows"),
        ("a,b\n1,2\n", r"no known layout \(it has: a, b\).*--columns"),
        ("rank,circrna_id,disease_id,score\n1,x,y,0.9\n", "predictions, which are not evidence"),
        (tsv("miR_ID | circbase_ID | Tot Score\nx | y | 1\nx | z | high"), "row 3: 'high' in score"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_used_is_refused(tmp_path, content, message):
    path = write_files(tmp_path, {"file": content}) / "file"
    with pytest.raises(InputError, match=message):
        read_file(Parts(tmp_path / "parts", {}), path, Options())


def test_two_files_for_one_part_are_an_error(tmp_path):
    with pytest.raises(CircKGError, match="are both the part hgnc/genes"):
        Built.of(tmp_path, again=REFERENCES["hgnc.txt"])


def test_the_ledger_notices_a_lost_row(synthetic):
    ledger = type(synthetic.ledger)(synthetic.ledger.parts)
    with pytest.raises(CircKGError, match="rows were read, but 0 loaded"):
        ledger.accounts()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, [12345678])
            for cell in (
                "12345678",
                "12345678.0",
                "12,345,678",
                "PMID: 12345678",
                "12345678,00",
                "1.2345678E+07",
            )
        ),
        ("https://pubmed.ncbi.nlm.nih.gov/12345678/", [12345678]),
        *((f"12345678{mark}23456789", [12345678, 23456789]) for mark in ("|", "; ", ",", " and ")),
        *((cell, None) for cell in ("10.1000/182", "1.23E+07", "unpublished", "PMC1234567")),
    ],
)
def test_pmid_cells(cell, expected):
    assert cells.pmids(cell) == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, "up")
            for cell in ("Upregulated\xa0", "UP", "Expression [overexpression]", "tissue_expression_up")
        ),
        *((cell, "down") for cell in ("down-regulated", "Expression [low expression]", "decreased")),
        ("Upregulated/Downregulated", "mixed"),
        *(
            (cell, "unstated")
            for cell in ("Knockdown", "genetics_knock down_promote", "not increased", "suppress")
        ),
    ],
)
def test_direction_cells(cell, expected):
    assert cells.effect(cell) == expected
