"""The saved aligner: a linked corpus's counts of words, links and jumps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FAR_JUMP, FIRST_WORD, SENTENCE_END, PairTable, Vocabulary
from chiasm.base.arrays import ArrayFormat, Arrays, require_types
from chiasm.base.files import StrPath
from chiasm.base.lazy import cached_property
from chiasm.corpus.align.model import JUMP_WORDS, Counts, Language, stem
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.text.encoded import Text, ids_in, spellings

_FORMAT = ArrayFormat("saved aligner", version=1)
_TYPES = {
    **dict.fromkeys(["sources", "targets", "*_stems"], np.int32),
    "links": np.float32,
    "*_frequencies": np.int64,
    "*_jump_rows": np.uint8,
}
# Jumps have few parameters, so a sample of this many pairs is enough to estimate them.
_JUMP_PAIRS = 100_000
_MOST_COUNTED = 1 << 40
# This stands for all the words left out. No real token has a line break.
_OTHER_WORDS = "\n"


@dataclass(frozen=True)
class LanguageCounts:
    """One language's words, and how often each jump among them was taken."""

    vocabulary: Vocabulary
    language: Language
    jumps: NDArray[np.float64]

    def plus(
        self, words: Vocabulary, frequencies: NDArray[np.int64], stems: Vocabulary
    ) -> tuple[Self, NDArray[np.int32]]:
        """Returns this side with more words, and their ids in it. Adds their stems to `stems`."""
        vocabulary, old = Vocabulary(self.vocabulary.to_array()), self.language
        ids = ids_in(words, vocabulary.add)
        new = list(map(stem, spellings(vocabulary, first=len(self.vocabulary))))
        language = Language(
            np.pad(old.frequencies, (0, len(new))),
            np.append(old.stems, np.array(stems.add_all(new), np.int32)),
            np.pad(old.jump_rows, (0, len(new)), constant_values=JUMP_WORDS),
        )
        language.frequencies[ids[FIRST_WORD:]] += frequencies[FIRST_WORD:]
        # The first text's vocabulary may hold words that it lacks, and those have no stem yet.
        for word in ids[FIRST_WORD:][language.stems[ids[FIRST_WORD:]] == 0].tolist():
            language.stems[word] = stems.add(stem(vocabulary[word]))
        return type(self)(vocabulary, language, self.jumps), ids

    def share(self, word: str) -> float:
        """The word's share of this side's tokens: 0 if it was never seen."""
        return float(self._shares[self.vocabulary.find(word)])

    @cached_property
    def _shares(self) -> NDArray[np.float64]:
        return np.asarray(self.language.frequencies / self.language.frequencies.sum(), np.float64)

    def with_stems(
        self, is_wanted: NDArray[np.bool_], stems: Vocabulary
    ) -> tuple[Self, NDArray[np.int32]]:
        """Keeps the wanted stems' words, after one word for all the rest. Also maps the ids."""
        old = np.flatnonzero(is_wanted[self.language.stems])
        words = [_OTHER_WORDS, *map(self.vocabulary.__getitem__, old.tolist())]
        ids, vocabulary = np.full(len(self.vocabulary), FIRST_WORD, np.int32), Vocabulary()
        ids[old] = vocabulary.add_all(words)[1:]
        frequencies = np.bincount(ids, self.language.frequencies).astype(np.int64)
        language = Language(
            frequencies,
            np.array([0] * FIRST_WORD + stems.add_all(list(map(stem, words))), np.int32),
            np.append(
                self.language.jump_rows[:FIRST_WORD], [JUMP_WORDS, *self.language.jump_rows[old]]
            ).astype(np.uint8),
        )
        return type(self)(vocabulary, language, self.jumps), ids

    def arrays(self, name: str) -> Arrays:
        arrays = {"words": self.vocabulary.to_array(), "jumps": self.jumps, **vars(self.language)}
        return {f"{name}_{field}": array for field, array in arrays.items()}

    @classmethod
    def of_arrays(cls, arrays: Arrays, name: str) -> Self:
        language = Language(*(arrays[f"{name}_{f}"] for f in ("frequencies", "stems", "jump_rows")))
        return cls(Vocabulary(arrays[f"{name}_words"]), language, arrays[f"{name}_jumps"])


