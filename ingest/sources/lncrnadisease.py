"""LncRNADisease: lncRNA-disease associations. Its circRNA rows are circRNA evidence like any other."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, Recognised, TableSource, holds

COLUMNS = {
    "name": "ncRNA Symbol",
    "category": "ncRNA Category",
    "species": "Species",
    "disease": "Disease Name",
}
DETAILS = {"effect": "Dysfunction Pattern", "pmids": "PubMed ID"}


def _type(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    circular = pc.or_(
        holds(rows["category"], "circ"), holds(rows["name"], r"^(h[sa]{2}[-_ ]?)?circ|^ciRS|^CDR1as")
    )
    return {"type": pc.if_else(circular, "circrna", "lncrna")}


class Associations:
    """v2.0 has one workbook of lncRNAs and one of circRNAs, which are separate parts."""

    kind = Kind.CLAIMS
    table = TableSource(
        "associations",
        kind,
        {"v3.0": Headed(COLUMNS, DETAILS, marks=["Causality"]), "v2.0": Headed(COLUMNS, DETAILS)},
        derive=_type,
    )

    def recognise(self, head: FileHead) -> Recognised | None:
        found = self.table.recognise(head)
        if found and found.release == "v2.0":
            first = next(self.read(head), None)
            if first and pc.all(pc.equal(first["type"], "circrna")).as_py():
                return Recognised("circRNA associations", found.release)
        return found

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        return self.table.read(head)


PUBLISHER = Publisher(
    "lncrnadisease",
    "LncRNADisease",
    "Unclear; ask the publisher",
    [Associations()],
    lost_without="lncRNA-disease associations",
    downloads={"lncrnadisease": "http://www.rnanut.net/lncrnadisease/static/download/website_alldata.tsv"},
)
