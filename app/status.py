"""`status`: the sources, the graph, the models and the last run."""

import pandas as pd

from circkg.core.errors import CircKGError
from circkg.ingest.parts import release_of
from circkg.ingest.sources.registry import PUBLISHERS, terms_of
from circkg.ingested import Ingested
from circkg.runs.store import Runs
from circkg.schedule import Schedule
from circkg.workspace import Workspace

COUNTS = dict.fromkeys(["read", "loaded", "rejected"], "Int64")


def status(workspace: Workspace) -> pd.DataFrame:
    """It starts no server, so a private one that is stopped stays stopped."""
    ingested = Ingested.read(workspace)
    loaded = ingested.parts.by_source()
    missing = [
        name for name, publisher in PUBLISHERS.items() if publisher.lost_without and name not in loaded
    ]
    sources = pd.DataFrame({
        "source": [*loaded, *missing],
        "release": [*map(release_of, loaded.values()), *["missing"] * len(missing)],
    })  # fmt: skip
    table = sources.merge(ingested.by_source().astype({"source": "str"}), "left", "source").astype(COUNTS)
    table["terms"] = table["source"].map(terms_of)
    table.attrs["workspace"] = str(workspace.home)
    table.attrs["graph"] = _graph_state(workspace, ingested)
    table.attrs["runs"] = [
        {"model": model, "run": saved.run.id, "created": saved.run.created, "synthetic": saved.run.synthetic}
        for model, saved in Runs(workspace).in_service().items()
    ]
    table.attrs["job"] = Schedule(workspace).described()
    return table


def _graph_state(workspace: Workspace, ingested: Ingested) -> str:
    if not workspace.other_server and not (workspace.exists and workspace.server.is_running):
        return "the private Neo4j is stopped; it starts when needed" if ingested.inputs else "empty"
    try:
        with workspace.graph() as graph:
            state = graph.state()
    except CircKGError as error:  # the rest of the status matters most just then
        return str(error)
    if state is None:
        return "empty"
    if state.workspace != workspace.id:
        return f"{state.state}; it belongs to another workspace, and is read-only from this one"
    if (state.state, state.build) != ("ready", ingested.build.id):
        return "loading; `circkg ingest` finishes the job if none is running"
    return state.state
