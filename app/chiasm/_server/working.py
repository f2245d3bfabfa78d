"""Runs a request's work on a thread, and stops it if the client goes away."""

import asyncio
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from chiasm._native import Cancellation
from chiasm.base.cancelling import watching


async def while_connected(request: Request, work: Callable[[], Response]) -> Response:
    """The body must have been read, so that the next message can only be a disconnection."""
    cancellation = Cancellation()

    def watched() -> Response:
        with watching(cancellation):
            return work()

    dropped = asyncio.ensure_future(request.receive())
    dropped.add_done_callback(lambda _: cancellation.cancel())
    try:
        return await run_in_threadpool(watched)
    except RuntimeError:
        if dropped.done():
            raise ClientDisconnect from None
        raise
    finally:
        dropped.cancel()
