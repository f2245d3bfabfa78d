"""Arrays on disk, for data that should not all be in memory at once."""

import mmap
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chiasm.base.output import filling
from chiasm.base.work import Workers, is_cluster, map_in_order, thread_count

T = TypeVar("T")
R = TypeVar("R")


class SpilledArray:
    """An array that grows in a nameless temporary file."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        # Closing the buffer would try again to write what a full disk has refused.
        weakref.finalize(self, self._file.raw.close)
        self._size = 0

    def append(self, items: NDArray[Any]) -> slice:
        """Returns where the items now lie."""
        with filling(f"{tempfile.gettempdir()} (TMPDIR)"):
            self._file.write(items.astype(self._dtype, copy=False).view(np.uint8).data)
            self._file.flush()
        self._size += len(items)
        return slice(self._size - len(items), self._size)

    def mapped(self) -> NDArray[Any]:
        """A writable view. Only pages read through it take memory, and only while it lives."""
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0), self._dtype)


def map_in_waves(work: Callable[[T], R], items: Sequence[T], workers: Workers) -> Iterator[R]:
    """`map` over threads that never run ahead: each holds one item's memory at most."""
    if is_cluster(workers):  # Its results wait in the workers' memory, or on their disks.
        yield from map_in_order(work, items, workers)
        return
    threads = thread_count(workers)
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(items), threads):
            yield from pool.map(work, items[start : start + threads])
