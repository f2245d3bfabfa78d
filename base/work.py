"""A parallel `map` whose results stay in order."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from itertools import islice
from numbers import Integral
from queue import Queue
from threading import Thread, get_ident, main_thread
from typing import TYPE_CHECKING, TypeAlias, TypeGuard, TypeVar, cast

from chiasm._native import Cancellation, set_main_thread
from chiasm.base.errors import InputError

if TYPE_CHECKING:
    from chiasm.base.cluster import Cluster

T = TypeVar("T")
R = TypeVar("R")

# A number of local threads, None for all cores, or a cluster, whose work must pickle.
Workers: TypeAlias = "int | Cluster | None"

# A function that submits an item, and returns a function that waits for the result.
Start = Callable[[T], Callable[[], R]]

# Each thread reads this many items ahead, so that one slow item does not idle the others.
_READ_AHEAD = 16

# Compiled loops look for Ctrl-C on the main thread, which in a child is the one that forked.
set_main_thread(main_thread().ident or 0)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: set_main_thread(get_ident()))


def working(threads: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    """Connects to the Dask cluster at this address, or else works on local threads."""
    if scheduler is None:
        return nullcontext(threads)
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Run: pip install 'chiasm[cluster]'")
    from chiasm.base.cluster import connected

    return connected(scheduler, threads)


def is_cluster(workers: Workers) -> "TypeGuard[Cluster]":
    return not isinstance(workers, Integral | None)


def thread_count(workers: Workers) -> int:
    """The number of local threads: as many as were asked for, or one for each core."""
    threads = workers.local_threads if is_cluster(workers) else cast(int | None, workers)
    if threads is not None:
        return threads
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_in_order(work: Callable[[T], R], items: Iterable[T], workers: Workers) -> Iterator[R]:
    """`map` over workers. A result never waits for a later item, so this can serve a pipe."""
    if is_cluster(workers):
        yield from _in_order(workers.running(work), items, workers.threads())
    elif (threads := thread_count(workers)) > 1:
        yield from _in_order(_on_threads(work, threads), items, threads)
    else:
        yield from map(work, items)


def map_in_waves(work: Callable[[T], R], items: Iterable[T], workers: Workers) -> Iterator[R]:
    """`map` over workers with no read-ahead, for items that take much RAM."""
    rest, threads = iter(items), workers.threads() if is_cluster(workers) else thread_count(workers)
    if threads == 1 and not is_cluster(workers):
        yield from map(work, rest)
        return
    with workers.running(work) if is_cluster(workers) else _on_threads(work, threads) as start:
        while wave := list(map(start, islice(rest, threads))):
            yield from (result() for result in wave)


@contextmanager
def _on_threads(work: Callable[[T], R], threads: int) -> Iterator[Start[T, R]]:
    cancellation = Cancellation()
    pool = ThreadPoolExecutor(threads, initializer=cancellation.watch)
    try:
        yield lambda item: pool.submit(work, item).result
    finally:
        cancellation.cancel()  # Or the shutdown would wait for the running searches.
        pool.shutdown(cancel_futures=True)


def _in_order(
    running: AbstractContextManager[Start[T, R]], items: Iterable[T], threads: int
) -> Iterator[R]:
    pending: Queue[Callable[[], R] | None] = Queue(threads * _READ_AHEAD)

    def feed(start: Start[T, R]) -> None:
        try:
            for item in items:
                pending.put(start(item))
        except Exception as error:
            failure: Future[R] = Future()
            failure.set_exception(error)
            pending.put(failure.result)
        pending.put(None)

    try:
        with running as start:
            # The thread is a daemon, because it may be blocked on input when the consumer stops.
            Thread(target=feed, args=[start], daemon=True).start()
            while result := pending.get():
                yield result()
    finally:
        while not pending.empty():
            pending.get()
