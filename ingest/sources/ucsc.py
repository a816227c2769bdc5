"""UCSC's chain file, which lifts hg19 coordinates to hg38."""

import re
from collections.abc import Iterator

import pyarrow as pa

from circkg.core.errors import InputError
from circkg.ingest.files.head import FileHead
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, Recognised

HG19_CHR1_LENGTH, HG38_CHR1_LENGTH = "249250621", "248956422"


class Chain:
    kind = Kind.CHAIN

    def recognise(self, head: FileHead) -> Recognised | None:
        if not head.stated(r"(?m)^(chain) \d+ \S+ \d+ \+ "):
            return None
        chr1 = re.search(r"(?m)^chain \d+ chr1 (\d+) \+ \d+ \d+ chr1 (\d+) ", head.text)
        if chr1 and chr1.groups() != (HG19_CHR1_LENGTH, HG38_CHR1_LENGTH):
            raise InputError(head.path, "is a chain between other assemblies; use hg19ToHg38.over.chain.gz")
        return Recognised("hg19 to hg38")

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        """A row for each aligned block. On a reversed one, `new_start` is its highest base."""
        blocks, is_open, row = [], False, 0
        with head.lines() as lines:
            for row, cells in enumerate(map(str.split, lines), 1):
                if not cells or cells[0].startswith("#"):
                    continue
                try:
                    if not is_open:
                        _, _, chromosome, _, _, first, _, new_chromosome, length, strand, new_first, *_ = (
                            cells
                        )
                        start, new_start, reverse, is_open = int(first), int(new_first), strand == "-", True
                        continue
                    size, gap, new_gap = map(int, cells) if len(cells) > 1 else (int(cells[0]), 0, 0)
                except ValueError as error:
                    raise InputError(head.path, "is not a line of a chain file", row) from error
                forward_start = int(length) - 1 - new_start if reverse else new_start
                blocks.append((row, chromosome, new_chromosome, start, size, forward_start, reverse))
                start, new_start, is_open = start + size + gap, new_start + size + new_gap, len(cells) > 1
        if is_open:
            raise InputError(head.path, "is cut off inside a chain", row)
        names = [name for name in self.kind.schema.names if name != "skip"]
        yield pa.table(dict(zip(names, map(list, zip(*blocks, strict=True)), strict=True)))


PUBLISHER = Publisher(
    "ucsc",
    "UCSC liftOver chain",
    "Free for non-commercial use (second-hand)",
    [Chain()],
    lost_without="hg38 loci, so exoRBase v1 cannot join the catalogue",
    downloads={
        "ucsc_chain": "https://hgdownload.soe.ucsc.edu/goldenPath/hg19/liftOver/hg19ToHg38.over.chain.gz"
    },
)
