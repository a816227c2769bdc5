import json
import shutil

import pandas as pd
import pytest
from builds import LEUKEMIA, LUNG, REFERENCES, STOMACH, circ, command, dump, tsv, write_files
from publisher import ALL_OFF, serving

from circkg import CircKG, CircKGError, InputError
from circkg.synthetic.release import loci
from circkg.synthetic.world import HG38_SHIFT

EVIDENCE = "MATCH (c:CircRNA)-[r:ASSOCIATED_WITH]->(d) RETURN c.id, d.id, r.sources ORDER BY c.id, d.id"


@pytest.fixture
def data(tmp_path):
    return write_files(tmp_path / "data", REFERENCES)


def changes(result):
    return {row["table"]: (row["added"], row["changed"], row["retracted"]) for row in result.attrs["changes"]}


def test_a_labs_table_is_added_replaced_and_removed(kg, neo4j, data, tmp_path):
    kg.ingest(data=data)
    before, sheet = dump(neo4j.read), tmp_path / "My Lab.csv"
    sheet.write_text("circRNA;Disease\nhsa_circ_8000001;gastric cancer\nchr2:101-300;leukaemia\n")
    kg.ingest(sheet)
    assert neo4j.read(EVIDENCE) == [[circ(1), STOMACH, ["my-lab"]], [circ(4), LEUKEMIA, ["my-lab"]]]

    sheet.write_text(
        "Transcript,Tumour type\nhsa_circ_8000001,gastric cancer\nhsa_circ_8000001,lung cancer\n"
    )
    result = kg.ingest(sheet, columns={"circrna": "transcript", "disease": "Tumour type"})
    assert changes(result) == {"Source": (0, 1, 0), "CircRNA-ASSOCIATED_WITH-Disease": (1, 0, 1)}
    assert [row[1] for row in neo4j.read(EVIDENCE)] == [STOMACH, LUNG]

    kg.ingest(remove="My Lab")
    assert dump(neo4j.read) == before


def test_the_order_of_ingests_does_not_matter(kg, neo4j, data, tmp_path):
    labs = write_files(
        tmp_path / "labs",
        {
            "a.csv": "circRNA,disease\ncircX,SCLC\n",
            "b.csv": "circRNA,alias,disease\nhsa_circ_8000002,circX,toe pain\n",
        },
    )
    kg.ingest(labs / "a.csv")
    kg.ingest(data=data)
    kg.ingest(labs / "b.csv")
    stepwise = dump(neo4j.read)
    assert {row[0] for row in neo4j.read(EVIDENCE)} == {circ(2)}
    neo4j.write("MATCH (n) DETACH DELETE n")
    CircKG(tmp_path / "fresh").ingest(*labs.iterdir(), data=data)
    assert dump(neo4j.read) == stepwise


def test_an_override_counts_at_once_and_reaches_the_graph_with_the_next_ingest(kg, neo4j, data):
    kg.ingest(data=write_files(data, {"lab.csv": "circRNA,disease\ncircX,leukemia\n"}))
    (kg.workspace.home / "overrides.tsv").write_text(
        tsv("kind | name | id\ncircrna | circX | hsa_circ_8000003")
    )
    assert kg.resolve("circrna", "circ-X")[["id", "rule"]].values.tolist() == [[circ(3), "override"]]
    kg.ingest()
    assert neo4j.read(EVIDENCE) == [[circ(3), LEUKEMIA, ["lab"]]]


@pytest.mark.parametrize(
    "damaged", [REFERENCES["mesh.xml"][:900], "", "not,MeSH\n1,2\n"], ids=["cut", "empty", "other"]
)
def test_a_bad_file_stops_the_run_before_anything_changes(kg, neo4j, data, damaged):
    kg.ingest(data=data)
    before = dump(neo4j.read), (kg.workspace.home / "ingest.json").read_text()
    write_files(data, {"lab.csv": "circRNA,disease\ncircX,leukemia\n", "mesh.xml": damaged})
    with pytest.raises(InputError, match=r"mesh\.xml"):
        kg.ingest(data=data)
    assert (dump(neo4j.read), (kg.workspace.home / "ingest.json").read_text()) == before


