"""Inside and outside passes over a forest, in any semiring (Goodman 1999, "Semiring Parsing")."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chiasm._native import node_levels

Values = NDArray[Any]


@dataclass(frozen=True)
class Semiring:
    """`plus` and `times` are NumPy ufuncs; `np.frompyfunc` makes one of any function."""

    plus: np.ufunc
    times: np.ufunc
    zero: Any
    one: Any


VITERBI = Semiring(np.maximum, np.add, -np.inf, 0.0)
LOG = Semiring(np.logaddexp, np.add, -np.inf, 0.0)
# Exact when the weights are Python integers.
COUNTING = Semiring(np.add, np.multiply, 0, 1)


class Passes:
    """Inside and outside, a level at a time. Invariant: an edge's tails lie below its head's level.

    The arrays of values have one more place than there are nodes, for the missing tail -1.
    """

    def __init__(self, starts: NDArray[np.int32], tails: NDArray[np.int32]) -> None:
        self._size, self._tails = len(starts) - 1, tails
        self.heads = np.repeat(np.arange(self._size), np.diff(starts))
        levels = node_levels(starts, tails)[self.heads]
        order = np.argsort(levels, kind="stable")
        bounds = np.cumsum([0, *np.bincount(levels)])
        self._levels = [order[start:end] for start, end in pairwise(bounds)]

    def inside(self, ring: Semiring, weights: Values) -> Values:
        """For each node, the sum over its derivations of the product of their edges' weights."""
        inside = self._filled(ring.one, weights)
        for edges in self._levels:
            heads, (left, right) = self.heads[edges], self._tails[edges].T
            products = ring.times(weights[edges], ring.times(inside[left], inside[right]))
            firsts = np.flatnonzero(np.diff(heads, prepend=-1))
            inside[heads[firsts]] = ring.plus.reduceat(products, firsts)
        return inside

    def outside(self, ring: Semiring, weights: Values, inside: Values) -> Values:
        """For each node, the same sum over the rest of a derivation of the goal around it."""
        outside = self._filled(ring.zero, weights)
        outside[self._size - 1] = ring.one
        for edges in reversed(self._levels):
            above = ring.times(outside[self.heads[edges]], weights[edges])
            left, right = self._tails[edges].T
            for tail, sibling in (left, right), (right, left):
                real = tail >= 0
                ring.plus.at(outside, tail[real], ring.times(above[real], inside[sibling[real]]))
        return outside

    def through_edges(self, ring: Semiring, weights: Values) -> Values:
        """For each edge, the sum over the goal's derivations, once for each time they use it."""
        inside = self.inside(ring, weights)
        above = ring.times(self.outside(ring, weights, inside)[self.heads], weights)
        left, right = self._tails.T
        through: Values = ring.times(above, ring.times(inside[left], inside[right]))
        return through

    def _filled(self, value: Any, like: Values) -> Values:
        values = np.empty(self._size + 1, like.dtype)
        values.fill(value)
        return values
