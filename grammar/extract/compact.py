"""Narrows a large corpus's arrays to the compact layout of aligned_corpus.hpp."""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import COST_STEP, WORDS_PER_BASE
from chiasm.base.arrays import Arrays
from chiasm.base.spilling import gathered, slices
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.grammar.extract.bitext import TOKEN, bitext_arrays


def compact_arrays(corpus: AlignedCorpus) -> Arrays:
    """The corpus's `bitext_arrays`, which stay wide if a number would not fit."""
    arrays = bitext_arrays(corpus)
    compact = dict(arrays)
    for side in "source", "target":
        tokens = arrays[f"{side}_tokens"].view(TOKEN)
        bases = gathered([tokens["links_before"][::WORDS_PER_BASE]], np.uint32)
        if np.diff(bases, append=len(corpus.links.pairs)).max(initial=0) > np.iinfo(np.uint8).max:
            return arrays
        blocks = (_narrowed(tokens[block]) for block in slices(len(tokens)))
        compact |= {f"{side}_tokens": gathered(blocks, np.uint8), f"{side}_bases": bases}
    # A link may lie as many target sentences beyond its base as the base has source words.
    if corpus.target.lengths.max(initial=0) >= np.iinfo(np.uint16).max // (2 * WORDS_PER_BASE):
        return arrays
    places = np.arange(0, len(corpus.source.words), WORDS_PER_BASE)
    starts = (
        corpus.target.starts[corpus.source.starts.searchsorted(places[block], "right") - 1]
        for block in slices(len(places))
    )
    targets = arrays["link_targets"]
    return compact | {
        "link_bases": gathered(starts, np.uint32),
        "link_targets": gathered((targets[block] for block in slices(len(targets))), np.uint16),
    }


def _narrowed(tokens: NDArray[np.void]) -> NDArray[np.uint8]:
    steps = np.minimum(np.rint(tokens["lexical_cost"] / COST_STEP), np.iinfo(np.uint8).max)
    return np.column_stack(
        [tokens["links_before"].astype(np.uint8), steps.astype(np.uint8)]
    ).ravel()
