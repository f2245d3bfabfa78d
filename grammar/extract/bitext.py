"""A word-aligned corpus in the layout of aligned_corpus.hpp, with its lexical weights."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END, Bitext, ExtractionLimits, Vocabulary
from chiasm.base.arrays import Arrays
from chiasm.base.errors import InputError
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text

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


def bitext_arrays(source: Text, target: Text, links: Links) -> Arrays:
    if max(len(source.words), len(target.words), len(links.pairs)) > MAX_POSITIONS:
        raise InputError(f"A corpus holds up to {MAX_POSITIONS:,} tokens a side. Use fewer pairs.")
    numbers = links.sentence_numbers
    sources = (source.starts[numbers] + links.pairs[:, 0]).astype(np.uint32)
    targets = (target.starts[numbers] + links.pairs[:, 1]).astype(np.uint32)
    keys = source.words[sources].astype(np.int64) << 32 | target.words[targets]
    pairs, counts = np.unique(keys, return_counts=True)
    pair_counts = counts.astype(np.float32)[np.searchsorted(pairs, keys)]
    del keys
    return {
        "source_vocabulary": source.vocabulary.to_array(),
        "target_vocabulary": target.vocabulary.to_array(),
        "source_words": source.words,
        "source_tokens": _tokens(source, sources, target, targets, pair_counts).view(np.uint32),
        "target_words": target.words,
        "target_tokens": _tokens(target, targets, source, sources, pair_counts).view(np.uint32),
        "link_targets": targets,
    }


def open_bitext(arrays: Arrays, limits: Limits) -> Bitext:
    return Bitext(
        Vocabulary(arrays["source_vocabulary"]),
        Vocabulary(arrays["target_vocabulary"]),
        arrays["source_words"],
        arrays["source_tokens"],
        arrays["target_words"],
        arrays["target_tokens"],
        arrays["link_targets"],
        limits.native(),
    )


def _tokens(
    text: Text,
    ends: NDArray[np.uint32],
    other: Text,
    other_ends: NDArray[np.uint32],
    pair_counts: NDArray[np.float32],
) -> NDArray[np.void]:
    """Each word's factor of a lexical weight: its mean probability given the words it is linked to.

    Koehn, Och and Marcu (2003), "Statistical Phrase-Based Translation", section 4.4. An unlinked
    word counts as linked to NULL. A rule holds all the links of its words, so its lexical weight is
    the product of these factors.
    """
    other_fertility = np.bincount(other_ends, minlength=len(other.words))
    other_counts = np.bincount(other.words, np.maximum(other_fertility, 1)).astype(np.float32)
    del other_fertility
    probabilities = pair_counts / other_counts[other.words[other_ends]]
    fertility = np.bincount(ends, minlength=len(text.words)).astype(np.uint32)
    factors = np.bincount(ends, probabilities, len(text.words)) / np.maximum(fertility, 1)

    unlinked = (fertility == 0) & (text.words != SENTENCE_END)
    words = text.words[unlinked]
    factors[unlinked] = np.bincount(words)[words] / max(len(words), 1)
    factors[text.words == SENTENCE_END] = 1

    tokens = np.zeros(len(text.words), TOKEN)
    tokens["links_before"][1:] = np.cumsum(fertility[:-1], dtype=np.uint32)
    tokens["lexical_cost"] = 0 - np.log10(factors)  # Negation would give -0.
    return tokens
