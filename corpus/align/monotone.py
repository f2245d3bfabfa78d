"""Monotone alignment of spellings with their sounds or transliterations.

Each source character writes a string of up to three target tokens, or none. EM learns the chance of
each string by the forward-backward algorithm, as in Jiampojamarn, Kondrak and Sherif (2007),
"Applying Many-to-Many Alignments and Hidden Markov Models to Letter-to-Phoneme Conversion".
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chiasm.corpus.links import Link, Links
from chiasm.text.encoded import Text

Floats = NDArray[np.float64]

# The prior odds that a character writes 0, 1, 2 and 3 tokens.
_LENGTH_ODDS = np.array([0.3, 1, 0.3, 0.05])
_PASSES = 12
# An event is packed into one number: a character in the high bits, and then three token ids.
_TOKEN_BITS, _STRING_BITS = 14, 42
# With noisy pairs, each string's count is discounted, so that a pair cannot confirm itself.
# The second number is the prior odds that such a pair is noise.
_DISCOUNT, _NOISE_ODDS = 2, 10
# Words have few characters and seldom a space. Sentences are reordered, and need the other aligner.
_LONGEST_MEAN, _MOST_TOKEN_TYPES = 25, 500


def looks_like_spellings(source: Text, target: Text) -> bool:
    """Whether these texts of characters or sounds are a list of words, and not of sentences."""
    is_short = max(source.lengths.mean(), target.lengths.mean()) < _LONGEST_MEAN
    return bool(is_short and np.count_nonzero(target.counts()) < _MOST_TOKEN_TYPES)


def align_monotone(source: Text, target: Text, is_noisy: bool = False) -> Links:
    """Aligns the pairs. One whose target is over three times as long as its source gets no links.

    If the pairs are noisy, neither does one whose target is likelier as independent letters. EM
    then learns mostly from the others (Sajjad, Fraser and Schmid 2012).
    """
    target = target.compacted()
    shapes = np.column_stack([source.lengths, target.lengths])
    groups = [np.flatnonzero((shapes == shape).all(axis=1)) for shape in np.unique(shapes, axis=0)]
    keys = [_keys(_rows(source, group), _rows(target, group)) for group in groups]
    events = np.unique(np.concatenate([np.unique(own) for own in keys]))
    grids = [np.searchsorted(events, own).astype(np.int32) for own in keys]
    characters, chances = events >> _STRING_BITS, np.ones(len(events))
    letters, odds = target.counts() / len(target.words), _NOISE_ODDS if is_noisy else 0
    noises = [odds * letters[_rows(target, group)].prod(axis=1) for group in groups]
    for _ in range(_PASSES):
        counts = np.full(len(events), 1e-9)
        for grid, noise in zip(grids, noises, strict=True):
            posteriors = _posteriors(chances[grid], noise)
            counts += np.bincount(grid.ravel(), posteriors.ravel(), len(events))
        if is_noisy:
            counts = np.maximum(counts - _DISCOUNT, 1e-3 * counts)
        chances = counts / np.bincount(characters, counts)[characters]
    links: list[list[Link]] = [[] for _ in range(len(source))]
    for group, grid, noise in zip(groups, grids, noises, strict=True):
        for number, own in zip(group.tolist(), _best_paths(chances[grid], noise), strict=True):
            links[number] = own
    return Links.of(links)


def _rows(text: Text, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    places = text.starts[numbers, None] + np.arange(text.lengths[numbers[0]])
    return text.words[places].astype(np.int64)


def _keys(sources: NDArray[np.int64], targets: NDArray[np.int64]) -> NDArray[np.int64]:
    """At [i, k, pair, j], the event in which character i writes the k tokens before position j."""
    padded = np.pad(targets, ((0, 0), (len(_LENGTH_ODDS), 0)))
    strings = [np.zeros((len(targets), targets.shape[1] + 1), np.int64)]
    for back in range(1, len(_LENGTH_ODDS)):
        tokens = padded[:, len(_LENGTH_ODDS) - back :][:, : targets.shape[1] + 1]
        strings.append(strings[-1] << _TOKEN_BITS | tokens)
    return np.asarray(sources.T[:, None, :, None] << _STRING_BITS | np.array(strings))


def _steps(chances: Floats, before: Floats) -> Floats:
    """For each length k, the chance of reaching each position by writing k tokens."""
    steps = np.zeros_like(chances)
    for k, odds in enumerate(_LENGTH_ODDS[: before.shape[1]]):
        steps[k, :, k:] = odds * chances[k, :, k:] * before[:, : before.shape[1] - k]
    return steps


def _posteriors(chances: Floats, noise: Floats) -> Floats:
    _, _, pairs, positions = chances.shape
    forward, steps = np.zeros((pairs, positions)), []
    forward[:, 0] = 1
    for own in chances:
        steps.append(_steps(own, forward))
        forward = steps[-1].sum(axis=0)
    # Going back, each position's posterior is shared among the steps that lead to it.
    posterior = np.zeros_like(forward)
    posterior[:, -1] = forward[:, -1] / np.maximum(forward[:, -1] + noise, 1e-300)
    for own in reversed(steps):
        own *= posterior / np.maximum(own.sum(axis=0), 1e-300)
        posterior = np.zeros_like(posterior)
        for k, share in enumerate(own[:positions]):
            posterior[:, : positions - k] += share[:, k:]
    return np.array(steps)


def _best_paths(chances: Floats, noise: Floats) -> Iterator[list[Link]]:
    _, _, pairs, positions = chances.shape
    best, choices = np.zeros((pairs, positions)), list[list[list[int]]]()
    best[:, 0] = 1
    for own in chances:
        steps = _steps(own, best)
        best, choices = steps.max(axis=0), [*choices, steps.argmax(axis=0).tolist()]
    for pair, is_reached in enumerate(best[:, -1] > noise):
        end, links = positions - 1, list[Link]()
        for i in reversed(range(len(choices))) if is_reached else ():
            start = end - choices[i][pair][end]
            links, end = [*links, *((i, j) for j in range(start, end))], start
        yield links
