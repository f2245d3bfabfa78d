"""The quantised layout of slots.hpp: a table's slots in about half the bytes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import LOWEST_SCORE, SCORE_STEP
from chiasm.base.spilling import gathered, slices
from chiasm.lm.ngrams import NGRAM, Ngrams

_SCORES, _SCORE_BITS = ("log_prob", "backoff"), 12
# The 64-bit words that hold a slot while it is packed.
_WORDS = 4


class QuantisedSlots(NamedTuple):
    """`widths` are in bits, for the fields of `NGRAM`."""

    data: NDArray[np.uint8]
    slot_bytes: int
    widths: Sequence[int]

    @classmethod
    def of(cls, slots: Ngrams) -> Self:
        ids, words = len(slots.array()).bit_length(), len(slots.vocabulary).bit_length()
        widths = [ids, words, ids, _SCORE_BITS, _SCORE_BITS, 16, slots.order.bit_length(), 1]

        def packed(part: slice) -> NDArray[np.uint8]:
            own = slots.array()[part]
            rows = np.zeros((_WORDS, len(own)), np.uint64)
            for name, word, shift, width in _fields(widths):
                column = own[name]
                if name in _SCORES:
                    column = np.rint((column - LOWEST_SCORE) / SCORE_STEP).clip(0, 2**width - 1)
                rows[word] |= (column := column.astype(np.uint64)) << shift
                rows[word + 1] |= column >> 1 >> 63 - shift
            return rows.T.copy().view(np.uint8)[:, : _slot_bytes(widths)].ravel()

        return cls(gathered(map(packed, slots.parts()), np.uint8), _slot_bytes(widths), widths)

    @classmethod
    def checked(cls, data: NDArray[np.uint8], widths: Sequence[int]) -> Self:
        limits = [31, 31, 31, _SCORE_BITS, _SCORE_BITS, 16, 8, 1]
        if not all(0 < own <= most for own, most in zip(widths, limits, strict=True)):
            raise ValueError("a field has the wrong width")
        size = _slot_bytes(widths)
        return cls(data.reshape(-1, size).ravel(), size, widths)

    def widened(self) -> NDArray[np.void]:
        packed = self.data.reshape(-1, self.slot_bytes)
        slots = np.zeros(len(packed), NGRAM)
        for part in slices(len(packed)):
            padding = (0, 0), (0, 8 * _WORDS - self.slot_bytes)
            rows = np.pad(packed[part], padding).view(np.uint64).T
            for name, word, shift, width in _fields(self.widths):
                column = (rows[word] >> shift | rows[word + 1] << 1 << 63 - shift) & 2**width - 1
                slots[name][part] = (
                    column * SCORE_STEP + LOWEST_SCORE if name in _SCORES else column
                )
        return slots


def _slot_bytes(widths: Sequence[int]) -> int:
    return max(8, -(-sum(widths) // 8))


def _fields(widths: Sequence[int]) -> Iterator[tuple[str, int, int, int]]:
    """Each field's name, the word and the bit at which it starts, and its width."""
    for number, name in enumerate(NGRAM.names or ()):
        yield name, *divmod(sum(widths[:number]), 64), widths[number]
