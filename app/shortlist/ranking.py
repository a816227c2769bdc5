"""`predict --input`: every row of a user's list, ranked."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from circkg.annotation import Annotator
from circkg.choosing import node_named
from circkg.core.errors import CircKGError
from circkg.core.progress import log
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, GENE, HOSTS, IS_A
from circkg.core.snapshot import Snapshot
from circkg.ingest.intake import Options
from circkg.ingest.kinds import Kind
from circkg.ingest.lists.matching import BASES, OUTSIDE, Matches, match_list
from circkg.ingest.lists.reading import UserList, of_frame, read_list
from circkg.ingest.names.loci import BUILDS
from circkg.ingest.names.resolver import MAX_NAME_LENGTH, Resolver
from circkg.ingested import Ingested
from circkg.models.literature import newest_paper
from circkg.models.outside import with_loci
from circkg.runs.store import Runs
from circkg.shortlist.details import circrna_details, reports, strand_of
from circkg.shortlist.scoring import scored_pairs
from circkg.workspace import Workspace

DISEASES_EACH = 3
FIRST = [
    "rank",
    "circrna_id",
    "host_gene",
    "disease_id",
    "disease",
    "score",
    "probability",
    "known",
    "main_reason",
]


@dataclass(frozen=True)
class Request:
    source: Path | pd.DataFrame
    reading: Options
    build: str | None
    base: int | None


def rank_list(
    workspace: Workspace,
    request: Request,
    disease: str | None,
    top: int | None,
    model: str | None,
    run: str | None,
) -> pd.DataFrame:
    ingested = Ingested.read(workspace)
    resolver, saved = ingested.resolver(), Runs(workspace).of(model, run)
    # What is known comes from the last ingest, which can be newer than the run, unless the run is named.
    current = saved.trained_on if run else Snapshot.of(ingested.build.table, [CIRCRNA_DISEASE, IS_A, HOSTS])
    disease = node_named(resolver, current, DISEASE, disease) if disease else None
    given, matches = _matched(ingested, resolver, request)
    rows = matches.rows.rename(columns={"node": "circrna_id"})

    data = saved.snapshot(pd.Index([], dtype="str"), pd.Index([disease] if disease else [], dtype="str"))
    outside = rows.assign(gene=given.fields.get("gene", ""))[rows["rule"] == OUTSIDE].drop_duplicates(
        "circrna_id"
    )
    loci = outside[["hg19", "hg38"]].assign(
        id=outside["circrna_id"], gene=_genes(resolver, data, outside["gene"])
    )
    data = with_loci(data, loci) if len(loci) else data
    newer = rows["is_scored"] & ~data.holds(CIRCRNA, rows["circrna_id"])
    rows.loc[newer, ["is_scored", "problem"]] = False, "it is newer than the model's last run"

    circrnas = pd.Index(rows["circrna_id"][rows["is_scored"]].unique(), dtype="str")
    pairs = scored_pairs(saved, saved.model, data, circrnas, disease, top or DISEASES_EACH)
    annotator = Annotator(data, saved.run.metrics)
    pairs = annotator.annotated(pairs, pairs.pop("general").to_numpy())
    details = circrna_details(data, circrnas)
    details.loc[loci["id"], ["hg19", "hg38"]] = loci[["hg19", "hg38"]].to_numpy()
    pairs = pairs.join(details, "circrna_id")
    # The calibration is for the catalogue, outside which almost nothing is ever reported under an id.
    pairs["probability"] = pairs["probability"].where(pairs["in_catalogue"])
    pairs = pairs.astype(
        {
            name: "boolean" if kind == "bool" else "Int64"
            for name, kind in pairs.dtypes.items()
            if kind in ("bool", "int64")
        }
    )

    table = (
        rows.drop(columns=["hg19", "hg38"])
        .assign(place=np.arange(len(rows)))
        .merge(pairs, "left", "circrna_id")
    )
    table["disease_id"] = disease or table["disease_id"]
    table = _with_evidence(table, current)
    if disease:
        table = table.sort_values("rank", kind="stable")[:top]
    table = _with_own_columns(table.assign(model=saved.run.model), given)
    log.info(
        "%d of %d rows are scored, %d of them outside the catalogue",
        rows["is_scored"].sum(),
        len(rows),
        (rows["rule"] == OUTSIDE).sum(),
    )
    saved.warn_if_synthetic()
    table.attrs = {
        "run": saved.run.id,
        "newest_pmid": newest_paper(current),
        "horizon_papers": annotator.horizon,
        "matches": matches.counts,
        "read_as": matches.reading,
    }
    return table


def _matched(ingested: Ingested, resolver: Resolver, request: Request) -> tuple[UserList, Matches]:
    build = request.build and BUILDS.get(request.build.lower())
    if (request.build and not build) or request.base not in (None, *BASES):
        raise CircKGError("--build takes hg19 or hg38, and --base takes 0 or 1.")
    if isinstance(source := request.source, Path):
        given = read_list(source, request.reading.columns, request.reading.sheet)
    else:  # row names are a column like any other
        frame = source.reset_index(drop=pd.api.types.is_integer_dtype(source.index), allow_duplicates=True)
        given = of_frame(frame.set_axis(frame.index + 1), request.reading.columns)
    chains = [ingested.parts.rows(part).to_pandas() for part in ingested.parts.of(Kind.CHAIN)]
    return given, match_list(given, resolver, chains[0] if chains else pd.DataFrame(), build, request.base)


def _genes(resolver: Resolver, data: Snapshot, names: pd.Series) -> np.ndarray:
    ids = {name: resolver.gene(name[:MAX_NAME_LENGTH].strip(",")).id or "" for name in names.unique() if name}
    return data.ids(GENE).get_indexer([ids.get(name, "") for name in names.tolist()])


def _with_evidence(table: pd.DataFrame, current: Snapshot) -> pd.DataFrame:
    table = table.astype({"circrna_id": "str", "disease_id": "str"}).merge(
        reports(current), "left", ["circrna_id", "disease_id"]
    )
    theirs = strand_of(table["hg19"].where(table["build"] == "hg19", table["hg38"]))
    return table.assign(
        circrna_id=table["circrna_id"].where(table["is_scored"]),
        disease=current.tables[DISEASE.name]["name"]
        .to_pandas()
        .set_axis(current.ids(DISEASE))
        .reindex(table["disease_id"])
        .array,
        known=table["known"].notna(),
        probability=table["probability"].where(table["known"].isna()),
        strand_differs=(table["given_strand"] != "") & theirs.notna() & (theirs != table["given_strand"]),
    ).drop(columns=["is_scored", "build", "given_strand"])


def _with_own_columns(table: pd.DataFrame, given: UserList) -> pd.DataFrame:
    own = given.own.iloc[table.pop("place")]
    table = table[[*FIRST, *table.columns.difference(FIRST, sort=False)]].assign(input_row=own.index)
    names: dict[str, None] = {}
    for name in own.columns:
        while name in table or name in names:
            name = f"input_{name}"
        names[name] = None
    return pd.concat(
        [table.reset_index(drop=True), own.set_axis(list(names), axis=1).reset_index(drop=True)], axis=1
    )
