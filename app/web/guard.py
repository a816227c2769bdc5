"""Who may talk to the server: this machine's own pages, or whoever has the token."""

import ipaddress
import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "circkg_token"
# Monitors may ask for this path without the token.
HEALTH = "/health"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def token_for(host: str, given: str | None) -> str | None:
    return given or (None if is_loopback(host) else secrets.token_urlsafe(24))


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self._turned_away(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, with_headers)

    def _turned_away(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if origin is not None and origin.partition("://")[2] != host:
            return JSONResponse({"detail": "Pages from other sites may not use this server."}, 403)
        if not self._token:  # another name for this address is how a page from elsewhere would reach it
            name = re.fullmatch(r"\[(.+)\](?::\d+)?|([^:]+)(?::\d+)?", host)
            allowed = name and is_loopback(name[1] or name[2])
            return (
                None if allowed else JSONResponse({"detail": "This server answers only as localhost."}, 403)
            )
        if self._is_token(request.query_params.get("token")):  # it moves to a cookie, and out of the history
            moved = RedirectResponse("/", 303)
            moved.set_cookie(COOKIE, self._token, httponly=True, samesite="strict")
            return moved
        offered = (
            request.headers.get("authorization", "").removeprefix("Bearer "),
            request.cookies.get(COOKIE),
        )
        if request.scope["path"] == HEALTH or any(map(self._is_token, offered)):
            return None
        return JSONResponse({"detail": "Open the address that circkg serve printed, with its token."}, 401)

    def _is_token(self, offered: str | None) -> bool:
        return bool(
            offered and self._token and secrets.compare_digest(offered.encode(), self._token.encode())
        )
