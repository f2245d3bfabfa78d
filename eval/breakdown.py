"""Breaks a test set down by sentence length, and counts unknown and copied words."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

_GROUPS = 6


@dataclass(frozen=True)
class LengthGroup:
    shortest: int
    longest: int
    sentences: NDArray[np.int64]


@dataclass(frozen=True)
class WordRate:
    """The counts of some kind of word, such as unknown words, among `total` tokens."""

    counts: Counter[str]
    total: int

    @property
    def rate(self) -> float:
        return self.counts.total() / self.total if self.total else 0.0


def length_groups(lengths: Sequence[int]) -> list[LengthGroup]:
    """Buckets sentences by quantiles of length, which suits short and long texts alike."""
    sizes = np.array(lengths)
    limits = np.quantile(sizes, np.arange(1, _GROUPS) / _GROUPS, method="lower")
    groups = np.searchsorted(limits, sizes)
    members = (np.flatnonzero(groups == group) for group in np.unique(groups))
    return [LengthGroup(int(sizes[m].min()), int(sizes[m].max()), m) for m in members]


def unknown_words(sentences: Iterable[Sequence[str]], knows: Callable[[str], bool]) -> WordRate:
    counts = Counter(word for sentence in sentences for word in sentence)
    return WordRate(Counter({w: n for w, n in counts.items() if not knows(w)}), counts.total())


def copied_words(
    outputs: Sequence[Sequence[str]], sources: Sequence[str], vocabulary: Container[str]
) -> WordRate:
    """Output words that stand in their source line and are not in the target `vocabulary`."""
    copied = Counter(
        word
        for output, source in zip(outputs, sources, strict=True)
        for word in output
        if word not in vocabulary and _stands_in(word, source)
    )
    return WordRate(copied, sum(map(len, outputs)))


def _stands_in(word: str, line: str) -> bool:
    """Whether the line has the word. Only cased letters extend a word: Chinese has no spaces."""
    edged = rf"(?<!\p{{Cased}}){regex.escape(word)}(?!\p{{Cased}})"
    return word in line and any(map(str.isalpha, word)) and bool(regex.search(edged, line))
