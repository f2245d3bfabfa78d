"""Runs the server. This module alone loads without the `serve` extra."""

import socket
from collections.abc import Sequence
from contextlib import suppress

from chiasm._api.translator import Translator
from chiasm._server import HOST, MAX_REQUESTS, PORT
from chiasm.base.errors import InputError, log


def serve(
    translator: Translator | Sequence[Translator],
    *,
    host: str = HOST,
    port: int = PORT,
    allow_hosts: Sequence[str] = (),
    api_key: str | None = None,
    max_requests: int = MAX_REQUESTS,
    editable: bool = False,
) -> None:
    """Answers until interrupted. Port 0 is any free one.

    A request must address the server as loopback, as `host` or by a name in `allow_hosts`.
    LibreTranslate's protocol chooses among several translators; the inspector shows the first.
    With `editable`, it may change that model.
    """
    try:
        import uvicorn

        from chiasm._server.routes import application
    except ModuleNotFoundError as error:
        raise InputError(
            f"Serving needs the package {error.name}. Run: pip install 'chiasm[serve]'"
        ) from error
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    if isinstance(allow_hosts, str):
        raise InputError("`allow_hosts` must be a list of names, not one string.")
    app = application(translator, [host or HOST, *allow_hosts], api_key, max_requests, editable)
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {name}:{port}: {error}. Choose another port or host."
        ) from error
    # asyncio turns Nagle's algorithm off only if the protocol is named. It delays answers by 40 ms.
    listener = socket.socket(proto=socket.IPPROTO_TCP, fileno=listener.detach())
    with listener, suppress(KeyboardInterrupt):
        log.info(
            f"The inspector is at http://{name}:{listener.getsockname()[1]}/ (Ctrl-C stops it)"
        )
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
