"""Writes whole grammars in cdec's syntax, in the same order whatever the number of threads."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Pattern, PatternTree
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.grammar.extract.bitext import Limits, bitext_arrays, open_bitext
from chiasm.grammar.extract.index import Index
from chiasm.grammar.extract.labels import SpanLabels
from chiasm.text.encoded import Text

# Patterns, each with whether the task includes its whole subtree.
_Task = list[tuple[Pattern, bool]]
_Counts = tuple[NDArray[np.uint64], NDArray[np.uint32]]

# More frequent patterns are split up, which bounds a task's text. Rarer ones share a task.
_TASK_OCCURRENCES = 500


def extract(
    source: Text,
    target: Text,
    links: Links,
    limits: Limits,
    only_for: Text | None = None,
    threads: int | None = None,
    labels: SpanLabels | None = None,
) -> Iterator[bytes]:
    """Every rule of the corpus, or those that can apply to a text, in runs of whole lines.

    A first pass counts the target sides of all rules, so that a filter does not change p(f|e).
    """
    arrays = bitext_arrays(AlignedCorpus(source, target, links))
    bitext = open_bitext({**arrays, **(labels.arrays() if labels else {})}, limits)
    whole = PatternTree(source.words, None, limits.native())
    tasks = progress(_tasks(whole), "Counting rules", unit="batch")
    totals = _hashed(*_summed(map_in_order(partial(whole.count_targets, bitext), tasks, threads)))

    wanted = None if only_for is None else only_for.renumbered(source.vocabulary.find)
    tree = PatternTree(source.words, wanted, limits.native())
    tasks = progress(_tasks(tree), "Writing rules", unit="batch")
    return map_in_order(lambda task: tree.write_extracted(bitext, task, *totals), tasks, threads)


def indexed_rules(
    index: Index, only_for: Text | None = None, threads: int | None = None
) -> Iterator[str]:
    """The rules that the index gives the parser: all, or those that can apply to a text."""
    vocabulary = index.rules.names.source_words
    words = index.texts[0].words if only_for is None else only_for.renumbered(vocabulary.find)
    tree = PatternTree(words, None, index.limits.native())
    tasks = progress(_tasks(tree), "Writing rules", unit="batch")
    return map_in_order(partial(tree.write_indexed, index.rules), tasks, threads)


def _tasks(tree: PatternTree) -> Iterator[_Task]:
    stack, task, size = tree.children(Pattern())[::-1], _Task(), 0
    while stack:
        pattern = stack.pop()
        task.append((pattern, is_small := len(pattern) <= _TASK_OCCURRENCES))
        if not is_small:
            stack += tree.children(pattern)[::-1]
        if (size := size + len(pattern)) >= _TASK_OCCURRENCES or not stack:
            yield task
            task, size = [], 0


def _hashed(keys: NDArray[np.uint64], counts: NDArray[np.uint32]) -> tuple[NDArray[np.uint64], int]:
    """The slots and the shift of grammar_text.hpp's TargetCounts."""
    keys, counts = keys[counts > 1], counts[counts > 1]
    bits, ranks = len(keys).bit_length() + 1, np.arange(len(keys))
    places = np.maximum.accumulate((keys >> 64 - bits).astype(np.int64) - ranks) + ranks
    slots = np.full((places.max(initial=1 << bits) + 2, 2), np.iinfo(np.uint64).max, np.uint64)
    slots[places, 0], slots[places, 1] = keys, counts
    return slots, 64 - bits


def _summed(parts: Iterable[_Counts]) -> _Counts:
    """Sums counts by key. Parts are merged once they outgrow the sum, which bounds the RAM used."""
    held: list[_Counts] = [(np.zeros(0, np.uint64), np.zeros(0, np.uint32))]
    new = 0
    for part in parts:
        held.append(part)
        new += len(part[0])
        if new > len(held[0][0]) + 100_000:
            held, new = [_merged(held)], 0
    return _merged(held)


def _merged(parts: list[_Counts]) -> _Counts:
    keys, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    parts.clear()
    order = np.argsort(keys)
    keys, counts = keys[order], counts[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    return keys[firsts], np.add.reduceat(counts, firsts, dtype=np.uint32)
