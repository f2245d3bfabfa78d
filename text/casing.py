"""Truecasing: a word that opens a sentence is written as it usually is inside one."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_END
from chiasm.base.lazy import cached_property
from chiasm.base.spilling import gathered
from chiasm.text.encoded import Text, spellings
from chiasm.text.placeholders import is_placeholder
from chiasm.text.style import Style

_SENTENCE_ENDS = frozenset(".?!")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200c\u200d\u2060"))
# A habit of case counts if it has this share of the uses. A form also counts if it is common.
_LEAST_SHARE, _COMMON = 0.1, 20
# Where a larger share of words have a capital, as German's nouns do, an opener may well have one.
_MOST_TITLED = 0.2


class Casing:
    """How one corpus writes case.

    `forms` are its words. Of those that differ only in case, the usual one is last.
    `capitals` says whether its sentences may start with a capital. `openers` are the forms whose
    capital may be only that, since they never stand inside a sentence.
    """

    def __init__(
        self,
        language: str | None,
        forms: Sequence[str],
        capitals: bool,
        openers: Iterable[str] = (),
    ) -> None:
        self.forms, self.capitals, self.openers = forms, capitals, frozenset(openers)
        self._has_dotless_i = language in ("tr", "az")
        self._lower = _lower_with_dotless_i if self._has_dotless_i else str.lower

    # Made when first needed, which for a translator's target side is never.
    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.forms)

    @cached_property
    def _usual(self) -> dict[str, str]:
        return dict(zip(map(self._lower, self.forms), self.forms, strict=True))

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        """The forms whose capitals do not lead back to them, as STRASSE does not to Straße."""
        return {form.upper(): form for form in self.forms if len(form.upper()) != len(form)}

    @classmethod
    def learn(
        cls, text: Text, language: str | None, folds_rare_forms: bool = False
    ) -> tuple[Self, Text]:
        """The text's casing, and the text as `truecase` would leave it.

        Folding suits a source side, where a rare form would hide its word's translations.
        """
        words = spellings(text.vocabulary, first=0)
        openings, opening = _opening_finder(words), np.zeros(len(words), np.int64)
        for block in text.blocks():
            np.add.at(opening, block.words[openings(block)], 1)
        inside = text.counts() - opening

        ranked = [w for w in np.lexsort((opening, inside)).tolist() if w >= FIRST_WORD]
        ranked = [w for w in ranked if not is_placeholder(words[w])]
        starts = [(opening[w], words[w][0]) for w in ranked]
        upper, lower = (sum(n for n, c in starts if is_(c)) for is_ in (str.isupper, str.islower))
        capitals = bool(upper > _LEAST_SHARE * (upper + lower))
        draft = cls(language, [words[w] for w in ranked], capitals)

        own = np.arange(len(words), dtype=np.int32)
        usual = own.copy()
        usual[ranked] = [text.vocabulary.find(draft.usual_form(words[w])) for w in ranked]
        least = np.clip(_LEAST_SHARE * inside[usual], 1, _COMMON) if folds_rare_forms else 1
        kept = np.where(inside >= least, own, usual)
        at_opening = np.where([word[1:].isupper() for word in words], kept, usual)

        def recased(block: Text) -> NDArray[np.int32]:
            ids, places = kept[block.words], openings(block)
            ids[places] = at_opening[block.words[places]]
            return np.asarray(ids)

        forms = [words[w] for w in ranked if kept[w] == w]
        is_title = np.array([word.istitle() and len(word) > 1 for word in words])
        openers = np.flatnonzero(is_title & (kept == own) & (opening > 0) & (inside == 0)).tolist()
        if inside[is_title].sum() > _MOST_TITLED * inside[[*map(str.isalpha, words)]].sum():
            openers = []
        casing = cls(language, forms, capitals, (words[w] for w in openers))
        return casing, Text(text.vocabulary, gathered(map(recased, text.blocks()), np.int32))

    def knows(self, word: str) -> bool:
        return self._lower(word) in self._usual

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        """Inside a sentence, only a form that was never seen gives way to the usual one."""
        known = self._known
        result = [t if t in known else self.usual_form(t) for t in tokens]
        for at in sentence_openings(tokens):
            result[at] = self._opening_form(tokens[at])
        return result

    def recase(self, tokens: Sequence[str], style: Style) -> list[str]:
        """Drops the capitals that are in doubt, and then gives those of the style."""
        result, first = list(tokens), 0 if style.starts_with_capital else 1
        for at in style.lower:
            result[at] = self._lower(tokens[at])
        starts = [*sentence_openings(tokens)[first:], *style.titled] if self.capitals else []
        for at in starts:
            if at < len(tokens) and not tokens[at][1:2].isupper():  # iPhone
                result[at] = self._dotted(tokens[at][0]).title() + tokens[at][1:]
        for at in style.upper:
            result[at] = self._dotted(tokens[at]).upper()
        return result

    def _dotted(self, text: str) -> str:
        return text.replace("i", "İ") if self._has_dotless_i else text

    def _opening_form(self, word: str) -> str:
        is_acronym = word[1:].isupper() and word in self._known  # US is not us.
        return word if is_acronym else self.usual_form(word)

    def usual_form(self, word: str) -> str:
        lower = self._lower(word)
        found = self._usual.get(lower) or self._usual.get(lower.translate(_INVISIBLE))
        return found or (self._by_capitals.get(word, word) if word.isupper() else word)


def _lower_with_dotless_i(word: str) -> str:
    return word.replace("I", "ı").replace("İ", "i").lower()


def _is_word(token: str) -> bool:
    return token.isalnum() or any(map(str.isalnum, token)) or is_placeholder(token)


def sentence_openings(tokens: Sequence[str]) -> list[int]:
    """The line's first word, and each word straight after the end of a sentence.

    A quotation mark after the end leaves it in doubt: “Stop!” said Kim.
    """
    if tokens and tokens[0].isalnum() and _SENTENCE_ENDS.isdisjoint(tokens[:-1]):
        return [0]
    first = next(compress(count(), map(_is_word, tokens)), None)
    if first is None:
        return []
    later = compress(count(first + 1), map(_SENTENCE_ENDS.__contains__, tokens[first:-1]))
    return [first, *(at for at in later if _is_word(tokens[at]))]


def _opening_finder(words: Sequence[str]) -> Callable[[Text], NDArray[np.int64]]:
    """The vectorised form of `sentence_openings`, for texts with these words."""
    is_word = np.array([w >= FIRST_WORD and _is_word(word) for w, word in enumerate(words)])
    is_end = np.array([word in _SENTENCE_ENDS for word in words])
    is_skipped = ~is_word
    is_skipped[SENTENCE_END] = False

    def openings(text: Text) -> NDArray[np.int64]:
        firsts = text.starts[:-1].copy()
        moving = np.arange(len(firsts))
        while len(moving := moving[is_skipped[text.words[firsts[moving]]]]):
            firsts[moving] += 1
        positions = np.union1d(firsts, np.flatnonzero(is_end[text.words]) + 1)
        return np.compress(is_word[text.words[positions]], positions)

    return openings
