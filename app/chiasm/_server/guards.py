"""Middleware that refuses requests: past a bound on work in progress, or without the key."""

from base64 import b64decode
from secrets import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class BoundedWork:
    """A request counts once its whole body has come, so a stalled client holds no place."""

    def __init__(self, app: ASGIApp, most: int) -> None:
        self._app, self._most, self._working = app, most, set[int]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_and_count() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                if len(self._working) >= self._most:
                    reason = "Slowdown: the server is busy. Try again when it has answered."
                    raise HTTPException(429, reason, {"Retry-After": "1"})
                self._working.add(id(scope))
            return message

        try:
            await self._app(scope, receive_and_count, send)
        finally:
            self._working.discard(id(scope))


class KeyAsPassword:
    """Asks for the key by HTTP's basic authentication, for which a browser has a dialogue."""

    def __init__(self, app: ASGIApp, key: str, exempt: set[str]) -> None:
        self._app, self._key, self._exempt = app, key, exempt

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        is_guarded = scope["type"] == "http" and scope["path"] not in self._exempt
        if is_guarded and not is_key(_password(Headers(scope=scope)), self._key):
            error = {"error": "Give the server's API key as the password, with any user name."}
            app = JSONResponse(error, 401, {"WWW-Authenticate": 'Basic realm="chiasm"'})
        await app(scope, receive, send)


def is_key(given: str, key: str) -> bool:
    return compare_digest(given.encode(), key.encode())


def _password(headers: Headers) -> str:
    try:
        return (
            b64decode(headers.get("authorization", "").partition(" ")[2]).decode().split(":", 1)[1]
        )
    except (ValueError, IndexError):
        return ""
