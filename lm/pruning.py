"""Removes one text's n-grams from a finished model, whose training text may not be available."""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_START, Vocabulary
from chiasm.lm.ngrams import Ngrams
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text

Places = NDArray[np.intp]

# Keeps a backoff weight finite where the listed words have all the mass, up to rounding.
_LEAST_MASS = 1e-7


def without_ngrams_of(table: NgramTable, gone: Text, kept: Text) -> NgramTable:
    """The model without the n-grams that `gone` has and `kept` lacks, and so without such words.

    Backoff weights are found again as in Stolcke (1998), "Entropy-based Pruning of Backoff Language
    Models". Invariant: an n-gram stays if a longer one that stays starts or ends with it, since
    some other text must have that.
    """
    ngrams = table.ngrams.array().copy()
    suspects = _occurring(table, np.flatnonzero(ngrams["order"]), gone)
    stays = ngrams["order"] > 0
    stays[np.setdiff1d(suspects, _occurring(table, suspects, kept))] = False
    stays[: 1 + FIRST_WORD] = True  # The empty n-gram, and the reserved words.
    for order in range(table.order, 1, -1):
        longer = stays & (ngrams["order"] == order)
        stays[ngrams["context"][longer]] = stays[ngrams["suffix"][longer]] = True
    _renormalise(ngrams, stays)

    ids, words = np.cumsum(stays, dtype=np.int32) - 1, table.ngrams.vocabulary
    ngrams, vocabulary = ngrams[stays], Vocabulary()
    ngrams["word"][1:] = ids[ngrams["word"][1:] + 1] - 1
    ngrams["context"], ngrams["suffix"] = ids[ngrams["context"]], ids[ngrams["suffix"]]
    ngrams["followers"] = ngrams["extends_left"] = 0  # The table sets these.
    vocabulary.add_all([words[word] for word in range(FIRST_WORD, len(words)) if stays[word + 1]])
    counts = np.bincount(ngrams["order"], minlength=table.order + 1)[1:].tolist()
    return NgramTable.of(Ngrams(vocabulary, counts, lambda: ngrams)).like(table)


def _occurring(table: NgramTable, among: Places, text: Text) -> Places:
    """Filters `among` to the n-grams that occur in the text. It must include their contexts."""
    ngrams, vocabulary = table.ngrams.array(), table.ngrams.vocabulary
    text = Text(vocabulary, text.renumbered(vocabulary.find))
    is_used = text.counts() > 0
    is_used[SENTENCE_START] = True
    among = among[is_used[ngrams["word"][among]]]
    keys = ngrams["context"][among].astype(np.int64) << 32 | ngrams["word"][among]
    order = np.argsort(keys)
    keys, among, is_found = np.append(keys[order], -1), among[order], np.zeros(len(among), bool)
    for block in text.blocks():
        # No n-gram goes on from a sentence's end, so each walk stops there.
        words = np.insert(block.words, block.starts, SENTENCE_START)
        ends, contexts = np.arange(len(words) - 1), np.zeros(len(words) - 1, np.int64)
        while len(ends):
            sought = contexts << 32 | words[ends]
            is_listed = keys[at := keys[:-1].searchsorted(sought)] == sought
            is_found[at[is_listed]] = True
            ends, contexts = ends[is_listed] + 1, among[at[is_listed]].astype(np.int64)
    return np.compress(is_found, among)


def _renormalise(ngrams: NDArray[np.void], stays: NDArray[np.bool_]) -> None:
    """Recomputes the backoff weight of each context that has lost a word."""
    has_lost = np.zeros(len(ngrams), bool)
    has_lost[ngrams["context"][~stays & (ngrams["order"] > 1)]] = True
    own = ngrams[stays & has_lost[ngrams["context"]]]
    left, shorter = (
        np.maximum(
            1 - np.bincount(own["context"], 10.0**scores, len(ngrams))[has_lost], _LEAST_MASS
        )
        for scores in (
            own["log_prob"].astype(float),
            ngrams["log_prob"][own["suffix"]].astype(float),
        )
    )
    ngrams["backoff"][has_lost] = np.log10(left / shorter)
