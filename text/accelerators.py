"""Accelerators: the marks in `&File`, `Save _as` and `閉じる(_C)` that name a label's key."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from chiasm.text.markup import APPENDED, Element, Marked, Piece, parse_markup
from chiasm.text.segmentation import UNSPACED

# A mark that may as well be part of a name, as in max_size, or a directive of Lisp's.
_DOUBTFUL = (
    r"(?=[&_~])(?<=(?<![\w%$:{@/\\&~#-]|\w\.)(?P<before>\p{L}*))(?!~(?:a[a-z]?|[sdASD])\b|~a\p{Lu})"
    r"[&_~](?=(?P<after>[\p{L}\p{M}\d]++)(?![_%~]|[./]\w))"
)
# %<PRIu64> and %<b>d are matched so that no tag is found in them.
_PATTERN = rf"{APPENDED}|{_DOUBTFUL}|(?<!\d)%<\w++>"
_APPENDED = regex.compile(APPENDED)
# An input method stands between the keyboard and these characters.
_UNTYPABLE = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
# What follows a label's words: a colon, an ellipsis, a shortcut or further lines.
_LABEL_END = regex.compile(r"(?:\s*+(?:[:：…]|\.{3}))*+\s*+(*SKIP)(?:\Z|(?<=[\t\n\u2028\u2029]))")
_LEAST_USES, _LABEL_WORDS = 3, 5
# A name has two words of this length, where a label has one that its mark cuts in two.
_WORD_LETTERS = 4


@dataclass(frozen=True)
class Accelerators:
    """The `marks` that a corpus uses, and the `gap` before a key that it appends in brackets.

    `gap` is None if it marks a letter of the label.
    """

    marks: str = ""
    gap: str | None = None

    @classmethod
    def learn(cls, lines: Iterable[str]) -> Self:
        marks, gaps = Counter[str](), Counter[str | None]()
        for line in lines:
            if appended := _APPENDED.search(line):
                marks[appended[0][-3]] += 1
                gaps[appended[0][:-4]] += 1
            elif ("&" in line or "_" in line) and (found := accelerator_of(parse_markup(line))):
                marks[found.opening] += 1
                gaps[None] += 1
            elif "~" in line and accelerator_of(cls().parsed(line, bool)):
                marks["~"] += 1
                gaps[None] += 1
        used = "".join(sorted(mark for mark in marks if marks[mark] >= _LEAST_USES))
        appends = used and 2 * gaps.pop(None, 0) < marks.total()
        return cls(used, gaps.most_common()[0][0] if appends else None)

    def parsed(self, line: str, knows: Callable[[str], bool]) -> Marked:
        """The line's markup. `knows` says whether the corpus has a word."""

        def is_accelerator(match: regex.Match[str]) -> bool:
            mark, before, after = match[0], match["before"], match["after"]
            if after is None:
                return mark[0] != "%"
            if line.count(mark) > 1 or (mark == "~" and after[0].isdigit()):
                return False
            if mark not in self.marks:
                is_label = line[0].isupper() and line.count(" ") < _LABEL_WORDS and knows(after)
                return not before and (after.istitle() if mark == "~" else is_label)
            halves = (len(half) >= _WORD_LETTERS and knows(half) for half in (before, after))
            is_word = len(word := before + after) > 2 and knows(word) and not all(halves)
            # No name has an &, so only an abbreviation such as R&D can.
            is_lone = mark == "~" or (mark == "&" and (len(word) > 2 or not word.isupper()))
            return not before or is_lone or is_word

        return parse_markup(line, (_PATTERN, is_accelerator))

    def added(self, label: Marked, source: Marked, letters: Sequence[int], key: str = "") -> Marked:
        """Gives a translation its source's accelerator.

        `letters` are the offsets that may take it, the best first. One with `key` is better still.
        """
        own = accelerator_of(source)
        assert own
        mark, typed = _mark_of(own), key_of(own, source)
        wanted, text = (key or typed).lower(), label.text
        at = min(letters, key=lambda at: text[at].lower() != wanted, default=None)
        if at is not None and self.gap is None and not _UNTYPABLE.match(text[at]):
            return _with_tag(label, at, mark)
        end = _LABEL_END.search(text, len(text) - len(text.lstrip()))
        assert end
        return _with_tag(label, end.start(), f"{self.gap or ''}({mark}{typed.upper()})")


def accelerator_of(text: Marked) -> Element | None:
    return next((element for element in text.walk() if element.is_accelerator), None)


def key_of(accelerator: Element, text: Marked) -> str:
    return accelerator.opening[-2:-1] or text.text[accelerator.start]


def is_usable(own: Element | None, label: Marked, given: Element | None) -> bool:
    """Whether a translation has a typable accelerator with its source's mark, or both have none."""
    if not (own and given):
        return own is given
    return _mark_of(own) == _mark_of(given) and not _UNTYPABLE.match(key_of(own, label))


def _mark_of(accelerator: Element) -> str:
    return accelerator.opening.strip(" (（")[0]


def without_accelerator(text: Marked) -> Marked:
    if not (own := accelerator_of(text)):
        return text
    return Marked.of(piece for piece in text.pieces() if piece[:2] != ("tag", own.opening))


def _with_tag(text: Marked, offset: int, code: str) -> Marked:
    pieces, at = [*text.pieces()], 0
    while at < len(pieces) and offset >= len(pieces[at].text):
        offset -= len(pieces[at].text)
        at += 1
    if offset:
        halves = pieces[at].text[:offset], pieces[at].text[offset:]
        pieces[at : at + 1] = (Piece("text", half, half) for half in halves)
    pieces.insert(at + bool(offset), Piece("tag", code))
    return Marked.of(pieces)
