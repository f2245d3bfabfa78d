"""Interpolated modified Kneser-Ney smoothing, with the same results as KenLM's lmplz.

The formulas are those of Heafield et al. (2013), "Scalable Modified Kneser-Ney Language Model
Estimation". With adjusted counts a and discounts D, for a word w after a context h,

    p(w | h) = (a(hw) - D(a(hw))) / a(h·) + backoff(h) p(w | h without its first word)

where backoff(h) is the mass that the discounts took from h, so every context sums to 1. The
recursion ends in the uniform distribution over all words but <s>, the unknown word included.
"""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import HIGHEST_ORDER, SENTENCE_START
from chiasm.base.errors import InputError, log
from chiasm.base.work import Workers, progress, thread_count
from chiasm.lm.counts import Counts
from chiasm.lm.ngrams import Ngrams
from chiasm.lm.spilling import map_in_waves
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text

# For counts of 0, 1, 2, and 3 or more.
_FALLBACK_DISCOUNTS = (0, 0.5, 1, 1.5)

# Memory, as measured: for the interpreter, for each word of text, and for each position of a part.
_BASE_BYTES, _WORD_BYTES, _POSITION_BYTES = 80 << 20, 16, 150
# Smaller parts mean more scans of the text, and larger ones sort more slowly.
_SMALLEST_PART, _LARGEST_PART = 1 << 16, 1 << 20


def estimate(text: Text, order: int = 4, *, threads: Workers = None) -> NgramTable:
    """A model of the text, ready to query or save."""
    return NgramTable.of(estimate_ngrams(text, order, threads=threads))


def estimate_ngrams(
    text: Text,
    order: int = 4,
    *,
    memory: int | None = None,
    threads: Workers = None,
    warn: bool = True,
) -> Ngrams:
    """Estimates into a temporary file, which is all that ARPA needs. `memory` is in bytes."""
    if not 1 <= order <= HIGHEST_ORDER:
        raise InputError(f"The order of a language model is 1 to {HIGHEST_ORDER}, not {order}.")
    if not len(text.words):
        raise InputError("The text for the language model is empty. Give one sentence a line.")
    # A shared vocabulary may hold words that this text lacks, and may grow later.
    text, local = text.compacted(), thread_count(threads)
    counts = Counts(text, order, _part_size(text, memory, local), threads)

    probabilities = np.full(1, 1 / (len(text.vocabulary) - 1), np.float32)
    sparse_orders = []
    for n in progress(range(1, order + 1), "Smoothing n-grams", unit="order"):
        adjusted = _adjusted_counts(counts, n)
        discounts = _discounts(adjusted)
        if discounts is None:
            sparse_orders.append(str(n))
            discounts = np.array(_FALLBACK_DISCOUNTS)
        probabilities = _interpolate(counts, n, adjusted, discounts, probabilities, local)
    if sparse_orders and warn:
        log.warning(
            "The text is too small or too repetitive to estimate Kneser-Ney discounts of order "
            f"{', '.join(sparse_orders)}. Using the fallback discounts 0.5, 1 and 1.5."
        )
    counts.ngrams.mapped()["log_prob"][SENTENCE_START + 1] = -99  # It is never predicted.
    return Ngrams(
        text.vocabulary, [len(level) for level in counts.levels[1:]], counts.ngrams.mapped
    )


def _adjusted_counts(counts: Counts, order: int) -> NDArray[np.int32]:
    """How many distinct words precede each n-gram, or else how often it occurs.

    None precede those of the highest order and those that start with <s>.
    """
    level = counts.levels[order]
    adjusted = np.zeros(len(level), np.int32)
    for longer in counts.levels[order + 1 : order + 2]:
        for part in longer.parts:
            np.add.at(adjusted, counts.ngrams.mapped()["suffix"][part] - level.start, np.int32(1))
    for part in level.parts:
        preceding = adjusted[level.within(part)]
        np.copyto(preceding, counts.occurrences.mapped()[part], where=preceding == 0)
    return adjusted


def _discounts(adjusted: NDArray[np.int32]) -> NDArray[np.float64] | None:
    """Chen and Goodman's estimates, if the counts of counts allow them."""
    k = np.arange(1, 4)
    seen = np.array([np.count_nonzero(adjusted == times) for times in range(1, 5)])
    if not seen[:3].all():
        return None
    discounts = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0, discounts) if (discounts > 0).all() else None


def _interpolate(
    counts: Counts,
    order: int,
    adjusted: NDArray[np.int32],
    discounts: NDArray[np.float64],
    lower: NDArray[np.float32],
    threads: int,
) -> NDArray[np.float32]:
    """Scores one order and its contexts. `lower` and the result are whole levels of p(w | h)."""
    level, below = counts.levels[order], counts.levels[order - 1]
    probabilities = np.empty(len(level), np.float32)

    def score(part: slice) -> None:
        ngrams, own = counts.ngrams.mapped(), level.within(part)
        first_context = ngrams["context"][part.start]
        context = ngrams["context"][part] - first_context
        discount = discounts[np.minimum(adjusted[own], 3)]
        total, taken = np.bincount(context, adjusted[own]), np.bincount(context, discount)
        shared = taken[context] * lower[ngrams["suffix"][part] - below.start]
        probabilities[own] = (adjusted[own] - discount + shared) / total[context]
        ngrams["log_prob"][part] = np.log10(probabilities[own], dtype=np.float64)
        used = np.flatnonzero(total)
        ngrams["backoff"][first_context + used] = np.log10(taken[used] / total[used])

    list(map_in_waves(score, level.parts, threads))
    return probabilities


def _part_size(text: Text, memory: int | None, threads: int) -> int:
    if memory is None:
        return _LARGEST_PART
    fixed = _BASE_BYTES + _WORD_BYTES * len(text.words)
    size = (memory - fixed) // (threads * _POSITION_BYTES)
    if size < _SMALLEST_PART:
        least = fixed + threads * _POSITION_BYTES * _SMALLEST_PART
        log.warning(f"Estimating this language model needs about {least >> 20} MB, above --memory.")
    return min(max(size, _SMALLEST_PART), _LARGEST_PART)
