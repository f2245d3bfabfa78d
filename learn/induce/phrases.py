"""The phrase pairs that the derivations use, and the word links that follow from them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END, AlignmentModel
from chiasm.corpus.align.aligner import link_pairs
from chiasm.corpus.links import Link
from chiasm.learn.induce.space import Space
from chiasm.text.encoded import Text

Words = tuple[int, ...]

# A leaf with a lower expected count is ignored, since EM gives every leaf some probability.
_LEAST_USE = 0.02
# A half, with room for rounding.
_MAJORITY = 0.5001
# A phrase pair seen this often, whose words are never paired alone, is non-compositional.
_UNIT_COUNT = 5


@dataclass(frozen=True)
class Phrase:
    source: Words
    target: Words
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Usage:
    """Where phrase pairs are used. Occurrence n is of `phrases[numbers[n]]`, in pair `pairs[n]`.

    It starts at the positions `corners[n]`, and is in `shares[n]` of that pair's derivations.
    """

    phrases: dict[int, Phrase]
    numbers: NDArray[np.int32]
    pairs: NDArray[np.int64]
    corners: NDArray[np.int64]
    shares: NDArray[np.float32]

    @classmethod
    def of(cls, space: Space, uses: NDArray[np.float32], threads: int | None) -> Self:
        leaves = np.flatnonzero(uses >= _LEAST_USE)
        numbers, (pairs, bispans) = space.leaf_phrases[leaves], space.locate(leaves)
        distinct, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
        source = _excerpts(space.source, pairs[firsts], bispans[firsts, :2])
        target = _excerpts(space.target, pairs[firsts], bispans[firsts, 2:])
        counts = np.bincount(places, uses[leaves]).tolist()
        phrases = _linked(source, target, counts, space.aligner, threads)
        by_number = dict(zip(distinct.tolist(), phrases, strict=True))
        return cls(by_number, numbers, pairs, bispans[:, ::2], uses[leaves])

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        kept = chosen[self.pairs]
        pairs = (np.cumsum(chosen) - 1)[self.pairs[kept]]
        return type(self)(
            self.phrases, self.numbers[kept], pairs, self.corners[kept], self.shares[kept]
        )

    def spread(self, chosen: NDArray[np.bool_]) -> Self:
        """Undoes `select`, as for `Links`."""
        return replace(self, pairs=np.flatnonzero(chosen)[self.pairs])

    def counts(self) -> dict[int, float]:
        sums = np.bincount(self.numbers, self.shares)
        return {number: float(sums[number]) for number in np.flatnonzero(sums).tolist()}

    def links(self, size: int) -> list[list[Link]]:
        """For each of `size` pairs, the links that are in more than half of its derivations."""
        shares: list[dict[Link, float]] = [defaultdict(float) for _ in range(size)]
        places = np.column_stack([self.pairs, self.numbers, self.corners]).tolist()
        for (pair, number, row, column), share in zip(places, self.shares.tolist(), strict=True):
            for i, j in self.phrases[number].links:
                shares[pair][row + i, column + j] += share
        return [[link for link in pair if pair[link] > _MAJORITY] for pair in shares]


def _linked(
    source: Text, target: Text, counts: list[float], aligner: AlignmentModel, threads: int | None
) -> list[Phrase]:
    """Aligns the words inside each phrase pair. In a non-compositional one, all are linked."""
    both = (source.lengths > 0) & (target.lengths > 0)
    inner = link_pairs(aligner, source.select(both), target.select(both), threads=threads)
    inner = inner.spread(both)
    sides = list(zip(_tuples(source), _tuples(target), strict=True))
    common = {pair for pair, count in zip(sides, counts, strict=True) if count >= 1}
    phrases = []
    for place, (f, e) in enumerate(sides):
        links = inner.sentence(place)
        has_parts = any(((f[i],), (e[j],)) in common for i, j in links)
        if not links or (counts[place] >= _UNIT_COUNT and not has_parts):
            links = list(product(range(len(f)), range(len(e))))
        phrases.append(Phrase(f, e, tuple(links)))
    return phrases


def _excerpts(text: Text, pairs: NDArray[np.int64], spans: NDArray[np.int64]) -> Text:
    """Cuts out the spans, each as a sentence of a new text."""
    sizes = spans[:, 1] - spans[:, 0] + 1
    ends = np.cumsum(sizes)
    offsets = text.starts[pairs] + spans[:, 0] - (ends - sizes)
    words = text.words[np.repeat(offsets, sizes) + np.arange(sizes.sum())]
    words[ends - 1] = SENTENCE_END
    return Text(text.vocabulary, words)


def _tuples(text: Text) -> list[Words]:
    words, starts = text.words.tolist(), text.starts.tolist()
    return [tuple(words[starts[n] : starts[n + 1] - 1]) for n in range(len(text))]
