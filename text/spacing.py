"""What stands between two tokens, learned from a corpus for each pair of their shapes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import regex

from chiasm.base.lazy import cached_property
from chiasm.base.memo import memoised
from chiasm.text.marks import CLOSING_QUOTES
from chiasm.text.placeholders import is_placeholder
from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import PLACEHOLDER, Sentence

WORD = "a"

_SCRIPTS = {"0": r"\d", "字": f"[{UNSPACED}]", "ก": r"\p{Line_Break=SA}", WORD: r"[\p{L}\p{M}]"}
# Where the corpus has no example, Unicode's classes say which shapes touch a word.
_TOUCHES_NEXT = regex.compile(r"[\p{Ps}¿¡#/\u3001-\u303f\uff01-\uff65]|.<")
_TOUCHES_LAST = regex.compile(r"[\p{Pe}\p{Term}…%‰°²³®™/’\u3001-\u303f\uff01-\uff65]|\.+|.>")
# A corpus that sets one of these apart from its word is likely to treat the others alike.
_TALL_MARKS = ("?", "!", ";", ":")
# A rarer gap is taken for a slip.
_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Spacing:
    """For two shapes with a space between them, `gaps` has the usual gaps, the commonest first."""

    gaps: Mapping[str, Sequence[str]]

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> Self:
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for (left, right), gap in zip(shapes(sentence.words), sentence.gaps[1:], strict=True):
                seen[f"{left} {right}"][_plain(gap)] += 1
        return cls({pair: _usual(counts) for pair, counts in sorted(seen.items())})

    @property
    def sentence_gap(self) -> str:
        """A script that ends its sentences with a wide stop has no space after it."""
        return "" if "字 。" in self.gaps else " "

    def between(
        self, words: Sequence[str], copied: Mapping[int, str], sides: Mapping[int, int]
    ) -> list[str]:
        """The gap before each word. It is the source's, in `copied`, if the corpus allows that."""
        pairs = shapes(words, sides)
        gaps = ["", *map(self._usual_gap, pairs)]
        for place, own in copied.items():
            left, right = pairs[place - 1]
            usual = self.gaps.get(f"{left} {right}", ())
            # A placeholder may be part of a word, and a tag may have cut one in two.
            if {left, right} <= {WORD, "0", PLACEHOLDER} or not usual or _plain(own) in usual:
                gaps[place] = _plain(own)
        return gaps

    def __reduce__(self) -> tuple[Any, ...]:
        return Spacing, (self.gaps,)

    @cached_property
    def _usual_gap(self) -> Callable[[tuple[str, str]], str]:
        return memoised(
            lambda pair: (self.gaps.get(" ".join(pair)) or [self._backed_off(*pair)])[0]
        )

    def _backed_off(self, left: str, right: str) -> str:
        """Two tokens touch if either would touch a word."""
        if (left + right).isalnum():
            return "" if left == right == "字" else " "
        after = self.gaps.get(f"{left} {WORD}", [" " * (not _TOUCHES_NEXT.fullmatch(left))])
        alike = (f"{WORD} {mark}" for mark in [right, *_TALL_MARKS * (right in _TALL_MARKS)])
        default = [" " * (not _TOUCHES_LAST.fullmatch(right))]
        before = next(filter(None, map(self.gaps.get, alike)), default)
        return min(before[0], after[0], key=len)


def shapes(words: Sequence[str], sides: Mapping[int, int] = {}) -> list[tuple[str, str]]:
    """For each gap, the shape of the token's end before it, and that of the start after it.

    `sides` has 1 for each mark that is known to open, and -1 for each that closes.
    """
    edges, unclosed = list(map(_edges, words)), list[int]()
    has_marks = sides or not CLOSING_QUOTES.keys().isdisjoint(words)
    for at, word in enumerate(words) if has_marks else ():
        if at in sides and (word in CLOSING_QUOTES or word == "’"):
            edges[at] = (word + "<>"[sides[at] < 0],) * 2
        elif unclosed and word in CLOSING_QUOTES[words[unclosed[-1]]]:
            opening = unclosed.pop()
            edges[opening], edges[at] = (f"{words[opening]}<",) * 2, (f"{word}>",) * 2
        elif word in CLOSING_QUOTES:
            if at + 1 == len(words) or _TOUCHES_LAST.fullmatch(words[at + 1]):
                edges[at] = (f"{word}>",) * 2
                continue
            unclosed.append(at)
            if not at or word not in "'”":
                edges[at] = (f"{word}<",) * 2
    return [(left[1], right[0]) for left, right in pairwise(edges)]


@memoised
def _edges(word: str) -> tuple[str, str]:
    """A symbol is its own shape. A word's is its script, with any symbol at that end."""
    if not word.isalpha() and is_placeholder(word):
        return PLACEHOLDER, PLACEHOLDER
    if not any(map(_script, word)):
        return word, word
    first, last = word[0].replace("’", "'"), word[-1].replace("’", "'")
    return _script(first) or first + WORD, _script(last) or WORD + last


@memoised
def _script(sign: str) -> str | None:
    return next((shape for shape, kind in _SCRIPTS.items() if regex.match(kind, sign)), None)


def _plain(gap: str) -> str:
    """A no-break or zero-width space is a habit to learn. Any other run of spaces is one space."""
    return gap if gap in {*"\xa0\u202f\u2009\u200b"} else " " * any(map(str.isspace, gap))


def _usual(counts: Counter[str]) -> list[str]:
    return [gap for gap, count in counts.most_common() if count >= _LEAST_SHARE * counts.total()]
