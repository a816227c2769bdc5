"""The kinds of part, and the columns that each has whoever published it."""

from enum import StrEnum

import pyarrow as pa

from circkg.core.schema import FLAG, INTEGER, NUMBER, NUMBERS, TEXT, TEXTS


class Kind(StrEnum):
    CATALOGUE = "catalogue"
    CLAIMS = "claims"
    SPONGES = "sponges"
    BINDINGS = "bindings"
    EXPRESSION = "expression"
    EXPRESSION_IDS = "expression ids"
    VOCABULARY = "vocabulary"
    DISEASE_MAPPINGS = "disease mappings"
    CIRCRNA_NAMES = "circRNA names"
    JUNCTIONS = "junctions"
    CHAIN = "chain"
    GENES = "genes"
    MIRNAS = "miRNAs"
    MIRNA_NAMES = "miRNA names"

    @property
    def schema(self) -> pa.Schema:
        """`skip` is the reason, where the source itself knows that a row will not be loaded."""
        return pa.schema({"row": INTEGER, "skip": TEXT, **_COLUMNS[self]})


def _text(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), TEXT)


_COLUMNS = {
    Kind.CATALOGUE: _text("id locus build strand gene annotation aliases") | {"length": INTEGER},
    # `type` is circrna, gene, lncrna, mirna or drug; an `xref` is the source's id for the name.
    Kind.CLAIMS: _text("type name synonyms xref locus build gene disease disease_xref species pmids effect"),
    Kind.SPONGES: _text("name disease species mirnas targets"),
    Kind.BINDINGS: _text("circrna mirna") | {"score": NUMBER},
    Kind.EXPRESSION: _text("id locus") | {"values": NUMBERS},
    Kind.EXPRESSION_IDS: _text("id circbase locus strand") | {"base": INTEGER},
    Kind.VOCABULARY: _text("id name") | {"terms": TEXTS, "tree_numbers": TEXTS, "parents": TEXTS},
    # `xref` is a CUI or a MONDO id, and `target` a MeSH id or a CUI.
    Kind.DISEASE_MAPPINGS: _text("xref label target"),
    Kind.CIRCRNA_NAMES: _text("name probe circbase locus") | {"on_array": FLAG},
    Kind.JUNCTIONS: _text("id junction"),
    Kind.CHAIN: _text("chromosome new_chromosome")
    | {"start": INTEGER, "size": INTEGER, "new_start": INTEGER, "reverse": FLAG},
    Kind.GENES: _text("id symbol previous aliases entrez ensembl locus_type location"),
    Kind.MIRNAS: _text("id name precursor"),
    Kind.MIRNA_NAMES: _text("id names"),
}
