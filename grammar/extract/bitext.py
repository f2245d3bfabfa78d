"""A word-aligned corpus in the layout of aligned_corpus.hpp, with its lexical weights."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END, Bitext, ExtractionLimits, Vocabulary
from chiasm.base.arrays import Arrays
from chiasm.base.errors import InputError
from chiasm.base.spilling import gathered
from chiasm.corpus.aligned import AlignedCorpus

TOKEN = np.dtype([("links_before", np.uint32), ("lexical_cost", np.float32)])

# A place in the corpus is an unsigned 32-bit number, and a span may be added to it.
MAX_POSITIONS = 4_000_000_000

LONGEST_SPAN, MOST_NONTERMINALS = 255, 2


@dataclass(frozen=True)
class Limits:
    """The limits on extracted rules. The defaults are Chiang's (2007)."""

    max_span: int = 10
    max_symbols: int = 5
    max_nonterminals: int = 2
    tight: bool = False
    # Whether rules get the features of their shape too.
    shapes: bool = False
    # As `max_symbols`, for a rule with two nonterminals.
    max_binary_symbols: int = LONGEST_SPAN

    def __post_init__(self) -> None:
        sizes = self.max_span, self.max_symbols
        has_right_sizes = all(1 <= n <= LONGEST_SPAN for n in sizes)
        if not (has_right_sizes and 0 <= self.max_nonterminals <= MOST_NONTERMINALS):
            raise InputError(
                f"A rule spans 1 to {LONGEST_SPAN} words, has as many symbols at most, and has up "
                f"to {MOST_NONTERMINALS} nonterminals. Choose limits in those ranges."
            )

    def native(self) -> ExtractionLimits:
        return ExtractionLimits(*astuple(self))


def bitext_arrays(corpus: AlignedCorpus) -> Arrays:
    source, target, links = corpus.source, corpus.target, corpus.links
    if max(len(source.words), len(target.words), len(links.pairs)) > MAX_POSITIONS:
        raise InputError(f"A corpus holds up to {MAX_POSITIONS:,} tokens a side. Use fewer pairs.")
    blocks = zip(corpus.blocks(), source.cuts(), strict=True)
    ends = (target.starts[cut.start] + block.linked_positions()[1] for block, cut in blocks)
    weights = _LexicalWeights(corpus)
    return {
        "source_vocabulary": source.vocabulary.to_array(),
        "target_vocabulary": target.vocabulary.to_array(),
        "source_words": source.words,
        "source_tokens": gathered(weights.tokens(0), np.uint32),
        "target_words": target.words,
        "target_tokens": gathered(weights.tokens(1), np.uint32),
        "link_targets": gathered(ends, np.uint32),
    }


def open_bitext(arrays: Arrays, limits: Limits, widths: dict[str, int] | None = None) -> Bitext:
    words = Vocabulary(arrays["source_vocabulary"]), Vocabulary(arrays["target_vocabulary"])
    labels = Vocabulary(arrays["label_names"]) if "label_names" in arrays else Vocabulary()
    named = {name: array.view(np.uint8) for name, array in arrays.items()}
    return Bitext(*words, labels, named, widths or {}, limits.native())


class _LexicalWeights:
    """Each word's factor of a lexical weight: its mean probability given the words it is linked to.

    Koehn, Och and Marcu (2003), "Statistical Phrase-Based Translation", section 4.4. An unlinked
    word counts as linked to NULL. A rule holds all the links of its words, so its lexical weight is
    the product of these factors. Side 0 is the source, and side 1 the target.
    """

    def __init__(self, corpus: AlignedCorpus) -> None:
        # For each side and word, its links, and its occurrences that have none.
        self._corpus, self._unlinked = corpus, [text.counts() for text in corpus.sides]
        self._linked = list(map(np.zeros_like, self._unlinked))
        for block in corpus.blocks():
            for side, ends in enumerate(block.linked_positions()):
                words = block.sides[side].words
                np.add.at(self._linked[side], words[ends], 1)
                np.subtract.at(self._unlinked[side], words[np.flatnonzero(np.bincount(ends))], 1)
        for unlinked in self._unlinked:
            unlinked[SENTENCE_END] = 0

    def tokens(self, side: int) -> Iterator[NDArray[np.uint32]]:
        given_counts = (self._linked[1 - side] + self._unlinked[1 - side]).astype(np.float32)
        if_unlinked = self._unlinked[side] / max(self._unlinked[side].sum(), 1)
        if_unlinked[SENTENCE_END], links_before = 1, 0
        for block in self._corpus.blocks():
            positions = block.linked_positions()
            linked = block.source.words[positions[0]], block.target.words[positions[1]]
            words, ends = block.sides[side].words, positions[side]
            probabilities = self._corpus.link_counts.find(*linked) / given_counts[linked[1 - side]]
            fertility = np.bincount(ends, minlength=len(words))
            means = np.bincount(ends, probabilities, len(words)) / np.maximum(fertility, 1)
            tokens = np.zeros(len(words), TOKEN)
            tokens["links_before"] = links_before + fertility.cumsum() - fertility
            # Negation would give -0.
            tokens["lexical_cost"] = 0 - np.log10(np.where(fertility, means, if_unlinked[words]))
            links_before += len(ends)
            yield tokens.view(np.uint32)
