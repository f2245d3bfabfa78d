"""Truecasing: a word that opens a sentence is written as it usually is inside one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END
from chiasm.text.encoded import Text, spellings

_SENTENCE_ENDS = frozenset(".?!")


class Casing:
    """How one corpus writes case.

    `forms` are its words that have case. Of those that differ only in case, the usual one is last.
    `capitals` says whether its sentences start with a capital.
    """

    def __init__(self, language: str | None, forms: Sequence[str], capitals: bool) -> None:
        self.forms = forms
        self.capitals = capitals
        self._has_dotless_i = language in ("tr", "az")
        self._lower = _lower_with_dotless_i if self._has_dotless_i else str.lower

    # Made when first needed, which for a translator's target side is never.
    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.forms)

    @cached_property
    def _usual(self) -> dict[str, str]:
        return dict(zip(map(self._lower, self.forms), self.forms, strict=True))

    @classmethod
    def learn(cls, text: Text, language: str | None) -> tuple[Self, Text]:
        """The text's casing, and the text as `truecase` would leave it."""
        words = spellings(text.vocabulary, first=0)
        openings = _opening_positions(text, words)
        opening = np.bincount(text.words[openings], minlength=len(words))
        inside = text.counts() - opening

        ranked = np.lexsort((opening, inside)).tolist()
        cased = [w for w in ranked if w >= FIRST_WORD and words[w].lower() != words[w].upper()]
        capitals = sum(opening[w] * (-1 if words[w][0].islower() else 1) for w in cased) > 0
        draft = cls(language, [words[w] for w in cased], bool(capitals))

        opening_form = np.arange(len(words), dtype=np.int32)
        opening_form[cased] = [text.vocabulary.find(draft._opening_form(words[w])) for w in cased]
        recased = text.words.copy()
        recased[openings] = opening_form[recased[openings]]
        remaining = [words[w] for w in cased if inside[w] or opening_form[w] == w]
        return cls(language, remaining, draft.capitals), Text(text.vocabulary, recased)

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        """Inside a sentence, only a form that was never seen gives way to the usual one."""
        result = [t if t in self._known else self._usual_form(t) for t in tokens]
        for at in _openings(tokens):
            result[at] = self._opening_form(tokens[at])
        return result

    def capitalize(self, tokens: Sequence[str]) -> list[str]:
        result = list(tokens)
        for at in _openings(tokens) if self.capitals else ():
            first, rest = tokens[at][0], tokens[at][1:]
            if not rest[:1].isupper():  # iPhone
                result[at] = ("İ" if first == "i" and self._has_dotless_i else first.title()) + rest
        return result

    def _opening_form(self, word: str) -> str:
        is_acronym = word[1:].isupper() and word in self._known  # US is not us.
        return word if is_acronym else self._usual_form(word)

    def _usual_form(self, word: str) -> str:
        return self._usual.get(self._lower(word), word)


def _lower_with_dotless_i(word: str) -> str:
    return word.replace("I", "ı").replace("İ", "i").lower()


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def _openings(tokens: Sequence[str]) -> Iterator[int]:
    """The line's first word, and each word straight after the end of a sentence.

    A quotation mark after the end leaves it in doubt: “Stop!” said Kim.
    """
    is_first = True
    for at, token in enumerate(tokens):
        if (is_first or tokens[at - 1] in _SENTENCE_ENDS) and _is_word(token):
            is_first = False
            yield at


def _opening_positions(text: Text, words: Sequence[str]) -> NDArray[np.int64]:
    """The vectorised form of `_openings`, for a whole text."""
    is_word = np.array([w >= FIRST_WORD and _is_word(word) for w, word in enumerate(words)])
    is_end = np.array([word in _SENTENCE_ENDS for word in words])
    is_skipped = ~is_word
    is_skipped[SENTENCE_END] = False
    firsts = text.starts[:-1].copy()
    moving = np.arange(len(firsts))
    while len(moving := moving[is_skipped[text.words[firsts[moving]]]]):
        firsts[moving] += 1
    positions = np.union1d(firsts, np.flatnonzero(is_end[text.words]) + 1)
    return np.compress(is_word[text.words[positions]], positions)
