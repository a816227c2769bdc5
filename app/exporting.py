"""`export`: the graph in the forms that other tools load."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv
from scipy.sparse import save_npz

from circkg.choosing import node_named
from circkg.core.columns import whole
from circkg.core.errors import CircKGError, InputError
from circkg.core.schema import CIRCRNA, DISEASE, MODEL_RELATIONS, NODE_TYPES, PREDICTED, RELATIONS, SOURCE
from circkg.core.snapshot import Snapshot
from circkg.core.storage import replacing
from circkg.ingested import Ingested
from circkg.neighbourhoods import Neighbourhoods
from circkg.render import printable
from circkg.runs.store import Runs
from circkg.workspace import Workspace

MOST_NEIGHBOURS = 200
TRIPLES_AT_ONCE = 2**20


def export(
    workspace: Workspace, form: str, folder: Path, circrna: str | None, disease: str | None
) -> pd.DataFrame:
    if form not in (*WRITERS, "graphml"):
        raise CircKGError(f"The form must be one of {', '.join(WRITERS)} or graphml; not {form!r}.")
    if (form == "graphml") != bool(circrna or disease):
        raise CircKGError(
            "graphml, and no other form, needs --circrna or --disease: it holds their neighbourhood."
        )
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(folder, "already exists and is not an empty folder; choose another --output")
    with workspace.writing(), workspace.graph() as graph, replacing(folder) as draft:
        draft.mkdir()
        data = graph.snapshot(workspace.folder("exports"), RELATIONS)
        about = {
            "synthetic": data.synthetic,
            "runs": [saved.run.id for saved in Runs(workspace).in_service().values()],
            "releases": data.nodes(SOURCE).set_index("name")["release"].to_dict(),
        }
        (draft / "about.json").write_text(json.dumps(about, indent=1), encoding="utf-8")
        if form == "graphml":
            resolver = Ingested.read(workspace).resolver()
            asked = [
                node_named(resolver, data, kind, name)
                for kind, name in ((CIRCRNA, circrna), (DISEASE, disease))
                if name
            ]
            _graphml(data, asked, about, draft)
        else:
            WRITERS[form](data, draft)
        if form == "parquet":
            pq.write_table(graph.predictions(), draft / f"{PREDICTED.name}.parquet")
    files = sorted(folder.iterdir())
    return pd.DataFrame({"file": list(map(str, files)), "bytes": [file.stat().st_size for file in files]})


def _npz(data: Snapshot, folder: Path) -> None:
    for relation in MODEL_RELATIONS:
        save_npz(folder / f"{relation.name}.npz", data.matrix(relation))
    np.savez_compressed(
        folder / "ids.npz", **{kind.name: data.ids(kind).to_numpy(str) for kind in NODE_TYPES}
    )


def _parquet(data: Snapshot, folder: Path) -> None:
    for kind in NODE_TYPES:
        pq.write_table(data.tables[kind.name], folder / f"{kind.name}.parquet")
    for relation in RELATIONS:
        lines = data.tables[relation.name]
        for place, (end, name, kind) in enumerate(
            (("row", "start", relation.start), ("column", "end", relation.end))
        ):
            ids = pa.DictionaryArray.from_arrays(lines[end].to_numpy(), whole(data.tables[kind.name]["id"]))
            lines = lines.set_column(place, name, ids)
        pq.write_table(lines, folder / f"{relation.name}.parquet", store_schema=False)


def _pyg(data: Snapshot, folder: Path) -> None:
    from circkg.models.hetero import save_hetero_data

    save_hetero_data(data, folder / "graph.pt")


def _pykeen(data: Snapshot, folder: Path) -> None:
    with (folder / "triples.tsv").open("wb") as file:
        for relation in MODEL_RELATIONS:
            rows, columns = data.matrix(relation).nonzero()
            for first in range(0, len(rows), TRIPLES_AT_ONCE):
                block = slice(first, first + TRIPLES_AT_ONCE)
                heads, tails = (
                    data.tables[kind.name]["id"].take(ends[block])
                    for kind, ends in ((relation.start, rows), (relation.end, columns))
                )
                triples = pa.table(
                    [heads, pa.repeat(relation.name, len(heads)), tails], ["head", "relation", "tail"]
                )
                csv.write_csv(
                    triples,
                    file,
                    csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none"),
                )


def _graphml(data: Snapshot, ids: list[str], about: dict[str, object], folder: Path) -> None:
    import networkx

    graph, network = Neighbourhoods(data), networkx.MultiDiGraph(about=json.dumps(about))
    drawings = [graph.around(id_, MOST_NEIGHBOURS) for id_ in ids]
    network.graph["hidden"] = json.dumps({id_: each.hidden for id_, each in zip(ids, drawings, strict=True)})
    for node in (node for each in drawings for node in each.nodes.values()):
        network.add_node(node["id"], name=printable(node["name"]), type=node["type"])
    for number, edge in enumerate(
        {key: edge for each in drawings for key, edge in each.edges.items()}.values()
    ):
        network.add_edge(
            edge["source"],
            edge["target"],
            number,
            interaction=edge["type"],
            pmids=" ".join(map(str, edge["pmids"])),
        )
    networkx.write_graphml(network, folder / "neighbourhood.graphml")


WRITERS: dict[str, Callable[[Snapshot, Path], None]] = {
    "npz": _npz,
    "parquet": _parquet,
    "pyg": _pyg,
    "pykeen": _pykeen,
}
