"""Which endings a vocabulary's words take in place of one another, as inflection makes them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

_SHORTEST_STEM = 3
# Two endings alternate if this share of the rarer one's stems take both. Chance gives fewer.
_LEAST_SHARE, _LEAST_STEMS = 0.08, 2


class Endings:
    def __init__(self, words: Iterable[str], longest: int) -> None:
        self._stems: dict[str, set[str]] = defaultdict(set)
        for word in words:
            for cut in range(max(len(word) - longest, _SHORTEST_STEM), len(word) + 1):
                self._stems[word[cut:]].add(word[:cut])
        self.alternate = cache(self._alternate)

    def _alternate(self, first: str, second: str) -> bool:
        fewer, more = sorted((self._stems.get(e, set()) for e in (first, second)), key=len)
        return len(fewer & more) >= max(_LEAST_STEMS, _LEAST_SHARE * len(fewer))
