"""HMDD: miRNA-disease associations.

The `mesh` column of v3.0 is not read: it often names a neighbouring heading, and later releases lack it.
"""

from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource

V3 = {"effect": "category", "name": "mir", "disease": "disease", "pmids": "pmid"}

ASSOCIATIONS = TableSource(
    "associations",
    Kind.CLAIMS,
    {
        "v3.0": Headed(V3, marks=["root_name"]),
        "v3.2": Headed(V3),
        "v4.0": Headed(V3 | {"effect": "code", "name": "miRNA"}),
    },
    constants={"type": "mirna"},
)

PUBLISHER = Publisher(
    "hmdd",
    "HMDD",
    "Academic use (second-hand)",
    [ASSOCIATIONS],
    lost_without="miRNA-disease associations",
    downloads={"hmdd": "https://www.cuilab.cn/static/hmdd3/data/alldata_v4.txt"},
)
