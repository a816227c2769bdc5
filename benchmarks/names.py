"""Disease names beside Gilda, both on the loaded MeSH; and wrong ids on other databases' names."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd
from gilda import Grounder, Term
from gilda.process import normalize
from measure import parser, show, timed

from circkg import CircKG
from circkg.ingest.kinds import Kind
from circkg.ingest.ledger import Ledger
from circkg.ingest.names.diseases import mesh_id
from circkg.ingest.names.index import NameIndex
from circkg.ingest.names.resolver import Resolver
from circkg.ingest.parts import Parts
from circkg.ingest.tables.cells import is_human
from circkg.ingest.tables.diseases import add_vocabulary
from circkg.ingest.tables.draft import Draft
from circkg.ingested import Ingested

Lookup = Callable[[str], str]


def gilda_on(headings: pd.DataFrame) -> Lookup:
    grounder = Grounder([
        Term(normalize(text), text, "MESH", row.id, row.name, "name" if text == row.name else "synonym", "mesh")
        for row in headings.itertuples()
        for text in {row.name, *row.terms}
    ])  # fmt: skip
    return lambda name: next((f"mesh:{match.term.id}" for match in grounder.ground(name)), "")


def circkg_on(parts: Parts, folder: Path) -> Lookup:
    """MeSH alone, so that the mappings which hold the right answers are out of its sight."""
    only_mesh = replace(parts, by_name={part.name: part for part in parts.by_source()["mesh"]})
    resolver = Resolver(NameIndex(folder / "names.sqlite", writable=True))
    add_vocabulary(Draft(Ledger(only_mesh), resolver))
    return lambda name: resolver.disease(name).id or ""


def shares(ingested: Ingested, gilda: Lookup) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for part in ("circr2disease/entries", "hmdd/associations", "lncrnadisease/associations"):
        claims = ingested.parts.rows(ingested.parts.by_name[part]).to_pandas().fillna("")
        names, resolver = claims["disease"][claims["species"].map(is_human)], ingested.resolver()
        ours = names.map({name: resolver.disease(name).id or "" for name in set(names)})
        rows.append({
            "human rows of": part,
            "Gilda": names.map({name: bool(gilda(name)) for name in set(names)}).mean(),
            "a MeSH id": ours.str.startswith("mesh:").mean(),
            "that, or a node under one": (ours != "").mean(),
        })  # fmt: skip
    return rows


def errors(parts: Parts, known: set[str], lookups: dict[str, Lookup]) -> list[dict[str, object]]:
    """An id is wrong where the database maps the name to other headings only."""
    rows: list[dict[str, object]] = []
    for part in parts.of(Kind.DISEASE_MAPPINGS):
        mapped = parts.rows(part).select(["label", "target"]).drop_null().to_pandas()
        mapped["target"] = mapped["target"].map(mesh_id)
        truth = mapped[mapped["target"].isin(known)].groupby("label")["target"].agg(set)
        for tool, lookup in lookups.items() if len(truth) else ():
            found, seconds = timed(lambda: truth.index.map(lookup))  # noqa: B023
            right = pd.Series([id_ in ids for id_, ids in zip(found, truth, strict=True)])
            rows.append({
                "names of": part.name,
                "names": len(truth),
                "tool": tool,
                "right": right.mean(),
                "wrong": (found.str.startswith("mesh:") & ~right).mean(),
                "names a second": round(len(truth) / seconds),
            })  # fmt: skip
    return rows


if __name__ == "__main__":
    ingested = Ingested.read(CircKG(parser(__doc__).parse_args().home).workspace)
    headings = ingested.parts.rows(ingested.parts.by_name["mesh/descriptors"]).to_pandas()
    headings = headings[headings["skip"].isna()]
    with tempfile.TemporaryDirectory() as folder:
        lookups = {"Gilda": gilda_on(headings), "circkg": circkg_on(ingested.parts, Path(folder))}
        show("Other databases' names", errors(ingested.parts, set("mesh:" + headings["id"]), lookups))
        show("Share of rows resolved", shares(ingested, lookups["Gilda"]))
