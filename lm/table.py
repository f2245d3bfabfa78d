"""The query table, and the packed file that holds it."""

from dataclasses import replace
from functools import cache
from typing import Self

import numpy as np

from chiasm import _native
from chiasm.base.arrays import ArrayFormat, require_types
from chiasm.base.files import StrPath, name_of
from chiasm.base.progress import progress
from chiasm.base.spilling import require_budget, spilled
from chiasm.lm.arpa import names_arpa, write_arpa
from chiasm.lm.ngrams import NGRAM, Ngrams
from chiasm.lm.quantised import QuantisedSlots

# Version 2 is quantised.
_FORMAT = ArrayFormat("packed language model", version=2, checksummed=True)
# The share of the hash slots that is used. table.hpp says why it can be this high.
_LOAD = 0.8


class NgramTable(_native.NgramTable):
    """chiasm's own language model. Make one with `of` or `load`."""

    def __init__(self, slots: Ngrams, quantised: QuantisedSlots | None = None) -> None:
        """`slots.array` is called only if there are no `quantised` slots."""
        if quantised:
            super().__init__(slots.vocabulary, *quantised, slots.name)
        else:
            super().__init__(slots.vocabulary, slots.array().view(np.uint8), slots.name)
        self.ngrams, self._quantised = slots, quantised

    @classmethod
    def of(cls, ngrams: Ngrams) -> Self:
        words = len(ngrams.vocabulary)
        size, listed = 1 + words + int(sum(ngrams.counts[1:]) / _LOAD) + 1, len(ngrams.array())
        require_budget(NGRAM.itemsize * size + 4 * listed, "The language model")
        slots, slot_of = np.zeros(size, NGRAM), np.zeros(listed, np.uint32)
        for order in progress(range(1, ngrams.order + 1), "Packing n-grams", unit="order"):
            for part in ngrams.parts():
                own = ngrams.array()[part].view(np.uint8)
                _native.fill_slots(own, part.start, order, words, slot_of, slots.view(np.uint8))
        slots = spilled(slots)
        return cls(Ngrams(ngrams.vocabulary, ngrams.counts, lambda: slots, ngrams.name))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            require_types(arrays, {"slots": np.uint8})
            vocabulary = _native.Vocabulary(arrays["words"])
            counts = [int(count) for count in meta["counts"]]
            if len(vocabulary) != counts[0]:
                raise ValueError("words are missing")
            if "widths" in meta:
                small = QuantisedSlots.checked(arrays["slots"], meta["widths"])
                return cls(Ngrams(vocabulary, counts, cache(small.widened), name_of(path)), small)
            slots = arrays["slots"].view(NGRAM)
        return cls(Ngrams(vocabulary, counts, lambda: slots, name_of(path)))

    def quantised(self) -> Self:
        """The table in half the bytes. A score moves by up to 0.002, and none is below -14."""
        small = QuantisedSlots.of(self.ngrams)
        return type(self)(replace(self.ngrams, array=cache(small.widened)), small)

    def like(self, other: "NgramTable") -> Self:
        """This table in the other's layout."""
        return self.quantised() if other._quantised else self

    @property
    def order(self) -> int:
        return self.ngrams.order

    def save(self, path: StrPath) -> None:
        """Saves ARPA if the name ends in `.arpa`, `.arpa.gz` or `.arpa.xz`, else a packed file."""
        if names_arpa(path):
            write_arpa(self.ngrams, path)
            return
        arrays, counts = (
            {"words": self.ngrams.vocabulary.to_array()},
            {"counts": self.ngrams.counts},
        )
        if small := self._quantised:
            _FORMAT.save(path, arrays | {"slots": small.data}, counts | {"widths": small.widths})
        else:
            slots = self.ngrams.array().view(np.uint8)
            replace(_FORMAT, version=1).save(path, arrays | {"slots": slots}, counts)
