"""The HTTP API. A table is `{"rows": [...], "about": {...}}`, or a file where `format` asks for one."""

import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from circkg.api import CircKG
from circkg.core.errors import CircKGError, InputError
from circkg.core.schema import CIRCRNA
from circkg.kg.library import named_queries
from circkg.kg.readonly import Limits
from circkg.latest import latest_evaluation
from circkg.models.registry import DEFAULT_MODEL
from circkg.output import write_predictions
from circkg.querying import read
from circkg.render import json_value
from circkg.schedule import Schedule
from circkg.web.atlas import CurrentAtlas

Format = Literal["json", "tsv", "csv", "xlsx"]
Text = Annotated[str, Query(max_length=1000)]
MAX_UPLOAD_BYTES = 2**28
CONSOLE_ROWS = 5000
SPONGES_SHOWN = 4


class Cypher(BaseModel):
    cypher: str
    params: dict[str, Any] = {}


def api_routes(kg: CircKG, atlas: CurrentAtlas, schedule: Schedule) -> APIRouter:
    router = APIRouter(prefix="/api")

    def table(rows: pd.DataFrame, form: Format, shown: int | None = None) -> Response:
        if form == "json":
            about = json.dumps(json_value(rows.attrs | {"total": len(rows)}))
            body = (
                f'{{"rows": {rows[:shown].to_json(orient="records", double_precision=15)}, "about": {about}}}'
            )
            return Response(body, media_type="application/json")
        with tempfile.TemporaryDirectory() as folder:
            write_predictions(kg.workspace, path := Path(folder, f"circkg.{form}"), rows)
            attached = {"Content-Disposition": f'attachment; filename="{path.name}"'}
            return Response(path.read_bytes(), media_type="application/octet-stream", headers=attached)

    @router.get("/summary")
    def summary() -> Response:
        """The models in service, whether the data is synthetic, and the most studied diseases."""
        return _json(atlas().summary())

    @router.get("/search")
    async def search(q: Text) -> Response:
        """Nodes whose name, alias, id or locus starts like this."""
        return _json(atlas().search(q))

    @router.get("/disease")
    def disease(name: Text) -> Response:
        """A disease, with the claims for it and its subtypes."""
        return _json(atlas().disease(name))

    @router.get("/circrna")
    def circrna(name: Text) -> Response:
        """A circRNA, with its claims and its expression."""
        return _json(atlas().circrna(name))

    @router.get("/predictions")
    def predictions(
        disease: Text = "",
        circrna: Text = "",
        model: str | None = None,
        run: Text = "",
        top: Annotated[int, Query(ge=1)] = 25,
        sort: Literal["score", "specific"] = "score",
        unreported: bool = False,
        detected: bool = False,
        format: Format = "json",
    ) -> Response:
        """As `circkg predict`."""
        return table(
            atlas().predictor(model, run).predict(disease, circrna, top, sort, unreported, detected), format
        )

    @router.get("/explain")
    def explain(circrna: Text, disease: Text, model: str = DEFAULT_MODEL) -> Response:
        """As `circkg explain`; `about.graph` has the paths' nodes and edges."""
        return table(atlas().explainer(model).explain(circrna, disease), "json")

    @router.get("/neighbours")
    def neighbours(id: Text, model: str = DEFAULT_MODEL) -> Response:
        """A node's best neighbours of each type, and how many are `hidden`."""
        return _json(atlas().around(id, model).as_json())

    @router.get("/network")
    def network(circrna: Annotated[list[str], Query(max_length=100)]) -> Response:
        """The circRNA-miRNA-gene network of these circRNAs."""
        held = atlas()
        return _json(
            held.graph.sponge_network(
                map(partial(held.node_named, CIRCRNA), circrna), SPONGES_SHOWN
            ).as_json()
        )

    @router.post("/rank")
    async def rank(
        request: Request,
        disease: Text = "",
        model: str = DEFAULT_MODEL,
        build: str | None = None,
        base: int | None = None,
        shown: Annotated[int | None, Query(ge=1)] = None,
        format: Format = "json",
    ) -> Response:
        """As `circkg predict --input`, with the file as the body. It is deleted once it has been read."""
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "list")).open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + file.write(chunk) > MAX_UPLOAD_BYTES:
                        raise CircKGError("A list can have up to 256 MB here; use circkg predict --input.")
            try:
                rows = await run_in_threadpool(
                    kg.predict, disease, input=path, model=model, build=build, base=base
                )
            except InputError as error:
                raise InputError("Your list", error.cause, error.row) from error
        return await run_in_threadpool(table, rows, format, shown)

    @router.get("/queries")
    def queries() -> Response:
        """The named queries."""
        return _json(named_queries())

    @router.post("/query")
    def query(asked: Cypher) -> Response:
        """Read-only Cypher. `cut` says whether there were more rows."""
        limits = kg.workspace.settings.query
        rows = read(
            kg.workspace, asked.cypher, asked.params, Limits(limits.seconds, min(limits.rows, CONSOLE_ROWS))
        )
        return _json(
            json_value(
                {"columns": rows.columns, "rows": rows.values, "cut": rows.was_cut, "graph": rows.graph}
            )
        )

    @router.get("/about")
    def about() -> Response:
        """The sources, the runs, and the last evaluation on later discoveries."""
        status = kg.status()
        evaluation = latest_evaluation(kg.workspace)
        return _json(
            json_value(
                {
                    "sources": status.to_dict("records"),
                    "runs": kg.runs().to_dict("records"),
                    "evaluation": evaluation,
                }
            )
        )

    @router.get("/runs")
    def runs() -> Response:
        """As `circkg runs`."""
        return table(kg.runs(), "json")

    @router.get("/job")
    def job() -> Response:
        """How the last `run` ended, and when the next is due."""
        return _json(schedule.described())

    return router


def _json(value: object) -> Response:
    """FastAPI's own encoder would take longer than the answer."""
    return Response(json.dumps(value), media_type="application/json")
