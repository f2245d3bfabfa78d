"""Pins: stretches of a line whose translation is fixed, by a glossary or by being a literal."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from chiasm.formats.glossary import Glossary
from chiasm.text.placeholders import Span, has_code, literals, spans_of
from chiasm.text.preprocessor import Preparation


@dataclass(frozen=True)
class Pin:
    """The tokens from `start` to `end` must come out as `text`, whose tokens are `target`."""

    start: int
    end: int
    text: str
    target: Sequence[str]
    is_term: bool
    # Whether it keeps its spelling even at the start of a sentence.
    is_exact: bool


@dataclass(frozen=True)
class Pinned:
    """A line's tokens, where in the line they lie, and its pins in order."""

    words: Sequence[str]
    spans: Sequence[Span]
    pins: Sequence[Pin]

    @classmethod
    def of(
        cls, line: str, source: Preparation, target: Preparation, glossary: Glossary | None
    ) -> Self:
        spans = spans_of(source.cut(line), line)
        terms = dict(glossary.matches(line)) if glossary else {}
        if not source.is_prose:
            starts, ends = {start for start, _ in spans}, {end for _, end in spans}
            terms = {
                span: text for span, text in terms.items() if span[0] in starts and span[1] in ends
            }
        protects = source.is_prose or glossary is not None
        found = _literals(line, spans, source.is_prose) if protects else ()
        chosen = _longest([*terms, *found], len(line))

        spans = _cut_at(spans, sorted(edge for span in chosen for edge in span))
        starts_in_order, pins = [start for start, _ in spans], []
        for start, end in chosen:
            given = terms.get((start, end))
            text = given or line[start:end]
            is_exact = not given or not given.islower() or "'" in given
            tokens = bisect_left(starts_in_order, start), bisect_left(starts_in_order, end)
            if words := target.tokens(text):
                pins.append(Pin(*tokens, text, words, (start, end) in terms, is_exact))
        return cls(source.respell([line[start:end] for start, end in spans]), spans, pins)


def _literals(line: str, tokens: Sequence[Span], may_cut: bool) -> Iterator[Span]:
    """Code takes in the rest of its token. The digits of a word (3rd, 6月: June) are no number."""
    starts = [start for start, _ in tokens]
    for start, end in literals(line):
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        whole = tokens[first][0], tokens[last][1]
        # German's tokeniser takes any small number with a period for an ordinal.
        ends_line = may_cut and line[end : end + 2].strip() == "." and last == len(tokens) - 1
        if has_code(line[start:end]):
            yield whole
        elif start == whole[0] and (end == whole[1] or ends_line) and line[end : end + 1] != "月":
            yield start, end


def _longest(spans: Sequence[Span], size: int) -> list[Span]:
    """Of spans that overlap, the longest; of those, the first."""
    taken, chosen = bytearray(size), []
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end))
    return sorted(chosen)


def _cut_at(spans: Sequence[Span], cuts: Sequence[int]) -> list[Span]:
    pieces: list[Span] = []
    for start, end in spans:
        inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        pieces += pairwise([start, *dict.fromkeys(inside), end])
    return pieces
