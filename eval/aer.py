"""Alignment error rate, against links that people labelled as sure or possible."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines, shared_length
from chiasm.corpus.links import Link

_GOLD_LINK = re.compile(r"([0-9]{1,9})([-?])([0-9]{1,9})")


class GoldLinks(NamedTuple):
    """One pair's labels. Every sure link is also possible."""

    sure: set[Link]
    possible: set[Link]


@dataclass(frozen=True)
class AlignmentScore:
    """Every figure is a fraction between 0 and 1."""

    precision: float
    recall: float
    error_rate: float

    def __str__(self) -> str:
        rows = {"AER": self.error_rate, "precision": self.precision, "recall": self.recall}
        return "\n".join(f"{title:9} {value:7.2%}" for title, value in rows.items())


def evaluate_links(links: StrPath, gold: StrPath) -> AlignmentScore:
    """Scores a file of `i-j` links against one with sure links as `i-j` and possible as `i?j`."""
    found = [_proposed(labels, links, number) for number, labels in enumerate(read_gold(links), 1)]
    is_labelled: list[bool] = []

    def pairs() -> Iterator[tuple[Sequence[Link], GoldLinks]]:
        """Proposed links stay tuples, since building two sets a line costs more than scoring."""
        for ours, labels in zip(chain(found, repeat(())), read_gold(gold), strict=False):
            is_labelled.append(bool(labels.possible))
            yield ours, labels

    score = score_links(pairs())
    shared_length((links, found), (gold, is_labelled))
    if not any(is_labelled):
        raise InputError(f"{name_of(gold)} has no links to score against. Check the file.")
    return score


def score_links(pairs: Iterable[tuple[Sequence[Link], GoldLinks]]) -> AlignmentScore:
    """The measures of Och and Ney (2003), from counts summed over the pairs."""
    proposed = sure = hits = sure_hits = 0
    for ours, labels in pairs:
        proposed += len(ours)
        sure += len(labels.sure)
        hits += len(labels.possible.intersection(ours))
        sure_hits += len(labels.sure.intersection(ours))
    return AlignmentScore(
        precision=_share(hits, proposed),
        recall=_share(sure_hits, sure),
        error_rate=1 - _share(hits + sure_hits, proposed + sure),
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


def _proposed(labels: GoldLinks, path: StrPath, number: int) -> tuple[Link, ...]:
    if labels.sure != labels.possible:
        raise InputError(
            f"{name_of(path)}:{number}: only the gold standard has possible links, as in "
            "'0?1'. Name the aligner's links first and the gold standard second."
        )
    return tuple(labels.sure)


def read_gold(path: StrPath) -> Iterator[GoldLinks]:
    """Reads a line a pair, with sure links as `i-j` and possible ones as `i?j`."""
    for number, line in enumerate(read_lines(path), 1):
        labels = GoldLinks(set(), set())
        for token in line.split():
            if not (match := _GOLD_LINK.fullmatch(token)):
                raise InputError(
                    f"{name_of(path)}:{number}: {token!r} is not a link. "
                    "Write '0-1' if it is sure, '0?1' if possible."
                )
            link = int(match[1]), int(match[3])
            labels.possible.add(link)
            if match[2] == "-":
                labels.sure.add(link)
        yield labels
