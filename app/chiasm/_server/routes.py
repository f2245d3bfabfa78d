"""The application: every module's routes, and the errors for bad requests."""

from collections.abc import Sequence

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from chiasm._api.translator import Translator
from chiasm._server import MAX_REQUESTS, inspector, libretranslate, requests
from chiasm._server.guards import BoundedWork, KeyAsPassword
from chiasm._server.hosts import host_spellings
from chiasm._server.libretranslate import Reply
from chiasm._server.served import Served
from chiasm.base.errors import InputError

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def application(
    translator: Translator | Sequence[Translator],
    hosts: Sequence[str] = (),
    api_key: str | None = None,
    max_requests: int = MAX_REQUESTS,
    editable: bool = False,
) -> Starlette:
    """Checking the Host header keeps out a web page whose own name was pointed at this machine."""
    allowed = [spelling for host in (*_LOOPBACK, *hosts) for spelling in host_spellings(host)]
    served = list(map(Served, [translator] if isinstance(translator, Translator) else translator))
    if not served or max_requests < 1 or api_key == "":
        raise InputError("Serve at least one model and one request, with no key or a real one.")
    protocol = libretranslate.routes(served, api_key)
    middleware = [Middleware(TrustedHostMiddleware, allowed, www_redirect=False)]
    if api_key:  # The protocol has a field of its own for the key.
        middleware.append(Middleware(KeyAsPassword, api_key, {route.path for route in protocol}))
    return Starlette(
        routes=[*inspector.routes(served[0], editable), *protocol],
        middleware=[*middleware, Middleware(BoundedWork, max_requests)],
        exception_handlers=dict.fromkeys(
            (HTTPException, ValidationError, InputError, ClientDisconnect), _refusal
        ),
        max_body_size=requests.MAX_BYTES,
    )


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Reply({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "The request"
        return Reply({"error": f"{field}: {first['msg']}."}, 400)
    return Reply({"error": str(error)}, 400)
