"""`predict --input`. Every list here is synthetic."""

import json

import pandas as pd
import pytest
from builds import command
from python_calamine import CalamineWorkbook

from circkg import CircKGError, InputError
from circkg.synthetic.world import HG38_SHIFT

DISEASE = "mesh:D900000001"
COUNT = 12


@pytest.fixture(scope="module")
def some(world):
    return world.circrnas[:COUNT].assign(
        end=lambda rows: rows["start"] + rows["length"], n=range(1, COUNT + 1)
    )


def written(rows, header, line, shift=0, base=0):
    moved = rows.assign(start=rows["start"] + shift + base, end=rows["end"] + shift)
    return header + "".join(line.format(**row) + "\n" for row in moved.to_dict("records"))


BED = "{chromosome}\t{start}\t{end}"
LISTS = {
    "names": ("", "{id}"),
    "names under a title": ("My best hits\n\ncircRNA\n", " {circbank} "),
    "loci": ("", "{chromosome}:{start}|{end}", HG38_SHIFT, 1),
    "ends the wrong way round": ("", "{chromosome}:{end}-{start}", 0, 1),
    "an id column of any name": ("Results 2020\nn;feature;logFC\n", "{n};{id};-1,5"),
    "CIRI2": (
        "circRNA_ID\tchr\tcircRNA_start\tcircRNA_end\t#junction_reads\tcircRNA_type\tgene_id\tstrand\tjunction_reads_ID\n",
        "{chromosome}:{start}|{end}\t" + BED + "\t5\texon\tn/a\t+\tr1,r2,",
        HG38_SHIFT,
        1,
    ),
    "CIRIquant": (
        "##Sample: one\n##Total_Reads: 100\n",
        '{chromosome}\tCIRIquant\tcircRNA\t{start}\t{end}\t1.5\t+\t.\tcirc_id "{chromosome}:{start}|{end}"; bsj 3.0;',
        0,
        1,
    ),
    "CIRCexplorer2": (
        "",
        BED + "\tcircular_RNA/{n}\t0\t+\t1\t1\t0,0,0\t1\t5\t0\t3\tcircRNA\tSYNG1\tT1\t2\tNone|None",
        HG38_SHIFT,
    ),
    "DCC": ("Chr\tStart\tEnd\tsample1\tsample2\n", BED + "\t3\t4", 0, 1),
    "find_circ": ("", BED + "\tcirc_00000{n}\t4\t+" + "\t0" * 11 + "\tCIRCULAR,STRANDMATCH"),
    "BED with no strand": ("track name=mine\n", BED + "\tx\t0\t."),
    "a count matrix": ("id,s1,s2\n", "{chromosome}:{start}|{end},15,300"),
    "grouped digits": ("", "{chromosome}:{start:,}-{end:,}"),
    "DESeq2": ('"","baseMean","padj"\n', '"{chromosome}_{start}_{end}_+",1.5,NA', HG38_SHIFT),
    "R's short header": ("logFC\tPValue\n", "{chromosome}_{start}_{end}_+\t-2\t1e-5"),
    "R's spaces": ('"logFC" "FDR"\n', '"{id}" 2 0.1'),
    "GEO2R": ('"ID"\t"adj.P.Val"\t"circRNA_type"\n', '"{id}"\t"0.1"\t"exonic"'),
}


def ranked(trained, tmp_path, content, disease=DISEASE, **options):
    (tmp_path / "list").write_text(content)
    return trained.predict(disease, input=tmp_path / "list", **options)


@pytest.mark.parametrize("form", LISTS)
def test_each_tools_list_names_the_same_circrnas(trained, some, tmp_path, form):
    table = ranked(trained, tmp_path, written(some, *LISTS[form])).sort_values("input_row")
    assert table["circrna_id"].tolist() == ("circbase:" + some["id"]).tolist()
    assert not table["strand_differs"].any()


def test_every_row_comes_back_with_its_own_columns(trained, world, tmp_path):
    report = world.reports.query("right == 0").iloc[0]
    known, new = world.circrnas["id"][report["left"]], trained.predict(DISEASE, top=1).iloc[0]
    lines = [
        "name,score,code,note",
        "MYSTERY,1,007,",
        f"{known},-1.5,010,=x",
        f"{new['circrna']},NA,011,SEPT2",
        f"{known.upper()},4,012,again",
        ",5,013,",
    ]
    table = ranked(trained, tmp_path, "\n".join(lines)).set_index("input_row").sort_index()
    assert table["code"].tolist() == ["007", "010", "011", "012", "013"]
    assert table["input_score"].tolist() == [1, -1.5, pd.NA, 4, 5]
    assert table["known"].tolist() == [False, True, False, True, False]
    assert str(report["pmid"]) in table["pmids"][3] and table["directions"][3] in ("up", "down")
    assert table["rank"][3] == table["rank"][5] and table["rank"].isna().tolist() == [
        True,
        False,
        False,
        False,
        True,
    ]
    assert table["problem"].notna().equals(table["circrna_id"].isna())
    shared = ["score", "general", "specific", "probability", "host_gene"]
    assert table.loc[4, shared].tolist() == new[shared].tolist()
    parts = trained.explain(new["circrna"], DISEASE).dropna(subset="contribution")
    assert table["main_reason"][4] == parts["factor"][~parts["factor"].str.startswith("disease's")].iloc[0]


