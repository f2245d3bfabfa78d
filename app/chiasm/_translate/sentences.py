"""A line as its sentences, and their translations as one."""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, islice, pairwise

from chiasm._translate.constraints import Pinned
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Hypothesis
from chiasm.decoder.segment import joined
from chiasm.text.sentence_ends import sentence_starts

# What it costs against the best, and the rank chosen for each sentence so far.
_Choice = tuple[float, tuple[int, ...]]


def sentences(line: str, pinned: Pinned) -> list[str]:
    """None starts inside a pin, such as the term `Yahoo! Mail`."""
    inside = {start for pin in pinned.pins for start, _ in pinned.spans[pin.start + 1 : pin.end]}
    starts = [start for start in sentence_starts(line, pinned.spans) if start not in inside]
    return [line[start:end] for start, end in pairwise([0, *starts, len(line)])]


def best_joined(
    lists: Sequence[Sequence[Translation]], k: int, unique: bool, separator: str
) -> list[Translation]:
    """The `k` best ways to take one translation from each sentence's list."""
    if not all(lists):
        return []
    choices = reduce(partial(_extended, k=k), lists, [(0.0, tuple[int, ...]())])
    found = [
        _joined([options[rank] for options, rank in zip(lists, ranks, strict=True)], separator)
        for _, ranks in choices
    ]
    firsts = {translation.text: translation for translation in reversed(found)}
    return [t for t in found if not unique or firsts[t.text] is t]


def _extended(choices: list[_Choice], options: Sequence[Translation], k: int) -> list[_Choice]:
    """A list that is not in the order of its scores, as after MBR, keeps its own order."""
    costs = accumulate((options[0].score - option.score for option in options), max)

    def with_option(rank: int, more: float) -> Iterator[_Choice]:
        return ((cost + more, (*ranks, rank)) for cost, ranks in choices)

    return list(islice(heapq.merge(*(with_option(*ranked) for ranked in enumerate(costs))), k))


def _joined(parts: Sequence[Translation], separator: str) -> Translation:
    whole = joined(
        [Hypothesis((), t.score, t.features, t.derivation) for t in parts if t.derivation]
    )
    text, truncated = separator.join(t.text for t in parts), any(t.truncated for t in parts)
    splits = [split for t in parts for split in t._splits or ((w, 1) for w in t.source_words)]
    return Translation(text, whole.score, whole.features, whole.derivation, truncated, splits)
