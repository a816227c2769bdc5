"""Every publisher, in the order in which a file is offered to them."""

from circkg.ingest.sources import (
    arraystar,
    circ2disease,
    circbank,
    circbase,
    circr2disease,
    circrnadisease,
    ctd,
    disgenet,
    evidence,
    exorbase,
    hgnc,
    hmdd,
    lncrnadisease,
    mesh,
    mirbase,
    mondo,
    ucsc,
)

PUBLISHERS = {
    publisher.name: publisher
    for publisher in (
        mesh.PUBLISHER,
        circr2disease.PUBLISHER,
        circbank.PUBLISHER,
        circbase.PUBLISHER,
        ctd.PUBLISHER,
        disgenet.PUBLISHER,
        hmdd.PUBLISHER,
        lncrnadisease.PUBLISHER,
        exorbase.PUBLISHER,
        arraystar.PUBLISHER,
        hgnc.PUBLISHER,
        mirbase.PUBLISHER,
        mondo.PUBLISHER,
        ucsc.PUBLISHER,
        circrnadisease.PUBLISHER,
        circ2disease.PUBLISHER,
    )
}


def terms_of(source: str) -> str:
    return PUBLISHERS[source].terms if source in PUBLISHERS else evidence.TERMS
