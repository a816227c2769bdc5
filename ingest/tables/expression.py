"""Expression by cohort. exoRBase joins the catalogue through hg38."""

from functools import partial

import numpy as np
import pandas as pd

from circkg.core.schema import CIRCRNA, COHORT, EXPRESSED_IN
from circkg.ingest.kinds import Kind
from circkg.ingest.names.circrnas import Mention
from circkg.ingest.names.loci import parse_locus
from circkg.ingest.parts import Part
from circkg.ingest.sources.exorbase import cohort_of
from circkg.ingest.tables.draft import Draft, is_public, per_distinct, records


def add_expression(draft: Draft) -> None:
    # Later releases give an id where v1 gives a locus, and a table of what each id means.
    meanings: dict[str, tuple[str, int, str]] = {}
    for part in draft.parts.of(Kind.EXPRESSION_IDS):
        rows = draft.ledger.rows(part, "id", "locus")
        for row in records(rows):
            stranded = row["locus"] + (
                f":{row['strand']}" if row["locus"][-1].isdigit() and row["strand"] else ""
            )
            meanings[row["id"].lower()] = stranded, row["base"], row["circbase"] or ""
        draft.ledger.load(part, rows)

    nodes: dict[tuple[str, int, str], str | None] = {}

    def identify(id_: str, locus: str) -> str | None:
        meaning = (locus, 0, "") if locus else meanings.get(id_.lower(), ("", 0, ""))
        if meaning not in nodes:
            nodes[meaning] = _circrna(draft, *meaning)
        return nodes[meaning]

    # A cohort's own file comes before one that holds several cohorts.
    for part in sorted(draft.parts.of(Kind.EXPRESSION), key=lambda part: "+" in part.table):
        cohorts = np.array([cohort_of(sample) for sample in part.samples])
        new = [
            cohort
            for cohort in dict.fromkeys(cohorts.tolist())
            if f"exorbase:{cohort}" not in draft.nodes[COHORT]
        ]
        rows = draft.ledger.rows(part)
        rows = rows.assign(shown=rows["locus"].fillna(rows["id"]))
        reject = partial(draft.ledger.reject, part, shown="shown")
        rows = reject(rows, pd.Series(not new, rows.index), "its cohorts are loaded from other files")
        rows = rows.assign(start=per_distinct(rows, ["id", "locus"], identify).astype("str"))
        rows = reject(rows, rows["start"].isna(), "has no hg38 locus, here or in exoRBase's annotation table")
        draft.ledger.load(part, rows, is_public(rows["start"]))
        for cohort in new if len(rows) else []:
            _add_cohort(draft, part, rows, cohort, cohorts == cohort)


def _circrna(draft: Draft, text: str, base: int, circbase: str) -> str | None:
    locus = parse_locus(text)
    if locus is None:
        return None
    locus = locus._replace(start=locus.start - base, build="hg38")
    found = draft.resolver.ruling("circrna", text) or draft.resolver.circrnas.at(locus, base=0)
    if not found.id and circbase:
        stated = draft.resolver.circrna(Mention(circbase)).id
        if stated and (stated in found.candidates or not found.candidates):
            return draft.node(CIRCRNA, stated, str(draft.resolver.name("circrna", stated)))
    return found.id or draft.node(CIRCRNA, found.node, str(locus), hg38=str(locus))


def _add_cohort(draft: Draft, part: Part, rows: pd.DataFrame, cohort: str, columns: np.ndarray) -> None:
    samples = [
        sample.partition("/")[2] for sample, wanted in zip(part.samples, columns, strict=True) if wanted
    ]
    id_ = draft.node(COHORT, f"exorbase:{cohort}", cohort, samples=samples)
    # A locus can stand in several rows, each with some of its reads.
    totals = (
        pd.DataFrame(np.stack(rows["values"].to_numpy())[:, columns]).groupby(rows["start"].to_numpy()).sum()
    )
    totals = totals[(totals > 0).any(axis=1)]
    values = totals.to_numpy()
    draft.link(
        EXPRESSED_IN,
        [(circrna, id_) for circrna in totals.index.tolist()],
        mean=values.mean(axis=1),
        frequency=(values > 0).mean(axis=1),
        values=list(values),
        source=part.source,
    )
