"""How a corpus translates one word, counted from its links."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from chiasm.grammar.extract.index import Index

_SAMPLE = 100


class Usage(NamedTuple):
    """Counts over a sample of the word's occurrences. `linked` of them have a link."""

    seen: int
    linked: int
    translations: Counter[str]


def usage_of(word: str, indexes: Iterable[Index]) -> Usage:
    found = [targets for index in indexes for targets in index.linked_words(word, _SAMPLE)]
    translations = Counter(target for targets in found for target in targets)
    return Usage(len(found), sum(map(bool, found)), translations)
