"""What each network predicts, and from which words of a linked sentence pair.

Devlin et al. (2014), "Fast and Robust Neural Network Joint Models for Statistical Machine
Translation". The same code reads the training corpus and a list of translations.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chiasm import _native
from chiasm._native import SENTENCE_END, SENTENCE_START
from chiasm.learn.neural.network import Examples, Ids

_HISTORY = 3
_WINDOW_RADIUS = 3


@dataclass(frozen=True)
class Pairs:
    """Sentences end to end, each followed by SENTENCE_END, and links between their positions."""

    source: Ids
    target: Ids
    links: Ids

    def swapped(self) -> "Pairs":
        return Pairs(self.target, self.source, self.links[:, ::-1])

    def affiliations(self) -> Ids:
        """For each target position, the middle one of its links, or else that of the next word."""
        return _native.affiliations(self.source, self.target, self.links.ravel())


def windows(words: Ids, first: int, last: int) -> Ids:
    """For each position, the words at these offsets from it, and markers beyond its sentence."""
    return _native.windows(words, first, last).reshape(len(words), -1)


def sums_by_sentence(words: Ids, values: ArrayLike) -> NDArray[np.float64]:
    ends = words == SENTENCE_END
    return np.bincount(ends.cumsum() - ends, values).astype(np.float64)


def _forward(pairs: Pairs) -> Examples:
    """Predicts each target word from those before it and the source words around its link."""
    around = windows(pairs.source, -_WINDOW_RADIUS, _WINDOW_RADIUS)[pairs.affiliations()]
    # Even and odd ids give the two sides different vectors.
    contexts = np.hstack([2 * windows(pairs.target, -_HISTORY, -1), 2 * around + 1])
    return Examples(contexts, pairs.target)


def _backward(pairs: Pairs) -> Examples:
    """Predicts as `_forward` does, but from right to left."""
    source, target = _native.mirror(pairs.source), _native.mirror(pairs.target)
    links = np.column_stack([source[pairs.links[:, 0]], target[pairs.links[:, 1]]])
    return _forward(Pairs(pairs.source[source], pairs.target[target], links))


def _inverse(pairs: Pairs) -> Examples:
    """Predicts each source word from the translation, which exposes a dropped word."""
    return _forward(pairs.swapped())


def _lexical(pairs: Pairs) -> Examples:
    """Predicts each source word's translation (SENTENCE_START for none) from the source alone."""
    is_linked = np.bincount(pairs.links[:, 0], minlength=len(pairs.source)) > 0
    words = np.where(is_linked, pairs.target[pairs.swapped().affiliations()], SENTENCE_START)
    return Examples(windows(pairs.source, -_WINDOW_RADIUS, _WINDOW_RADIUS), words)


@dataclass(frozen=True)
class View:
    examples: Callable[[Pairs], Examples]
    # Whether there is an example for each source position, or for each target position.
    by_source: bool

    def totals(self, pairs: Pairs, scores: NDArray[np.float32]) -> NDArray[np.float64]:
        """For each pair, the sum of its examples' scores."""
        return sums_by_sentence(pairs.source if self.by_source else pairs.target, scores)


VIEWS = {
    "NeuralForward": View(_forward, by_source=False),
    "NeuralBackward": View(_backward, by_source=False),
    "NeuralInverse": View(_inverse, by_source=True),
    "NeuralLexical": View(_lexical, by_source=True),
}
