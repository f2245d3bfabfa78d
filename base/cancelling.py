"""Lets a caller stop the searches that work has started, on whichever threads they run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from chiasm._native import Cancellation
from chiasm.base.work import map_in_order

T = TypeVar("T")
R = TypeVar("R")

_current = ContextVar[Cancellation | None]("cancellation", default=None)


@contextmanager
def watching(cancellation: Cancellation) -> Iterator[None]:
    """In this block, a search raises RuntimeError once it is cancelled."""
    token = _current.set(cancellation)
    cancellation.watch()
    try:
        yield
    finally:
        _current.reset(token)
        Cancellation().watch()  # A pool gives this thread other work next.


def cancellable_map(work: Callable[[T], R], items: Iterable[T], threads: int | None) -> Iterator[R]:
    """`map_in_order`, whose threads watch what the caller's does."""
    cancellation = _current.get()

    def watched(item: T) -> R:
        if cancellation:
            cancellation.watch()
        return work(item)

    return map_in_order(watched, items, threads)
