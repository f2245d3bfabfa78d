"""Parallel text with its word links. `source.sentences()` gives its words as strings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm.corpus.links import Links
from chiasm.text.encoded import Text


@dataclass(frozen=True)
class AlignedCorpus:
    source: Text
    target: Text
    links: Links

    def __add__(self, other: Self) -> Self:
        starts = np.append(self.links.starts, other.links.starts[1:] + self.links.starts[-1])
        links = Links(np.vstack([self.links.pairs, other.links.pairs]), starts)
        return type(self)(self.source + other.source, self.target + other.target, links)

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        source, target = self.source.select(chosen), self.target.select(chosen)
        return type(self)(source, target, self.links.select(chosen))
