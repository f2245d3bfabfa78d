"""Runs work on a Dask cluster. Only `work.working` imports this, and only for `--scheduler`.

A map sends its function once, as a task that all the others depend on, and each worker unpickles
it once. Nothing is scattered, so the scheduler can recompute whatever a lost worker held.
Tasks name only standard-library functions, since a worker dies if it cannot import one.
"""

import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import count
from logging import LogRecord
from logging.handlers import BufferingHandler
from operator import call
from typing import Any
from uuid import uuid4

import cloudpickle
import dask.config
from distributed import Client, Future, KilledWorker, get_worker

from chiasm.base.cluster_watch import RELEASE, Watch, require_release, scheduler_lost
from chiasm.base.errors import InputError, log

_CONNECT_SECONDS = 10
# Tasks carry their data on purpose, so Dask's warning about a large one would only be noise.
_ANY_SIZE = {"distributed.admin.large-graph-warning-threshold": sys.maxsize}


class Cluster:
    """A connected cluster. `local_threads` are for the work that stays on this machine."""

    def __init__(self, client: Client, watch: Watch, local_threads: int | None) -> None:
        self._client, self._watch, self.local_threads = client, watch, local_threads

    def threads(self) -> int:
        """The number of threads on all the current workers."""
        with self._translating_errors():
            return max(sum(self._client.nthreads().values()), 1)

    @contextmanager
    def running(self, work: Callable[[Any], Any]) -> Iterator[Callable[[Any], Callable[[], Any]]]:
        name, numbers = f"chiasm-{uuid4().hex}", count()
        payload = pickle.dumps(_Job(cloudpickle.dumps(work), RELEASE, sys.getrecursionlimit()))
        with self._translating_errors():
            job = self._client.submit(pickle.loads, payload, key=f"job-{name}")

        def start(item: Any) -> Callable[[], Any]:
            # The item is pickled, or Dask would look for tasks inside it. With keys of one group,
            # Dask spreads the tasks over all workers, and not only those that have the job.
            key = name, next(numbers)
            task = self._client.submit(call, job, cloudpickle.dumps(item), key=key)
            return lambda: self._result(task)

        with self._translating_errors():
            try:
                yield start
            finally:
                job.cancel()  # This also cancels the tasks that have not run.

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Reports a lost scheduler as one error. Each of the client's methods fails differently."""
        try:
            yield
        except Exception as error:
            if self._watch.fault:
                raise self._watch.fault from None
            if self._client.status != "running":
                raise scheduler_lost(self._watch.address) from error
            raise

    def _result(self, task: "Future[bytes]") -> Any:
        try:
            result, messages = pickle.loads(task.result())
        except KilledWorker as error:
            raise ConnectionError(
                f"Several workers died on the same task, the last at {error.last_worker.address}. "
                "See their logs; they may lack memory."
            ) from error
        except ImportError:
            self._watch.check()  # The check names a new worker that lacks chiasm.
            raise
        except CancelledError as error:
            raise scheduler_lost(self._watch.address) from error
        for level, message in messages:
            log.log(level, message)
        return result


@contextmanager
def connected(address: str, local_threads: int | None) -> Iterator[Cluster]:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from error
    try:
        with dask.config.set(_ANY_SIZE), Watch(client, address).running() as watch:
            yield Cluster(client, watch, local_threads)
    finally:
        client.close()


class _Job:
    """A function for the workers. It stays pickled until a worker first runs it."""

    def __init__(self, pickled: bytes, release: str, recursion_limit: int) -> None:
        self._payload = pickled, release, recursion_limit
        self._work: Callable[[Any], Any] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, self._payload

    def __sizeof__(self) -> int:
        return len(self._payload[0])

    def __call__(self, item: bytes) -> bytes:
        """Returns the pickled result, with the messages that the work logged."""
        with self._lock, _captured_logs():  # The client has already logged these messages.
            work = self._work = self._work or self._unpickled_work()
        with _captured_logs() as records:
            result = work(pickle.loads(item))
            return pickle.dumps((result, [(r.levelno, r.getMessage()) for r in records]))

    def _unpickled_work(self) -> Any:
        pickled, release, recursion_limit = self._payload
        worker = f"the worker {get_worker().address}"
        require_release(worker, RELEASE, release)  # It may have joined since the last check.
        sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))
        try:
            return pickle.loads(pickled)
        except InputError as error:
            raise OSError(
                f"On {worker}: {error} Workers need these files at the same paths."
            ) from error


@contextmanager
def _captured_logs() -> Iterator[list[LogRecord]]:
    """Collects the records that this thread logs."""
    handler, thread = BufferingHandler(sys.maxsize), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)
