"""DisGeNET: gene-disease associations, and the MeSH ids of its UMLS concepts."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, holds, reason_where

COLUMNS = {"xref": "geneId", "name": "geneSymbol", "disease_xref": "diseaseId", "disease": "diseaseName"}


def _only_mesh(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    other = pc.invert(holds(rows["vocabulary"], "^(MSH|MeSH)$"))
    return {"skip": reason_where(other, "maps to a vocabulary other than MeSH")}


ASSOCIATIONS = TableSource(
    "associations",
    Kind.CLAIMS,
    {
        "v3": Headed(COLUMNS, marks=["NumberOfPubmeds"]),
        "v6 or v7": Headed(COLUMNS, marks=["DSI"]),
        "v5": Headed(COLUMNS, marks=["score|NofPmids"]),
        "web export": Headed(
            {"xref": "geneNcbiID", "name": "Gene", "disease_xref": "diseaseUMLSCUI", "disease": "Disease"}
        ),
    },
    constants={"type": "gene", "species": "human"},
)
MAPPINGS = TableSource(
    "disease mappings",
    Kind.DISEASE_MAPPINGS,
    {
        "": Headed(
            {"xref": "diseaseId", "label": "name", "vocabulary": "vocabulary", "target": "code"},
        )
    },
    derive=_only_mesh,
)

PUBLISHER = Publisher(
    "disgenet",
    "DisGeNET",
    "v6: CC BY-NC-SA 4.0; later releases allow no redistribution (second-hand)",
    [ASSOCIATIONS, MAPPINGS],
    lost_without="most gene-disease associations; CTD supplies some",
    by_hand="https://disgenet.com, with an account",
)
