"""Keeps the work on a large corpus within a RAM budget (`--memory`), by spilling to disk.

An array as long as the corpus is made a block at a time, and never changed. Under a budget the
blocks go to a temporary file, which is mapped back. Its pages are clean, so the system can drop
them whenever it needs room. The file has no name, so nothing is left of it however a run ends.
"""

import json
import math
import mmap
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chiasm.base.errors import InputError
from chiasm.base.output import naming_full_disk

# The number of words or links that are worked on at a time.
BLOCK = 1 << 18

_LARGEST_IN_MEMORY = 4 << 20
# For the interpreter, its libraries, and a block's worth of work.
_BASE_BYTES = 300 << 20

_budget = ContextVar[int | None]("budget", default=None)


@contextmanager
def within_budget(budget: float | None) -> Iterator[None]:
    """Sets this thread's budget, in bytes. Results do not depend on it."""
    token = _budget.set(None if budget is None else budget_bytes(budget))
    try:
        yield
    finally:
        _budget.reset(token)


def budget_bytes(budget: float) -> int:
    """Validates a budget, which a caller may give as a float such as 4e9."""
    if not isinstance(budget, Real) or not math.isfinite(budget):
        raise InputError(f"memory is {budget!r}. Give a number of bytes, as in 4 * 2**30.")
    return int(budget)


def has_budget() -> bool:
    return _budget.get() is not None


def budget_share(parts: int, most: int) -> int:
    """The bytes for a cache or a buffer: one of this many parts of the budget, up to `most`."""
    return most if (budget := _budget.get()) is None else min(budget // parts, most)


def require_budget(size: int, work: str) -> None:
    """Refuses work that must hold this many bytes, if the budget has no room for them."""
    if (budget := _budget.get()) is not None and budget < (needed := _BASE_BYTES + size):
        raise InputError(
            f"{work} needs about {(needed >> 20) + 1:,} MB, and --memory allows {budget >> 20:,}. "
            f"Give --memory {(needed >> 20) + 1}M or more."
        )


def require_ram(size: int, work: str, remedy: str) -> None:
    """Refuses work that must hold this many bytes, if the machine or the budget has no room."""
    import psutil

    process, free = psutil.Process(), psutil.virtual_memory().available
    limits = [free + process.memory_info().rss, _budget.get() or math.inf]
    if sys.platform == "linux":  # A container or `ulimit` may allow less than the machine has.
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
        limits += (process.rlimit(kind)[0] for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA))
    if (room := min(limit for limit in limits if limit > 0)) < size:
        raise InputError(
            f"{work} needs about {size / 2**30:.1f} GB of memory, and may have {room / 2**30:.1f}. "
            f"Allow it more, or {remedy}."
        )


def require_disk_space(size: int) -> None:
    """Refuses work that would spill this many bytes, if the disk has no room for them."""
    if has_budget() and (free := shutil.disk_usage(tempfile.gettempdir()).free) < size:
        raise InputError(
            f"{_place()} has {free >> 20:,} MB free, and --memory needs over {size >> 20:,} MB "
            "there. Free some space, or set TMPDIR to a folder on a larger disk."
        )


class SpilledArray:
    """An array that grows in a temporary file. Its items may be rows."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._size = np.dtype(dtype), 0
        with naming_full_disk(_place()):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        # Closing the buffer would try again to write what a full disk has refused.
        weakref.finalize(self, self._file.raw.close)

    def append(self, items: NDArray[Any]) -> slice:
        """Returns where the items now lie."""
        with naming_full_disk(_place()):
            self._file.write(
                np.ravel(items.astype(self._dtype.base, copy=False)).view(np.uint8).data
            )
            self._file.flush()
        self._size += len(items)
        return slice(self._size - len(items), self._size)

    def mapped(self) -> NDArray[Any]:
        """Maps the file read-only. Pages take RAM only once read, and while the view lives."""
        if not self._size:
            return np.zeros(0, self._dtype)
        if has_budget():  # Dirty pages count against the budget until they are synced.
            with naming_full_disk(_place()):
                os.fsync(self._file.fileno())
        pages = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(pages, self._dtype)


class SpilledLines:
    """A list of strings in a temporary file."""

    def __init__(self) -> None:
        with naming_full_disk(_place()):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.raw.close)

    def append(self, line: str) -> None:
        with naming_full_disk(_place()):
            self._file.write(json.dumps(line).encode() + b"\n")

    def __iter__(self) -> Iterator[str]:
        with naming_full_disk(_place()):
            self._file.seek(0)
        yield from map(json.loads, self._file)


def gathered(blocks: Iterable[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
    """Concatenates the blocks. Under a budget, a large result is spilled to a mapped file."""
    rest, first, size = iter(blocks), [np.zeros(0, dtype)], 0
    for block in rest:
        first.append(block)
        if (size := size + block.nbytes) > _LARGEST_IN_MEMORY and has_budget():
            on_disk = SpilledArray(dtype)
            while first:  # Each block is freed once it is written.
                on_disk.append(first.pop(0))
            for later in rest:
                on_disk.append(later)
            return on_disk.mapped()
    return np.concatenate(first, dtype=np.dtype(dtype).base, casting="unsafe")


def spilled(array: NDArray[Any]) -> NDArray[Any]:
    """Under a budget, spills a large finished array to a mapped file."""
    return gathered([array], array.dtype) if has_budget() else array


def slices(size: int, step: int | None = None) -> list[slice]:
    """Cuts a range into blocks."""
    step = step or BLOCK
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def is_spilling_fault(error: Exception) -> bool:
    return isinstance(error, OSError) and error.filename == _place()


def _place() -> str:
    return f"{tempfile.gettempdir()} (TMPDIR)"
