"""Locks, checksums, and writes that outlast a power cut."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath


@contextmanager
def lock(path: Path, refusal: str | None = None) -> Iterator[None]:
    """Locks the folder itself, so that even a killed process leaves no lock behind.

    If another process has the lock, this raises the `refusal`, or else says so and waits.
    """
    import portalocker

    with _descriptor(path) as descriptor:
        try:
            portalocker.lock(descriptor, portalocker.LOCK_EX | portalocker.LOCK_NB)
        except portalocker.AlreadyLocked:
            if refusal:
                raise InputError(refusal) from None
            log.warning(f"Waiting for another command to finish changing {path}.")
            portalocker.lock(descriptor, portalocker.LOCK_EX)
        except portalocker.LockException as error:
            raise InputError(
                f"{path}: this file system cannot lock a folder ({error.__cause__ or error}), so a "
                "model cannot be changed safely here. Work on a copy on a local disk."
            ) from error
        yield


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    """A file's name belongs to its folder, so syncing the file does not keep a new or changed one.

    Some network file systems cannot sync a folder, and none can sync one that may not be listed.
    """
    try:
        with _descriptor(path) as descriptor:
            os.fsync(descriptor)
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
def made(path: Path) -> Iterator[None]:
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


@contextmanager
def _descriptor(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
