"""Finds and counts the n-grams of a text, by a merge sort on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END, SENTENCE_START
from chiasm.base.errors import InputError
from chiasm.base.progress import progress
from chiasm.base.spilling import SpilledArray
from chiasm.base.work import Workers, map_in_waves
from chiasm.text.encoded import Text

# An n-gram is named by a signed 32-bit number.
MAX_NGRAMS = 2**31 - 1

# As in `NGRAM`, an n-gram is named by its place in the array.
COUNTED = np.dtype([("word", "<i4"), ("context", "<i4"), ("suffix", "<i4"), ("count", "<i4")])

_SAMPLES_PER_PART = 256
# The number of the unigram <s>. Unigrams follow the empty n-gram, in the order of their words.
_START_UNIGRAM = 1 + SENTENCE_START

Ids = NDArray[np.int32]
Counted = NDArray[np.void]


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


class _Block(NamedTuple):
    """Whole sentences. The n-gram that ends at word p is named `names[which[p]]`."""

    words: Ids
    which: Ids
    names: Ids


class NgramCounts:
    """A text's n-grams on disk, sorted by order, context and word, and how often each occurs.

    Each order is found from the one before. The n-gram that ends at word p is the pair of the
    shorter one that ends at p - 1 and word p, so a sort key is two integers at any order.
    Each block of the text is sorted into a *run*, and then the runs are merged, a range of contexts
    at a time. Both steps take about `part_size` items, and read each item once.
    """

    def __init__(self, text: Text, order: int, part_size: int, threads: Workers) -> None:
        self.ngrams = SpilledArray(COUNTED)
        self.levels: list[Level] = []  # Indexed by order; the empty n-gram is order 0.
        self._part_size, self._threads = part_size, threads

        unigrams = np.zeros(len(text.vocabulary), COUNTED)
        unigrams["word"], unigrams["count"] = np.arange(len(unigrams)), text.counts()
        self._add_level([self._add(np.zeros(1, COUNTED))])
        self._add_level([self._add(unigrams)])
        self._words = [text.part(cut).words for cut in text.cuts(part_size)]
        names = unigrams["word"] + self.levels[1].start
        blocks: Iterator[_Block] = (_Block(words, words, names) for words in self._words)
        for _ in progress(range(2, order + 1), "Counting n-grams", unit="order"):
            blocks = self._count_next_order(blocks)

    def _count_next_order(self, blocks: Iterator[_Block]) -> Iterator[_Block]:
        entries = SpilledArray(COUNTED)  # The runs, end to end.
        which = SpilledArray(np.int32)  # For each word, its entry in its block's run.
        names = SpilledArray(np.int32)  # For each entry, its n-gram after the merge.
        sort = _bigram_run if len(self.levels) == 2 else _run
        runs, places = [], []
        for run, own in map_in_waves(sort, blocks, self._threads):
            runs.append(entries.append(run))
            places.append(which.append(own))

        bounds = self._bounds(entries, runs)
        ranges = (_joined(entries, *pair) for pair in pairwise(bounds))
        parts, firsts = [], []
        for ngrams, own in map_in_waves(_merged, ranges, self._threads):
            parts.append(self._add(ngrams))
            firsts.append(names.append(parts[-1].start + own).start)
        self._add_level([part for part in parts if part.stop > part.start])

        # `names` has a stretch for each range, and in that one for each run. The name 0 comes
        # last, for the words whose `which` is -1.
        sizes = np.diff(bounds, axis=0)
        ends = np.array(firsts)[:, None] + sizes.cumsum(axis=1)
        return (
            _Block(own, which.mapped()[place], np.pad(_joined(names, end - size, end), (0, 1)))
            for own, place, end, size in zip(self._words, places, ends.T, sizes.T, strict=True)
        )

    def _bounds(self, entries: SpilledArray, runs: Sequence[slice]) -> NDArray[np.int64]:
        """For each cut between ranges of contexts, where it falls in each run."""
        step = max(1, self._part_size // _SAMPLES_PER_PART)
        sample = np.concatenate([entries.mapped()["context"][run][::step].copy() for run in runs])
        inner = np.unique(np.sort(sample)[:: self._part_size // step][1:])
        cuts = [0, *inner, self.levels[-1].stop]
        return np.column_stack(
            [run.start + entries.mapped()["context"][run].searchsorted(cuts) for run in runs]
        )

    def _add(self, ngrams: Counted) -> slice:
        if (part := self.ngrams.append(ngrams)).stop > MAX_NGRAMS:
            raise InputError(
                f"The text has over {MAX_NGRAMS:,} different n-grams. Use less of it or a lower "
                "order, or give `train` a pruned model by --lm."
            )
        return part

    def _add_level(self, parts: list[slice]) -> None:
        start = self.levels[-1].stop if self.levels else 0
        self.levels.append(Level(start, parts[-1].stop if parts else start, parts))


def _run(block: _Block, before_sentence: int = 0) -> tuple[Counted, Ids]:
    """The block's n-grams of the next order, and which of them ends at each word, or else -1."""
    shorter = block.names[block.which]
    contexts = np.roll(shorter, 1)
    contexts[np.roll(block.words == SENTENCE_END, 1)] = before_sentence
    places = np.flatnonzero(contexts)
    each = np.column_stack([block.words, contexts, shorter, np.ones_like(shorter)])
    which = np.full(len(shorter), -1, np.int32)
    run, which[places] = _merged(each.astype(np.int32, copy=False).view(COUNTED)[places, 0])
    return run, which


def _bigram_run(block: _Block) -> tuple[Counted, Ids]:
    return _run(block, before_sentence=_START_UNIGRAM)


def _merged(entries: Counted) -> tuple[Counted, Ids]:
    """The different n-grams in order, with their summed counts, and which of them each entry is."""
    keys = entries.view("<i8")[::2]  # The context is the high half, and the word the low.
    different, which = np.unique(keys, return_inverse=True)
    ngrams = np.zeros(len(different), COUNTED)
    ngrams.view("<i8")[::2], ngrams["suffix"][which] = different, entries["suffix"]
    ngrams["count"] = np.bincount(which, entries["count"])
    return ngrams, which.astype(np.int32)


def _joined(array: SpilledArray, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Counted:
    whole = array.mapped()
    return np.concatenate([whole[start:end] for start, end in zip(starts, ends, strict=True)])
