"""The alignment model's parameters, estimated from expected counts: EM's maximisation step.

Both directions share one count c(f, e) of links between two words. A word backs off to its stem,
and the stem to plain frequency, so that rare words cannot collect their neighbours' translations:

    p(e | f) = (d(c(f, e)) + WORD_PRIOR × p(E | F) × p(e | E)) / (c(f) + WORD_PRIOR)
    p(E | F) = (d(c(F, E)) + STEM_PRIOR × p(E)) / (c(F) + STEM_PRIOR)
    d(c) = c² / (c + DISCOUNT)

Without d these are posterior means under Dirichlet priors. d acts as exp(ψ(c)) does in variational
Bayes (Riley and Gildea 2012): a fraction of a link counts for next to nothing, so a chance link
cannot confirm itself from pass to pass.

Jumps depend on the word that they leave, as in He (2007), "Using Word-Dependent Transition Models
in HMM-Based Word Alignment".
"""

import unicodedata
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import (
    FAR_JUMP,
    FIRST_WORD,
    SENTENCE_START,
    AlignmentModel,
    PairTable,
    SideParameters,
    Vocabulary,
)
from chiasm.text.encoded import Text

STEM_LENGTH = 4
# The weight of each estimate's back-off distribution, in links.
WORD_PRIOR = 30
STEM_PRIOR = 3
JUMP_PRIOR = 50
# The amount that d takes from a large count.
DISCOUNT = 0.5
# Stems spelt alike in both languages (names, numbers, cognates) start with this many links.
SAME_STEM_LINKS = 1
# This many frequent words have jumps of their own. The rest share one row.
JUMP_WORDS = 100

# A PairTable's sources, targets and counts.
Entries = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]
# What SideParameters holds: the bytes of the words' parameters, and the jumps.
Parameters = tuple[NDArray[np.uint8], NDArray[np.float32]]

_JUMP_WIDTHS = np.arange(-FAR_JUMP, FAR_JUMP + 1)

WORD_PARAMETERS = np.dtype(
    [
        ("stem", np.int32),
        ("jump_row", np.int32),
        # When the word is emitted: 1 / p(e) and 1 / p(E).
        ("word_rarity", np.float32),
        ("stem_rarity", np.float32),
        # When it is given: what the equations above multiply c(f, e), c(F, E) and p(E) by.
        ("word_weight", np.float32),
        ("stem_weight", np.float32),
        ("unseen_weight", np.float32),
    ]
)


def stem(word: str) -> str:
    """The first letters, without case or accents."""
    if word.isascii():
        return word[:STEM_LENGTH].lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c))[:STEM_LENGTH]


def _no_jumps() -> NDArray[np.float64]:
    return np.zeros((JUMP_WORDS + 2, len(_JUMP_WIDTHS)))


@dataclass
class Counts:
    """The expected counts of one pass: links by word pair, and jumps by row and width."""

    links: PairTable = field(default_factory=PairTable)
    source_jumps: NDArray[np.float64] = field(default_factory=_no_jumps)
    target_jumps: NDArray[np.float64] = field(default_factory=_no_jumps)

    def add(
        self, links: Entries, source_jumps: NDArray[np.float64], target_jumps: NDArray[np.float64]
    ) -> None:
        self.links.add(*links)
        if source_jumps.size:  # The diagonal model counts none.
            self.source_jumps += source_jumps.reshape(self.source_jumps.shape)
            self.target_jumps += target_jumps.reshape(self.target_jumps.shape)


