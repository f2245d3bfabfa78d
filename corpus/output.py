"""Writes files, plain or compressed. `-` is standard output."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xopen import xopen

from chiasm.corpus.errors import InputError
from chiasm.corpus.files import StrPath, name_of

NO_SPACE = errno.ENOSPC, errno.EDQUOT, errno.EFBIG

_unfinished: set[Path] = set()


@contextmanager
def writing(path: StrPath) -> Iterator[IO[bytes]]:
    """A file, compressed as its name says, that replaces `path` only once it is complete."""
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    final = Path(path)
    if final.is_char_device() or final.is_fifo():
        with final.open("wb") as file:
            yield file
        return
    if final.is_dir():
        raise InputError(f"{name_of(path)}: cannot be written: it is a folder. Give a file's name.")
    final = final.resolve()
    partial = final.with_name(f".{os.getpid()}.{final.name}")
    _unfinished.add(partial)
    try:
        stream = xopen(partial, "wb", threads=0)
    except OSError as error:
        _unfinished.discard(partial)
        raise InputError(
            f"{name_of(path)}: cannot be written: {error.strerror}. Check its folder."
        ) from error
    try:
        with filling(path), stream:
            yield stream
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
        _unfinished.discard(partial)


@contextmanager
def filling(place: StrPath) -> Iterator[None]:
    """Names the place in the error of a full disk, since the system names none."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_SPACE and not error.filename:
            error.filename = os.fspath(place)
        raise


def discard_unfinished() -> None:
    """For a process that must end at once: removes what `writing` has not completed."""
    for partial in _unfinished.copy():
        with suppress(OSError):
            partial.unlink()
