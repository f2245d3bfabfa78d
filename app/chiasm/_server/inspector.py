"""The routes of the inspector's page and of its API."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from chiasm import view
from chiasm._api.model import Model
from chiasm._server import requests
from chiasm._server.answers import Answers
from chiasm._server.edits import edit, listed_edits
from chiasm._server.served import Served
from chiasm._server.shapes import Json
from chiasm._server.working import while_connected
from chiasm.base.errors import InputError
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


def routes(served: Served, editable: bool) -> list[Route]:
    if editable and not isinstance(served.current(), Model):
        raise InputError("Only a model can be edited. Give -m MODEL, or leave out --editable.")
    answers_of = lru_cache(1)(Answers)  # A changed model gets new caches.

    def answers() -> Answers:
        return answers_of(served.current())

    def edited(asked: requests.Edit) -> Json:
        if not (editable and isinstance(model := served.current(), Model)):
            raise HTTPException(403, "This server changes no model. Start it with --editable.")
        try:
            return {"undo": edit(model, asked)}
        except OSError as error:
            reason = f"{model.path} cannot be written: {error.strerror or error}."
            raise HTTPException(507, f"{reason} Mend that, and make the edit again.") from error

    def system(request: Request) -> Response:
        current = served.current()
        edits = listed_edits(current) if editable and isinstance(current, Model) else []
        return JSONResponse(answers_of(current).system() | {"editable": editable, "edits": edits})

    return [
        Route("/api/system", system),
        Route("/api/dev", lambda _: JSONResponse(answers().dev())),
        _post("/api/translate", requests.Translate, lambda asked: answers().translate(asked)),
        _post("/api/complete", requests.Complete, lambda asked: answers().complete(asked)),
        _post("/api/tmx", requests.Tmx, lambda asked: answers().tmx(asked), requests.MAX_TMX_BYTES),
        _post("/api/inspect", requests.Inspect, lambda asked: answers().inspect(asked)),
        _post("/api/node", requests.Node, lambda asked: answers().node(asked)),
        _post("/api/explain", requests.Explain, lambda asked: answers().explain(asked)),
        _post("/api/lookup", requests.Lookup, lambda asked: answers().lookup(asked)),
        _post("/api/remedies", requests.Explain, lambda asked: answers().remedies(asked)),
        _post("/api/effect", requests.Effect, lambda asked: answers().effect(asked)),
        _post("/api/analyse", requests.Analyse, lambda asked: answers().analyse(asked)),
        _post("/api/edit", requests.Edit, edited, is_own_page_only=True),
        *(_file(path) for path in _PAGE.iterdir() if path.suffix in _MEDIA_TYPES),
    ]


def _post(
    path: str,
    shape: type[Asked],
    answer: Callable[[Asked], Json],
    most_bytes: int = requests.MAX_BYTES,
    is_own_page_only: bool = False,
) -> Route:
    async def respond(request: Request) -> Response:
        if is_own_page_only and not _is_from_own_page(request.headers):
            raise HTTPException(403, "An edit must have the server's own address as its Origin.")
        # Another site's page cannot send this type without the server's leave.
        media_type = request.headers.get("content-type", "").partition(";")[0]
        if media_type.strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
        asked = shape.model_validate_json((await request.body()).removeprefix(b"\xef\xbb\xbf"))
        return await while_connected(request, lambda: _DeepJSONResponse(answer(asked)))

    return Route(path, respond, methods=["POST"], max_body_size=most_bytes)


def _is_from_own_page(headers: Headers) -> bool:
    """A browser sets both headers itself. The scheme may differ behind a proxy that adds TLS."""
    own = {f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")}
    site = headers.get("sec-fetch-site", "same-origin")
    return headers.get("origin") in own and site == "same-origin"


def _file(path: Path) -> Route:
    """The file is read once, now, so that no request leads to the disk."""
    content, media_type = path.read_bytes(), _MEDIA_TYPES[path.suffix]

    async def respond(request: Request) -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    return Route(f"/{path.name}".removesuffix("index.html"), respond)
