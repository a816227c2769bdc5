"""The workspace's latest evaluation on later discoveries, which the explorer shows."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

from circkg.core.storage import read_record, write_record
from circkg.render import json_value
from circkg.workspace import Workspace

LATEST = "evaluations/latest.json"


def record_latest(
    workspace: Workspace, facts: Mapping[str, object], rows: Sequence[Mapping[str, object]]
) -> None:
    write_record(
        workspace.home / LATEST,
        {"facts": facts, "rows": json_value(rows), "date": str(datetime.date.today())},
    )


def latest_evaluation(workspace: Workspace) -> dict[str, Any]:
    """Nothing before the first."""
    return read_record(workspace.home / LATEST)
