"""The corpus index: an aligned corpus with a suffix array, which serves as a grammar."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from chiasm._native import SENTENCE_END, CorpusIndex, Vocabulary, sort_suffixes
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import malformed_as
from chiasm.base.files import StrPath
from chiasm.corpus.links import Links
from chiasm.grammar.extract.bitext import TOKEN, Limits, bitext_arrays, open_bitext
from chiasm.text.encoded import Text

_FORMAT = ArrayFormat("corpus index", version=1)
_CACHE_BYTES = 320 << 20
_LARGE_WORDS = 2_000_000
_TYPES = {"*_words": np.int32, "*_tokens": np.uint32, "link_targets": np.uint32}


@dataclass(frozen=True)
class Sampling:
    """How much of the corpus is read for one source pattern, and how many rules it keeps."""

    occurrences: int = 300
    tries: int = 3000
    rules: int = 40

    @classmethod
    def for_corpus(cls, words: int) -> Self:
        """On Europarl the smaller sample gives the same BLEU in 60% of the time."""
        return cls(100, 600) if words > _LARGE_WORDS else cls()


class Index:
    """The arrays that are stored, and `rules`, the rule source that extracts from them."""

    def __init__(self, arrays: Arrays, limits: Limits, sampling: Sampling) -> None:
        self.arrays, self.limits, self.sampling = arrays, limits, sampling
        self.rules = CorpusIndex(
            open_bitext(arrays, limits),
            arrays["suffixes"],
            sampling.occurrences,
            sampling.tries,
            sampling.rules,
            _CACHE_BYTES,
        )

    @classmethod
    def of(
        cls, source: Text, target: Text, links: Links, limits: Limits, sampling: Sampling
    ) -> Self:
        arrays = bitext_arrays(source, target, links)
        suffixes = sort_suffixes(source.words, limits.max_symbols)
        return cls({**arrays, "suffixes": suffixes}, limits, sampling)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            require_types(arrays, _TYPES)
            return cls(arrays, Limits(**meta["limits"]), Sampling(**meta["sampling"]))

    def save(self, path: StrPath) -> None:
        meta = {"limits": asdict(self.limits), "sampling": asdict(self.sampling)}
        _FORMAT.save(path, self.arrays, meta)

    def corpus(self) -> tuple[Text, Text, Links]:
        """Recovers the texts and links that the index was made of."""
        with malformed_as("The model's index is damaged. Train again."):
            source, target = self._text("source"), self._text("target")
            return source, target, self._links(source, target)

    def _text(self, side: str) -> Text:
        vocabulary = Vocabulary(self.arrays[f"{side}_vocabulary"])
        words = self.arrays[f"{side}_words"]
        if not np.all((words >= SENTENCE_END) & (words < len(vocabulary))):
            raise ValueError("a word is out of range")
        return Text(vocabulary, words)

    def _links(self, source: Text, target: Text) -> Links:
        before = self.arrays["source_tokens"].view(TOKEN)["links_before"].astype(np.int64)
        if before.max(initial=0) != len(self.arrays["link_targets"]):
            raise ValueError("the links are miscounted")
        before = np.append(before, before[-1:])
        starts = before[source.starts]
        numbers = np.repeat(np.arange(len(source)), np.diff(starts))
        sources = np.repeat(np.arange(len(source.words)), np.diff(before)) - source.starts[numbers]
        targets = self.arrays["link_targets"] - target.starts[numbers]
        if len(source) != len(target) or not np.all(
            (sources < source.lengths[numbers])
            & (targets >= 0)
            & (targets < target.lengths[numbers])
        ):
            raise ValueError("a link leaves its pair")
        return Links(np.column_stack([sources, targets]).astype(np.int32), starts)