@dataclass(frozen=True)
class Language:
    """The frequency, the stem and the row of jumps of each word of one side's vocabulary."""

    frequencies: NDArray[np.int64]
    stems: NDArray[np.int32]
    jump_rows: NDArray[np.uint8]

    @classmethod
    def of(cls, text: Text, stems: Vocabulary) -> Self:
        """Counts a text's words. Both sides must number their stems in the same `stems`."""
        frequencies = text.counts()
        frequencies[:FIRST_WORD] = 0
        seen = np.flatnonzero(frequencies)
        ids = np.zeros(len(frequencies), np.int32)
        ids[seen] = stems.add_all([stem(text.vocabulary[word]) for word in seen.tolist()])
        jump_rows = np.full(len(frequencies), JUMP_WORDS, np.uint8)
        frequent = np.argsort(-frequencies, kind="stable")[:JUMP_WORDS]
        jump_rows[frequent] = np.arange(len(frequent))
        jump_rows[SENTENCE_START] = JUMP_WORDS + 1
        return cls(frequencies, ids, jump_rows)

    def parameters(
        self,
        word_links: NDArray[np.float64],
        stem_links: NDArray[np.float64],
        jumps: NDArray[np.float32],
    ) -> Parameters:
        """`word_links` and `stem_links` are c(f) and c(F) for each word."""
        words = np.zeros(len(self.stems), WORD_PARAMETERS)
        words["stem"] = self.stems
        words["jump_row"] = self.jump_rows
        tokens = self.frequencies.sum()
        words["word_rarity"] = tokens / np.maximum(self.frequencies, 1)
        words["stem_rarity"] = tokens / np.maximum(self.sum_by_stem(self.frequencies), 1)
        words["word_weight"] = 1 / (word_links + WORD_PRIOR)
        words["stem_weight"] = words["word_weight"] * WORD_PRIOR / (stem_links + STEM_PRIOR)
        words["unseen_weight"] = words["stem_weight"] * STEM_PRIOR
        return words.view(np.uint8), jumps

    def sum_by_stem(self, values: NDArray[np.int64] | NDArray[np.float64]) -> NDArray[np.float64]:
        """For each word, the sum of the values of all words with its stem."""
        return np.bincount(self.stems, values).astype(np.float64)[self.stems]


class _Model(AlignmentModel):
    """An alignment model that can be pickled, for a cluster's workers."""

    def __init__(
        self, words: Entries, stems: Entries, source: Parameters, target: Parameters
    ) -> None:
        tables = PairTable(), PairTable()
        for table, entries in zip(tables, (words, stems), strict=True):
            table.add(*entries)
        super().__init__(*tables, SideParameters(*source), SideParameters(*target))
        self._tables, self._sides = tables, (source, target)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Model, (*(table.to_arrays() for table in self._tables), *self._sides)


def expect(
    model: AlignmentModel, source: NDArray[np.int32], target: NDArray[np.int32]
) -> tuple[Entries, NDArray[np.float64], NDArray[np.float64]]:
    """EM's expectation step on some pairs, for `Counts.add`."""
    links, source_jumps, target_jumps = model.expect(source, target)
    return links.to_arrays(), source_jumps, target_jumps


def estimate(counts: Counts, source: Language, target: Language, *, hmm: bool) -> AlignmentModel:
    """Estimates the HMM, or else the diagonal model, which uses only stems."""
    sources, targets, links = counts.links.to_arrays()
    stem_links = PairTable()
    stem_links.add(source.stems[sources], target.stems[targets], links)
    alike = np.setdiff1d(np.intersect1d(source.stems, target.stems), [0])
    stem_links.add(alike, alike, np.full(len(alike), SAME_STEM_LINKS, np.float32))

    def side(
        language: Language, words: NDArray[np.int32], jumps: NDArray[np.float64]
    ) -> Parameters:
        by_word = np.bincount(words, links, len(language.stems)).astype(np.float64)
        by_stem = language.sum_by_stem(by_word) + SAME_STEM_LINKS * np.isin(language.stems, alike)
        if hmm:
            return language.parameters(by_word, by_stem, _estimate_jumps(jumps))
        return language.parameters(np.zeros_like(by_word), by_stem, np.zeros(0, np.float32))

    return _Model(
        _discounted(counts.links if hmm else PairTable()),
        _discounted(stem_links),
        side(source, sources, counts.source_jumps),
        side(target, targets, counts.target_jumps),
    )


def _discounted(links: PairTable) -> Entries:
    sources, targets, counts = links.to_arrays()
    return sources, targets, counts * counts / (counts + DISCOUNT)


def _estimate_jumps(counts: NDArray[np.float64]) -> NDArray[np.float32]:
    """Each row backs off to the sum of all rows, and that to a prior for one step forward."""
    overall = counts.sum(axis=0) + JUMP_PRIOR * (0.6 ** np.abs(_JUMP_WIDTHS - 1) + 0.02)
    rows = counts + JUMP_PRIOR * overall / overall.sum()
    return np.asarray(rows / rows.sum(axis=1, keepdims=True), np.float32)
