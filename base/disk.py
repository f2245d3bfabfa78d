"""Folder locks, checksums, and syncing to disk.

Windows can neither delete nor replace a file while any process has it open or mapped.
"""

import errno
import gc
import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from chiasm.base.errors import InputError, log
from chiasm.base.files import WINDOWS, StrPath

if sys.platform != "win32":
    import fcntl

R = TypeVar("R")

_POLL_SECONDS = 0.05
_RETRIES = 40
_SHARING_VIOLATION = 32


@contextmanager
def lock(path: Path, refusal: str | None = None) -> Iterator[None]:
    """Locks a folder. The lock ends with its process, even one that is killed.

    If another process has the lock, this raises `refusal` if it is given, or else warns and waits.
    filelock cannot lock a folder, so it would not exclude the writers of earlier releases.
    """
    with ExitStack() as held:
        for attempt in count():
            try:
                retry_if_open(lambda: held.enter_context((_lock_file if WINDOWS else _flock)(path)))
                break
            except BlockingIOError:
                if refusal:
                    raise InputError(refusal) from None
                if not attempt:
                    log.warning(f"Waiting for another command to finish changing {path}.")
                time.sleep(_POLL_SECONDS)
            except OSError as error:
                raise InputError(
                    f"{path}: chiasm cannot lock this folder ({error.strerror}), so a model cannot "
                    "be changed safely here. Work on a copy on a local disk."
                ) from error
        yield


@contextmanager
def _flock(folder: Path) -> Iterator[None]:
    with _descriptor(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


@contextmanager
def _lock_file(folder: Path) -> Iterator[None]:
    """Windows cannot open a folder, so the lock is an open file, which no one can delete."""
    path = folder / ".chiasm-lock"
    try:
        path.unlink(missing_ok=True)
        file = path.open("xb")
    except OSError as error:
        if error.errno == errno.EEXIST or getattr(error, "winerror", 0) == _SHARING_VIOLATION:
            raise BlockingIOError from error
        raise
    try:
        with file:
            yield
    finally:
        with suppress(OSError):  # The next writer may have taken it already.
            path.unlink()


def retry_if_open(act: Callable[[], R]) -> R:
    """On Windows, retries while a reader or a virus scanner briefly has a file open."""
    for _ in range(_RETRIES if WINDOWS else 0):
        with suppress(PermissionError):
            return act()
        time.sleep(_POLL_SECONDS)
    return act()


def remove_unless_open(paths: Iterable[Path]) -> bool:
    """Deletes the files, and returns whether all are gone. Only Windows keeps an open file."""

    def stays(path: Path) -> bool:
        try:
            path.unlink()
        except PermissionError:
            if not WINDOWS:
                raise
            return True
        return False

    if staying := list(filter(stays, paths)):
        gc.collect()  # A reference cycle may be all that keeps a file mapped.
    return not list(filter(stays, staying))


def checksum(path: Path, algorithm: Any = "sha256") -> str:
    with path.open("rb") as file:
        return str(hashlib.file_digest(file, algorithm).hexdigest())


def sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        _sync(file.fileno())


def sync_folder(path: Path) -> None:
    """Syncs a folder's entries, since syncing a file does not make its name durable.

    This does nothing on Windows, on some network file systems, or in an unreadable folder.
    """
    try:
        with _descriptor(path) as descriptor:
            _sync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EACCES):
            raise


def make_folder(path: StrPath) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be made as a folder: {error.strerror}. Choose another place."
        ) from error
    return Path(path)


@contextmanager
def creating_folder(path: Path) -> Iterator[None]:
    """Creates the folder if need be, and removes it again if the block leaves it empty."""
    new = [folder for folder in (path, *path.parents) if not folder.exists()]
    make_folder(path)
    try:
        for folder in new:
            sync_folder(folder.parent)
        yield
    finally:
        for folder in new:
            remove_if_empty(folder)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _sync(descriptor: int) -> None:
    """The fsync of macOS leaves the data in the drive's cache."""
    if sys.platform == "darwin":
        with suppress(OSError):  # A network file system may have only fsync.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextmanager
def _descriptor(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
