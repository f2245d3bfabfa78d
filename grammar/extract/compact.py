"""Narrows a corpus's arrays to the compact layout of aligned_corpus.hpp."""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import COST_STEP, WORDS_PER_BASE, pack_numbers
from chiasm.base.arrays import Arrays
from chiasm.base.spilling import BLOCK, gathered, slices
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.grammar.extract.bitext import TOKEN
from chiasm.text.encoded import Text

# For each array whose numbers have fewer than 32 bits, how many they have.
Widths = dict[str, int]

# Ids of up to this many bits share their cells with the tokens, and leave a cost 6 bits.
_MOST_SHARED_BITS = 18


def compact_arrays(corpus: AlignedCorpus, wide: Arrays) -> tuple[Arrays, Widths]:
    """The index's arrays, which stay wide if a run of words has too many links."""
    arrays, widths = dict(wide), Widths()
    for side, text in zip(("source", "target"), corpus.sides, strict=True):
        tokens = arrays.pop(f"{side}_tokens").view(TOKEN)
        bases = arrays[f"{side}_bases"] = gathered([tokens["links_before"][::WORDS_PER_BASE]], "u4")
        if np.diff(bases, append=len(corpus.links.pairs)).max(initial=0) > np.iinfo(np.uint8).max:
            return wide, {}
        if (bits := max(len(text.vocabulary).bit_length(), 16)) <= _MOST_SHARED_BITS:
            arrays[f"{side}_words"], widths[f"{side}_words"] = _shared(text, tokens, bits), bits
        else:
            blocks = (_narrowed(tokens[block]) for block in slices(len(tokens)))
            arrays[f"{side}_tokens"] = gathered(blocks, np.uint16).view(np.uint8)

    arrays["link_bases"], reach = _link_bases(corpus)
    for name, most in ("link_targets", reach), ("suffixes", len(corpus.source.words)):
        widths[name] = max(most.bit_length(), 8)
        # Eight numbers fill whole bytes.
        blocks = (wide[name][block] for block in slices(len(wide[name]), 8 * (BLOCK // 8)))
        arrays[name] = gathered((pack_numbers(own, widths[name]) for own in blocks), np.uint8)
    return arrays, widths


def _narrowed(tokens: NDArray[np.void], cost_bits: int = 8) -> NDArray[np.uint32]:
    """The two bytes of each CompactToken."""
    steps = np.rint(tokens["lexical_cost"] / (COST_STEP * 2 ** (8 - cost_bits)))
    cells = tokens["links_before"] & 255 | steps.clip(max=2**cost_bits - 1).astype(np.uint32) << 8
    return np.asarray(cells)


def _shared(text: Text, tokens: NDArray[np.void], bits: int) -> NDArray[np.int32]:
    blocks = (
        text.words[block].view(np.uint32) << 32 - bits | _narrowed(tokens[block], 24 - bits)
        for block in slices(len(tokens))
    )
    return gathered(blocks, np.int32)


def _link_bases(corpus: AlignedCorpus) -> tuple[NDArray[np.uint32], int]:
    """For each run of source words, where its targets start. Also the most words that they take."""
    source, starts = corpus.source, corpus.target.starts
    bases, reach = [], 0
    for block in slices(len(source.words), WORDS_PER_BASE * BLOCK):
        firsts = np.arange(block.start, block.stop, WORDS_PER_BASE)
        ends = np.minimum(firsts + WORDS_PER_BASE, block.stop)
        bases.append(starts[source.starts.searchsorted(firsts, "right") - 1].astype(np.uint32))
        reach = max(reach, int((starts[source.starts.searchsorted(ends)] - bases[-1]).max()))
    return gathered(bases, np.uint32), reach
