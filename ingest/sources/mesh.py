"""MeSH descriptors, from NLM's XML."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from lxml import etree

from circkg.core.errors import InputError
from circkg.ingest.files.head import FileHead
from circkg.ingest.files.unpack import unpacked
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, Recognised

DISEASE_BRANCHES = ("C", "F03")


class Descriptors:
    kind = Kind.VOCABULARY

    def recognise(self, head: FileHead) -> Recognised | None:
        if not head.stated(r"(<DescriptorRecordSet\b)"):
            return None
        return Recognised("descriptors", head.stated(r"<!DOCTYPE[^>]*?(20\d\d)\d*\.dtd") or "")

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        descriptors = []
        with unpacked(head.path) as stream:
            records = etree.iterparse(
                stream, tag="DescriptorRecord", load_dtd=False, no_network=True, resolve_entities=False
            )
            try:
                for _, record in records:
                    descriptors.append(_descriptor(record))
                    record.clear()
            except etree.XMLSyntaxError as error:
                raise InputError(
                    head.path, f"is cut off or not well-formed XML ({error.msg})", error.lineno
                ) from error
        yield pa.Table.from_pylist(descriptors, self.kind.schema)


def _descriptor(record: Any) -> dict[str, Any]:
    # Paths start at the record, because cross-references nest other descriptors' ids and names.
    trees = [(number.text or "").strip() for number in record.iterfind("TreeNumberList/TreeNumber")]
    trees = [number for number in trees if number.startswith(DISEASE_BRANCHES)]
    terms = record.iterfind("ConceptList/Concept/TermList/Term/String") if trees else []
    return {
        "row": record.sourceline,
        "skip": None if trees else "is outside MeSH's disease branches",
        "id": record.findtext("DescriptorUI", "").strip() or None,
        "name": record.findtext("DescriptorName/String", "").strip() or None,
        "tree_numbers": trees,
        "terms": [term.text.strip() for term in terms if term.text],
    }


PUBLISHER = Publisher(
    "mesh",
    "MeSH",
    "Free; acknowledge the U.S. National Library of Medicine and state the version",
    [Descriptors()],
    lost_without="disease ids, synonyms and the hierarchy, so each spelling becomes a disease of its own",
    downloads={"mesh": "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc{year}.gz"},
)
