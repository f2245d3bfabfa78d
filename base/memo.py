"""A cache for functions that are mapped over every word of a text."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_ENTRIES = 1 << 16


def memoised(function: Callable[[K], V]) -> Callable[[K], V]:
    """A hit is twice as fast as with `lru_cache`, which keeps an order. A full cache is emptied."""

    class Memo(dict[K, V]):
        def __missing__(self, key: K) -> V:
            if len(self) >= _MOST_ENTRIES:
                self.clear()
            value = self[key] = function(key)
            return value

    return Memo().__getitem__
