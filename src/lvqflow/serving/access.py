"""Who may use the server. Any site that the user visits can send requests to it, so loopback alone is no guard."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


class Guard:
    """With a token, it answers whoever has that. Without, only requests to one of the `hosts`."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], token: str | None) -> None:
        self._app, self._hosts, self._token = app, hosts, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._objection(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _objection(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # A name of another site that leads to this machine would make that site's pages our own.
        if not self._token and _host_name(host) not in self._hosts:
            return refusal(403, "This server answers only as localhost. To reach it by another name, see --host.")
        opens_the_page = request.method == "GET" and request.scope["path"] == "/"
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_the_page
        if is_foreign or origin not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "This server refuses requests from the pages of other sites.")
        return self._token_objection(request, self._token, opens_the_page) if self._token else None

    def _token_objection(self, request: Request, token: str, opens_the_page: bool) -> Response | None:
        def is_right(given: str) -> bool:
            return secrets.compare_digest(given.encode(errors="replace"), token.encode())

        cookie = f"lvqflow-{request.scope['server'][1]}"  # a host's ports share their cookies
        if opens_the_page and is_right(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)  # which takes the token out of the address bar
            response.set_cookie(cookie, token, httponly=True, secure=request.scope["scheme"] == "https")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if is_right(bearer) or is_right(request.cookies.get(cookie, "")):
            return None
        return refusal(401, "This server needs its token. Open the whole address that `lvqflow serve` printed.")


def _host_name(header: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(f"//{header}").hostname
    return None
