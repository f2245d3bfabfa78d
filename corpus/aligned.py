"""Parallel text with its word links. `source.sentences()` gives its words as strings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import PairTable
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text


@dataclass(frozen=True)
class AlignedCorpus:
    source: Text
    target: Text
    links: Links

    @property
    def sides(self) -> tuple[Text, Text]:
        return self.source, self.target

    def __add__(self, other: Self) -> Self:
        links = Links.of_blocks([self.links.as_block(), other.links.as_block()])
        return type(self)(self.source + other.source, self.target + other.target, links)

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        if chosen.all():  # It keeps its `link_counts`.
            return self
        source, target = self.source.select(chosen), self.target.select(chosen)
        return type(self)(source, target, self.links.select(chosen))

    def compacted(self) -> Self:
        """The corpus with vocabularies of only the words that occur in it."""
        return type(self)(self.source.compacted(), self.target.compacted(), self.links)

    def blocks(self, words: int | None = None) -> Iterator[Self]:
        for cut in self.source.cuts(words):
            yield type(self)(self.source.part(cut), self.target.part(cut), self.links.part(cut))

    def linked_positions(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each link, its ends in the whole source and in the whole target."""
        numbers, (sources, targets) = self.links.sentence_numbers, self.links.pairs.T
        return self.source.starts[numbers] + sources, self.target.starts[numbers] + targets

    def linked_words(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        sources, targets = self.linked_positions()
        return self.source.words[sources], self.target.words[targets]

    @cached_property
    def link_counts(self) -> PairTable:
        """How often each pair of words is linked."""
        counts = PairTable()
        for block in self.blocks():
            # Each block is summed separately, since adding 1 stops changing a float32 at 2^24.
            (own := PairTable()).add(*block.linked_words(), np.ones(len(block.links.pairs), "f4"))
            counts.add(*own.to_arrays())
        return counts
