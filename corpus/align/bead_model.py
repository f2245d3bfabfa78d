"""Scores a bead: the log odds that its two runs of sentences translate each other.

The evidence is their lengths (Gale and Church 1993), their words under IBM Model 1 (Moore 2002),
and how they end. Each is relative to unrelated text, so a gap has only its prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm._native import PairTable, best_beads, model1_evidence
from chiasm.corpus.align.band import Band, Ints
from chiasm.text.encoded import Text

Floats = NDArray[np.float32]

# Each shape's odds against one sentence for one. The first pass has only the first five.
_ODDS = {
    **{(1, 1): 1, (1, 0): 0.01, (0, 1): 0.01, (2, 1): 0.08, (1, 2): 0.08, (2, 2): 0.03},
    **{(3, 1): 0.012, (1, 3): 0.012, (3, 2): 0.009, (2, 3): 0.009, (3, 3): 0.004},
    **{(4, 1): 0.002, (1, 4): 0.002, (5, 1): 0.0003, (1, 5): 0.0003},
}
_SHAPES, _FIRST_SHAPES = np.array([*_ODDS], np.int32), 5
# The chance that a gap goes on.
_LONGER_GAP = 0.3
# What is believed before the first pass, and how many beads that belief is worth.
_PRIOR_BEADS, _LENGTH_ERROR, _SAME_ENDING, _JOINED_PARAGRAPHS = 30, 0.8, 0.7, 0.05
# A stem that both languages have starts with this many links to itself.
_SAME_STEM_LINKS = 0.9
# Any word gives this share of its probability to every word, and a rarer translation is dropped.
_SMOOTHING, _LEAST_PROBABILITY = 0.1, 0.01
_LAST_MARK = regex.compile(
    r"(?r)(?:([?？؟])|([!！])|([:：])|([;；])|(\p{STerm}))?[\p{Pe}\p{Pf}\p{Pi}\"'\s]*+"
)


class Passage(NamedTuple):
    """A sentence to align. `line` counts from 1. `codes` are its markup's, such as a link's."""

    text: str
    line: int = 0
    ends_paragraph: bool = False
    codes: Sequence[str] = ()


@dataclass(frozen=True)
class Side:
    """One language's sentences, and their stems in a vocabulary that both sides share."""

    passages: Sequence[Passage]
    stems: Text

    @cached_property
    def offsets(self) -> NDArray[np.float64]:
        return np.cumsum([0.0, *(len(own.text) + 1 for own in self.passages)])

    @cached_property
    def endings(self) -> Ints:
        """For each boundary, the kind of mark before it, and whether a paragraph ends there."""
        marks = (_LAST_MARK.match(own.text) for own in self.passages)
        kinds = [(mark and mark.lastindex) or 0 for mark in marks]
        return np.array([[0, *kinds], [0, *(own.ends_paragraph for own in self.passages)]])


class _Translations(NamedTuple):
    """As in beads.hpp."""

    starts: Ints
    words: NDArray[np.int32]
    ratios: Floats
    unknown: Floats


class BeadModel:
    """It is estimated from the `beads` of the last pass, each a start corner and an end corner.

    `links` counts the word links of the sure ones, in which each side's stems are `seen` so often.
    """

    def __init__(
        self, sides: Sequence[Side], beads: Ints, links: PairTable, seen: Sequence[Ints]
    ) -> None:
        sizes = beads[:, 1] - beads[:, 0]
        is_gap = sizes.min(axis=1) == 0
        counts = np.array([(sizes == shape).all(axis=1).sum() for shape in _SHAPES], float)
        counts[1:3] = (is_gap & ~np.roll(is_gap, 1)).sum() / 2
        self._priors = np.log(_shares(counts + _PRIOR_BEADS * np.array([*_ODDS.values()])))
        self._sides, self._shapes = sides, _SHAPES if len(beads) else _SHAPES[:_FIRST_SHAPES]
        self._fit_lengths(pairs := beads[~is_gap])
        self._agreements = [_agreement([s.endings[n] for s in sides], pairs[:, 1]) for n in (0, 1)]
        self._joins = [_joining(s.endings[1], pairs[:, :, n]) for n, s in enumerate(sides)]
        sources, targets, counts = links.to_arrays()
        self._translations = (
            _translations(sources, targets, counts, seen[0], *sides),
            _translations(targets, sources, counts, seen[1], *sides[::-1]),
        )

    def _fit_lengths(self, pairs: Ints) -> None:
        """The square root of a length varies about as much in a long sentence as in a short one."""
        totals = np.array([side.offsets[-1] for side in self._sides])
        x, y = means = totals / [len(side.passages) for side in self._sides]
        # The totals mislead if a part is missing, and the means if sentences are cut otherwise.
        y = x * np.clip(totals[1] / totals[0], y / x / 1.3, y / x * 1.3)
        xs, ys = (np.diff(s.offsets[pairs[:, :, n]]) for n, s in enumerate(self._sides))
        ratio = (ys.sum() + _PRIOR_BEADS * y) / (xs.sum() + _PRIOR_BEADS * x)
        self._scales = ratio ** np.array([0.5, -0.5])
        errors = np.abs(np.sqrt(xs * self._scales[0]) - np.sqrt(ys * self._scales[1]))
        self._error = np.append(errors, [_LENGTH_ERROR] * 5).mean()
        self._means = means * self._scales
        spreads = [np.sqrt(np.diff(side.offsets)).std() for side in self._sides]
        self._spreads = np.maximum(spreads * self._scales**0.5, self._error)

    def best_path(self, band: Band, corner: Ints) -> tuple[Ints, Floats, Floats]:
        """The best beads in a band that starts at this `corner`, their posteriors and scores."""
        scores, bonus = self._scores(band, corner), np.log(_LONGER_GAP) - self._priors[1]
        path, posteriors = best_beads(band.firsts, band.starts, self._shapes, scores, bonus)
        ends = self._shapes[path].cumsum(axis=0)
        beads = corner + np.stack([ends - self._shapes[path], ends], axis=1)
        return beads, posteriors, scores[path, band.cells(*ends.T)]

    def _scores(self, band: Band, corner: Ints) -> Floats:
        turned, longest = band.transposed(), int(self._shapes.max())
        forward = self._words(0, band, corner, longest)
        reverse = self._words(1, turned, corner, longest)
        cells, places = turned.cells(band.columns, band.rows), (band.rows, band.columns)
        ends = [corner[n] + np.arange(len(own.firsts)) for n, own in enumerate((band, turned))]
        endings = (side.endings[:, ends[n][places[n]]] for n, side in enumerate(self._sides))
        agreement = sum(table[a, b] for table, a, b in zip(self._agreements, *endings, strict=True))
        sources, targets = (
            [self._runs(n, ends[n], size)[:, places[n]] for size in range(1, longest + 1)]
            for n in (0, 1)
        )
        scores = np.zeros((len(self._shapes), len(cells)), np.float32)
        for score, prior, (m, n) in zip(scores, self._priors, self._shapes, strict=False):
            score += prior
            if m and n:
                (x, own), (y, other) = sources[m - 1], targets[n - 1]
                words = _last(forward[m - 1], band, n) + _last(reverse[n - 1], turned, m)[cells]
                score += agreement + own + other + _log_density(x - y, self._error) + words / 2
        return scores

    def _runs(self, side: int, ends: Ints, size: int) -> Floats:
        """The root of each run's length, and the part of a score that needs only this side."""
        own, starts = self._sides[side], np.maximum(ends - size, 0)
        roots = np.sqrt((own.offsets[ends] - own.offsets[starts]) * self._scales[side])
        chance = _log_density(roots - (size * self._means[side]) ** 0.5, self._spreads[side])
        joined = sum(own.endings[1, np.maximum(ends - back, 0)] for back in range(1, size))
        return np.array([roots, joined * self._joins[side] - chance / 2], np.float32)

    def _words(self, side: int, band: Band, corner: Ints, longest: int) -> Floats:
        texts = [(s.stems.words, s.stems.starts[corner[n] :]) for n, s in enumerate(self._sides)]
        given, emitted, table = texts[side], texts[1 - side], self._translations[side]
        found: Floats = model1_evidence(band.firsts, band.starts, given, emitted, *table, longest)
        return found.reshape(longest, -1)


