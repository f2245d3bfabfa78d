"""A label for each span of a target text: SAMT's, from parse trees."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END, Vocabulary
from chiasm.base.arrays import Arrays
from chiasm.base.errors import InputError
from chiasm.base.spilling import gathered, slices
from chiasm.text.encoded import Text
from chiasm.text.sentence import Span

MOST_LABELS = 65_000
# The id of X, which a span has if it has no other label.
UNLABELLED = FIRST_WORD

# No grammar's syntax allows these in a label.
_SPELLINGS = {",": "COMMA", "[": "LSB", "]": "RSB", "|": "BAR"}
_UNSAFE = re.compile(r"[,\[\]|\s\0-\x1f]")


@dataclass(frozen=True)
class SpanLabels:
    """`table[i, n - 1]` is the id of the label of the `n` words from position `i` of a text."""

    names: Vocabulary
    table: NDArray[np.uint16]

    @classmethod
    def of(cls, names: Vocabulary, blocks: Iterable[NDArray[np.uint16]], width: int) -> Self:
        return cls(names, gathered(map(np.ravel, blocks), np.uint16).reshape(-1, width))

    def select(self, text: Text, chosen: NDArray[np.bool_]) -> Self:
        """The labels of `text.select(chosen)`."""
        rows = np.repeat(chosen, text.lengths + 1)
        blocks = (self.table[block][rows[block]] for block in slices(len(rows)))
        return self if chosen.all() else self.of(self.names, blocks, self.table.shape[1])

    def narrowed(self, width: int) -> Self:
        return replace(self, table=self.table[:, :width])

    def arrays(self) -> Arrays:
        """The layout of labels.hpp. Short spans weigh more in `label_shares`, as among phrases."""
        counts = np.ones(len(self.names))
        for block in slices(len(self.table)):
            for size, column in enumerate(self.table[block].T, 1):
                counts += np.bincount(column, minlength=len(counts)) / size**2
        return {
            "label_names": self.names.to_array(),
            "label_table": gathered((self.table[b].ravel() for b in slices(len(self.table))), "u2"),
            "label_shares": (counts / counts[FIRST_WORD:].sum()).astype(np.float32),
        }


def label_names(names: Iterable[str] = ()) -> Vocabulary:
    (vocabulary := Vocabulary()).add_all(["X", *names])
    return vocabulary


def spans_of(text: Text, size: int) -> NDArray[np.int64]:
    """Where the spans of this many words start."""
    ends = np.append(0, np.cumsum(text.words == SENTENCE_END))
    return np.flatnonzero(ends[size:] == ends[:-size])


def syntactic_labels(text: Text, trees: Iterable[Mapping[Span, str]], width: int) -> SpanLabels:
    """`trees` has the tag of each constituent of each sentence."""
    names, rest = label_names(), iter(trees)

    def block(part: Text) -> NDArray[np.uint16]:
        cells, ids = list[int](), list[int]()
        for start, tree in zip(part.starts[:-1].tolist(), rest, strict=False):
            labels = {span: own for span, own in samt_labels(tree) if span[1] - span[0] <= width}
            cells += ((start + i) * width + j - i - 1 for i, j in labels)
            ids += names.add_all([*labels.values()])
        if len(names) > MOST_LABELS:
            raise InputError(
                f"The trees' tags combine into over {MOST_LABELS:,} labels. Use coarser tags."
            )
        table = np.zeros((len(part.words), width), np.uint16)
        for size in range(1, width + 1):
            table[spans_of(part, size), size - 1] = UNLABELLED
        table.flat[cells] = ids
        return table

    labels = SpanLabels.of(names, map(block, text.blocks()), width)
    next(rest, None)  # The reader reports its faults at the end.
    return labels


def samt_labels(tree: Mapping[Span, str]) -> Iterator[tuple[Span, str]]:
    r"""The labels of a tree's spans. Of those for one span, the last is the right one.

    Zollmann and Venugopal (2006), "Syntax Augmented Machine Translation via Chart Parsing". A span
    is a constituent A; or else two, A+B, of which A is the longest; or else the smallest A that
    lacks a B on its right, A/B, or on its left, B\A.
    """
    tags = {span: _UNSAFE.sub(_spelled, tag) for span, tag in sorted(tree.items(), key=_size)}
    ends, starts = dict[int, list[int]](), dict[int, list[int]]()
    for i, j in tags:
        ends.setdefault(i, []).append(j)
        starts.setdefault(j, []).append(i)
    for (i, j), whole in reversed(tags.items()):
        yield from (((k, j), f"{tags[i, k]}\\{whole}") for k in ends[i] if k < j)
        yield from (((i, k), f"{whole}/{tags[k, j]}") for k in starts[j] if k > i)
    for (i, j), first in tags.items():
        yield from (((i, k), f"{first}+{tags[j, k]}") for k in ends.get(j, ()))
    yield from tags.items()


def _size(constituent: tuple[Span, str]) -> tuple[int, int]:
    (start, end), _ = constituent
    return end - start, start


def _spelled(unsafe: re.Match[str]) -> str:
    return _SPELLINGS.get(unsafe[0], "_")
