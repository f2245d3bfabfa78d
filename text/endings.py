"""Finds the affixes that alternate on the same stems in a vocabulary, as inflections do."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations
from typing import Self

_SHORTEST_STEM = 3
# Two endings alternate if this share of the rarer one's stems take both. Chance gives fewer.
_LEAST_SHARE, _LEAST_STEMS = 0.08, 2
_LONGEST_AFFIX = 4
# The share of an alternation's pairs of words that must translate alike, with some unseen pairs.
_ENDING_SHARE, _PREFIX_SHARE, _PRIOR = 0.3, 0.2, 3
# With fewer stems than this share of the commonest alternation's, an affix is part of a compound.
_PRODUCTIVE_SHARE = 0.04


class Endings:
    def __init__(self, words: Iterable[str], longest: int) -> None:
        # Spelled backwards and sorted, the words with one ending are neighbours.
        self._backwards, self._longest = sorted(word[::-1] for word in words), longest
        self.alternate, self._stems = (
            lru_cache(1 << 14)(self._alternate),
            lru_cache(1 << 12)(self._stems_before),
        )

    def _alternate(self, first: str, second: str) -> bool:
        fewer, more = sorted(map(self._stems, (first, second)), key=len)
        return len(fewer & more) >= max(_LEAST_STEMS, _LEAST_SHARE * len(fewer))

    def _stems_before(self, ending: str) -> set[str]:
        if (size := len(ending)) > self._longest:
            return set()
        first, last = (bisect_left(self._backwards, ending[::-1] + e) for e in ("", "\U0010ffff"))
        return {w[size:] for w in self._backwards[first:last] if len(w) >= size + _SHORTEST_STEM}


@dataclass(frozen=True)
class Alternations:
    """The changes of an ending or a prefix that mostly leave a word's translation alike.

    Spelling alone would take `car` for a form of `care`, and `unable` for one of `able`. Each
    affix has the others that may replace it. Prefixes are spelled backwards.
    """

    endings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    prefixes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def learn(cls, translations: Mapping[str, Set[str]]) -> Self:
        """`translations` has the stems of each lower-case word's usual translations."""
        backwards = {word[::-1]: stems for word, stems in translations.items()}
        kinds = _alike(translations, _ENDING_SHARE), _alike(backwards, _PREFIX_SHARE)
        most = max((count for alike in kinds for count in alike.values()), default=0)
        least = max(_LEAST_STEMS, _PRODUCTIVE_SHARE * most)
        return cls(*(_by_affix(alike, least) for alike in kinds))

    def forms(self, word: str) -> list[str]:
        """What may be other forms of a lower-case word, the nearest first. Most are no words."""
        backwards = _respelled(word[::-1], self.prefixes)
        return [*_respelled(word, self.endings), *(other[::-1] for other in backwards)]


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    shortest = max(_SHORTEST_STEM, len(word) - _LONGEST_AFFIX)
    return ((word[:at], word[at:]) for at in range(len(word), shortest - 1, -1))


def _respelled(word: str, endings: Mapping[str, Sequence[str]]) -> Iterator[str]:
    return (stem + other for stem, ending in _cuts(word) for other in endings.get(ending, ()))


def _alike(translations: Mapping[str, Set[str]], share: float) -> Counter[tuple[str, str]]:
    """For two endings, the stems that translate alike with both, if they make up this share."""
    by_stem = defaultdict[str, list[str]](list)
    for word in translations:
        for stem, ending in _cuts(word):
            by_stem[stem].append(ending)

    def pairs() -> Iterator[tuple[str, tuple[str, str]]]:
        """Endings that start alike count under a longer stem."""
        for stem, own in by_stem.items():
            yield from ((stem, (a, b)) for a, b in permutations(own, 2) if a[:1] != b[:1])

    alike = Counter(
        (a, b) for stem, (a, b) in pairs() if translations[stem + a] & translations[stem + b]
    )
    seen = Counter(pair for _, pair in pairs() if pair in alike)
    return Counter({pair: n for pair, n in alike.items() if n >= share * (seen[pair] + _PRIOR)})


def _by_affix(alike: Counter[tuple[str, str]], least: float) -> dict[str, list[str]]:
    found = dict[str, list[str]]()
    for (first, second), count in alike.most_common():
        if count >= least:
            found.setdefault(first, []).append(second)
    return found
