"""The graph's schema. Constraints, loading, differences and export all derive from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa

TEXT, INTEGER, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
TEXTS, INTEGERS, NUMBERS = pa.list_(TEXT), pa.list_(INTEGER), pa.list_(NUMBER)
# An edge's ends are codes into a list of ids, so millions of edges cost four bytes an end.
NODE_ID = pa.dictionary(pa.int32(), TEXT)

LOCAL_PREFIX = "local:"
# The `source` of an edge that follows from a node's own name, or from its locus.
BY_NAME, BY_SITE = "name", "locus"


@dataclass(frozen=True, eq=False)
class NodeType:
    name: str
    own_properties: Mapping[str, pa.DataType] = field(default_factory=dict)
    # A boolean column that Neo4j holds as a second label.
    labels: Mapping[str, str] = field(default_factory=dict)
    indexed: tuple[str, ...] = ("name",)

    keys = ("id",)

    @property
    def properties(self) -> dict[str, pa.DataType]:
        return {"name": TEXT, "aliases": TEXTS, **self.own_properties}

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({"id": TEXT, **self.properties, **dict.fromkeys(self.labels, FLAG)})


@dataclass(frozen=True, eq=False)
class Relation:
    start: NodeType
    type: str
    end: NodeType
    properties: Mapping[str, pa.DataType]

    keys = ("start", "end")

    @property
    def name(self) -> str:
        return f"{self.start.name}-{self.type}-{self.end.name}"

    @property
    def has_claims(self) -> bool:
        return "claim_sources" in self.properties

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({"start": NODE_ID, "end": NODE_ID, **self.properties})


CIRCRNA = NodeType(
    "CircRNA",
    {
        "catalogue": FLAG,
        "probe": TEXT,
        "hg19": TEXT,
        "hg38": TEXT,
        "length": INTEGER,
        "annotation": TEXTS,
        "junction": TEXT,
    },
    indexed=("name", "hg19", "hg38"),
)
DISEASE = NodeType("Disease", {"tree_numbers": TEXTS})
GENE = NodeType("Gene", labels={"lncrna": "LncRNA"})
MIRNA = NodeType("MiRNA", {"mature": FLAG})
DRUG = NodeType("Drug")
COHORT = NodeType("Cohort", {"samples": TEXTS})
SOURCE = NodeType(
    "Source", {"release": TEXT, "terms": TEXT, "files": TEXTS, "checksums": TEXTS, "synthetic": FLAG}
)
MODEL_RUN = NodeType(
    "ModelRun",
    {
        "model": TEXT,
        "settings": TEXT,
        "seed": INTEGER,
        "device": TEXT,
        "fingerprint": TEXT,
        "metrics": TEXT,
        "created": TEXT,
        "synthetic": FLAG,
    },
)

CLAIMS = {
    "claim_sources": TEXTS,
    "claim_pmids": INTEGERS,
    "claim_effects": TEXTS,
    "sources": TEXTS,
    "pmids": INTEGERS,
}
CIRCRNA_DISEASE = Relation(CIRCRNA, "ASSOCIATED_WITH", DISEASE, CLAIMS)
GENE_DISEASE = Relation(GENE, "ASSOCIATED_WITH", DISEASE, CLAIMS)
MIRNA_DISEASE = Relation(MIRNA, "ASSOCIATED_WITH", DISEASE, CLAIMS)
DRUG_DISEASE = Relation(DRUG, "ASSOCIATED_WITH", DISEASE, CLAIMS)
SPONGES = Relation(CIRCRNA, "SPONGES", MIRNA, CLAIMS)
TARGETS = Relation(MIRNA, "TARGETS", GENE, CLAIMS)
BINDS = Relation(CIRCRNA, "BINDS", MIRNA, {"score": NUMBER})
HOSTS = Relation(GENE, "HOSTS", CIRCRNA, {"antisense": FLAG, "source": TEXT})
MATURES_TO = Relation(MIRNA, "MATURES_TO", MIRNA, {"source": TEXT})
IS_A = Relation(DISEASE, "IS_A", DISEASE, {"source": TEXT})
EXPRESSED_IN = Relation(
    CIRCRNA, "EXPRESSED_IN", COHORT, {"mean": NUMBER, "frequency": NUMBER, "values": NUMBERS, "source": TEXT}
)
PREDICTED = Relation(
    CIRCRNA,
    "PREDICTED",
    DISEASE,
    {
        "model": TEXT,
        "run": TEXT,
        "score": NUMBER,
        "rank": INTEGER,
        "tied": FLAG,
        "general": NUMBER,
        "specific": NUMBER,
        "probability": NUMBER,
        "maybe_known": FLAG,
    },
)

# What a `Build` holds. Predictions are published, not built.
NODE_TYPES = (CIRCRNA, DISEASE, GENE, MIRNA, DRUG, COHORT, SOURCE)
RELATIONS = (
    CIRCRNA_DISEASE,
    GENE_DISEASE,
    MIRNA_DISEASE,
    DRUG_DISEASE,
    SPONGES,
    TARGETS,
    BINDS,
    HOSTS,
    MATURES_TO,
    IS_A,
    EXPRESSED_IN,
)
TableType = NodeType | Relation
TABLE_TYPES: tuple[TableType, ...] = (*NODE_TYPES, *RELATIONS)

# Sponge edges come from the same papers as the labels, so no model may see them.
MODEL_RELATIONS = tuple(relation for relation in RELATIONS if relation not in (SPONGES, TARGETS))
CLAIM_RELATIONS = [relation for relation in MODEL_RELATIONS if relation.has_claims]
