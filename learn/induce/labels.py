"""Induces labels for a text's spans, by clustering phrases by their contexts.

The mixture of Blunsom et al. (2010), "Models of Synchronous Grammar Induction for SMT", with
Dirichlet priors. Each phrase has a distribution over the labels, and each label one over the word
before and one over the word after. Most phrases occur once, so a longer phrase is known by the
classes of its first and last words, and a context by its class.
"""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, Mixture
from chiasm.base.errors import InputError
from chiasm.grammar.extract.labels import UNLABELLED, SpanLabels, label_names, spans_of
from chiasm.lm.classes import induce_classes
from chiasm.text.encoded import Text

MOST_INDUCED = 200

_CLASSES, _SAMPLE_WORDS, _SWEEPS = 100, 100_000, 60
_CONTEXTS = FIRST_WORD + _CLASSES
_PHRASES = _CONTEXTS * (_CONTEXTS + 1)
# A phrase has few labels, and a label few contexts.
_PRIOR = 0.1


def require_one_source_of_labels(trees: object, count: int | None) -> None:
    if count is not None and not (isinstance(count, int) and 1 <= count <= MOST_INDUCED):
        raise InputError(f"--labels is {count!r}. Give a whole number from 1 to {MOST_INDUCED}.")
    if trees and count:
        raise InputError("--labels induces the labels that --trees gives. Choose one.")


def induced_labels(text: Text, count: int, width: int, seed: int = 0) -> SpanLabels:
    """Each span gets its likeliest label, given its phrase and context. C1 is the commonest."""
    classes = induce_classes(text.select(text.even_sample(10 * _SAMPLE_WORDS)), _CLASSES)
    sample, rng = text.select(text.even_sample(_SAMPLE_WORDS)), np.random.default_rng(seed)
    # Short spans weigh more, as they do among the phrases of rules.
    spans = (_described(sample, classes, size)[1] for size in range(1, width + 1))
    edges = np.vstack([own[rng.random(len(own)) * size < 1] for size, own in enumerate(spans, 1)])
    mixture = Mixture(_PHRASES, _CONTEXTS, count, _PRIOR, _PRIOR)
    labels = mixture.sample(edges, _SWEEPS, int(rng.integers(1 << 32)))
    order = np.argsort(-np.bincount(labels, minlength=count), kind="stable")

    def counts(column: int, size: int) -> NDArray[np.float32]:
        found = np.bincount(edges[:, column] * count + labels, minlength=size * count)
        return (_PRIOR + found.reshape(size, count)[:, order]).astype(np.float32)

    phrases, before, after = counts(0, _PHRASES), counts(1, _CONTEXTS), counts(2, _CONTEXTS)
    before, after = before / before.sum(0), after / after.sum(0)

    def block(part: Text) -> NDArray[np.uint16]:
        table = np.zeros((len(part.words), width), np.uint16)
        for size in range(1, width + 1):
            starts, found = _described(part, classes, size)
            odds = phrases[found[:, 0]] * before[found[:, 1]] * after[found[:, 2]]
            table[starts, size - 1] = UNLABELLED + 1 + odds.argmax(1)
        return table

    names = label_names(f"C{number + 1}" for number in range(count))
    return SpanLabels.of(names, map(block, map(text.part, text.cuts(20_000))), width)


def _described(
    text: Text, classes: NDArray[np.int32], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The starts of the spans of this size, and a row for each: its phrase and its two contexts."""
    starts, own = spans_of(text, size), classes[text.words]
    last = 1 + own[starts + size - 1] if size > 1 else 0
    phrases = last * _CONTEXTS + own[starts]
    return starts, np.column_stack([phrases, own[starts - 1], own[starts + size]])
