"""MONDO's exact matches to MeSH and UMLS, which bring more labels and more CUIs."""

from dataclasses import dataclass

from circkg.ingest.files.head import FileHead
from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, Recognised, TableSource, holds, reason_where

MAPPINGS = "https://raw.githubusercontent.com/monarch-initiative/mondo/master/src/ontology/mappings/"
LAYOUT = Headed(
    {"xref": "subject_id", "predicate": "predicate_id", "target": "object_id"},
    {"label": "subject_label"},
)


@dataclass(frozen=True)
class Matches(TableSource):
    """The files share a layout, and differ in the prefix of the ids that they map to."""

    def recognise(self, head: FileHead) -> Recognised | None:
        return super().recognise(head) if head.stated(rf"\b({self.table}):[CD]\d{{6}}") else None


def _matches(vocabulary: str) -> Matches:
    return Matches(
        vocabulary,
        Kind.DISEASE_MAPPINGS,
        {"": LAYOUT},
        derive=lambda rows, head: {
            "skip": reason_where(
                holds(rows["predicate"], "(close|broad|narrow|related)Match"), "is not exact"
            )
        },
        release_pattern=r"releases/([\d-]+)/",
    )


PUBLISHER = Publisher(
    "mondo",
    "MONDO mappings",
    "CC0",
    [_matches("mesh"), _matches("umls")],
    lost_without="MONDO's disease labels and ids, and MeSH ids for some CUIs",
    downloads={f"mondo_{name}": f"{MAPPINGS}mondo_exactmatch_{name}.sssom.tsv" for name in ("mesh", "umls")},
)
