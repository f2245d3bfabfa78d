"""The HTTP routes, and the errors for bad requests."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from chiasm import view
from chiasm._api.translator import Translator
from chiasm._server import requests
from chiasm._server.answers import Answers
from chiasm._server.hosts import host_spellings
from chiasm._server.shapes import Json
from chiasm.base.errors import InputError
from chiasm.base.json_text import json_text

Asked = TypeVar("Asked", bound=BaseModel)

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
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


def application(translator: Translator, hosts: Sequence[str] = ()) -> Starlette:
    """Checking the Host header keeps out a web page whose own name was pointed at this machine."""
    allowed = [spelling for host in (*_LOOPBACK, *hosts) for spelling in host_spellings(host)]
    answers = Answers(translator)
    routes = [
        Route("/api/system", lambda request: JSONResponse(answers.system())),
        _post("/api/translate", requests.Translate, answers.translate),
        _post("/api/inspect", requests.Inspect, answers.inspect),
        _post("/api/node", requests.Node, answers.node),
        _post("/api/explain", requests.Explain, answers.explain),
        _post("/api/lookup", requests.Lookup, answers.lookup),
        *(_file(path) for path in _PAGE.iterdir() if path.suffix in _MEDIA_TYPES),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(TrustedHostMiddleware, allowed, www_redirect=False)],
        exception_handlers=dict.fromkeys(
            (HTTPException, ValidationError, InputError, ClientDisconnect), _refusal
        ),
        max_body_size=requests.MAX_BYTES,
    )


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


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "The request"
        return JSONResponse({"error": f"{field}: {first['msg']}."}, 400)
    return JSONResponse({"error": str(error)}, 400)
