"""Interpolated modified Kneser-Ney smoothing, with the same results as KenLM's lmplz.

The formulas are those of Heafield et al. (2013), "Scalable Modified Kneser-Ney Language Model
Estimation". With adjusted counts a and discounts D, for a word w after a context h,

    p(w | h) = (a(hw) - D(a(hw))) / a(h·) + backoff(h) p(w | h without its first word)

where backoff(h) is the mass that the discounts took from h, so every context sums to 1. The
recursion ends in the uniform distribution over all words but <s>, the unknown word included.
A pruned n-gram's discount is its whole count.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm._native import HIGHEST_ORDER, SENTENCE_START
from chiasm.base.errors import InputError, log
from chiasm.base.progress import progress
from chiasm.base.spilling import SpilledArray, budget_bytes, budget_share
from chiasm.base.work import Workers, map_in_waves, thread_count
from chiasm.lm.counts import Counted, NgramCounts
from chiasm.lm.ngrams import NGRAM, Ngrams
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text

# For counts of 0, 1, 2, and 3 or more.
_FALLBACK_DISCOUNTS = (0, 0.5, 1, 1.5)

# RAM, as measured: for the interpreter, for each word of text, and for each position of a part.
_BASE_BYTES, _WORD_BYTES, _POSITION_BYTES = 80 << 20, 16, 150
# Smaller parts mean more pieces to merge, and larger ones sort more slowly.
_SMALLEST_PART, _LARGEST_PART = 1 << 16, 1 << 20


def estimate(
    text: Text, order: int = 4, *, threads: Workers = None, prunes: bool = False
) -> NgramTable:
    """Estimates a table for a translation model, without the warning about fallback discounts."""
    return NgramTable.of(estimate_ngrams(text, order, threads=threads, warn=False, prunes=prunes))


def estimate_ngrams(
    text: Text,
    order: int = 4,
    *,
    budget: int | None = None,
    threads: Workers = None,
    warn: bool = True,
    prunes: bool = False,
) -> Ngrams:
    """Estimates into a temporary file, which is all that ARPA needs. `budget` is in bytes.

    `prunes` drops the n-grams of two words or more that occur once.
    """
    if not 1 <= order <= HIGHEST_ORDER:
        raise InputError(f"The order of a language model is 1 to {HIGHEST_ORDER}, not {order}.")
    if not len(text.words):
        raise InputError("The text for the language model is empty. Give one sentence a line.")
    # A shared vocabulary may hold words that this text lacks, and may grow later.
    text, local = text.compacted(), thread_count(threads)
    counts = NgramCounts(text, order, _part_size(text, budget, local), threads)
    model = _Smoother(counts, prunes, local)
    for n in progress(range(1, order + 1), "Smoothing n-grams", unit="order"):
        model.add_order(n)
    if model.sparse_orders and warn:
        log.warning(
            "The text is too small or too repetitive to estimate Kneser-Ney discounts of order "
            f"{', '.join(map(str, model.sparse_orders))}. Using the fallback discounts 0.5, 1 "
            "and 1.5."
        )
    model.write(order, None)
    return Ngrams(text.vocabulary, model.sizes[1:], model.ngrams.mapped)


@dataclass
class _Smoother:
    """Smooths an order at a time. Each is written once scoring the next has given its backoffs."""

    counts: NgramCounts
    prunes: bool
    threads: int

    def __post_init__(self) -> None:
        self.ngrams, self.sizes, self.sparse_orders = SpilledArray(NGRAM), list[int](), list[int]()
        # p(w | h) for the last order scored, and the new ids of the last order written.
        self._probabilities = np.full(1, 1 / (len(self.counts.levels[1]) - 1), np.float32)
        self._names = np.zeros(1, np.int32)

    def add_order(self, order: int) -> None:
        adjusted = _adjusted_counts(self.counts, order)
        if (discounts := _discounts(adjusted)) is None:
            self.sparse_orders.append(order)
            discounts = np.array(_FALLBACK_DISCOUNTS)
        level, below = self.counts.levels[order], self.counts.levels[order - 1]
        probabilities, backoffs = np.empty(len(level), np.float32), np.zeros(len(below), np.float32)

        def score(part: slice) -> None:
            ngrams, own = self.counts.ngrams.mapped()[part], level.within(part)
            first, count = ngrams["context"][0], adjusted[own]
            context = ngrams["context"] - first
            discount = np.where(self._kept(ngrams, order), discounts[np.minimum(count, 3)], count)
            total, taken = np.bincount(context, count), np.bincount(context, discount)
            shared = taken[context] * self._probabilities[ngrams["suffix"] - below.start]
            probabilities[own] = (count - discount + shared) / total[context]
            used = np.flatnonzero(total)
            backoffs[first - below.start + used] = np.log10(taken[used] / total[used])

        list(map_in_waves(score, level.parts, self.threads))
        self.write(order - 1, backoffs)
        self._probabilities = probabilities

    def write(self, order: int, backoffs: NDArray[np.float32] | None) -> None:
        """Writes an order. Pruning keeps an n-gram's context and suffix, which are as frequent."""
        level, below = self.counts.levels[order], self.counts.levels[max(order - 1, 0)]
        names, first = np.zeros(len(level), np.int32), sum(self.sizes)
        written = slice(first, first)
        for part in level.parts:
            counted = self.counts.ngrams.mapped()[part]
            own = level.within(part).start + (kept := np.flatnonzero(self._kept(counted, order)))
            ngrams, counted = np.zeros(len(kept), NGRAM), counted[kept]
            ngrams["word"], ngrams["order"] = counted["word"], order
            for link in "context", "suffix":
                ngrams[link] = self._names[counted[link] - below.start]
            ngrams["log_prob"] = (
                np.log10(self._probabilities[own], dtype=np.float64) if order else 0
            )
            ngrams["backoff"] = 0 if backoffs is None else backoffs[own]
            if order == 1:
                ngrams["log_prob"][SENTENCE_START] = -99  # It is never predicted.
            written = self.ngrams.append(ngrams)
            names[own] = np.arange(written.start, written.stop)
        self.sizes.append(written.stop - first)
        self._names = names

    def _kept(self, ngrams: Counted, order: int) -> NDArray[np.bool_]:
        least = 2 if self.prunes and order > 1 else 0
        return np.asarray(ngrams["count"] >= least)


