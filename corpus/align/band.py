"""The part of a grid of sentence boundaries that alignment searches. It keeps the time linear."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

# How far the band may reach to each side of the line between two anchors.
REACH = 60


@dataclass(frozen=True)
class Band:
    """Row i has the columns from `firsts[i]` up to `ends[i]`. Neither falls from row to row."""

    firsts: Ints
    ends: Ints

    @classmethod
    def through(cls, anchors: Ints, rows: int, margin: int) -> Self:
        """The first `rows` rows round rising anchors, which start at (0, 0).

        It is wider where the anchors are far apart. Its last cell lies on their line.
        """
        at, (xs, ys) = np.arange(rows), anchors.T
        steps = np.diff(anchors, axis=0).max(axis=1)
        widths = np.minimum(margin + steps[xs[1:].searchsorted(at)], REACH)
        last = ys[-1] if rows > xs[-1] else int(np.interp(rows - 1, xs, ys))
        firsts = np.interp(at - 1, xs, ys, left=0).astype(np.int64) - widths
        ends = np.interp(at + 1, xs, ys).astype(np.int64) + widths + 1
        firsts = np.minimum.accumulate(firsts[::-1])[::-1].clip(0, last)
        return cls(firsts, np.maximum.accumulate(ends).clip(1, last + 1))

    @cached_property
    def starts(self) -> Ints:
        return np.append(0, np.cumsum(self.ends - self.firsts))

    @cached_property
    def rows(self) -> Ints:
        """Each cell's."""
        return np.repeat(np.arange(len(self.firsts)), self.ends - self.firsts)

    @cached_property
    def columns(self) -> Ints:
        shifts: Ints = (self.firsts - self.starts[:-1])[self.rows]
        return np.arange(len(shifts)) + shifts

    def cells(self, rows: Ints, columns: Ints) -> Ints:
        cells: Ints = (self.starts[:-1] - self.firsts)[rows] + columns
        return cells

    def transposed(self) -> Self:
        at = np.arange(self.ends[-1])
        return type(self)(
            self.ends.searchsorted(at, "right"), self.firsts.searchsorted(at, "right")
        )


def longest_chain(points: Ints) -> Ints:
    """The most points that rise in both coordinates, by patience sorting (Fredman 1975).

    Invariant: `tops[k]` is the least second coordinate that ends a chain of k + 1 points.
    """
    points = points[np.lexsort((-points[:, 1], points[:, 0]))]
    tops, lengths = list[int](), []
    for y in points[:, 1].tolist():
        lengths.append(length := bisect_left(tops, y))
        tops[length : length + 1] = [y]
    chain = list[int]()
    for at in reversed(range(len(points))):
        chain += [at] * (lengths[at] == len(tops) - 1 - len(chain))
    return points[chain[::-1]]
