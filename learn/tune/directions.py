"""The directions in which tuning may move the weights, and what a step in each costs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chiasm.decoder.features.faithfulness import FAITHFULNESS_WEIGHTS
from chiasm.learn.tune.pool import Pool, Vector
from chiasm.learn.tune.word_biases import letter_grams, word_of

# A feature that varies in fewer sentences has no direction of its own: too little bounds it.
_LEAST_VARYING, _LEAST_VARYING_WORD = 5, 2
# What a step in a word's own direction adds to its bias. One in a letter n-gram's adds 1.
_WORD_STEP = 2
# A word is in few sentences, so it could not pay the price of a dense feature.
_SPARSE_PRICE = 0.03


class _Direction(NamedTuple):
    kind: str
    name: str


class Directions:
    """A sparse matrix with a row for each of the pool's features and a column for each direction.

    A step in a dense feature's direction is one standard deviation of that feature.
    """

    def __init__(self, pool: Pool) -> None:
        rows, directions, values = zip(*_entries(pool), strict=True)
        columns = {direction: at for at, direction in enumerate(dict.fromkeys(directions))}
        self._rows, self._values = np.array(rows), np.array(values, np.float64)
        self._columns = np.array([columns[direction] for direction in directions])
        self.prices = np.array([1 if own.kind == "dense" else _SPARSE_PRICE for own in columns])

    def change(self, move: Vector) -> Vector:
        """What these steps add to each weight."""
        return np.bincount(self._rows, self._values * move[self._columns]).astype(np.float64)

    def slopes(self, gradient: Vector) -> Vector:
        """The slope in each direction, given that of each weight."""
        return np.bincount(self._columns, self._values * gradient[self._rows]).astype(np.float64)


def _entries(pool: Pool) -> Iterator[tuple[int, _Direction, float]]:
    least = min(_LEAST_VARYING, len(pool.candidates))
    for row, (name, varying) in enumerate(zip(pool.names, pool.varying.tolist(), strict=True)):
        if word := word_of(name):
            yield row, _Direction("word", word), _WORD_STEP * (varying >= _LEAST_VARYING_WORD)
            yield from ((row, _Direction("letters", gram), 1) for gram in letter_grams(word))
        else:
            # No metric sees what a lost negation or an invented name costs a reader.
            is_free = varying >= least and name not in FAITHFULNESS_WEIGHTS
            yield row, _Direction("dense", name), is_free / max(pool.spreads[row], 1e-6)
