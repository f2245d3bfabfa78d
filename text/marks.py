"""Finds which quotation marks and brackets pair up, and tells them from apostrophes and inches."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from chiasm.text.sentence import Sentence

# What may close each opening mark.
CLOSING_QUOTES = {
    **{'"': '"”', "'": "'’", "`": "'`", "“": '”"', "‘": "’'", "”": "”"},
    **{"„": '“”"', "‚": "‘’", "«": "»", "»": "«", "‹": "›", "›": "‹"},
}
_BRACKETS = dict(zip("([（［【", ")]）］】", strict=True))
CLOSERS = CLOSING_QUOTES | dict(zip("「『《", "」』》", strict=True)) | _BRACKETS
MARKS = frozenset("".join([*CLOSERS, *CLOSERS.values()]))
APOSTROPHES = frozenset("'’`")

# The place after the start of name="value", print("a"), [1,100] or {"a": 1}.
IN_CODE = regex.compile(r"(?<=[={]|\w[(\[])|(?<=\[)(?=\d)")
# A mark that is itself quoted, as in: missing '"'.
_NAMED = regex.compile(r"""(?<=(?<!\S)['"‘“„«`]).['"’”“»`](?!\w)""")
# A mark leans on its neighbour, unless that is a space or punctuation that leans on the mark.
_BEFORE_OPENING = regex.compile(r"[\s\p{Ps}\p{Pd}=/]|")
_AFTER_CLOSING = regex.compile(r"[\s\p{Pe}\p{Pf}\p{Pd}\p{Term}/]|")


class Enclosure(NamedTuple):
    """The positions of two marks. One is None if it lies outside the line, as it may in a verse."""

    opening: int | None
    closing: int | None
    is_quotation: bool
    # How many quotations are open round it.
    depth: int


def enclosures(line: Sentence) -> list[Enclosure]:
    """In the order of their first marks. Invariant: no two cross, and no mark is in two."""
    words, found, unclosed = line.words, dict[int, Enclosure](), list[int]()
    for at, mark in enumerate(words):
        if mark not in MARKS:
            continue
        is_quote, side = is_quotation_mark(mark), side_of(line, at)
        partners = [start for start in unclosed if mark in CLOSERS[words[start]]]
        if partners and side not in ("opening", "inner"):
            del unclosed[unclosed.index(start := partners[-1]) :]
            found[start] = found[start]._replace(closing=at)
        elif mark in CLOSERS and side not in ("closing", "inner"):
            depth = sum(found[start].is_quotation for start in unclosed)
            found[at] = Enclosure(at, None, is_quote, depth)
            unclosed.append(at)
        elif side == "closing":
            found[at] = Enclosure(None, at, is_quote, 0)
    return [own for at, own in found.items() if None not in own or _is_clear(line, at)]


def is_quotation_mark(word: str) -> bool:
    return word in MARKS and word not in _BRACKETS and word not in _BRACKETS.values()


def side_of(line: Sentence, at: int) -> str | None:
    """Whether the mark is `opening`, `closing` or `inner`, if its shape or its spacing says so."""
    mark, (before, after) = line.tokens[at].word, _neighbours(line, at)
    if before != mark and _NAMED.match(line.text, line.tokens[at].start):
        return "inner"
    if mark in "„‚" or (mark not in CLOSING_QUOTES and mark != "’"):
        return "opening" if mark in CLOSERS else "closing"
    if mark in APOSTROPHES and before.isalnum() and after.isalnum():
        return "inner"
    leans_back = not _BEFORE_OPENING.fullmatch(before)
    if before.isdigit() or (leans_back and _AFTER_CLOSING.fullmatch(after)):
        return "closing"
    return None if leans_back or _AFTER_CLOSING.fullmatch(after) else "opening"


def _is_clear(line: Sentence, at: int) -> bool:
    """Whether a mark with no partner is no apostrophe, no inch mark and no arrow."""
    mark, (before, after) = line.tokens[at].word, _neighbours(line, at)
    if not is_quotation_mark(mark):
        return True
    if mark in APOSTROPHES or (mark == "‘" and after.isdigit()):
        return mark == "’" and not before.isalnum() and bool(before.strip())
    return bool(side_of(line, at) or before in MARKS) and not before.isdigit()


def _neighbours(line: Sentence, at: int) -> Sequence[str]:
    _, start, end, _ = line.tokens[at]
    return line.text[start - 1 : start], line.text[end : end + 1]
