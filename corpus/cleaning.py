"""Filters training pairs by length and by length ratio."""

import numpy as np
from numpy.typing import NDArray

from chiasm.base.errors import log
from chiasm.text.encoded import Text

# The longest side and the largest ratio, where tokens are characters.
CHARACTER_LIMITS = 200, 20


def usable_pairs(
    source: Text, target: Text, max_length: int = 100, max_ratio: float = 9
) -> NDArray[np.bool_]:
    """True for each pair to keep. One warning counts the rest, each under its first fault.

    A blank row or a heading has two empty sides. It is not a pair, so the warning leaves it out.
    """
    shorter = np.minimum(source.lengths, target.lengths)
    longer = np.maximum(source.lengths, target.lengths)
    has_bad_ratio = longer > max_ratio * shorter
    faults = {
        "with an empty side": shorter == 0,
        f"longer than {max_length} tokens": longer > max_length,
        f"with one side over {max_ratio:g} times as long as the other": has_bad_ratio,
    }
    usable, counts = longer > 0, []
    total = usable.sum()
    for fault, has_fault in faults.items():
        if len(pairs := np.flatnonzero(usable & has_fault)):
            counts.append(f"{len(pairs):,} {fault} (first at line {pairs[0] + 1})")
            usable[pairs] = False
    if counts:
        log.warning(f"Skipped {total - usable.sum():,} of {total:,} pairs: {', '.join(counts)}.")
    return usable