def _agreement(endings: Sequence[Ints], corners: Ints) -> Floats:
    """The pointwise mutual information of the two sides' endings, at the ends of beads."""
    size = max(own.max() for own in endings) + 1
    shares = [_shares(np.bincount(own[1:], minlength=size) + 0.1) for own in endings]
    apart, alike = np.outer(*shares), np.diag(np.minimum(*shares))
    counts = _PRIOR_BEADS * ((1 - _SAME_ENDING) * apart + _SAME_ENDING * alike)
    np.add.at(counts, (endings[0][corners[:, 0]], endings[1][corners[:, 1]]), 1)
    return np.asarray(np.log(_shares(counts) / apart), np.float32)


def _joining(ends_paragraph: Ints, runs: Ints) -> float:
    """How much less often a paragraph's end is inside a bead than any boundary is, as a log."""
    before, (starts, ends) = ends_paragraph.cumsum(), runs.T
    expected = (ends - starts - 1).sum() * ends_paragraph.mean()
    seen = (before[ends - 1] - before[starts]).sum()
    return float(np.log((seen + _PRIOR_BEADS * _JOINED_PARAGRAPHS) / (expected + _PRIOR_BEADS)))


def _translations(
    given: NDArray[np.int32], emitted: NDArray[np.int32], links: Floats, seen: Ints, *sides: Side
) -> _Translations:
    """Each count loses one link, so that no pair of sentences can confirm itself."""
    frequencies = [side.stems.counts() for side in sides]
    totals = np.maximum(np.bincount(given, links, len(seen)), seen).clip(1)
    alike = np.flatnonzero(np.minimum(*frequencies)).astype(np.int32)
    given, emitted = np.append(given, alike), np.append(emitted, alike)
    chances = np.append(links - 1, np.full(len(alike), _SAME_STEM_LINKS)) / totals[given]
    kept = np.flatnonzero((chances > _LEAST_PROBABILITY) & (frequencies[1][emitted] > 0))
    kept = kept[np.argsort(given[kept], kind="stable")]
    given, emitted, chances = given[kept], emitted[kept], (1 - _SMOOTHING) * chances[kept]
    return _Translations(
        given.searchsorted(np.arange(len(seen) + 1)),
        emitted,
        (chances / _shares(frequencies[1])[emitted]).astype(np.float32),
        (1 - np.bincount(given, chances, len(seen))).astype(np.float32),
    )


def _last(values: Floats, band: Band, count: int) -> Floats:
    """Sums the last `count` values of each cell's row. A sum that leaves the band is too low."""
    total = values.copy()
    for back in range(1, count):
        total[back:] += values[:-back]
        total[np.minimum(band.starts[:-1] + back - 1, band.starts[1:] - 1)] = -1e9
    return total


def _log_density(errors: Floats, scale: float) -> Floats:
    """Student's t with 4 degrees of freedom, but for a constant. It allows free translations."""
    logs: Floats = np.log1p(np.square(errors / np.float32(2 * scale)))
    return -2.5 * logs - np.float32(np.log(scale))


def _shares(counts: NDArray[np.number]) -> NDArray[np.float64]:
    return np.asarray(counts / counts.sum(), np.float64)