def test_a_locus_outside_the_catalogue_is_scored_from_its_neighbours(trained, world, some, tmp_path):
    first = some.iloc[0]
    novel = f"{first['chromosome']}\t{first['start']}\t{first['end'] + 9}\tx\t0\t-\tCIRCULAR\n"
    more = f"{first['chromosome']}\t5\t90\tx\t0\t+\tCIRCULAR\n{first['chromosome']}\t{first['start']}\t{first['end']}\tx\t0\t+\tLINEAR\n"
    table = ranked(
        trained, tmp_path, novel + more + written(some, "", BED + "\tx\t0\t-\tCIRCULAR")
    ).set_index("input_row")
    assert table.attrs["read_as"] == "hg19, 0-based" and table.attrs["matches"]["hg19, 0-based"] == COUNT
    row = table.loc[1]
    assert (row["in_catalogue"], row["host_gene"]) == (False, world.genes["name"][first["gene"]])
    assert (
        row["hg38"]
        == f"{first['chromosome']}:{first['start'] + HG38_SHIFT}-{first['end'] + 9 + HG38_SHIFT}:-"
    )
    assert (
        pd.isna(row["probability"]) and row["score"] != table["score"][2] and pd.isna(table["host_gene"][2])
    )
    assert pd.isna(table["rank"][3]) and "LINEAR" in table["problem"][3]
    assert table["strand_differs"].sum() == COUNT
    alone = ranked(trained, tmp_path, f"{row['hg38']}\n", build="GRCh38", base=0).iloc[0]
    assert (alone["hg19"], alone["score"]) == (row["hg19"], pytest.approx(row["score"], abs=1e-4))


def test_a_list_that_matches_nothing_or_ties_is_refused_with_the_counts(trained, some, tmp_path):
    with pytest.raises(InputError, match=r"0 as hg38, 0-based.*almost none"):
        ranked(trained, tmp_path, written(some, "", BED, shift=5))
    mixed = written(some, "", BED) + written(some, "", BED, base=1)
    with pytest.raises(InputError, match="a tie"):
        ranked(trained, tmp_path, mixed)
    assert ranked(trained, tmp_path, mixed, base=1)["in_catalogue"].sum() == COUNT


def test_columns_can_be_named_or_numbered(trained, some, tmp_path):
    content = written(some, "a\tb\tc\td\n", "y\t" + BED)
    with pytest.raises(InputError, match="--columns"):
        ranked(trained, tmp_path, content)
    for end in ("D", "4"):
        assert (
            ranked(trained, tmp_path, content, columns={"chromosome": "b", "start": "c", "end": end})[
                "in_catalogue"
            ].sum()
            == COUNT
        )


@pytest.mark.parametrize("locus", ["{chromosome}:{start}|{end}", "{chromosome}:{start:,}-{end:,}"])
def test_names_and_loci_mix_in_one_list(trained, some, tmp_path, locus):
    parts = written(some[:2], "", locus), written(some[2:], "", "{id}")
    for content in ("".join(parts), "".join(reversed(parts))):
        assert ranked(trained, tmp_path, content.strip())["in_catalogue"].sum() == COUNT


def test_python_takes_plain_names(trained, some):
    assert trained.predict(DISEASE, input=some["id"].tolist())["rank"].tolist() == list(range(1, COUNT + 1))


def test_with_no_disease_each_row_gets_its_top_diseases(trained, some):
    frame = pd.DataFrame({"padj": [0.1, 0.2, 0.3]}, [some["id"][0], "circNOBODY", some["id"][1]])
    table = trained.predict(input=frame, top=48)
    assert table["padj"].value_counts().to_dict() == {0.1: 48, 0.2: 1, 0.3: 48}
    news = table[(table["padj"] == 0.1) & ~table["known"]]
    assert (
        news["disease_id"].tolist() == trained.predict(circrna=some["id"][0], top=48)["disease_id"].tolist()
    )


@pytest.mark.parametrize("disease", [None, DISEASE])
def test_a_list_of_unknown_names_still_comes_back(trained, tmp_path, disease):
    assert ranked(trained, tmp_path, "circA\ncircB\n", disease)["rule"].tolist() == ["unknown"] * 2


def test_a_disease_with_no_literature_and_another_model(trained, some, tmp_path):
    for model in ("ranker", "saaed"):
        table = ranked(
            trained, tmp_path, written(some, "", "{id}"), "Synthetic Disease 64", model=model, top=1
        )
        pair = trained.predict("Synthetic Disease 64", table["circrna_id"][0], model=model)
        assert table["score"].tolist() == pytest.approx(pair["score"].tolist(), abs=1e-4)


def test_files_keep_text_as_text_and_nothing_is_stored(trained, some, tmp_path):
    (tmp_path / "in.csv").write_text(f"id,gene,note,logFC\n{some['id'][0]},SEPT2,=x,-1.5\n")
    before = {
        path: path.stat().st_mtime for path in trained.workspace.home.rglob("*") if "neo4j" not in path.parts
    }
    line = ["predict", "--input", tmp_path / "in.csv", "--disease", DISEASE]
    for name in ("out.xlsx", "out.tsv"):
        assert command(trained.workspace.home, *line, "--output", tmp_path / name).returncode == 0
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][-3:] == ["SEPT2", "=x", -1.5]
    about = dict(book.get_sheet_by_name("About", load_merged_cells=False).to_python())
    assert (
        "SYNTHETIC" in about["Warning"]
        and "doi:" in about["Methods"]
        and about["Run"].startswith("run:ranker")
    )
    assert (tmp_path / "out.tsv").read_text().endswith("SEPT2\t'=x\t-1.5\n")
    (row,) = json.loads(command(trained.workspace.home, *line, "--format", "json").stdout)
    assert {"circrna_id", "disease_id", "score", "rank", "known", "note"} <= set(row)
    assert before == {
        path: path.stat().st_mtime for path in trained.workspace.home.rglob("*") if "neo4j" not in path.parts
    }
    with pytest.raises(CircKGError, match="would be lost"):
        trained.predict(DISEASE, input=tmp_path / "in.csv", output=tmp_path / "in.csv")
