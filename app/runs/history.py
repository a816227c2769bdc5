"""`runs`: listing, comparing, pinning and rolling back, and the predictions that have come true."""

from collections.abc import Sequence

import pandas as pd

from circkg.core.errors import CircKGError
from circkg.core.schema import CIRCRNA, CIRCRNA_DISEASE, DISEASE, IS_A
from circkg.core.snapshot import Snapshot
from circkg.ingested import Ingested
from circkg.models.evaluation.protocols import TO_CIRCRNA
from circkg.models.registry import check_model
from circkg.runs.saved import SavedRun
from circkg.runs.store import Runs
from circkg.shortlist.details import reports
from circkg.workspace import Workspace

# The fewest and the most runs that each action takes.
ACTIONS = {
    "list": (0, 0),
    "compare": (1, 2),
    "confirmed": (0, 1),
    "rollback": (0, 1),
    "pin": (1, 1),
    "unpin": (1, 1),
}
FIGURES = ["auc", "mrr", "hits_at_100"]
GAINS = ["auc_gain", "auc_gain_low", "auc_gain_high"]
COMPARED = ["run", "direction", "cutoff", "pairs", *FIGURES, "median_rank", *GAINS]
LISTED = ["run", "model", "created", "state", "pinned", "data", "cutoff", *FIGURES, "confirmed"]


def manage_runs(workspace: Workspace, action: str, names: Sequence[str], model: str | None) -> pd.DataFrame:
    if action not in ACTIONS:
        raise CircKGError(f"The action must be one of {', '.join(ACTIONS)}; not {action!r}.")
    if len(names) not in ACTIONS[action]:
        raise CircKGError(
            f"`runs {action}` takes {' or '.join(map(str, sorted(set(ACTIONS[action]))))} run(s)."
        )
    runs = Runs(workspace)
    if action in ("list", "confirmed"):
        chosen = [runs.of(model, name) for name in names] or [
            saved for saved in runs.all() if not model or saved.run.model == check_model(model)
        ]
        return listed(workspace, chosen) if action == "list" else confirmed(workspace, chosen)
    with workspace.writing():
        chosen = [runs.of(model, name) for name in names]
        if action == "compare":
            return _compared(workspace, chosen[0], chosen[1] if chosen[1:] else runs.of(chosen[0].run.model))
        if action == "rollback":
            chosen = _rolled_back(workspace, chosen[0] if chosen else _previous(runs, model))
        else:
            chosen[0].mark(pinned=action == "pin")
        return listed(workspace, chosen)


def listed(workspace: Workspace, chosen: Sequence[SavedRun]) -> pd.DataFrame:
    """The figures are for a disease's circRNAs, on the pairs reported from the `cutoff` on."""
    serving = Runs(workspace).in_service().values()
    came_true = confirmed(workspace, chosen)["run"].value_counts()
    rows = [
        {
            "run": saved.run.id,
            "model": saved.run.model,
            "created": saved.run.created,
            "state": "in service" if saved in serving else saved.marks.fate,
            "pinned": saved.marks.pinned,
            "data": "synthetic " * saved.run.synthetic + saved.run.fingerprint[:8],
            "confirmed": came_true.get(saved.run.id, 0),
            **_figures(saved),
        }
        for saved in chosen
    ]
    return pd.DataFrame(rows, columns=LISTED).astype({"cutoff": "Int64"})


def _figures(saved: SavedRun) -> dict[str, object]:
    if grade := saved.grade:
        for row in grade.rows:
            if (row["model"], row["direction"]) == (saved.run.model, TO_CIRCRNA):
                return {"cutoff": grade.cutoff} | {name: row[name] for name in FIGURES}
    return {}


def confirmed(workspace: Workspace, chosen: Sequence[SavedRun]) -> pd.DataFrame:
    """The published predictions that have been reported since, for the disease or for a subtype."""
    if not chosen:
        return pd.DataFrame(columns=["run", "circrna_id", "disease_id", "rank", "score"])
    data = Snapshot.of(Ingested.read(workspace).build.table, [CIRCRNA_DISEASE, IS_A])
    known = reports(data).drop(columns="known")
    table = pd.concat(
        [
            saved.published.merge(known).sort_values("rank", kind="stable").assign(run=saved.run.id)
            for saved in chosen
        ],
        ignore_index=True,
    )
    for kind in (CIRCRNA, DISEASE):
        word = kind.name.lower()
        table[word] = data.tables[kind.name]["name"].take(data.locate(kind, table[f"{word}_id"])).to_pandas()
    first = ["run", "circrna_id", "circrna", "disease_id", "disease"]
    return table[[*first, *table.columns.difference(first, sort=False)]]


def _compared(workspace: Workspace, saved: SavedRun, other: SavedRun) -> pd.DataFrame:
    from circkg.runs.grading import compare

    if saved == other:
        raise CircKGError(f"{saved.run.id} cannot be compared with itself. Name another run.")
    if (table := compare(saved, other, workspace.settings.train.device)).empty:
        raise CircKGError("These runs share too few pairs with PMIDs to be compared.")
    table = table[COMPARED]
    one, two = (
        {"data": each.run.fingerprint[:8], "seed": each.run.seed, **each.run.settings}
        for each in (saved, other)
    )
    names = [name for name in one if name in two and one[name] != two[name]]
    table.attrs["differences"] = [
        {"in": name, saved.run.id: one[name], other.run.id: two[name]} for name in names
    ]
    return table


def _previous(runs: Runs, model: str | None) -> SavedRun:
    serving = runs.of(model)
    for saved in runs.all():
        if saved.run.model == serving.run.model and saved != serving and saved.marks.fate == "replaced":
            return saved
    raise CircKGError(
        f"No earlier published run of {serving.run.model} is kept. Name a run to put in service."
    )


def _rolled_back(workspace: Workspace, saved: SavedRun) -> list[SavedRun]:
    """The displaced run is marked, so that the next `train` on the same data does not bring it back."""
    from circkg.runs.publishing import graph_snapshot, publish

    displaced = Runs(workspace).in_service().get(saved.run.model)
    publish(workspace, saved, graph_snapshot(workspace))
    if displaced is None or displaced == saved:
        return [saved]
    displaced.mark(rolled_back=True)
    return [saved, displaced]
