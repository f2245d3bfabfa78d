"""Finds where the two sides of a text fall out of step, from their lines' lengths alone.

A long sentence has a long translation (Gale and Church 1993, "A Program for Aligning Sentences in
Bilingual Corpora"). So lengths correlate where the sides are in step, and where a line is missing
they correlate at another offset instead.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm.base.errors import log
from chiasm.text.encoded import Text

Lengths = NDArray[np.float64]

_WINDOW, _MAX_OFFSET = 100, 1000
# Thresholds of correlation. By chance, a window's is within about 0.1 of zero.
_UNRELATED, _RELATED = 0.3, 0.55
# If no offset fits, this many consecutive windows must be uncorrelated.
_LONG_RUN = 5
# Log lengths that deviate less than this are no evidence: the text is a word list or is sorted.
_LEAST_SPREAD = 0.2


@dataclass(frozen=True)
class Drift:
    """From about `line` on, translations stand `offset` lines too low, if that is known."""

    line: int
    offset: int | None


def warn_of_drift(texts: tuple[Text, Text], names: tuple[str, str]) -> None:
    if not (drift := find_drift(*texts)):
        return
    cause = "the lengths of their lines are unrelated"
    if offset := drift.offset:
        lines = "1 line" if abs(offset) == 1 else f"{abs(offset)} lines"
        cause = f"the translations seem to stand {lines} too {'low' if offset > 0 else 'high'}"
    log.warning(
        f"From about line {drift.line}, {names[0]} and {names[1]} look out of step: {cause}. "
        "Look there for a missing, split or extra line."
    )


def find_drift(source: Text, target: Text) -> Drift | None:
    """The first place where the sides are out of step for a window or more."""
    x, y = np.log1p(source.lengths), np.log1p(target.lengths)
    windows = [side[: len(side) - len(side) % _WINDOW].reshape(-1, _WINDOW) for side in (x, y)]
    varies = np.minimum(*(side.std(axis=1) for side in windows)) >= _LEAST_SPREAD
    correlations = np.where(varies, _correlation(*windows), 1)
    for number in np.flatnonzero(correlations < _UNRELATED).tolist():
        start = number * _WINDOW
        # The change may lie inside this window, and then the next shows the offset better.
        best = max(_best_offset(x, y, start), _best_offset(x, y, start + _WINDOW))
        if (offset := best[1]) and best[0] >= _RELATED:
            return Drift(_onset(x, y, start, offset) + 1, offset)
        run = correlations[number : number + _LONG_RUN]
        if len(run) == _LONG_RUN and run.mean() < _UNRELATED / 2:
            return Drift(start + 1, None)
    return None


def _standardized(rows: Lengths) -> Lengths:
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (rows.std(axis=-1, keepdims=True) + 1e-9))


def _correlation(x: Lengths, y: Lengths) -> Lengths:
    return np.asarray((_standardized(x) * _standardized(y)).mean(axis=-1))


def _best_offset(x: Lengths, y: Lengths, start: int) -> tuple[float, int]:
    """The highest correlation of the window from `start` with any near it, and their offset."""
    start = min(start, len(x) - _WINDOW)
    low = max(start - _MAX_OFFSET, 0)
    shifted = np.lib.stride_tricks.sliding_window_view(
        y[low : start + _MAX_OFFSET + _WINDOW], _WINDOW
    )
    correlations = _correlation(x[start : start + _WINDOW], shifted)
    best = int(correlations.argmax())
    return float(correlations[best]), low + best - start


def _onset(x: Lengths, y: Lengths, start: int, offset: int) -> int:
    """The line at which this offset starts to fit the lengths better than no offset."""
    lines = np.arange(max(start - 2 * _WINDOW, 0), start + _WINDOW)
    own, in_step, shifted = x[lines], y[lines], y.take(lines + offset, mode="clip")
    expected = own + (in_step.mean() - own.mean())
    gain = np.abs(in_step - expected) - np.abs(shifted - expected)
    return int(lines[np.cumsum(gain[::-1])[::-1].argmax()])
