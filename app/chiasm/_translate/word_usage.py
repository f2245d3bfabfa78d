"""How a corpus translates one word, counted from its links."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from chiasm.base.errors import malformed_as
from chiasm.grammar.extract.index import Index

_SAMPLE = 100


class Usage(NamedTuple):
    """Counts over a sample of the word's occurrences. `linked` of them have a link."""

    seen: int
    linked: int
    translations: Counter[str]


def usage_of(word: str, indexes: Iterable[Index]) -> Usage:
    with malformed_as("The model's index is damaged. Train again."):
        found = [targets for index in indexes for targets in _linked_words(word, index)]
    translations = Counter(target for targets in found for target in targets)
    return Usage(len(found), sum(map(bool, found)), translations)


def _linked_words(word: str, index: Index) -> list[list[str]]:
    """The target words of each sampled occurrence. Occurrences adjoin in the suffix array."""
    names, arrays = index.rules.names, index.arrays
    if not (number := names.source_words.find(word)):
        return []
    suffixes, words = arrays["suffixes"], arrays["source_words"]
    first, last = (bisect_left(suffixes, n, key=words.item) for n in (number, number + 1))
    places = suffixes[first : last : (last - first) // _SAMPLE + 1]
    found: dict[int, list[str]] = {place: [] for place in places.tolist()}
    for place, target in index.links_from(places).tolist():
        found[place].append(names.target_words[arrays["target_words"].item(target)])
    return list(found.values())
