"""The sequences that sequences.hpp reads off a rule, here of a whole corpus or derivation."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Vocabulary
from chiasm.base.spilling import gathered
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Link
from chiasm.text.encoded import Text
from chiasm.text.preprocessor import SPACE

Units = Literal["words", "characters", "pairs"]

_SEPARATOR = "\x1f"


def units_of_words(
    units: Units, source: Sequence[str], target: Sequence[str], links: Iterable[Link]
) -> list[list[str]]:
    """What each target word adds to the sequence."""
    if units == "characters":
        return [[*word, SPACE] for word in target]
    tokens = list(target)
    for i, j in sorted(links) if units == "pairs" else ():
        tokens[j] += _SEPARATOR + source[i]
    return [[token] for token in tokens]


def text_of_units(units: Units, corpus: AlignedCorpus) -> Text:
    if units == "characters":
        return corpus.target.expansion(lambda word: [*word, SPACE])[1]
    return _pairs(corpus) if units == "pairs" else corpus.target


def _pairs(corpus: AlignedCorpus) -> Text:
    vocabulary = Vocabulary(corpus.target.vocabulary.to_array())
    blocks = (_pairs_of_block(block, vocabulary) for block in corpus.blocks())
    return Text(vocabulary, gathered(blocks, np.int32))


def _pairs_of_block(corpus: AlignedCorpus, vocabulary: Vocabulary) -> NDArray[np.int32]:
    """Each round adds one more linked word to the tokens that have one left."""
    source, (origins, places) = corpus.source, corpus.linked_positions()
    order, tokens = np.argsort(places, kind="stable"), corpus.target.words.copy()
    places, linked = places[order], source.words[origins[order]]
    while len(places):
        is_next = np.diff(places, prepend=-1) > 0
        own = places[is_next]
        keys, which = np.unique(
            tokens[own].astype(np.int64) << 32 | linked[is_next], return_inverse=True
        )
        names = [
            vocabulary[k >> 32] + _SEPARATOR + source.vocabulary[k & 0xFFFFFFFF]
            for k in keys.tolist()
        ]
        tokens[own] = np.array(vocabulary.add_all(names), np.int32)[which]
        places, linked = places[~is_next], linked[~is_next]
    return tokens
