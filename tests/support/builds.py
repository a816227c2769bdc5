"""Builds without Neo4j, and a small synthetic set of reference files."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from circkg import CircKG
from circkg.core.build import Build, TableStore
from circkg.core.snapshot import Snapshot
from circkg.ingest.builder import make_build
from circkg.ingest.intake import one_file_each, read_folder
from circkg.ingest.ledger import Ledger
from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.overrides import overrides_file, read_overrides
from circkg.ingest.names.resolver import Resolver
from circkg.ingest.parts import Parts

ROOT = Path(__file__).parents[2]
REAL_DATA = ROOT.parent / "shared" / "data"
FEWER_MODELS = '[train]\nmodels = ["ranker", "saaed", "popularity"]\n[models.saaed]\npair_steps = 200\n'


def quick(home, settings=""):
    """A workspace whose one model needs no torch."""
    return CircKG(write_files(home, {"circkg.toml": f'[train]\nmodels = ["katz"]\n{settings}'}))


def tsv(text):
    """Cells are written between ` | `."""
    return "".join(
        "\t".join(cell.strip() for cell in line.split(" | ")) + "\n" for line in text.strip().splitlines()
    )


def mesh(*headings):
    records = "".join(
        f"<DescriptorRecord><DescriptorUI>{id_}</DescriptorUI><DescriptorName><String>{names[0]}</String>"
        f"</DescriptorName><TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList><ConceptList><Concept>"
        f"<TermList>{''.join(f'<Term><String>{name}</String></Term>' for name in names)}</TermList></Concept>"
        "</ConceptList></DescriptorRecord>\n"
        for id_, tree, *names in headings
    )
    return f"<DescriptorRecordSet>\n{records}</DescriptorRecordSet>\n"


def circ(number):
    return f"circbase:hsa_circ_{8_000_000 + number}"


STOMACH, LUNG, SMALL_CELL, NON_SMALL_CELL, RETINOPATHY, LEUKEMIA = (f"mesh:D90000000{n}" for n in range(2, 8))

# Synthetic: the disease names are real words, but every id, locus, gene and circRNA is made up.
REFERENCES = {
    "mesh.xml": mesh(
        ("D900000001", "C04", "Neoplasms", "Cancer"),
        ("D900000002", "C04.1", "Stomach Neoplasms", "Gastric Cancer"),
        ("D900000003", "C04.2", "Lung Neoplasms", "Lung Cancer"),
        ("D900000004", "C04.2.1", "Small Cell Lung Carcinoma"),
        ("D900000005", "C04.2.2", "Carcinoma, Non-Small-Cell Lung"),
        ("D900000006", "C11.1", "Diabetic Retinopathy"),
        ("D900000007", "C04.3", "Leukemia"),
        ("D900000008", "C10.1", "Sjogren's Syndrome"),
        ("D900000009", "G07.1", "Osteogenesis"),
    ),
    "catalogue.txt": tsv("""
        circBankID | circbaseID | position | strand | splicedSeqLength | annotation | bestTranscript | geneSymbol
        hsa_circSYNA_001 | hsa_circ_8000001 | chr1:1000-2000 | + | 500 | CDS | T1 | SYNA
        hsa_circSYNB_001 | hsa_circ_8000002 | chr1:3000-4000 | - | 400 | ANTISENSE, CDS | T2 | OLDB
        hsa_circSYNB_002 | hsa_circ_8000003 | chr1:3001-4000 | - | 399 | CDS | T2 | OLDB
        hsa_circSYNC_001 | hsa_circ_8000004 | chr2:100-300 | + | 200 | CDS | T3 | Sep-91
        hsa_circ_chr3_001 | hsa_circ_8000005 | chr3:100-300 | + | 200 | INTERGENIC | None | None"""),
    "lift.chain": "chain 1 chr1 249250621 + 0 5000 chr1 248956422 + 50 5050 1\n5000\n\n"
    "chain 1 chr2 1000 + 0 1000 chr2 1000 - 0 1000 2\n1000\n",
    "hgnc.txt": tsv("""
        hgnc_id | symbol | prev_symbol | alias_symbol | entrez_id | locus_type | location
        HGNC:9000001 | SYNA | NA | BOTH | 910000001 | gene with protein product | 1p1
        HGNC:9000002 | SYNB | OLDB | BOTH | 910000002 | gene with protein product | 1q2
        HGNC:9000003 | SYNC | SEPT91 | NA | 910000003 | gene with protein product | 2q1
        HGNC:9000004 | SYNLNC | NA | SYNA | 910000004 | RNA, long non-coding | 3q1"""),
    "probes.txt": tsv("""
        probeID | circRNA | Alias | chrom | txStart | txEnd
        ASCRP9900001 | hsa_circRNA_900001 | hsa_circ_8000001 | chr1 | 1000 | 2000
        ASCRP9900002 | hsa_circRNA_900002 | NA | chr2 | 100 | 300"""),
    "old.txt": tsv("circID | name\nhsa_circ_8000002 | hsa_circ_900001"),
    "hsa.gff3": "".join(
        f"chr1\t.\tmiRNA\t1\t2\t.\t+\t.\tID={id_};Name=hsa-{name}{rest}\n"
        for id_, name, rest in [
            ("MI9000001", "mir-90001", ""),
            ("MIMAT9000001", "miR-90001-5p", ";Derives_from=MI9000001"),
            ("MIMAT9000002", "miR-90001-3p", ";Derives_from=MI9000001"),
            ("MI9000002", "mir-90002-1", ""),
            ("MI9000003", "mir-90002-2", ""),
            ("MIMAT9000003", "miR-90002-5p", ";Derives_from=MI9000002"),
            ("MIMAT9000003_1", "miR-90002-5p", ";Derives_from=MI9000003"),
        ]
    ),
    "aliases.txt": "MIMAT9000001\thsa-miR-90001;hsa-miR-90001-5p;\nMIMAT9000009\tmmu-miR-90001;\n",
}


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@dataclass
class Built:
    build: Build
    ledger: Ledger
    resolver: Resolver

    @classmethod
    def of_folder(cls, home, *folders):
        stored = Parts(home / "parts", {})
        parts = Parts(
            stored.folder, one_file_each(found for folder in folders for found in read_folder(stored, folder))
        )
        overrides = list(read_overrides(overrides_file(home)))
        built = make_build(parts, overrides, TableStore(home / "tables"), home / "names.sqlite")
        built.ledger.accounts()
        resolver = Resolver(NameIndex(home / "names.sqlite"))
        resolver.follow(overrides)
        return cls(built.build, built.ledger, resolver)

    @classmethod
    def of(cls, home, **files):
        """The references, and these files."""
        return cls.of_folder(home, write_files(home / "data", REFERENCES | files))

    def rows(self, kind):
        """By id, or by (start, end)."""
        rows = self.build.table(kind).to_pylist()
        return {row["id"] if "id" in row else (row["start"], row["end"]): row for row in rows}

    def listed(self, which, source):
        rows = getattr(self.ledger, which).to_pylist()
        return {row["row"]: row["reason"] for row in rows if row["source"] == source}

    def snapshot(self):
        return Snapshot.of(self.build.table)


def command(home, *arguments, **options):
    """circkg as a process of its own."""
    line = [sys.executable, "-P", "-m", "circkg", "--home", str(home), *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, **options)


def dump(read):
    """All that circkg wrote, but its state, in an order that does not depend on how it got there."""
    nodes = read("MATCH (n {circkg: true}) WHERE NOT n:CircKG RETURN n.id, labels(n), properties(n)")
    edges = read("MATCH (a)-[r {circkg: true}]->(b) RETURN a.id, type(r), b.id, properties(r)")
    return (
        sorted((id_, sorted(labels), sorted(values.items())) for id_, labels, values in nodes),
        sorted((*ends, sorted(values.items())) for *ends, values in edges),
    )