@dataclass(frozen=True)
class Lexicon:
    """The words `sources[n]` and `targets[n]` were linked `links[n]` times. A pair may repeat.

    It is made from finished links, so it does not matter which aligner made those.
    """

    source: LanguageCounts
    target: LanguageCounts
    stems: Vocabulary
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    links: NDArray[np.float32]

    @classmethod
    def of(cls, corpus: AlignedCorpus) -> Self:
        stems, step = Vocabulary(), len(corpus.source) // _JUMP_PAIRS + 1
        languages = [Language.of(text, stems) for text in corpus.sides]
        forward, reverse = Counts().source_jumps, Counts().target_jumps
        for block in corpus.select(np.arange(len(corpus.source)) % step == 0).blocks():
            (i, j), numbers = block.linked_positions(), block.links.sentence_numbers
            forward += _count_jumps(block.source, languages[0], i, j, numbers)
            reverse += _count_jumps(block.target, languages[1], j, i, numbers)
        source = LanguageCounts(corpus.source.vocabulary, languages[0], forward)
        target = LanguageCounts(corpus.target.vocabulary, languages[1], reverse)
        sources, targets, links = corpus.link_counts.to_arrays()
        order = np.lexsort((targets, sources))
        return cls(source, target, stems, sources[order], targets[order], links[order])

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, _):
            require_types(arrays, _TYPES)
            require_types(arrays, {"*_jumps": np.float64}, ndim=2)
            sides = (
                LanguageCounts.of_arrays(arrays, "source"),
                LanguageCounts.of_arrays(arrays, "target"),
            )
            pairs = arrays["sources"], arrays["targets"]
            lexicon = cls(*sides, Vocabulary(arrays["stems"]), *pairs, arrays["links"])
            lexicon._check()
        return lexicon

    def save(self, path: StrPath) -> None:
        links = {"sources": self.sources, "targets": self.targets, "links": self.links}
        sides = {**self.source.arrays("source"), **self.target.arrays("target")}
        _FORMAT.save(path, {**sides, "stems": self.stems.to_array(), **links})

    def __add__(self, other: Self) -> Self:
        """Merges the words and links of both lexicons, and keeps this one's jumps."""
        stems = Vocabulary(self.stems.to_array())
        (source, source_ids), (target, target_ids) = (
            own.plus(more.vocabulary, more.language.frequencies, stems)
            for own, more in ((self.source, other.source), (self.target, other.target))
        )
        sources = np.append(self.sources, source_ids[other.sources])
        targets = np.append(self.targets, target_ids[other.targets])
        links = np.append(self.links, other.links)
        return type(self)(source, target, stems, sources, targets, links)

    def for_stems(self, wanted: Iterable[str]) -> Self:
        """Keeps the words with these stems, and merges the rest as one to preserve the totals."""
        is_wanted, stems = np.zeros(len(self.stems), bool), Vocabulary()
        is_wanted[list(filter(None, map(self.stems.find, wanted)))] = True
        (source, source_ids), (target, target_ids) = (
            side.with_stems(is_wanted, stems) for side in (self.source, self.target)
        )
        kept = (source_ids > FIRST_WORD).take(self.sources)
        kept |= (target_ids > FIRST_WORD).take(self.targets)
        (links := PairTable()).add(
            source_ids[self.sources[kept]], target_ids[self.targets[kept]], self.links[kept]
        )
        return type(self)(source, target, stems, *links.to_arrays())

    def for_new_pairs(self, source: Text, target: Text) -> tuple[Self, Text, Text]:
        """Returns the lexicon with the new pairs' words counted, and those pairs in its ids."""
        stems = Vocabulary(self.stems.to_array())
        (sources, source_ids), (targets, target_ids) = (
            side.plus(text.vocabulary, text.counts(), stems)
            for side, text in ((self.source, source), (self.target, target))
        )
        return (
            replace(self, source=sources, target=targets, stems=stems),
            Text(sources.vocabulary, source.looked_up(source_ids)),
            Text(targets.vocabulary, target.looked_up(target_ids)),
        )

    def counts(self) -> Counts:
        links = PairTable()
        links.add(self.sources, self.targets, self.links)
        return Counts(links, self.source.jumps.copy(), self.target.jumps.copy())

    def _check(self) -> None:
        """Validates the arrays, which the compiled model uses as indices and as divisors."""
        for side, words in (self.source, self.sources), (self.target, self.targets):
            bounded: list[tuple[NDArray[np.number], int]] = [
                (words, len(side.vocabulary)),
                (side.language.stems, len(self.stems)),
                (side.language.jump_rows, len(side.jumps)),
                *((n, _MOST_COUNTED) for n in (self.links, side.jumps, side.language.frequencies)),
            ]
            if not (
                all(len(column) == len(side.vocabulary) for column in vars(side.language).values())
                and (len(words), side.jumps.shape) == (len(self.links), Counts().source_jumps.shape)
                and all(np.all((values >= 0) & (values < end)) for values, end in bounded)
            ):
                raise ValueError("a size, an id or a count is out of range")


def _count_jumps(
    given: Text,
    language: Language,
    own: NDArray[np.int64],
    other: NDArray[np.int64],
    numbers: NDArray[np.int32],
) -> NDArray[np.float64]:
    """Follows the other side's words through the positions in `given` that they are linked to.

    Link n joins positions `own[n]` and `other[n]` of the whole texts, in pair `numbers[n]`.
    """
    _, first_links = np.unique(other, return_index=True)
    path, numbers = own[first_links], numbers[first_links]
    # Each pair's path starts before its first word and ends after its last. Both are a separator.
    is_first, is_last = np.diff(numbers, prepend=-1) != 0, np.diff(numbers, append=-1) != 0
    before = np.where(is_first, given.starts[numbers] - 1, np.roll(path, 1))
    starts = np.concatenate([before, path[is_last]])
    ends = np.concatenate([path, given.starts[numbers[is_last] + 1] - 1])
    left = given.words[starts]
    rows = np.where(left == SENTENCE_END, JUMP_WORDS + 1, language.jump_rows[left])
    jumps = Counts().source_jumps
    np.add.at(jumps, (rows, np.clip(ends - starts, -FAR_JUMP, FAR_JUMP) + FAR_JUMP), 1)
    return jumps
