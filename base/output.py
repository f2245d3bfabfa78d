"""Writes files, plain or compressed. `-` is standard output.

A file appears under its name only once it is complete. It never replaces a file of a model.
"""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from chiasm.base.disk import retry_if_open, sync_file, sync_folder
from chiasm.base.errors import InputError
from chiasm.base.files import WINDOWS, StrPath, name_of

NO_SPACE = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
MANIFEST = "manifest.json"

_LONGEST_NAME = 255
_unfinished: set[Path] = set()


def require_output(path: StrPath, *inputs: StrPath | None) -> None:
    """Refuses an output that cannot be written or must not be replaced. Call it before the work."""
    require_not_input(path, *inputs)
    if not _is_stream(path):
        with _temporary(path):
            pass


def require_not_input(path: StrPath, *inputs: StrPath | None) -> None:
    """Refuses an output that is an input. Inodes are compared, so a link cannot hide one."""
    if not (written := _inode(path, sys.stdout)):
        return
    for read in filter(None, inputs):
        if _inode(read, sys.stdin) == written:
            name = "standard output" if path == "-" else name_of(path)
            raise InputError(
                f"{name}: this is also an input ({name_of(read)}), which chiasm would overwrite. "
                "Give the output another name."
            )


@contextmanager
def writing(path: StrPath) -> Iterator[IO[bytes]]:
    """Yields a file, compressed as its name says, that replaces `path` if the block succeeds."""
    if _is_standard_output(path):
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except OSError as error:
            if WINDOWS and error.errno == errno.EINVAL and not error.filename:  # A closed pipe.
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise
    elif _is_stream(path):
        with Path(path).open("wb") as file:
            yield file
    else:
        with replacing(path) as temporary, xopen(temporary, "wb", threads=0) as file:
            yield file


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yields a temporary file that is synced and renamed to `path` if the block succeeds."""
    with naming_full_disk(path), _temporary(path) as temporary:
        final = Path(path).resolve()
        if final.exists():
            shutil.copymode(final, temporary)
        yield temporary
        sync_file(temporary)
        try:
            retry_if_open(lambda: temporary.replace(final))
        except PermissionError as error:
            raise unwritable(path, "a program has it open" if WINDOWS else error) from error
        sync_folder(final.parent)


@contextmanager
def naming_full_disk(place: StrPath) -> Iterator[None]:
    """Adds `place` to the error for a full disk, since the system names no file."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_SPACE and not error.filename:
            error.filename = os.fspath(place)
        raise


def discard_unfinished() -> None:
    """Removes the temporary files, for a process that must end at once."""
    for temporary in _unfinished.copy():
        with suppress(OSError):
            temporary.unlink()


def model_manifest(folder: Path) -> bytes | None:
    """The folder's manifest, if it has one that chiasm wrote.

    It is not parsed, because `train` must recognise a damaged manifest in order to replace it.
    """
    manifest = folder / MANIFEST
    content = manifest.read_bytes() if manifest.is_file() else b""
    return content if _has_member(content, "chiasm", "model") else None


def _has_member(json: bytes, key: str, value: str) -> bool:
    """Whether JSON text, in any layout, gives the key this string."""
    return bool(re.search(os.fsencode(rf'"{key}"\s*:\s*"{re.escape(value)}"'), json))


def unwritable(path: StrPath, cause: object) -> InputError:
    cause = getattr(cause, "strerror", None) or cause
    return InputError(f"{name_of(path)}: cannot be written: {cause}. Choose another place.")


@contextmanager
def _temporary(path: StrPath) -> Iterator[Path]:
    """Yields a new file beside `path`, with a random name and the same ending."""
    final = Path(os.path.realpath(path))
    temporary = final.parent / f".chiasm-{os.urandom(8).hex()}{final.suffix}"
    _unfinished.add(temporary)
    try:
        try:
            if cause := _why_unwritable(path, final):
                raise unwritable(path, cause)
            xopen(temporary, "wb", threads=0).close()
        except (OSError, ImportError) as error:  # A compressor may not be installed.
            if getattr(error, "errno", None) in NO_SPACE:
                raise
            raise unwritable(path, error) from error
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()
        _unfinished.discard(temporary)


def _why_unwritable(path: StrPath, final: Path) -> str | None:
    with suppress(FileNotFoundError):
        final.lstat()  # It fails on a name that Windows forbids, such as one with a `?`.
    if final.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        return "it is a folder, not a file"
    if len(final.name) > _LONGEST_NAME:
        return "its name is too long"
    if final.is_symlink():
        return "its links go round in a circle"
    if final.exists() and not os.access(final, os.W_OK):
        return "it is read-only"
    # A model may be made of links to files elsewhere, so the name as given counts too.
    for file in Path(path), final:
        manifest = model_manifest(file.parent) if file.exists() else None
        if manifest and (file.name == MANIFEST or _has_member(manifest, "name", file.name)):
            return "it is part of a model"
    return None


def _is_standard_output(path: StrPath) -> bool:
    return path == "-" or os.fspath(path) == "/dev/stdout"


def _is_stream(path: StrPath) -> bool:
    with suppress(OSError):
        return _is_standard_output(path) or Path(path).is_char_device() or Path(path).is_fifo()
    return False


def _inode(path: StrPath, standard: IO[Any]) -> tuple[int, int] | None:
    """The device and inode of a regular file, or else None. `-` is the `standard` stream."""
    try:
        status = os.fstat(standard.fileno()) if path == "-" else Path(path).stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
