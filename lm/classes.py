"""Word classes induced from text, and a language model over them."""

from collections.abc import Container
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm import _native
from chiasm._native import FIRST_WORD, Vocabulary
from chiasm.base.arrays import ArrayFormat, require_types
from chiasm.base.files import StrPath
from chiasm.base.work import Workers
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.pruning import without_ngrams_of
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, only_words, spellings

_FORMAT = ArrayFormat("table of word classes", version=1)
# The layout of ClassModel::Member.
_MEMBER = np.dtype([("word_class", np.int32), ("log_prob", np.float32)])
_SWEEPS = 8


def induce_classes(text: Text, count: int) -> NDArray[np.int32]:
    """Each word's class. They are numbered as words are: reserved ids stand for themselves."""
    keys = np.roll(text.words, 1).astype(np.int64) << 32 | text.words
    keys, times = np.unique(keys, return_counts=True)
    bigrams = np.column_stack([keys >> 32, keys & 0xFFFFFFFF, times]).astype(np.int32)
    counts = text.counts()
    commonest_first = FIRST_WORD + np.argsort(-counts[FIRST_WORD:], kind="stable").astype(np.int32)
    class_of = np.arange(len(counts), dtype=np.int32)
    class_of[commonest_first] = FIRST_WORD + np.arange(len(commonest_first)) % count
    return _native.exchange(bigrams, commonest_first, class_of, FIRST_WORD + count, _SWEEPS)


class ClassModel(_native.ClassModel):
    """A class-based model. An unknown word is a singleton in the class with the most singletons."""

    def __init__(self, ngrams: NgramTable, words: Vocabulary, members: NDArray[np.void]) -> None:
        super().__init__(ngrams, words, members.view(np.uint8))
        self.ngrams, self._words, self._members = ngrams, words, members

    @classmethod
    def of(
        cls, text: Text, classes: int, order: int, threads: Workers = None, prunes: bool = False
    ) -> Self:
        class_of = induce_classes(text, classes)
        names = Vocabulary()
        names.add_all([str(number) for number in range(FIRST_WORD, FIRST_WORD + classes)])
        classed = Text(names, class_of[text.words])
        ngrams = estimate(classed, order, threads=threads, prunes=prunes).quantised()

        counts = text.counts()
        rarest = counts[FIRST_WORD:][counts[FIRST_WORD:] > 0].min()
        is_rarest = (counts == rarest) & (class_of >= FIRST_WORD)
        class_of[counts == 0] = np.bincount(class_of[is_rarest]).argmax()
        members = np.zeros(len(class_of), _MEMBER)
        ids = [*range(FIRST_WORD), *map(ngrams.word_id, spellings(names))]
        members["word_class"] = np.array(ids)[class_of]
        members["log_prob"] = np.log10(
            np.maximum(counts, 1) / np.bincount(class_of, counts)[class_of]
        )
        return cls(ngrams, text.vocabulary, members)

    @classmethod
    def load(cls, classes: StrPath, ngrams: StrPath) -> Self:
        table = NgramTable.load(ngrams)
        with _FORMAT.checking(classes) as (arrays, _):
            require_types(arrays, {"members": np.uint8})
            words, members = Vocabulary(arrays["words"]), arrays["members"].view(_MEMBER)
            if len(words) != len(members) or not np.isfinite(members["log_prob"]).all():
                raise ValueError("the words and their classes do not match")
        return cls(table, words, members)

    def without(self, gone: Text, kept: Text, known: Container[str]) -> Self:
        """A copy with only the `known` words, and without the n-grams that only `gone` has."""
        names, classes = self.ngrams.ngrams.vocabulary, self._members["word_class"]
        gone, kept = (Text(names, classes[t.renumbered(self._words.find)]) for t in (gone, kept))
        # Every class stays, so that their ids do.
        ngrams = without_ngrams_of(self.ngrams, gone, kept + Text.of(zip(spellings(names))))
        stays = [True] * FIRST_WORD + [word in known for word in spellings(self._words)]
        return type(self)(ngrams, only_words(self._words, known), self._members[stays])

    def save_classes(self, path: StrPath) -> None:
        """Saves the word classes. The n-grams have a file of their own."""
        arrays = {"words": self._words.to_array(), "members": self._members.view(np.uint8)}
        _FORMAT.save(path, arrays)
