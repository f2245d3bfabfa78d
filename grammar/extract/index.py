"""The corpus index: an aligned corpus with a suffix array, which serves as a grammar."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END, CorpusIndex, Vocabulary, sort_suffixes
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.errors import malformed_as
from chiasm.base.files import StrPath
from chiasm.base.lazy import cached_property
from chiasm.base.spilling import budget_share, gathered
from chiasm.base.work import Workers, map_in_waves
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Link, Links
from chiasm.grammar.extract.bitext import Limits, bitext_arrays, open_bitext
from chiasm.grammar.extract.compact import compact_arrays
from chiasm.grammar.extract.labels import SpanLabels
from chiasm.text.encoded import Text

# Version 2 may have the compact layout.
_FORMAT = ArrayFormat("corpus index", version=2)
_DAMAGED = "The model's index is damaged. Train again."
_CACHE_BYTES = 160 << 20
# The suffixes are sorted in up to this many parts, each of which scans the text.
_SORTED_PARTS, _LEAST_PART = 16, 1000
_TYPES = {"*_words": np.int32, "*_tokens": np.uint32, "link_targets": np.uint32}
_COMPACT_TYPES = _TYPES | {"*_tokens": np.uint8, "link_targets": np.uint16, "*_bases": np.uint32}


@dataclass(frozen=True)
class Sampling:
    """How much of the corpus is read for one source pattern, and how many rules it keeps."""

    occurrences: int = 300
    tries: int = 3000
    rules: int = 40


class Index:
    """The arrays that are stored, and `rules`, the rule source that extracts from them.

    `name` is the corpus's. No rule comes from the `hidden` lines, which count from 1.
    """

    def __init__(
        self,
        arrays: Arrays,
        limits: Limits,
        sampling: Sampling,
        name: str | None = None,
        hidden: Collection[int] = (),
    ) -> None:
        self.arrays, self.limits, self.sampling = arrays, limits, sampling
        self.name, self.hidden = name, hidden
        spans = [self._span(n) for n in np.flatnonzero(~self.is_kept).tolist()] if hidden else []
        self._bitext = open_bitext(arrays, limits)
        self.rules = CorpusIndex(
            self._bitext,
            arrays["suffixes"],
            sampling.occurrences,
            sampling.tries,
            sampling.rules,
            budget_share(8, _CACHE_BYTES),
            np.array(spans, np.uint32),
        )

    @classmethod
    def of(
        cls,
        corpus: AlignedCorpus,
        limits: Limits,
        sampling: Sampling,
        name: str | None = None,
        lines: NDArray[np.uint32] | None = None,
        more_links: Sequence[Links] = (),
        is_compact: bool = False,
        threads: Workers = 1,
        labels: SpanLabels | None = None,
    ) -> Self:
        """Builds an index. `lines` has each pair's line in its file, since some may be skipped.

        The corpus is repeated with each of `more_links`, so a rule counts once for each alignment.
        """
        corpus = sum((replace(corpus, links=links) for links in more_links), corpus)
        lines = None if lines is None else np.tile(lines, 1 + len(more_links))
        arrays = dict(compact_arrays(corpus) if is_compact else bitext_arrays(corpus))
        arrays["suffixes"] = _suffixes(corpus.source, limits.max_symbols, threads)
        arrays |= labels.narrowed(limits.max_span).arrays() if labels else {}
        return cls(arrays if lines is None else arrays | {"lines": lines}, limits, sampling, name)

    @classmethod
    def load(cls, path: StrPath, name: str | None = None, hidden: Collection[int] = ()) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            require_types(arrays, _COMPACT_TYPES if "link_bases" in arrays else _TYPES)
            return cls(arrays, Limits(**meta["limits"]), Sampling(**meta["sampling"]), name, hidden)

    def save(self, path: StrPath) -> None:
        meta = {"limits": asdict(self.limits), "sampling": asdict(self.sampling)}
        _FORMAT.save(path, self.arrays, meta)

    @property
    def size(self) -> int:
        return len(self._lines) // self.alignments

    @property
    def lines(self) -> NDArray[np.uint32]:
        """Each pair's line in its file, in rising order."""
        return self._lines[: self.size]

    @cached_property
    def alignments(self) -> int:
        return 1 + int(np.count_nonzero(self._lines[1:] <= self._lines[:-1]))

    @property
    def is_kept(self) -> NDArray[np.bool_]:
        """False for each pair that is hidden."""
        return ~np.isin(self._lines, list(self.hidden))

    @property
    def labels(self) -> SpanLabels | None:
        if (table := self.arrays.get("label_table")) is None:
            return None
        return SpanLabels(self.rules.names.labels, table.reshape(-1, self.limits.max_span))

    def place_of(self, position: int) -> tuple[str, int] | tuple[()]:
        """The corpus and the line at this position of the source text, if lines were recorded."""
        return (self.name, self.line_at(position)) if self.name and "lines" in self.arrays else ()

    def line_at(self, position: int) -> int:
        """The line of the pair that has this position of the source text."""
        return int(self._lines[self.texts[0].starts.searchsorted(position, "right") - 1])

    def lines_with(self, source: Sequence[str]) -> list[int]:
        """The lines whose source is just these words."""
        text = self.texts[0]
        starts = text.starts[:-1][text.lengths == len(source)]
        for offset, word in enumerate(source):
            starts = starts[text.words[starts + offset] == text.vocabulary.find(word)]
        return sorted(set(map(self.line_at, starts.tolist())))

    def pair(self, line: int) -> tuple[list[str], list[str], list[Link]] | None:
        """The words and links of the pair on this line, unless that was skipped."""
        if (number := int(self.lines.searchsorted(line))) == self.size:
            return None
        with malformed_as(_DAMAGED):
            (start, end), (source, target) = self._span(number), self.texts
            rows = self.links_from(np.arange(start, end)) - (start, target.starts[number])
            links = [(i, j) for i, j in rows.tolist()]
            words = source.sentence(number), target.sentence(number)
            if not all(0 <= j < len(words[1]) for _, j in links):
                raise ValueError("a link leaves its pair")
        return (*words, links) if self._lines[number] == line else None

    def links_from(self, places: NDArray[np.integer]) -> NDArray[np.uint32]:
        """A row for each link from these source positions, with its two ends in the whole texts."""
        return self._bitext.links_from(places.astype(np.uint32)).reshape(-1, 2)

    def linked_words(self, word: str, most: int) -> list[list[str]]:
        """The target words of each of a sample of the word's occurrences."""
        names, target = self.rules.names, self.arrays["target_words"]
        with malformed_as(_DAMAGED):
            places = self._places(word, most)
            found: dict[int, list[str]] = {place: [] for place in places.tolist()}
            for place, linked in self.links_from(places).tolist():
                found[place].append(names.target_words[target.item(linked)])
        return list(found.values())

    def dice(self, word: str, most: int) -> dict[str, float]:
        """The Dice coefficient of the word with each target word, from a sample of its links."""
        if not (sample := self.linked_words(word, most)):
            return {}
        (source, target), names = self._counts, self.rules.names
        own = source[names.source_words.find(word)]
        return {
            other: 2 * links / len(sample) * own / (own + target[names.target_words.find(other)])
            for other, links in Counter(chain.from_iterable(sample)).items()
        }

    @cached_property
    def _counts(self) -> list[NDArray[np.int64]]:
        return [text.counts() for text in self.texts]

    def pairs_with(self, words: Iterable[str], most: int) -> list[tuple[list[str], list[str]]]:
        """The two sides of the pairs in a sample of each source word's occurrences."""
        with malformed_as(_DAMAGED):
            lines = {self.line_at(at) for word in words for at in self._places(word, most).tolist()}
        return [pair[:2] for line in sorted(lines - {*self.hidden}) if (pair := self.pair(line))]

    def _places(self, word: str, most: int) -> NDArray[np.uint32]:
        suffixes, source = self.arrays["suffixes"], self.arrays["source_words"]
        if not (number := self.rules.names.source_words.find(word)):
            return suffixes[:0]
        first, last = (bisect_left(suffixes, n, key=source.item) for n in (number, number + 1))
        return suffixes[first : last : (last - first) // most + 1]

    def _span(self, number: int) -> tuple[int, int]:
        start, end = self.texts[0].starts[number : number + 2].tolist()
        return start, end - 1

    @cached_property
    def _lines(self) -> NDArray[np.uint32]:
        counted = np.arange(1, len(self.texts[0]) + 1, dtype=np.uint32)
        return lines if len(lines := self.arrays.get("lines", counted)) == len(counted) else counted

    @cached_property
    def texts(self) -> tuple[Text, Text]:
        """The two sides, repeated for each alignment."""
        with malformed_as(_DAMAGED):
            return self._text("source"), self._text("target")

    def corpus(self) -> AlignedCorpus:
        """Recovers the texts and links that the index was made of."""
        return next(self._corpora())

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        """Builds an index of only these pairs and their words. The pairs keep their lines."""
        corpus, *others = (own.select(chosen) for own in self._corpora())
        named = self.limits, self.sampling, self.name, self.lines[chosen]
        links, is_compact = [other.links for other in others], "link_bases" in self.arrays
        labels = self.labels and self.labels.select(self.texts[1].part(slice(0, self.size)), chosen)
        return self.of(corpus.compacted(), *named, links, is_compact, None, labels)

    def _corpora(self) -> Iterator[AlignedCorpus]:
        """The corpus with each of its alignments."""
        with malformed_as(_DAMAGED):
            whole = AlignedCorpus(*self.texts, self._links(*self.texts))
        alignments = np.arange(len(self._lines)) // max(self.size, 1)
        return (whole.select(alignments == number) for number in range(self.alignments))

    def _text(self, side: str) -> Text:
        vocabulary = Vocabulary(self.arrays[f"{side}_vocabulary"])
        words = self.arrays[f"{side}_words"]
        if not np.all((words >= SENTENCE_END) & (words < len(vocabulary))):
            raise ValueError("a word is out of range")
        return Text(vocabulary, words)

    def _links(self, source: Text, target: Text) -> Links:
        ends = self.links_from(np.arange(len(source.words)))
        if len(ends) != len(self.arrays["link_targets"]) or len(source) != len(target):
            raise ValueError("the links are miscounted")
        numbers = source.starts.searchsorted(ends[:, 0], "right") - 1
        pairs = ends - np.column_stack([source.starts[numbers], target.starts[numbers]])
        if not np.all((pairs[:, 1] >= 0) & (pairs[:, 1] < target.lengths[numbers])):
            raise ValueError("a link leaves its pair")
        return Links(pairs.astype(np.int32), ends[:, 0].searchsorted(source.starts))


def _suffixes(text: Text, depth: int, threads: Workers) -> NDArray[np.uint32]:
    """Builds the suffix array in parts, each of the suffixes that start with a range of ids."""
    before = np.append(0, text.counts()[FIRST_WORD:].cumsum())
    count = min(_SORTED_PARTS, 1 + len(text.words) // _LEAST_PART)
    cuts = FIRST_WORD + before.searchsorted(np.linspace(0, before[-1], count + 1))
    ranges = pairwise(sorted({*cuts.tolist()}))
    parts = map_in_waves(partial(_sorted_part, text.words, depth), ranges, threads)
    return gathered(parts, np.uint32)


def _sorted_part(words: NDArray[np.int32], depth: int, ids: tuple[int, int]) -> NDArray[np.uint32]:
    """This is a function because a cluster cannot pickle a compiled one."""
    return sort_suffixes(words, depth, *ids)
