"""Resolving a name in a row, and giving the draft the node that it stands for."""

from circkg.core.schema import BY_NAME, CIRCRNA, DISEASE, DRUG, GENE, MATURES_TO, MIRNA
from circkg.ingest.names.circrnas import Mention, split_names
from circkg.ingest.names.diseases import mesh_id
from circkg.ingest.names.mirnas import Form, mirna_key
from circkg.ingest.names.resolution import Resolution, among, local_id, plain, squeezed
from circkg.ingest.tables.draft import Draft


def circrna(draft: Draft, *cells: str) -> Resolution:
    mention = Mention(*cells)
    found = draft.resolver.circrna(mention)
    name = draft.resolver.name("circrna", found.node) or next(iter(split_names(mention.name)), mention.name)
    draft.node(CIRCRNA, found.node, name)
    return found


def disease(draft: Draft, name: str, xref: str = "") -> Resolution:
    found = draft.resolver.disease(name, xref)
    draft.node(DISEASE, found.node, draft.resolver.name("disease", found.node) or plain(name))
    draft.nodes[DISEASE][found.node].setdefault("above", set()).update(found.related)
    return found


def gene(
    draft: Draft, name: str, xref: str = "", chromosome: str = "", *, lncrna: bool = False
) -> Resolution:
    found = draft.resolver.gene(name, xref, chromosome, lncrna=lncrna)
    draft.node(GENE, found.node, plain(name), **({"lncrna": True} if lncrna else {}))
    return found


def mirna(draft: Draft, name: str, form: Form) -> Resolution:
    found = draft.resolver.mirna(name, form)
    is_new = found.node not in draft.nodes[MIRNA]
    draft.node(MIRNA, found.node, found.node.rpartition(":")[2] if found.id is None else mirna_key(name))
    if is_new and found.related:
        draft.link(MATURES_TO, [(found.node, mature) for mature in found.related], source=BY_NAME)
    return found


def drug(draft: Draft, name: str, xref: str) -> Resolution:
    id_ = mesh_id(xref)
    # Every id names one node, so a heading that MeSH counts as a disease cannot be a drug too.
    ids = [id_] if id_ and id_ not in draft.nodes[DISEASE] else []
    found = among(ids, "MeSH id", local_id("drug", squeezed(name), name))
    draft.node(DRUG, found.node, plain(name))
    return found
