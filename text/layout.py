"""The layout round a line's sentences: indents, list markers and breaks. None is translated."""

from itertools import pairwise

import regex

from chiasm.text.markup import BREAKS
from chiasm.text.sentence import Sentence
from chiasm.text.sentence_ends import sentence_starts

NEWLINE = regex.compile(f"[\n{BREAKS}]")
# Bullets, numbers and letters of lists, and Markdown's headings, quotations, tasks and footnotes.
MARKERS = regex.compile(
    r"(?:(?:[-*+–—]|#{1,6}|>++|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{1,4})\)|\d{1,3}(?:\.\d{1,3})*\."
    r"|\[[ xX]\]|\[\^\w++\]:)[^\S\n]++|[•◦▪▫■□●○‣⁃·→✓✔][^\S\n]*+)++"
)


def sentences_of(line: Sentence) -> list[range]:
    """The tokens of each sentence. No sentence ends inside a constraint."""
    inside = {at for c in line.constraints for at in line.covered(c.start, c.end)[1:]}
    gaps = [] if line.text.isprintable() and "   " not in line.text else line.gaps
    blocks = {0, *(at for at, gap in enumerate(gaps) if at and _starts_block(line, at, gap))}
    starts = sorted((blocks | {*sentence_starts(line)}) - inside)
    found = []
    for start, end in pairwise([*starts, len(line.tokens)]):
        if start in blocks and (markers := MARKERS.match(line.text, line.tokens[start].start)):
            start = line.covered(*markers.span()).stop
        found += [range(start, end)] if start < end else []
    return found


def rewrapped(source: Sentence, target: Sentence) -> Sentence:
    """Breaks the target's lines as often as the source's, each at about the same share of it."""
    breaks = [(t.start, gap) for t, gap in zip(source.tokens, source.gaps, strict=True)]
    if not (breaks := [(at, gap) for at, gap in breaks if NEWLINE.search(gap)]):
        return target
    gaps, first = target.gaps, source.tokens[0].start
    scale, rest = len(target.text) / (source.tokens[-1].end - first), ""
    free = [at for at, gap in enumerate(gaps) if gap] or list(range(1, len(gaps)))
    for left, (offset, gap) in zip(reversed(range(len(breaks))), breaks, strict=True):
        if not free:
            rest += gap
            continue
        wanted, options = (offset - first) * scale, free[: max(len(free) - left, 1)]
        chosen = min(options, key=lambda at: abs(target.tokens[at].start - wanted))
        gaps[chosen], free = gap, free[free.index(chosen) + 1 :]
    wrapped = target.with_text(target.written, gaps)
    return Sentence(wrapped.text + rest, wrapped.tokens)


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
        or regex.fullmatch(r"[\p{Sentence_Terminal}:;]", before.word)
        or MARKERS.match(line.text, token.start)
    )