def test_every_row_is_accounted_for_and_what_is_missing_is_stated(kg, data):
    lab = "circRNA,disease,species\ncircX,leukemia,human\n=cmd(),leukemia,=mouse\n"
    write_files(data, {"lab.csv": lab, "README.md": "About", "notes.txt": "to do\n"})
    done = command(kg.workspace.home, "ingest", "--data", data, "--format", "json")
    rows = {row.pop("source"): row for row in json.loads(done.stdout)}
    assert rows["lab"] == {"read": 2, "loaded": 1, "rejected": 1, "resolved": 0}
    rejected = pd.read_csv(kg.workspace.home / "reports" / "rejected.tsv", sep="\t")
    assert len(rejected) == sum(row["rejected"] for row in rows.values())
    assert ["lab", "lab.csv", 3, "not human", "'=mouse"] in rejected.values.tolist()
    assert "DisGeNET is missing" in done.stderr
    assert "https://disgenet.com" in done.stderr
    assert "Passed over" in done.stderr
    status = kg.status().set_index("source")
    assert (status["release"]["disgenet"], status["loaded"]["hgnc"], status["terms"]["lab"]) == (
        "missing",
        4,
        "Your own",
    )


def test_the_job_runs_on_the_automatic_downloads_alone(kg, release, world):
    circrnas, values = world.circrnas, world.expression["SYNA"]
    circbase = {
        "# chrom": circrnas["chromosome"],
        "start": circrnas["start"],
        "end": circrnas["start"] + circrnas["length"],
    }
    circbase |= {"strand": "+", "circRNA ID": circrnas["id"], "genomic length": circrnas["length"]}
    exo_ids = "exo_circ_" + circrnas["id"].str[-6:]
    from_one = loci(circrnas.assign(start=circrnas["start"] + 1, length=circrnas["length"] - 1), HG38_SHIFT)
    annotation = {"circID": exo_ids, "circBase ID": "NA", "Genomic position": from_one, "Strand": "+"}
    generated = {
        "circr2disease_entries": "*entries.xlsx",
        "circr2disease_sponges": "*molecules.xlsx",
        "circbase_old_names": "hg19_circID*",
        "ctd_chemicals": "CTD*chemicals*",
        "ctd_genes": "CTD*genes*",
        "hmdd": "alldata.txt",
        "lncrnadisease": "experimental*",
        "mesh": "desc*",
        "ucsc_chain": "*.chain.gz",
        "mirbase": "hsa.gff3",
        "hgnc": "hgnc*",
        "mondo_mesh": "mondo*mesh*",
        "mondo_umls": "mondo*umls*",
    }
    expression = values.set_axis(exo_ids[values.index]).to_csv(sep="\t", index_label="circID").encode()
    files = {key: next(release.glob(f"*/{pattern}")).read_bytes() for key, pattern in generated.items()} | {
        "circbase_catalogue": pd.DataFrame(circbase).to_csv(sep="\t", index=False).encode(),
        "exorbase_annotation": pd.DataFrame(annotation).to_csv(index=False).encode(),
        **{key: expression for key in ALL_OFF if key.startswith("exorbase") and "annotation" not in key},
    }
    assert files.keys() == ALL_OFF.keys()

    home = kg.workspace.home
    with serving(files) as site:
        addresses = "".join(f'{key} = "{site.url}/{key}"\n' for key in ALL_OFF)
        write_files(home, {"circkg.toml": f"[download.addresses]\n{addresses}"})
        kg = CircKG(home)
        kg.run()
        assert len(kg.predict("Synthetic Disease 1")) == 20
        joined = "MATCH (c {catalogue: true})-[:EXPRESSED_IN]->({id: 'exorbase:HCC'}) RETURN count(c)"
        assert kg.query(joined).iloc[0, 0] == len(values)

        shutil.copy(release / "circbank" / "circbank_miRNA_all_v1.txt", home / "manual")
        site.log.clear()
        assert changes(kg.ingest(download=True))["CircRNA-BINDS-MiRNA"] == (len(world.bindings), 0, 0)
        assert {status for _, status in site.log} == {304}


def test_training_says_what_it_lacks(kg, data):
    with pytest.raises(CircKGError, match="graph is empty"):
        kg.train()
    kg.ingest(data=data)
    with pytest.raises(CircKGError, match="no circRNA-disease association"):
        kg.train()
