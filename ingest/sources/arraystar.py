"""The probes of Arraystar's human circRNA array, whose numbers many papers use as names."""

from circkg.ingest.files.layout import Headed
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, TableSource, locus

PROBES = TableSource(
    "probes",
    Kind.CIRCRNA_NAMES,
    {
        "": Headed(
            {"probe": "probeID|ID", "name": "circRNA", "circbase": "Alias"},
            {"chrom": "chrom", "start": "txStart", "end": "txEnd"},
            marks=["circRNA_type|txStart"],
        )
    },
    constants={"on_array": True},
    derive=lambda rows, head: {"locus": locus(rows, head)},
)

PUBLISHER = Publisher(
    "arraystar",
    "Arraystar probes",
    "Not known; see GEO",
    [PROBES],
    lost_without="ids for circRNAs that papers name only by a probe, such as hsa_circRNA_100782",
    by_hand="the platform table of GPL21825 at https://www.ncbi.nlm.nih.gov/geo/",
)
