"""Sparse features that teach a model the words and spellings of the development set.

Each target word has a *bias*, and the search's feature is the sum of its words'. To tuning, each
bias is the weight of a feature that counts the word (Chiang, Knight and Wang 2009, "11,001 New
Features for Statistical Machine Translation"). Words that share letters move together, so a rare
word learns from others with its stem or its ending.
"""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from chiasm._native import WORD_BIAS
from chiasm.learn.tune.pool import Candidates

# A feature's own name has no space, so these cannot clash with one.
_PREFIX = f"{WORD_BIAS} "
_GRAM = 3
_DECIMALS = 4


def starting_weights(words: Iterable[str]) -> dict[str, float]:
    return {WORD_BIAS: 1.0} | {_PREFIX + word: 0.0 for word in words}


def word_of(name: str) -> str | None:
    """The word that this feature counts, if it counts one."""
    return name.removeprefix(_PREFIX) if name.startswith(_PREFIX) else None


def separated(weights: Mapping[str, float]) -> tuple[dict[str, float], dict[str, float]]:
    """The weights of the search's features, and each word's bias."""
    biases = {word: round(w, _DECIMALS) for name, w in weights.items() if (word := word_of(name))}
    return {name: weight for name, weight in weights.items() if not word_of(name)}, biases


def with_word_counts(
    candidates: Candidates, translations: Sequence[Sequence[str]], biased: Container[str]
) -> Candidates:
    """Puts a count of each word in place of the sum of their biases."""
    counts = [Counter(words) for words in translations]
    words = sorted(word for word in set().union(*counts) if word in biased)
    kept = [at for at, name in enumerate(candidates.names) if name != WORD_BIAS]
    names = [candidates.names[at] for at in kept] + [_PREFIX + word for word in words]
    columns = np.array([[own[word] for word in words] for own in counts])
    features = np.hstack([candidates.features[:, kept], columns])
    return Candidates(names, features, candidates.statistics)


def letter_grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[at : at + _GRAM] for at in range(len(padded) - _GRAM + 1)]
