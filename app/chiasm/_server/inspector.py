"""The routes of the inspector's page and of its API."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from chiasm import view
from chiasm._server import requests
from chiasm._server.answers import Answers
from chiasm._server.served import Served
from chiasm._server.shapes import Json
from chiasm.base.json_text import json_text

Asked = TypeVar("Asked", bound=BaseModel)

_PAGE = Path(view.__file__).with_name("inspector")
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _DeepJSONResponse(JSONResponse):
    def render(self, content: object) -> bytes:
        return json_text(content, allow_nan=False, separators=(",", ":")).encode()


def routes(served: Served) -> list[Route]:
    answers_of = lru_cache(1)(Answers)  # A changed model gets new caches.

    def answers() -> Answers:
        return answers_of(served.current())

    return [
        Route("/api/system", lambda request: JSONResponse(answers().system())),
        _post("/api/translate", requests.Translate, lambda asked: answers().translate(asked)),
        _post("/api/inspect", requests.Inspect, lambda asked: answers().inspect(asked)),
        _post("/api/node", requests.Node, lambda asked: answers().node(asked)),
        _post("/api/explain", requests.Explain, lambda asked: answers().explain(asked)),
        _post("/api/lookup", requests.Lookup, lambda asked: answers().lookup(asked)),
        *(_file(path) for path in _PAGE.iterdir() if path.suffix in _MEDIA_TYPES),
    ]


def _post(path: str, shape: type[Asked], answer: Callable[[Asked], Json]) -> Route:
    async def respond(request: Request) -> Response:
        # Another site's page cannot send this type without the server's leave.
        media_type = request.headers.get("content-type", "").partition(";")[0]
        if media_type.strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
        asked = shape.model_validate_json((await request.body()).removeprefix(b"\xef\xbb\xbf"))
        return await run_in_threadpool(lambda: _DeepJSONResponse(answer(asked)))

    return Route(path, respond, methods=["POST"])


def _file(path: Path) -> Route:
    """The file is read once, now, so that no request leads to the disk."""
    content, media_type = path.read_bytes(), _MEDIA_TYPES[path.suffix]

    async def respond(request: Request) -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    return Route(f"/{path.name}".removesuffix("index.html"), respond)
