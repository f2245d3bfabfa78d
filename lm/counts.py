"""Finds and counts the n-grams of a text."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END, SENTENCE_START
from chiasm.base.errors import InputError
from chiasm.base.work import Workers, progress
from chiasm.lm.ngrams import NGRAM
from chiasm.lm.spilling import SpilledArray, map_in_waves
from chiasm.text.encoded import Text

# An n-gram is named by a signed 32-bit number.
MAX_NGRAMS = 2**31 - 1

_SAMPLES_A_PART = 256


@dataclass(frozen=True)
class Level:
    """Where the n-grams of one order lie. Those with one context are in one part."""

    start: int
    stop: int
    parts: list[slice]

    def __len__(self) -> int:
        return self.stop - self.start

    def within(self, part: slice) -> slice:
        """A part's place in an array of this level alone."""
        return slice(part.start - self.start, part.stop - self.start)


class Counts:
    """A text's n-grams on disk, sorted by order, context and word, and how often each occurs.

    Each order is found from the one before. Invariant: `ending[p]` names the n-gram that ends at
    word p, or is 0 if that would start before the sentence's <s>. One order up, p's n-gram is the
    pair (`ending[p - 1]`, word p) and its suffix is `ending[p]`, so a sort key is two integers at
    any order. About `part_size` positions, a range of contexts, are sorted at a time.
    """

    def __init__(self, text: Text, order: int, part_size: int, threads: Workers) -> None:
        self.ngrams = SpilledArray(NGRAM)
        self.occurrences = SpilledArray(np.int32)
        self.levels: list[Level] = []  # Indexed by order; the empty n-gram is order 0.
        self._part_size, self._threads = part_size, threads

        self._add_level([self._add(np.zeros(1, NGRAM), np.zeros(1, np.int32))])
        self._count_words(text)
        ending = text.words + 1
        for _ in progress(range(2, order + 1), "Counting n-grams", unit="order"):
            self._count_next_order(text.words, ending)

    def _count_words(self, text: Text) -> None:
        unigrams = np.zeros(len(text.vocabulary), NGRAM)
        unigrams["word"], unigrams["order"] = np.arange(len(unigrams)), 1
        self._add_level([self._add(unigrams, text.counts())])

    def _count_next_order(self, words: NDArray[np.int32], ending: NDArray[np.int32]) -> None:
        order = len(self.levels)
        contexts = np.roll(ending, 1)
        contexts[np.roll(words == SENTENCE_END, 1)] = SENTENCE_START + 1 if order == 2 else 0

        def sort_part(
            bounds: tuple[int, int],
        ) -> tuple[NDArray[np.void], NDArray[np.intp], NDArray[np.intp]]:
            """The n-grams of these contexts, their positions, and which n-gram is at each."""
            positions = _positions_between(contexts, *bounds)
            keys = contexts[positions].astype(np.int64) << 32 | words[positions]
            keys, which = np.unique(keys, return_inverse=True)
            ngrams = np.zeros(len(keys), NGRAM)
            ngrams["context"], ngrams["word"] = keys >> 32, keys & 0xFFFFFFFF
            ngrams["suffix"][which] = ending[positions]
            ngrams["order"] = order
            return ngrams, positions, which

        parts = []
        ranges = self._context_ranges(contexts)
        for ngrams, positions, which in map_in_waves(sort_part, ranges, self._threads):
            if len(ngrams):
                parts.append(self._add(ngrams, np.bincount(which)))
                ending[positions] = parts[-1].start + which
        ending[contexts == 0] = 0
        self._add_level(parts)

    def _context_ranges(self, contexts: NDArray[np.int32]) -> list[tuple[int, int]]:
        step = max(1, self._part_size // _SAMPLES_A_PART)
        cuts = np.sort(contexts[::step])[:: self._part_size // step].tolist()
        return list(pairwise(sorted({1, *cuts[1:], self.levels[-1].stop} - {0})))

    def _add(self, ngrams: NDArray[np.void], occurrences: NDArray[np.integer]) -> slice:
        self.occurrences.append(occurrences)
        part = self.ngrams.append(ngrams)
        if part.stop > MAX_NGRAMS:
            raise InputError(
                f"The text has over {MAX_NGRAMS:,} different n-grams. Use less of it or a lower "
                "order, or give `train` a pruned model by --lm."
            )
        return part

    def _add_level(self, parts: list[slice]) -> None:
        start = self.levels[-1].stop if self.levels else 0
        self.levels.append(Level(start, parts[-1].stop if parts else start, parts))


def _positions_between(values: NDArray[np.int32], low: int, high: int) -> NDArray[np.intp]:
    # In blocks, so that no thread holds a mask as long as the text.
    size = 1 << 18
    blocks = ((start, values[start : start + size]) for start in range(0, len(values), size))
    return np.concatenate(
        [start + np.flatnonzero((low <= block) & (block < high)) for start, block in blocks]
    )
