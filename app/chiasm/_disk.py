"""What a commit asks of the file system: locks, checksums, and writes that outlast a power cut."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chiasm.corpus.errors import InputError


@contextmanager
def lock(path: Path, refusal: str | None = None) -> Iterator[None]:
    """On the folder itself, so that even a killed process leaves no lock behind.

    If another has it, this waits, or raises the `refusal`.
    """
    import portalocker

    flags = portalocker.LOCK_EX | portalocker.LOCK_NB if refusal else portalocker.LOCK_EX
    with _descriptor(path) as descriptor:
        try:
            portalocker.lock(descriptor, flags)
        except portalocker.AlreadyLocked:
            raise InputError(refusal) from None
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


@contextmanager
def made(path: Path) -> Iterator[None]:
    """The folder exists in the block. Any that was made for it and is left empty goes again."""
    new = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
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
