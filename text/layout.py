"""The layout round a line's sentences: indents, list markers and breaks. None is translated."""

from bisect import bisect_left
from itertools import pairwise

import regex

from chiasm.text.markup import BREAKS
from chiasm.text.sentence import Sentence
from chiasm.text.sentence_ends import sentence_starts

NEWLINE = regex.compile(f"[\n{BREAKS}]")
# Bullets, numbers and letters of lists, and Markdown's headings, quotations, tasks and footnotes.
_NUMBER = r"\d{1,3}(?:\.\d{1,3}){0,9}"
_LABEL = rf"\(?(?:{_NUMBER}|[a-z]|[ivx]{{1,4}})\)|{_NUMBER}\."
_SPACED_MARKER = rf"[-*+–—]|#{{1,6}}|>++|{_LABEL}|\[[ xX]\]|\[\^\w++\]:"
_MARKER = regex.compile(rf"(?:{_SPACED_MARKER})[^\S\n]++|[•◦▪▫■□●○‣⁃·→✓✔][^\S\n]*+")
_CLAUSE_END = regex.compile(r"[\p{Sentence_Terminal}:;]")


def sentences_of(line: Sentence) -> list[range]:
    """The tokens of each sentence. No sentence ends inside a constraint."""
    is_plain = line.text.isprintable() and "   " not in line.text
    gaps = [] if is_plain else line.gaps
    blocks = {0, *(at for at, gap in enumerate(gaps) if at and _starts_block(line, at, gap))}
    starts = sorted((blocks | {*sentence_starts(line)}) - _inside_constraints(line))
    found, done = [], 0
    for start, end in pairwise([*starts, len(line.tokens)]):
        if done <= start and start in blocks:
            done = _after_markers(line, start)
        found += [range(max(start, done), end)] if done < end else []
    return found


def rewrapped(source: Sentence, target: Sentence) -> Sentence:
    """Breaks the target's lines as often as the source's, each at about the same share of it."""
    if not NEWLINE.search(source.own_text):
        return target
    first, scale = source.tokens[0].start, len(target.text) / len(source.own_text)
    spaced = zip(source.tokens, source.gaps, strict=True)
    breaks = [((t.start - first) * scale, gap) for t, gap in spaced if NEWLINE.search(gap)]
    gaps = target.gaps
    free = sorted({*range(1, len(gaps))} - _inside_constraints(target))
    places = [at for at in free if gaps[at]] or free
    offsets = [target.tokens[at].start for at in places]
    middles, chosen = [(a + b) / 2 for a, b in pairwise(offsets)], -1
    for number, (wanted, gap) in enumerate(breaks[: len(places)]):
        latest = len(places) - (len(breaks) - number)  # Later breaks need places too.
        chosen = max(chosen + 1, min(bisect_left(middles, wanted), latest))
        gaps[places[chosen]] = gap
    wrapped = target.with_text(target.written, gaps)
    return Sentence(wrapped.text + "".join(gap for _, gap in breaks[len(places) :]), wrapped.tokens)


def _inside_constraints(sentence: Sentence) -> set[int]:
    return {at for c in sentence.constraints for at in sentence.covered(c.start, c.end)[1:]}


def _after_markers(line: Sentence, start: int) -> int:
    """The first token from this one on that is no part of a marker."""
    offset = line.tokens[start].start
    while marker := _MARKER.match(line.text, offset):
        offset = marker.end()
    return line.covered(offset, offset).stop


def _starts_block(line: Sentence, at: int, gap: str) -> bool:
    """A line break may only wrap a sentence. It ends one if the text on either side says so."""
    if not NEWLINE.search(gap):
        return "\t" in gap or "   " in gap
    before, token = line.tokens[at - 1 : at + 1]
    has_needless_capital = line.text[token.start].isupper() and not token.word[0].isupper()
    return bool(
        len(NEWLINE.findall(gap)) > 1
        or BREAKS[1] in gap
        or has_needless_capital
        or _CLAUSE_END.fullmatch(before.word)
        or _MARKER.match(line.text, token.start)
    )
