"""Parallel text with its word links."""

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

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(*(part.select(chosen) for part in vars(self).values()))
