"""The corpus index: an aligned corpus with a suffix array, which serves as a grammar."""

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
from chiasm.base.errors import InputError, malformed_as
from chiasm.base.files import StrPath
from chiasm.base.lazy import cached_property
from chiasm.base.spilling import budget_share, gathered, slices
from chiasm.base.work import Workers, map_in_waves
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Link, Links
from chiasm.grammar.extract.bitext import MAX_POSITIONS, Limits, bitext_arrays, open_bitext
from chiasm.grammar.extract.compact import Widths, compact_arrays
from chiasm.grammar.extract.labels import SpanLabels
from chiasm.text.encoded import Text, sentence_starts

# Version 2 may have the compact layout, and version 3 has `widths` and `max_binary_symbols`.
_FORMAT = ArrayFormat("corpus index", version=3)
_DAMAGED = "The model's index is damaged. Train again."
_CACHE_BYTES = 160 << 20
# The suffixes are sorted in up to this many parts, each of which scans the text.
_SORTED_PARTS, _LEAST_PART = 16, 1000


@dataclass(frozen=True)
class Sampling:
    """How much of the corpus is read for one source pattern, and how many rules it keeps."""

    occurrences: int = 300
    tries: int = 3000
    rules: int = 40


class Index:
    """The arrays that are stored, and `rules`, the rule source that extracts from them.

    `name` is the corpus's. No rule comes from the `hidden` lines, which count from 1.
    Under `--memory`, the indexes of this many `corpora` divide one share for their caches.
    """

    def __init__(
        self,
        arrays: Arrays,
        limits: Limits,
        sampling: Sampling,
        name: str | None = None,
        hidden: Collection[int] = (),
        widths: Widths | None = None,
        corpora: int = 1,
    ) -> None:
        self.arrays, self.limits, self.sampling = arrays, limits, sampling
        self.name, self.hidden, self.widths = name, hidden, widths or {}
        numbers = np.flatnonzero(~self.is_kept).tolist() if hidden else []
        spans = [_span(self._source_starts, number) for number in numbers]
        self._bitext = open_bitext(arrays, limits, self.widths)
        self.rules = CorpusIndex(
            self._bitext,
            arrays["suffixes"].view(np.uint8),
            self._width("suffixes"),
            sampling.occurrences,
            sampling.tries,
            sampling.rules,
            budget_share(8 * corpora, _CACHE_BYTES),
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
        corpora: int = 1,
    ) -> Self:
        """Builds an index. `lines` has each pair's line in its file, since some may be skipped.

        The corpus is repeated with each of `more_links`, so a rule counts once for each alignment.
        """
        corpus = sum((replace(corpus, links=links) for links in more_links), corpus)
        lines = None if lines is None else np.tile(lines, 1 + len(more_links))
        arrays = dict(bitext_arrays(corpus))
        arrays["suffixes"] = _suffixes(corpus.source, limits.max_symbols, threads)
        arrays |= labels.narrowed(limits.max_span).arrays() if labels else {}
        arrays |= {} if lines is None else {"lines": lines}
        stored, widths = compact_arrays(corpus, arrays) if is_compact else (arrays, None)
        return cls(stored, limits, sampling, name, (), widths, corpora)

    @classmethod
    def load(cls, path: StrPath, name: str | None = None, hidden: Collection[int] = ()) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            require_types(arrays, {"*_words": np.int32, "*_bases": np.uint32})
            widths = meta.get("widths", {"link_targets": 16} if "link_bases" in arrays else {})
            limits, sampling = Limits(**meta["limits"]), Sampling(**meta["sampling"])
            return cls(arrays, limits, sampling, name, hidden, widths)

    def save(self, path: StrPath) -> None:
        meta = {"limits": asdict(self.limits), "sampling": asdict(self.sampling)}
        _FORMAT.save(path, self.arrays, meta | {"widths": self.widths})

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
        return int(self._lines[self._source_starts.searchsorted(position, "right") - 1])

    def lines_with(self, source: Sequence[str]) -> list[int]:
        """The lines whose source is just these words."""
        starts = self._source_starts[:-1][np.diff(self._source_starts) == len(source) + 1]
        for offset, word in enumerate(map(self.rules.names.source_words.find, source)):
            starts = starts[self._words("source", starts + offset) == word]
        return sorted(set(map(self.line_at, starts.tolist())))

    def pair(self, line: int) -> tuple[list[str], list[str], list[Link]] | None:
        """The words and links of the pair on this line, unless that was skipped."""
        if (number := int(self.lines.searchsorted(line))) == self.size:
            return None
        with malformed_as(_DAMAGED):
            start, end = _span(self._source_starts, number)
            target = _span(self._target_starts, number)
            rows = self.links_from(np.arange(start, end)) - (start, target[0])
            links = [(i, j) for i, j in rows.tolist()]
            words = (
                self._spelled("source", slice(start, end)),
                self._spelled("target", slice(*target)),
            )
            if not all(0 <= j < len(words[1]) for _, j in links):
                raise ValueError("a link leaves its pair")
        return (*words, links) if self._lines[number] == line else None

    def links_from(self, places: NDArray[np.integer]) -> NDArray[np.uint32]:
        """A row for each link from these source positions, with its two ends in the whole texts."""
        return self._bitext.links_from(places.astype(np.uint32)).reshape(-1, 2)

    def linked_words(self, word: str, most: int) -> list[list[str]]:
        """The target words of each of a sample of the word's occurrences."""
        with malformed_as(_DAMAGED):
            places = self.places(word, most)
            found: dict[int, list[str]] = {place: [] for place in places.tolist()}
            sources, targets = self.links_from(places).T
            for place, linked in zip(
                sources.tolist(), self._spelled("target", targets), strict=True
            ):
                found[place].append(linked)
        return list(found.values())

    def dice(self, word: str, most: int) -> dict[str, float]:
        """The Dice coefficient of the word with each target word, from a sample of its links."""
        if not (sample := self.linked_words(word, most)):
            return {}
        (source, target), names = self.counts, self.rules.names
        own = source[names.source_words.find(word)]
        return {
            other: 2 * links / len(sample) * own / (own + target[names.target_words.find(other)])
            for other, links in Counter(chain.from_iterable(sample)).items()
        }

    @cached_property
    def counts(self) -> list[NDArray[np.int64]]:
        """How often each id of either side occurs."""
        names = self.rules.names
        counts = [np.zeros(len(own), np.int64) for own in (names.source_words, names.target_words)]
        with malformed_as(_DAMAGED):
            for side, own in zip(("source", "target"), counts, strict=True):
                for block in self._blocks(side):
                    own += np.bincount(block, minlength=len(own))
        return counts

    def pairs_with(self, words: Iterable[str], most: int) -> list[tuple[list[str], list[str]]]:
        """The two sides of the pairs in a sample of each source word's occurrences."""
        with malformed_as(_DAMAGED):
            lines = {self.line_at(at) for word in words for at in self.places(word, most).tolist()}
        return [pair[:2] for line in sorted(lines - {*self.hidden}) if (pair := self.pair(line))]

    def places(self, word: str, most: int) -> NDArray[np.uint32]:
        """Evenly spaced positions of a source word: all, or between half of `most` and `most`."""
        return self.rules.places(self.rules.names.source_words.find(word), most)

    def _width(self, array: str) -> int:
        return self.widths.get(array, 32)

    def _words(self, side: str, places: slice | NDArray[np.integer]) -> NDArray[np.int32]:
        cells = self.arrays[f"{side}_words"][places].view(np.uint32)
        return (cells >> 32 - self._width(f"{side}_words")).view(np.int32)

    def _spelled(self, side: str, places: slice | NDArray[np.integer]) -> list[str]:
        vocabulary = getattr(self.rules.names, f"{side}_words")
        return [vocabulary[word] for word in self._words(side, places).tolist()]

    def _blocks(self, side: str, most: int = MAX_POSITIONS) -> Iterator[NDArray[np.int32]]:
        size = min(len(self.arrays[f"{side}_words"]), most)
        return (self._words(side, block) for block in slices(size))

    @cached_property
    def _source_starts(self) -> NDArray[np.int64]:
        return sentence_starts(self._blocks("source"))

    @cached_property
    def _target_starts(self) -> NDArray[np.int64]:
        return sentence_starts(self._blocks("target"))

    @cached_property
    def _lines(self) -> NDArray[np.uint32]:
        counted = np.arange(1, len(self._source_starts), dtype=np.uint32)
        return lines if len(lines := self.arrays.get("lines", counted)) == len(counted) else counted

    @cached_property
    def texts(self) -> tuple[Text, Text]:
        """The two sides, repeated for each alignment. They are copies, as large as the corpus."""
        return self.text("source"), self.text("target")

    def text(self, side: str, most: int = MAX_POSITIONS) -> Text:
        """A copy of one side's first words."""
        vocabulary = Vocabulary(self.arrays[f"{side}_vocabulary"])
        words = gathered(self._blocks(side, most), np.int32)
        if not np.all((words >= SENTENCE_END) & (words < len(vocabulary))):
            raise InputError(_DAMAGED)
        return Text(vocabulary, words)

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

    def _links(self, source: Text, target: Text) -> Links:
        ends = self.links_from(np.arange(len(source.words)))
        stored = 8 * self.arrays["link_targets"].nbytes // self._width("link_targets")
        if len(ends) != stored or len(source) != len(target):
            raise ValueError("the links are miscounted")
        numbers = source.starts.searchsorted(ends[:, 0], "right") - 1
        pairs = ends - np.column_stack([source.starts[numbers], target.starts[numbers]])
        if not np.all((pairs[:, 1] >= 0) & (pairs[:, 1] < target.lengths[numbers])):
            raise ValueError("a link leaves its pair")
        return Links(pairs.astype(np.int32), ends[:, 0].searchsorted(source.starts))


def _span(starts: NDArray[np.int64], number: int) -> tuple[int, int]:
    start, end = starts[number : number + 2].tolist()
    return start, end - 1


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
