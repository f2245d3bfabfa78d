"""Finds the sentences of a corpus that are most like a development set.

Moore and Lewis (2010), "Intelligent Selection of Language Model Training Data", here on character
trigrams, so that it tells spellings and dialects apart even where few whole words are shared.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from chiasm.text.encoded import Text, spellings


def select_in_domain(text: Text, wanted: Iterable[str], share: float) -> NDArray[np.bool_]:
    """Marks the sentences most like the `wanted` words, up to this share of the text's words."""
    ours, theirs = _trigram_counts(text.frequencies()), _trigram_counts(Counter(wanted))
    scale = ours.total() / max(theirs.total(), 1)
    odds = {
        trigram: np.log((scale * theirs[trigram] + 1) / (count + 1))
        for trigram, count in ours.items()
    }
    grams = list(map(_trigrams, spellings(text.vocabulary, first=0)))
    sums, sizes = (
        text.sums(np.array(values))
        for values in ([sum(odds.get(g, 0) for g in own) for own in grams], list(map(len, grams)))
    )
    order = np.argsort(-sums / sizes, kind="stable")
    chosen = np.zeros(len(text), np.bool_)
    chosen[order] = (
        np.cumsum(text.lengths[order]) - text.lengths[order] < share * text.lengths.sum()
    )
    return chosen


def _trigram_counts(words: Counter[str]) -> Counter[str]:
    counts = Counter[str]()
    for word, count in words.items():
        for trigram in _trigrams(word):
            counts[trigram] += count
    return counts


def _trigrams(word: str) -> list[str]:
    return [f" {word.lower()} "[at : at + 3] for at in range(len(word))]
