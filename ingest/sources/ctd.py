"""The Comparative Toxicogenomics Database: curated associations, and its disease vocabulary (MEDIC)."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import STREAMED_PAST, Publisher, TableSource, holds, reason_where

EVIDENCE = {"disease": "DiseaseName", "disease_xref": "DiseaseID", "effect": "DirectEvidence"}
PAPERS = {"pmids": "PubMedIDs"}
REPORT_DATE = r"# Report created: *([^\n\t,;]+)"


def _only_curated(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    return {
        "skip": reason_where(rows["effect"].is_null(), STREAMED_PAST + "inferred, with no direct evidence")
    }


def _vocabulary(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    # MEDIC's tree numbers are those of its own year's MeSH, so only its parents' ids are read.
    return {
        "terms": pc.split_pattern(rows["terms"], "|"),
        "parents": pc.split_pattern(rows["parents"], "|"),
        "skip": reason_where(pc.invert(holds(rows["id"], r"^MESH:[CD]\d")), "has no MeSH id"),
    }


def _claims(table: str, type_: str, columns: dict[str, str]) -> TableSource:
    layouts = {"": Headed(columns | EVIDENCE, PAPERS)}
    return TableSource(table, Kind.CLAIMS, layouts, {"type": type_}, _only_curated, REPORT_DATE)


MEDIC = TableSource(
    "diseases",
    Kind.VOCABULARY,
    {"": Headed({"name": "DiseaseName", "id": "DiseaseID", "parents": "ParentIDs"}, {"terms": "Synonyms"})},
    derive=_vocabulary,
    release_pattern=REPORT_DATE,
)

PUBLISHER = Publisher(
    "ctd",
    "CTD",
    "Cite CTD, link back to it and notify it of your use; for research and education",
    [
        _claims("chemicals", "drug", {"name": "ChemicalName", "xref": "ChemicalID"}),
        _claims("genes", "gene", {"name": "GeneSymbol", "xref": "GeneID"}),
        MEDIC,
    ],
    lost_without="drug-disease associations, and gene-disease associations with their papers",
    downloads={
        "ctd_chemicals": "https://ctdbase.org/reports/CTD_curated_chemicals_diseases.tsv.gz",
        "ctd_genes": "https://ctdbase.org/reports/CTD_curated_genes_diseases.tsv.gz",
    },
)
