"""The query table, and the packed file that holds it."""

from typing import Self

import numpy as np

from chiasm import _native
from chiasm.base.arrays import ArrayFormat, require_types
from chiasm.base.files import StrPath, name_of
from chiasm.base.progress import progress
from chiasm.base.spilling import require_budget, spilled
from chiasm.lm.arpa import names_arpa, write_arpa
from chiasm.lm.ngrams import NGRAM, Ngrams

_FORMAT = ArrayFormat("packed language model", version=1, checksummed=True)
# The share of the hash slots that is used. table.hpp says why it can be this high.
_LOAD = 0.8


class NgramTable(_native.NgramTable):
    """chiasm's own language model. Make one with `of` or `load`."""

    def __init__(self, slots: Ngrams) -> None:
        super().__init__(slots.vocabulary, slots.array().view(np.uint8), slots.name)
        self.ngrams = slots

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
            slots = arrays["slots"].view(NGRAM)
            if len(vocabulary) != counts[0]:
                raise ValueError("words are missing")
        return cls(Ngrams(vocabulary, counts, lambda: slots, name_of(path)))

    @property
    def order(self) -> int:
        return self.ngrams.order

    def save(self, path: StrPath) -> None:
        """Saves ARPA if the name ends in `.arpa`, `.arpa.gz` or `.arpa.xz`, else a packed file."""
        if names_arpa(path):
            write_arpa(self.ngrams, path)
        else:
            arrays = {
                "words": self.ngrams.vocabulary.to_array(),
                "slots": self.ngrams.array().view(np.uint8),
            }
            _FORMAT.save(path, arrays, {"counts": self.ngrams.counts})
