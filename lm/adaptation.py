"""Adapts a language model to new text without rewriting it, by a table of factors.

With the old model as a Dirichlet prior (Bacchiani and Roark 2003, "Unsupervised Language Model
Adaptation"), the new text's counts c give p'(w | h) = (c(hw) + a p(w | h)) / (c(h·) + a). That is
p(w | h) times a factor which, with the shorter context's factor in the prior, is

    r(w | h) = (c(hw) / p(w | h) + a r(w | h without its first word)) / (c(h·) + a)

For an unseen hw this is a backoff weight times a shorter n-gram's factor, so r fits the table of an
n-gram model, and the search adds its scores to the old model's. The product is not normalised.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END, SENTENCE_START, UNKNOWN, LanguageModel
from chiasm.lm.ngrams import NGRAM, Ngrams
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, spellings

ORDER = 4
# The prior a, in words of new text: for single words, and for each distinct word after a context.
WORD_PRIOR = 3000
# Below this, the words of a misaligned pair cost so little that they pad the output.
CONTEXT_PRIOR = 8
# The search charges a word that the old model lacks about this factor more, by LanguageModel_OOV.
UNKNOWN_PENALTY = 10


def factors(
    text: Text, models: Sequence[LanguageModel], frequency: Callable[[str], float] | None = None
) -> NgramTable:
    """Estimates the factors. `models` are the old model, and then the earlier tables of factors.

    `frequency` is a word's share of the old text. Kneser-Ney's unigrams count contexts instead,
    and would make the commonest words look commoner in any new text. A model of characters or pairs
    gets no `frequency`, and no penalty for its unknown units.
    """
    ngrams, occurrences, levels = _counted(text)
    scores = (_scores(model, text, ngrams, levels) for model in models)
    old, *adapted = (10 ** np.fromiter(own, np.float64) for own in scores)
    if frequency:
        # By word id: <unk>, <s>, </s>, and then the text's words.
        shares = [
            0,
            0,
            len(text) / max(len(text.words), 1),
            *map(frequency, spellings(text.vocabulary)),
        ]
        old[1 : 1 + len(shares)] = np.maximum(old[1 : 1 + len(shares)], shares)
        is_unknown = [models[0].word_id(word) == UNKNOWN for word in spellings(text.vocabulary)]
        old[np.array([False] * 3 + is_unknown)[ngrams["word"]]] /= UNKNOWN_PENALTY
    # An ARPA file may give the unknown word next to no probability.
    old = np.maximum(np.prod([old, *adapted], axis=0), 1e-12)

    factor = np.ones(len(ngrams))
    for order, own in enumerate(levels, 1):
        context, ngrams["order"][own] = ngrams["context"][own], order
        prior = WORD_PRIOR if order == 1 else CONTEXT_PRIOR * np.bincount(context)[context]
        total = _sum_by(context, occurrences[own]) + prior
        factor[own] = (occurrences[own] / old[own] + prior * factor[ngrams["suffix"][own]]) / total
        if order > 1:
            ngrams["backoff"][context] = np.log10(prior / total)
    ngrams["log_prob"] = np.log10(factor)
    sizes = [level.stop - level.start for level in levels]
    return NgramTable.of(Ngrams(text.vocabulary, sizes, lambda: ngrams))


def _counted(text: Text) -> tuple[NDArray[np.void], NDArray[np.int64], list[slice]]:
    """Counts in RAM, as new text is small. Returns the n-grams, counts and each order's slice."""
    size = len(text.vocabulary)
    words = np.insert(text.words, text.starts[:-1], SENTENCE_START).astype(np.int64)
    keys, counts = [np.append(0, np.arange(size))], [np.append(0, text.counts())]
    suffixes = [np.zeros(1 + size, np.int64)]
    # `names` has the n-gram of the last order that ends at each of `ends`.
    levels, ends, names = [slice(1, 1 + size)], np.arange(len(words)), words + 1
    for _ in range(1, ORDER):
        grows = np.flatnonzero(words[ends] != SENTENCE_END)
        ends, sought = ends[grows] + 1, names[grows] << 32 | words[ends[grows] + 1]
        found, first, which, count = np.unique(sought, True, True, True)
        keys.append(found)
        suffixes.append(names[grows[first] + 1])
        counts.append(count)
        levels.append(slice(start := levels[-1].stop, start + len(found)))
        names = start + which
    ngrams = np.zeros(levels[-1].stop, NGRAM)
    ngrams["context"], ngrams["word"] = np.divmod(np.concatenate(keys), 1 << 32)
    ngrams["suffix"] = np.concatenate(suffixes)
    return ngrams, np.concatenate(counts), levels


def _sum_by(groups: NDArray[np.int32], values: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.bincount(groups, values).astype(np.float64)[groups]


def _scores(
    model: LanguageModel, text: Text, ngrams: NDArray[np.void], levels: Sequence[slice]
) -> Iterator[float]:
    """For each n-gram, log10 of its last word's probability after the others."""
    spelt = map(model.word_id, spellings(text.vocabulary))
    words = [model.fragment(word) for word in (UNKNOWN, UNKNOWN, SENTENCE_END, *spelt)]
    words[SENTENCE_START] = 0.0, model.sentence_start()
    yield 0.0
    yield from (score for score, _ in words)
    states = [state for _, state in words]
    for below, level in pairwise(levels):
        contexts, states = states, []
        for context, word in ngrams[level][["context", "word"]].tolist():
            alone, state = words[word]
            change, state = model.join(contexts[context - below.start], state)
            states.append(state)
            yield alone + change
