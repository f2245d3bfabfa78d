"""Finds the stretches of a line whose translation is fixed: terms, placeholders and numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from chiasm.formats.glossary import Glossary
from chiasm.text.placeholders import has_placeholder, placeholders_and_numbers
from chiasm.text.preprocessor import PartsOf, Preprocessor
from chiasm.text.sentence import Constraint, Sentence, Span


def find_constraints(
    line: Sentence, may_cut: bool, glossary: Glossary | None, target: Preprocessor
) -> list[Constraint]:
    """With `may_cut`, a constraint may start or end inside a token."""
    terms = dict(glossary.matches(line.text)) if glossary else {}
    if not may_cut:
        starts, ends = {t.start for t in line.tokens}, {t.end for t in line.tokens}
        terms = {(i, j): text for (i, j), text in terms.items() if i in starts and j in ends}
    found = []
    for start, end in _longest([*terms, *_copied(line, may_cut)], len(line.text)):
        given = terms.get((start, end))
        is_exact = not given or not given.islower() or "'" in given
        if (translation := target.analyse(given or line.text[start:end])).tokens:
            found.append(Constraint(start, end, translation, (start, end) in terms, is_exact))
    return found


def cut_at_constraints(sentence: Sentence, source: Preprocessor, parts_of: PartsOf) -> Sentence:
    """Splits any token that a constraint starts or ends inside."""
    cuts = [edge for c in sentence.constraints for edge in (c.start, c.end)]
    spans: list[Span] = []
    for _, start, end, _ in sentence.tokens if cuts else ():
        inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        spans += pairwise([start, *dict.fromkeys(inside), end])
    if len(spans) <= len(sentence.tokens):
        return sentence
    return replace(sentence, tokens=source.analyse(sentence.text, parts_of, spans).tokens)


def _copied(line: Sentence, may_cut: bool) -> Iterator[Span]:
    """A placeholder takes in its whole token. The digits of a word (3rd, 6月) are no number."""
    text, starts = line.text, [token.start for token in line.tokens]
    for start, end in placeholders_and_numbers(text):
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        whole = line.tokens[first].start, line.tokens[last].end
        # German's tokeniser takes any small number with a period for an ordinal.
        ends_line = may_cut and text[end : end + 2].strip() == "." and last == len(starts) - 1
        if has_placeholder(text[start:end]):
            yield whole
        elif start == whole[0] and (end == whole[1] or ends_line) and text[end : end + 1] != "月":
            yield start, end


def _longest(spans: Sequence[Span], size: int) -> list[Span]:
    """Where spans overlap, the longest wins, and then the first."""
    taken, chosen = bytearray(size), []
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end))
    return sorted(chosen)
