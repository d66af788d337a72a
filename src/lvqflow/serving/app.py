"""The routes of the JSON API and of the page. docs/reference/server.md describes them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from lvqflow.core.errors import InputError
from lvqflow.inference.inputs import Row
from lvqflow.serving import lessons
from lvqflow.serving.access import Guard, refusal
from lvqflow.serving.desk import Desk, Gone, Shown
from lvqflow.vision.reading import UnusableImage

MOST_IMAGE_BYTES, MOST_JSON_BYTES = 25_000_000, 100_000
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MOST_PROBLEMS = 3

_Share = Annotated[float, Field(ge=0, le=1)]


class _Where(BaseModel):
    model_config = ConfigDict(extra="forbid")

    frame: Annotated[tuple[_Share, _Share, _Share, _Share], BeforeValidator(lambda text: text.split(","))] | None = None
    scene: str | None = None


class _Api:
    """The work is done on threads, so that a frame that waits can be overtaken."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._turn, self._frames = desk, asyncio.Lock(), 0

    async def model(self, request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(lessons.summary, self._desk.file))

    async def answer(self, request: Request) -> Response:
        shown = await _shown(request)
        self._frames = own = self._frames + 1
        async with self._turn:
            if own != self._frames:
                return refusal(429, "A newer frame has arrived, so this one was dropped.")
            return JSONResponse(await run_in_threadpool(self._desk.answer, shown))

    async def record(self, request: Request) -> Response:
        return await self._in_turn(partial(self._desk.record, await _shown(request)))

    async def explain(self, request: Request) -> Response:
        return await self._in_turn(partial(self._desk.explain, await _shown(request)))

    async def scene(self, request: Request) -> Response:
        content = await _body(request, MOST_IMAGE_BYTES)
        return await self._in_turn(lambda: {"scene": self._desk.keep_scene(content)})

    async def teach(self, request: Request) -> Response:
        new = lessons.NewLesson.model_validate_json(await _body(request, MOST_JSON_BYTES))
        return JSONResponse(await run_in_threadpool(lessons.teach, self._desk, new))

    async def undo(self, request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(lessons.undo, self._desk.file, request.path_params["id"]))

    async def thumbnail(self, request: Request) -> Response:
        content = await run_in_threadpool(lessons.thumbnail, self._desk.file, request.path_params["id"])
        return Response(content, media_type="image/jpeg")

    async def _in_turn(self, work: Callable[[], Row]) -> Response:
        async with self._turn:
            return JSONResponse(await run_in_threadpool(work))


def application(desk: Desk, hosts: Collection[str], token: str | None) -> Starlette:
    api = _Api(desk)
    routes = [
        Route("/api/model", api.model),
        Route("/api/answer", api.answer, methods=["POST"]),
        Route("/api/views", api.record, methods=["POST"]),
        Route("/api/explain", api.explain, methods=["POST"]),
        Route("/api/scenes", api.scene, methods=["POST"]),
        Route("/api/lessons", api.teach, methods=["POST"]),
        Route("/api/lessons/{id}", api.undo, methods=["DELETE"]),
        Route("/api/lessons/{id}/thumbnail", api.thumbnail),
    ]
    # Read once, so that no part of a request ever becomes a path.
    for file in files(__package__).joinpath("page").iterdir():
        if media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix):
            routes.append(Route(f"/{file.name.removesuffix('index.html')}", _constant(file.read_bytes(), media_type)))
    errors = (HTTPException, InputError, UnusableImage, ValidationError, ClientDisconnect, Exception)
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, hosts, token)],
        exception_handlers=dict.fromkeys(errors, _explained),
    )


def _constant(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return respond


async def _shown(request: Request) -> Shown:
    where = _Where.model_validate(dict(request.query_params))
    return Shown(await _body(request, MOST_IMAGE_BYTES), where.frame, where.scene)


async def _body(request: Request, most: int) -> bytes:
    too_large = HTTPException(413, f"This is more than the limit of {most / 1e6:g} MB. Send a smaller one.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most:
            raise too_large
    return bytes(body)


async def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, ValidationError):
        problems = [f"{'.'.join(map(str, each['loc'])) or 'The body'}: {each['msg']}." for each in error.errors()]
        return refusal(400, " ".join(problems[:_MOST_PROBLEMS]))
    if isinstance(error, UnusableImage):
        return refusal(400, f"This picture cannot be used: {error}.")
    if isinstance(error, InputError | ClientDisconnect):
        return refusal(410 if isinstance(error, Gone) else 400, str(error))
    return refusal(500, f"The server failed: {error}")
