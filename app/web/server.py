"""`serve`: the explorer's pages and the API, on one port."""

import os
import socket
import zipfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from circkg.api import CircKG
from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.ingested import Ingested
from circkg.job import FAILED, RUNNING
from circkg.kg.server.jars import Jar, class_path
from circkg.schedule import Schedule
from circkg.web.atlas import CurrentAtlas
from circkg.web.guard import HEALTH, Guard, token_for
from circkg.web.routes import api_routes
from circkg.workspace import cache_folder

CYTOSCAPE = Jar(
    "62ca1549b677163bd154184ac3b2d9686b082708d1c3364ca969e18869e107e5",
    "org.webjars.npm",
    "cytoscape",
    "3.33.1",
)


def make_app(kg: CircKG, token: str | None) -> FastAPI:
    atlas, schedule = CurrentAtlas(kg.workspace), Schedule(kg.workspace)

    def warm_up() -> None:
        # With a schedule, the server may start on an empty workspace and fill it.
        if Ingested.read(kg.workspace).inputs or not kg.workspace.settings.schedule.cron:
            with step("Indexing the graph"):
                atlas().warm_up()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with schedule.running(after_each=warm_up):
            yield

    warm_up()
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="circkg", docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_middleware(Guard, token=token)
    app.include_router(api_routes(kg, atlas, schedule))

    @app.get(HEALTH)
    def health() -> Response:
        """503 while the last run has failed. It needs no token, so it leaves out the messages."""
        job = schedule.described()
        del job["message"]
        job["held"] = len(job["held"])
        # While a run is at work, it counts among the failures.
        went_wrong = job["failures"] > (job["state"] == RUNNING)
        status = "failed" if job["state"] == FAILED else "degraded" if went_wrong or job["held"] else "ok"
        return JSONResponse({"status": status, **job}, 503 if status == "failed" else 200)

    @app.exception_handler(CircKGError)
    def explained(request: Request, error: CircKGError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.get("/cytoscape.js", include_in_schema=False)
    def cytoscape() -> Response:
        return Response(_cytoscape(kg.workspace.settings.neo4j.maven_mirror), media_type="text/javascript")

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def serve(kg: CircKG, host: str, port: int) -> None:
    if not 0 <= port < 2**16:
        raise CircKGError("--port must be from 0 to 65535.")
    token, is_v6 = token_for(host, os.environ.get("CIRCKG_TOKEN")), ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
    except OSError as error:
        raise CircKGError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(
            uvicorn.Config(make_app(kg, token), log_level="warning", proxy_headers=False, ws="none")
        )
        address = f"http://{f'[{host}]' if is_v6 else host}:{listener.getsockname()[1]}/"
        print(f"The explorer is at {address}{f'?token={token}' if token else ''}", flush=True)
        server.run([listener])


@cache
def _cytoscape(mirror: str | None) -> bytes:
    jar = class_path(cache_folder(), [CYTOSCAPE], mirror, "Downloading Cytoscape.js (MIT)")
    with zipfile.ZipFile(jar) as archive:
        return archive.read(
            f"META-INF/resources/webjars/cytoscape/{CYTOSCAPE.version}/dist/cytoscape.esm.min.mjs"
        )
