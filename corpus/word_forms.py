"""Learns from a corpus's links which changes of a source word are inflections."""

from collections import defaultdict

import numpy as np

from chiasm.corpus.align.model import stem
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.text.endings import Alternations

# The commonest words show every alternation, so a large vocabulary need not be read whole.
_MOST_WORDS = 30_000


def learn_alternations(corpus: AlignedCorpus) -> Alternations:
    """A word's usual translations are those with at least half of its best Dice coefficient."""
    sources, targets, links = corpus.link_counts.to_arrays()
    counts = corpus.source.counts()
    dice, best = links / (counts[sources] + corpus.target.counts()[targets]), np.zeros(len(counts))
    np.maximum.at(best, sources, dice)
    best[np.argsort(-counts, kind="stable")[_MOST_WORDS:]] = np.inf
    is_usual, translations = dice >= best[sources] / 2, defaultdict[str, set[str]](set)
    for f, e in sorted(zip(sources[is_usual].tolist(), targets[is_usual].tolist(), strict=True)):
        if not any(map(str.isdigit, word := corpus.source.vocabulary[f])):
            translations[word.lower()].add(stem(corpus.target.vocabulary[e]))
    return Alternations.learn(translations)
