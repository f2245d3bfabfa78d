"""How a corpus translates one word, counted from its links."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from chiasm.grammar.extract.index import Index

_SAMPLE, _GRAM, _LEAST_LIKENESS = 100, 3, 0.5


class Usage(NamedTuple):
    """Counts over a sample of the word's occurrences. `linked` of them have a link."""

    seen: int
    linked: int
    translations: Counter[str]


def usage_of(word: str, indexes: Iterable[Index]) -> Usage:
    found = [targets for index in indexes for targets in index.linked_words(word, _SAMPLE)]
    translations = Counter(target for targets in found for target in targets)
    return Usage(len(found), sum(map(bool, found)), translations)


@lru_cache(20_000)
def letter_grams(word: str) -> frozenset[str]:
    """A word shares most of these with its other forms and its compounds."""
    return frozenset(word[at : at + _GRAM].lower() for at in range(max(len(word) - _GRAM + 1, 1)))


def likeness(word: str, other: str) -> float:
    """The share of the word's letters that the other has, or 0 if it cannot be a form of it."""
    share = len(letter_grams(word) & letter_grams(other)) / len(letter_grams(word))
    return share if share >= _LEAST_LIKENESS else 0
