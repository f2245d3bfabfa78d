"""Progress bars."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(
    items: Iterable[T], task: str, total: int | None = None, unit: str = "line"
) -> Iterable[T]:
    """The items, with a bar on standard error if that is a terminal and the work takes a while."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, task, total, leave=False, unit=unit, delay=0.5)
