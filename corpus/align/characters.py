"""Links for text whose tokens are characters."""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import SENTENCE_END
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text


def link_every_character(
    links: Links, source: Text, target: Text, sides: tuple[bool, bool]
) -> Links:
    """On the chosen sides, an unlinked character takes the link of the previous or the next one.

    The aligner leaves out the h of ш → sh, which goes with many letters. No rule starts or ends
    with an unlinked token, so that h would be lost at the end of a word.
    """
    if not any(sides) or not len(links.pairs):
        return links
    rows = np.column_stack([links.sentence_numbers, links.pairs])
    if sides[0]:
        rows = _with_neighbours(rows, source)
    if sides[1]:
        rows = _with_neighbours(rows[:, [0, 2, 1]], target)[:, [0, 2, 1]]
    return Links.of_rows(rows, len(links))


def _with_neighbours(rows: NDArray[np.int32], text: Text) -> NDArray[np.int32]:
    """Adds those links. A row has a pair's number, a position in `text`, and its partner."""
    rows = rows[np.lexsort(rows.T[::-1])]
    linked = text.starts[rows[:, 0]] + rows[:, 1]
    is_unlinked = text.words != SENTENCE_END
    is_unlinked[linked] = False
    unlinked = np.flatnonzero(is_unlinked)
    numbers = np.searchsorted(text.starts, unlinked, side="right") - 1
    place = np.searchsorted(linked, unlinked)
    before, after = rows[np.maximum(place - 1, 0)], rows[np.minimum(place, len(rows) - 1)]
    added = np.where(before[:, :1] == numbers[:, None], before, after)
    added[:, 1] = unlinked - text.starts[numbers]
    return np.concatenate([rows, added[added[:, 0] == numbers]])
