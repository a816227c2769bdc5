"""circRNADisease: another database of circRNA-disease associations."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, listed

COLUMNS = {"id": "circRNA id", "name": "circRNA name", "synonyms": "circRNA synonyms", "pmids": "pmid"}
DETAILS = {"gene": "host gene", "effect": "expression pattern"}


def _names(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    return {"name": pc.coalesce(rows["id"], rows["name"]), "synonyms": listed(rows["name"], rows["synonyms"])}


ASSOCIATIONS = TableSource(
    "associations",
    Kind.CLAIMS,
    {
        "v3": Headed(
            COLUMNS | {"disease": "Disease_MONDO_name", "species": "species_details|species"},
            DETAILS | {"disease_xref": "Disease_MONDO_id"},
        ),
        "v1": Headed(COLUMNS | {"disease": "disease", "species": "species"}, DETAILS),
    },
    constants={"type": "circrna"},
    derive=_names,
)

PUBLISHER = Publisher("circrnadisease", "circRNADisease", "Not known; ask the publisher", [ASSOCIATIONS])