def _adjusted_counts(counts: NgramCounts, order: int) -> NDArray[np.int32]:
    """Kneser-Ney's adjusted counts: how many distinct words precede each n-gram.

    The n-grams of the highest order and those that start with <s> keep their raw counts.
    """
    level = counts.levels[order]
    adjusted = np.zeros(len(level), np.int32)
    for longer in counts.levels[order + 1 : order + 2]:
        for part in longer.parts:
            np.add.at(adjusted, counts.ngrams.mapped()["suffix"][part] - level.start, np.int32(1))
    for part in level.parts:
        preceding = adjusted[level.within(part)]
        np.copyto(preceding, counts.ngrams.mapped()["count"][part], where=preceding == 0)
    return adjusted


def _discounts(adjusted: NDArray[np.int32]) -> NDArray[np.float64] | None:
    """Chen and Goodman's estimates, if the counts of counts allow them."""
    k = np.arange(1, 4)
    seen = np.array([np.count_nonzero(adjusted == times) for times in range(1, 5)])
    if not seen[:3].all():
        return None
    discounts = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0, discounts) if (discounts > 0).all() else None


def _part_size(text: Text, budget: int | None, threads: int) -> int:
    """Parts take what `budget` leaves, or else a fifth of the budget of a whole training run."""
    each = threads * _POSITION_BYTES
    if budget is None:
        return budget_share(5, each * _LARGEST_PART) // each
    fixed = _BASE_BYTES + _WORD_BYTES * len(text.words)
    if (size := (budget_bytes(budget) - fixed) // each) < _SMALLEST_PART:
        least = fixed + each * _SMALLEST_PART
        log.warning(f"Estimating this language model needs about {least >> 20} MB, above --memory.")
    return min(max(size, _SMALLEST_PART), _LARGEST_PART)
