"""A world as the files of the eight sources and the reference tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from circkg.core.progress import step
from circkg.synthetic.formats import NOTICE, created, write_text, write_workbook
from circkg.synthetic.mesh import write_mesh
from circkg.synthetic.world import CHROMOSOMES, HG38_SHIFT, World

CTD_HEADER = "# Fields:\n# {}\n#"


def write_release(world: World, folder: Path) -> None:
    with step("Writing the synthetic release"):
        for write in (
            _circr2disease,
            _circbank,
            _disgenet,
            _hmdd,
            _lncrnadisease,
            _ctd,
            _exorbase,
            _reference,
        ):
            write(world, folder / write.__name__.lstrip("_"))
        write_mesh(world, folder / "mesh")


def ends(links: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return left.iloc[links["left"]].reset_index(), right.iloc[links["right"]].reset_index()


def loci(circrnas: pd.DataFrame, shift: int = 0) -> pd.Series:
    start = circrnas["start"] + shift
    return (
        circrnas["chromosome"] + ":" + start.astype("str") + "-" + (start + circrnas["length"]).astype("str")
    )


def _probes(circrnas: pd.DataFrame) -> pd.Series:
    return "hsa_circRNA_9" + circrnas["id"].str[-5:]


def _on_array(circrnas: pd.DataFrame) -> pd.Series:
    return circrnas["id"].str.fullmatch(r"hsa_circ_80\d{4}0")


def _circr2disease(world: World, folder: Path) -> None:
    reports = world.reports
    circrnas, diseases = ends(reports, world.circrnas, world.diseases)
    number = np.arange(len(reports))
    # Papers name a circRNA by id or by probe, and a disease by heading or by entry term.
    by_probe = _on_array(circrnas) & (number % 2 == 0)
    shared = {
        "circRNA Name": circrnas["id"]
        .mask(by_probe, _probes(circrnas))
        .mask(reports["alias"].to_numpy(), circrnas["circbank"]),
        "Disease Name": diseases["name"].mask(number % 3 == 0, diseases["term"].str.lower()),
        "Species": "Human",
    }
    details = {
        "Synonyms": "N/A",
        "Gene Symbol": world.genes["name"].iloc[circrnas["gene"]],
        "Expression pattern": np.where(reports["up"], "Upregulated", "Downregulated"),
        "PubMed ID": reports["pmid"],
        "Region": loci(circrnas).mask(by_probe, "N/A"),
        "Strand": "+",
    }
    write_workbook(folder / "The circRNA-disease entries.xlsx", {"CRD ID": number + 1, **shared, **details})
    sponged = world.mirnas["name"].str.removeprefix("hsa-").iloc[circrnas["index"] % len(world.mirnas)]
    links = {
        "miRNA validated": sponged.where(number % 4 == 0, ""),
        "miRNA target": world.genes["name"].iloc[number % len(world.genes)],
    }
    write_workbook(folder / "The associations between circRNAs and other molecules.xlsx", shared | links)


def _circbank(world: World, folder: Path) -> None:
    circrnas = world.circrnas
    catalogue = {
        "circBankID": circrnas["circbank"],
        "circbaseID": circrnas["id"],
        "position": loci(circrnas),
        "strand": "+",
        "splicedSeqLength": circrnas["length"],
        "annotation": "ANNOTATED, CDS, coding",
        "bestTranscript": "None",
        "geneSymbol": world.genes["name"].iloc[circrnas["gene"]],
    }
    write_text(folder / "circBank_circrna_annotation.zip", catalogue)
    bindings = world.bindings.sort_values("score", ascending=False, kind="stable")
    columns = {
        "miR_ID": pd.Categorical.from_codes(bindings["right"], world.mirnas["name"]),
        "circbase_ID": pd.Categorical.from_codes(bindings["left"], circrnas["id"]),
        "Tot Score": bindings["score"],
    }
    write_text(folder / "circbank_miRNA_all_v1.txt", columns)


def _disgenet(world: World, folder: Path) -> None:
    genes, diseases = ends(world.gene_links, world.genes, world.diseases)
    links = {"geneId": genes["entrez"], "geneSymbol": genes["name"], "diseaseId": diseases["cui"]}
    details = {
        "diseaseName": diseases["name"],
        "score": 0.2,
        "NofPmids": 1,
        "NofSnps": 0,
        "source": "synthetic",
    }
    write_text(folder / "curated_gene_disease_associations.tsv.gz", links | details)
    diseases = world.diseases
    mappings = {
        "diseaseId": diseases["cui"],
        "name": diseases["name"],
        "vocabulary": "MSH",
        "code": diseases["id"],
    }
    write_text(folder / "disease_mappings.tsv.gz", mappings | {"vocabularyName": diseases["name"]})


def _hmdd(world: World, folder: Path) -> None:
    links = world.mirna_links
    mirnas, diseases = ends(links, world.mirnas, world.diseases)
    category = np.where(links["up"], "tissue_expression_up", "tissue_expression_down")
    columns = {
        "category": category,
        "mir": mirnas["precursor"],
        "disease": diseases["name"],
        "pmid": links["pmid"],
    }
    write_text(folder / "alldata.txt", columns | {"description": "synthetic"})


def _lncrnadisease(world: World, folder: Path) -> None:
    # Some of its rows are circRNA-disease labels.
    reports = world.reports.iloc[::50]
    links = pd.concat(
        [world.lncrna_links, reports.assign(left=reports["left"] + len(world.lncrnas))], ignore_index=True
    )
    named = [
        world.lncrnas.assign(category="lncRNA"),
        world.circrnas.assign(name=world.circrnas["id"], category="circRNA"),
    ]
    lncrnas, diseases = ends(links, pd.concat(named)[["name", "category"]], world.diseases)
    columns = {
        "ncRNA Symbol": lncrnas["name"],
        "ncRNA Category": lncrnas["category"],
        "Species": "Homo sapiens",
        "Disease Name": diseases["name"],
        "Dysfunction Pattern": np.where(
            links["up"], "Regulation [up-regulated]", "Regulation [down-regulated]"
        ),
        "PubMed ID": links["pmid"],
    }
    write_workbook(folder / "experimental lncRNA-disease information.xlsx", columns)


def _ctd(world: World, folder: Path) -> None:
    # CTD's curated genes are a few of DisGeNET's pairs, as in the real releases.
    tables = (
        ("chemicals", world.drug_links, world.drugs, "ChemicalName", "ChemicalID", "id"),
        (
            "genes",
            pd.concat([world.gene_links.iloc[::30], world.echoes], ignore_index=True),
            world.genes,
            "GeneSymbol",
            "GeneID",
            "entrez",
        ),
    )
    for table, links, entities, name_header, id_header, id_column in tables:
        subjects, diseases = ends(links, entities, world.diseases)
        columns = {
            name_header: subjects["name"],
            id_header: subjects[id_column],
            "DiseaseName": diseases["name"],
            "DiseaseID": "MESH:" + diseases["id"],
            "DirectEvidence": np.where(links["up"], "marker/mechanism", "therapeutic"),
            "PubMedIDs": links["pmid"],
        }
        write_text(folder / f"CTD_curated_{table}_diseases.csv.gz", columns, ",", CTD_HEADER)


def _exorbase(world: World, folder: Path) -> None:
    for cohort, values in world.expression.items():
        keys = {"exo_circ_ID": "NA", "CircRNA": loci(world.circrnas.iloc[values.index], HG38_SHIFT) + ":+"}
        write_text(folder / f"{cohort}_circRNA_RPM.txt", keys | dict(values.items()))


def _reference(world: World, folder: Path) -> None:
    length = int(world.circrnas["start"].max()) + 10_000
    with created(folder / "hg19ToHg38.over.chain.gz") as stream:
        stream.write(f"# {NOTICE}\n".encode())
        for n in range(1, CHROMOSOMES + 1):
            old, new = (
                f"chrSyn{n} {length} + 0 {length}",
                f"chrSyn{n} {length + HG38_SHIFT} + {HG38_SHIFT} {length + HG38_SHIFT}",
            )
            stream.write(f"chain 1 {old} {new} {n}\n{length}\n\n".encode())

    probed = world.circrnas[_on_array(world.circrnas)]
    probes = {"probeID": "ASCRP99" + probed["id"].str[-5:], "circRNA": _probes(probed), "Alias": probed["id"]}
    places = {
        "chrom": probed["chromosome"],
        "txStart": probed["start"],
        "txEnd": probed["start"] + probed["length"],
    }
    write_text(folder / "arraystar_probes.txt", probes | places)
    write_text(
        folder / "hg19_circID_to_name.txt",
        {"circID": probed["id"], "name": "hsa_circ_8" + probed["id"].str[-5:]},
    )

    genes = pd.concat(
        [
            world.genes.assign(type="gene with protein product"),
            world.lncrnas.assign(type="RNA, long non-coding"),
        ]
    )
    symbols = {"hgnc_id": genes["id"], "symbol": genes["name"], "prev_symbol": "OLD" + genes["name"]}
    write_text(
        folder / "hgnc_complete_set.txt.gz",
        symbols | {"locus_type": genes["type"], "entrez_id": genes["entrez"]},
    )

    mirnas = world.mirnas
    precursors = "ID=" + mirnas["precursor_id"] + ";Name=" + mirnas["precursor"]
    matures = "ID=" + mirnas["id"] + ";Name=" + mirnas["name"] + ";Derives_from=" + mirnas["precursor_id"]
    types = np.repeat(["miRNA_primary_transcript", "miRNA"], len(mirnas))
    cells = ["chrSyn1", ".", types, 1, 2, ".", "+", ".", pd.concat([precursors, matures])]
    write_text(folder / "hsa.gff3", {str(place): cell for place, cell in enumerate(cells)}, header=None)
    former = mirnas["name"].str.removesuffix("-5p") + ";" + mirnas["name"] + ";"
    write_text(folder / "aliases.txt", {"id": mirnas["id"], "names": former}, header=None)

    diseases = world.diseases
    subjects = {
        "subject_id": "MONDO:9" + diseases["cui"].str[2:],
        "subject_label": diseases["term"] + " disorder",
    }
    for vocabulary, ids in (("mesh", "mesh:" + diseases["id"]), ("umls", "UMLS:" + diseases["cui"])):
        matches = subjects | {"predicate_id": "skos:exactMatch", "object_id": ids}
        write_text(folder / f"mondo_exactmatch_{vocabulary}.sssom.tsv", matches)
