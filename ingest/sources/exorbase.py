"""exoRBase: circRNA expression in blood exosomes, by cohort."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from circkg.core.errors import InputError
from circkg.ingest.files.head import HEAD_ROWS, FileHead, Header
from circkg.ingest.files.layout import Headed, header_key
from circkg.ingest.files.numbers import numbers
from circkg.ingest.files.table import read_rows
from circkg.ingest.kinds import Kind
from circkg.ingest.sources.base import Publisher, Recognised, TableSource, reason_where

V1 = Headed({"id": "exo_circ_ID", "locus": "CircRNA"})
LATER = Headed({"id": "circID"})
NOT_SAMPLES = {"", "exocircid", "circrna", "circid", "circbaseid"}
NUMBER_LIKE = r"[\W]*\d[\d\WeE]*"
SPELLINGS = {"whb": "WhB", "healthy": "Healthy", "benign": "Benign", "urine": "Urine", "bile": "Bile"}
SITE = "http://exorbase.org/data/"
DOWNLOADED_COHORTS = ["HCC", "EVPs_in_Healthy"]


def cohort_of(sample: str) -> str:
    """A part keeps each sample as `cohort/name`."""
    return sample.partition("/")[0]


class Expression:
    kind = Kind.EXPRESSION

    def recognise(self, head: FileHead) -> Recognised | None:
        header = head.find(V1) or (head.find(LATER) if head.stated(r"(exo_circ_\d)") else None)
        if header is None or not (names := _samples(header)):
            return None
        is_v1 = "locus" in header.columns
        # Later releases reuse sample names between cohorts, which only the file's name tells apart.
        in_file_name = None if is_v1 else re.match(r"(\w+?)_circRNAs\b", head.path.name, re.IGNORECASE)
        cohorts = [in_file_name[1] if in_file_name else _stem(name) for name in names]
        samples = tuple(f"{cohort}/{name}" for cohort, name in zip(cohorts, names, strict=True))
        return Recognised("+".join(sorted(set(cohorts))), "v1" if is_v1 else "v2 or v3", samples)

    def read(self, head: FileHead) -> Iterator[pa.Table]:
        header = head.find(V1, LATER)
        assert header is not None
        samples = _samples(header)
        keys = V1.required if "locus" in header.columns else LATER.required
        remarks = [
            cell.strip()
            for cell in header.cells
            if header_key(cell) not in NOT_SAMPLES and cell.strip() not in samples
        ]
        for rows in read_rows(
            head,
            Headed(
                {**{name: name for name in samples}, **keys}, {f"remark {name}": name for name in remarks}
            ),
        ):
            _refuse_late_samples(rows, remarks, head)
            columns = numbers(rows, samples, head.path)
            values = np.column_stack([column.to_numpy() for column in columns])
            if len(negative := np.flatnonzero((values < 0).any(axis=1))):
                raise InputError(head.path, "has a negative expression", rows["row"][negative[0]].as_py())
            gaps = reason_where(pa.array(np.isnan(values).any(axis=1)), "has a sample with no value")
            by_row = pa.FixedSizeListArray.from_arrays(values.ravel(), len(samples))
            yield rows.select(["row", *keys]).append_column("values", by_row).append_column("skip", gaps)


def _samples(header: Header) -> list[str]:
    """A column of remarks, in which no cell near the top is a number, is no sample."""
    rows = header.grid.rows[header.rows_above :][:HEAD_ROWS]
    numeric = {place for row in rows for place, cell in enumerate(row) if re.fullmatch(NUMBER_LIKE, cell)}
    return [
        cell.strip()
        for place, cell in enumerate(header.cells)
        if place in numeric and header_key(cell) not in NOT_SAMPLES
    ]


def _refuse_late_samples(rows: pa.Table, remarks: list[str], head: FileHead) -> None:
    for name in remarks:
        if len(
            numeric := rows["row"].filter(
                pc.match_substring_regex(rows[f"remark {name}"], f"^{NUMBER_LIKE}$")
            )
        ):
            cause = f"has its first number in the column {name!r}; fill that column if it is a sample, or delete it"
            raise InputError(head.path, cause, numeric[0].as_py())


def _stem(sample: str) -> str:
    stem = re.sub(r"\W+", "_", re.sub(r"[\W_]*\d+$", "", sample)) or "unnamed"
    return SPELLINGS.get(stem.lower(), stem.upper())


def _base(rows: pa.Table, head: FileHead) -> dict[str, Any]:
    # The publisher counts from 1; copies with an `hg38` column have been converted to count from 0.
    return {
        "locus": pc.coalesce(rows["position"], rows["hg38"]),
        "base": rows["position"].is_valid().cast("int64"),
    }


ANNOTATION = TableSource(
    "annotation",
    Kind.EXPRESSION_IDS,
    {
        "v2 or v3": Headed(
            {"id": "circID|exorbase", "circbase": "circBase ID"},
            {"position": "Genomic position", "hg38": "hg38", "strand": "Strand"},
            marks=["Genomic position|hg38"],
        )
    },
    derive=_base,
)

PUBLISHER = Publisher(
    "exorbase",
    "exoRBase",
    "Not known; ask the publisher",
    [ANNOTATION, Expression()],
    lost_without="expression in blood exosomes",
    downloads={
        "exorbase_annotation": SITE + "anno/circRNAs_anno.csv",
        **{f"exorbase_{name}": f"{SITE}Downloads/circRNA/{name}_circRNAs.txt" for name in DOWNLOADED_COHORTS},
    },
)
