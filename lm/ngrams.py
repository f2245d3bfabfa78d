"""A model as an array of n-grams, the form that passes between estimation, ARPA and the table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Vocabulary
from chiasm.base.spilling import slices

# `struct Ngram` in ngram.hpp, which says what the fields mean.
NGRAM = np.dtype(
    [
        ("context", "<i4"),
        ("word", "<i4"),
        ("suffix", "<i4"),
        ("log_prob", "<f4"),
        ("backoff", "<f4"),
        ("followers", "<u2"),
        ("order", "u1"),
        ("extends_left", "u1"),
    ]
)

_PART = 1 << 16


@dataclass(frozen=True)
class Ngrams:
    vocabulary: Vocabulary
    # The number of n-grams of each order, from 1 up.
    counts: list[int]
    # Returns the array. If it is a mapped file, the pages read leave RAM when the array is dropped,
    # so a long pass asks again for each part.
    array: Callable[[], NDArray[np.void]]
    name: str = "the language model"

    @property
    def order(self) -> int:
        return len(self.counts)

    def parts(self) -> list[slice]:
        return slices(len(self.array()), _PART)
