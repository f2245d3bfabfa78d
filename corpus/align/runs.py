"""Aligns a run of katakana as the word that it spells, though each of its signs is a token.

Alone, a sign means nothing, so its links would cut words in two. Unicode's word boundaries (UAX 29)
keep such a run whole too.
"""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm.corpus.links import Links
from chiasm.text.encoded import Text, spellings

SIGN = regex.compile(r"\p{Word_Break=Katakana}")
# A longer run is not searched for its parts.
_LONGEST_COMPOUND = 30


def by_words(align: Callable[[Text, Text], Links], source: Text, target: Text) -> Links:
    """Each sign gets the links of its word."""
    (ours, our_sizes), (theirs, their_sizes) = _joined(source), _joined(target)
    links = align(ours, theirs)
    if ours is source and theirs is target:
        return links
    rows = np.column_stack([links.sentence_numbers, links.pairs])
    for column, words, sizes in (1, ours, our_sizes), (2, theirs, their_sizes):
        if sizes is not None:
            before, starts = np.cumsum(sizes) - sizes, words.starts[rows[:, 0]]
            counts = sizes[places := starts + rows[:, column]]
            rows[:, column] = before[places] - before[starts] - (np.cumsum(counts) - counts)
            rows = np.repeat(rows, counts, axis=0)
            rows[:, column] += np.arange(len(rows))
    return Links.of_rows(rows, len(links))


def _joined(text: Text) -> tuple[Text, NDArray[np.int32] | None]:
    """The text in words, and how many tokens each place in it has."""
    if not (signs := {*filter(SIGN.fullmatch, spellings(text.vocabulary))}):
        return text, None
    groups = (groupby(sentence, signs.__contains__) for sentence in text.sentences())
    runs, sizes = (
        Counter("".join(run) for own in groups for is_run, run in own if is_run),
        array("i"),
    )

    @cache
    def parts(run: str) -> tuple[float, list[str]]:
        """The parts with the highest geometric mean of their counts (Koehn and Knight 2003)."""
        best = math.log(runs[run]) if runs[run] else -2.0 * len(run), [run]
        for at in range(2, len(run) - 1) if len(run) <= _LONGEST_COMPOUND else ():
            if count := runs[run[:at]]:
                mean, rest = parts(run[at:])
                best = max(
                    best,
                    ((math.log(count) + mean * len(rest)) / (len(rest) + 1), [run[:at], *rest]),
                )
        return best

    def words(sentence: list[str]) -> Iterator[str]:
        for is_run, run in groupby(sentence, signs.__contains__):
            for word in parts("".join(run))[1] if is_run else run:
                sizes.append(len(word) if is_run else 1)
                yield word
        sizes.append(1)

    return Text.of([*words(own)] for own in text.sentences()), np.array(sizes, np.int32)
