"""Finds the endings that alternate on the same stems in a vocabulary, as inflections do."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache

_SHORTEST_STEM = 3
# Two endings alternate if this share of the rarer one's stems take both. Chance gives fewer.
_LEAST_SHARE, _LEAST_STEMS = 0.08, 2


class Endings:
    def __init__(self, words: Iterable[str], longest: int) -> None:
        # Spelled backwards and sorted, the words with one ending are neighbours.
        self._backwards, self._longest = sorted(word[::-1] for word in words), longest
        self.alternate, self._stems = cache(self._alternate), cache(self._stems_before)

    def _alternate(self, first: str, second: str) -> bool:
        fewer, more = sorted(map(self._stems, (first, second)), key=len)
        return len(fewer & more) >= max(_LEAST_STEMS, _LEAST_SHARE * len(fewer))

    def _stems_before(self, ending: str) -> set[str]:
        if (size := len(ending)) > self._longest:
            return set()
        first, last = (bisect_left(self._backwards, ending[::-1] + e) for e in ("", "\U0010ffff"))
        return {w[size:] for w in self._backwards[first:last] if len(w) >= size + _SHORTEST_STEM}
