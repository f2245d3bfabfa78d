"""Selects sentences of a corpus: those to hold out, and those most like a development set."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END
from chiasm.text.encoded import Text, spellings

_RUNS, _COMPARED_RUNS = 5, 50


def strangest_runs(text: Text, numbers: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """About `count` of these sentences, in the runs that share the fewest trigrams with others.

    New text is another book or project. A random line has neighbours in training that help it, so
    tuning on such lines trusts the corpus's phrases too much, and new text comes out short.
    """
    size = max(count // _RUNS, 1)
    runs = numbers[: len(numbers) // size * size].reshape(-1, size)
    runs = runs[np.unique(np.linspace(0, len(runs) - 1, _COMPARED_RUNS).round().astype(int))]
    trigrams = []
    for run in runs.tolist():
        words = [word for number in run for word in (*text.ids(number).tolist(), SENTENCE_END)]
        trigrams.append([*zip(words, words[1:], words[2:], strict=False)])
    spread = Counter(trigram for own in trigrams for trigram in set(own))
    # A list of words shares nothing either, and is no running text.
    least = np.median([*map(len, trigrams)]) / 2
    shared = (sum(spread[trigram] > 1 for trigram in own) for own in trigrams)
    shares = [
        n / len(own) if len(own) > least else 1 for n, own in zip(shared, trigrams, strict=True)
    ]
    return np.sort(runs[np.argsort(shares, kind="stable")[: count // size]], axis=None)


def select_in_domain(text: Text, wanted: Iterable[str], share: float) -> NDArray[np.bool_]:
    """Marks the sentences most like the `wanted` words, up to this share of the text's words.

    Moore and Lewis (2010), "Intelligent Selection of Language Model Training Data", here on
    character trigrams, so that it tells spellings and dialects apart where few words are shared.
    """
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
