"""Monitors a Dask cluster's machines, since Dask waits silently for one that cannot work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pkgutil import resolve_name
from threading import Event, Thread
from typing import Any, Self

from distributed import Client

from chiasm.base.errors import log

RELEASE = version("chiasm")

_PERIOD_SECONDS = 2.0
_ANSWER_SECONDS = 20.0
_NO_ANSWER = "Waiting for {}, which does not answer. See its log."


class InstallationError(OSError):
    """A machine lacks the client's release of chiasm."""


def require_release(machine: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise InstallationError(
            f"There is chiasm {found} on {machine}, not {wanted}. Install the same on all."
        )


class Watch:
    """A health check. A machine that is gone or does not answer may return, so it gets a warning.

    A machine that lacks chiasm sets `fault`. The client is then closed, which ends every wait.
    """

    def __init__(self, client: Client, address: str) -> None:
        self._client, self.address = client, address
        self._scheduler: Any = client.scheduler
        self.fault: InstallationError | None = None
        self._workers: list[str] = []  # The last workers that were seen running.
        self._installed: set[str] = set()
        self._warnings: list[str] = []
        self._stopped = Event()

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Waits for a worker, and then checks in the background."""
        self.check()
        while not self._workers:
            time.sleep(_PERIOD_SECONDS)
            self.check()
        Thread(target=self._keep_checking, daemon=True).start()
        try:
            yield self
        finally:
            self._stopped.set()

    def _keep_checking(self) -> None:
        while not self._stopped.wait(_PERIOD_SECONDS) and self._client.status != "closed":
            with suppress(Exception):  # A lost scheduler fails the tasks, which report it.
                try:
                    self.check()
                except InstallationError as fault:
                    self.fault = fault
                    self._client.close()

    def check(self) -> None:
        """Checks every machine. A warning is not repeated while its cause lasts."""
        warnings = list(self._current_warnings())
        for warning in warnings:
            if warning not in self._warnings and not self._stopped.is_set():
                log.warning(warning)
        self._warnings = warnings

    def _current_warnings(self) -> Iterator[str]:
        client, scheduler = self._client, f"the scheduler {self.address}"
        try:
            workers = list(self._ask(self._scheduler.ncores_running))
            self._require_chiasm(scheduler, client.run_on_scheduler)
        except TimeoutError:
            yield _NO_ANSWER.format(scheduler)
            return
        except InstallationError:
            raise
        except Exception as error:
            raise scheduler_lost(self.address) from error
        if not workers:
            yield self._no_worker()
        self._workers = workers or self._workers
        for address in workers:
            worker = f"the worker {address}"
            try:
                self._ask(self._scheduler.broadcast, msg={"op": "identity"}, workers=[address])
                self._require_chiasm(worker, partial(client.run, workers=[address]))
            except InstallationError:
                raise
            except OSError:
                yield _NO_ANSWER.format(worker)

    def _no_worker(self) -> str:
        waiting = f"Waiting for a worker. Start one with: dask worker {self.address}"
        if not self._workers:
            return waiting
        return f"The last worker, {self._workers[-1]}, died, left or ran out of memory. {waiting}"

    def _require_chiasm(self, machine: str, run: Callable[..., Any]) -> None:
        """Each machine is asked only once, because it logs the call."""
        if machine in self._installed:
            return
        try:
            found = self._ask(run, resolve_name, f"{__name__}:RELEASE")
        except ImportError as error:
            raise InstallationError(
                f"chiasm {RELEASE} cannot be imported on {machine}: {error}. Install it on every "
                f"machine: pip install 'chiasm[cluster]=={RELEASE}'"
            ) from None
        for release in found.values() if isinstance(found, dict) else [found]:
            require_release(machine, release, RELEASE)
        self._installed.add(machine)

    def _ask(self, question: Callable[..., Any], *arguments: object, **options: Any) -> Any:
        return self._client.sync(question, *arguments, callback_timeout=_ANSWER_SECONDS, **options)


def scheduler_lost(address: str) -> ConnectionError:
    return ConnectionError(f"The scheduler was lost: {address}. Start it, and run again.")
