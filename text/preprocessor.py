"""One language's way from raw text to tokens, and back."""

import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from chiasm.base.work import Workers
from chiasm.text.casing import Casing
from chiasm.text.detokenizer import detokenize
from chiasm.text.encoded import Text, spellings
from chiasm.text.languages import language_code
from chiasm.text.placeholders import cut_around_code
from chiasm.text.spacing import SpacingCounts
from chiasm.text.tokenizer import Tokenizer

# The token for a space, where characters are the unit. No character can be taken for it.
SPACE = "<sp>"

_GRAPHEME = regex.compile(r"\s|\X")


class Preparation:
    """Splits and joins at spaces, and no more. Its subclasses take raw text."""

    language: str | None = None
    # Whether a line may hold several sentences, and URLs, addresses and placeholders.
    is_prose = False
    has_characters = False

    @staticmethod
    def verbatim() -> "Preparation":
        """For text that the user has tokenised."""
        return Preparation()

    @staticmethod
    def characters() -> "Preparation":
        """Each character is a token, together with its combining marks. Case is kept."""
        return _Characters()

    @staticmethod
    def learn(
        lines: Iterable[str], language: str | None, workers: Workers = None
    ) -> tuple["Preparation", Text]:
        """For raw text, which is read once. The text holds what `tokens` gives for each line."""
        tokenizer = Tokenizer.for_language(language_code(language) if language else None)
        spacing = SpacingCounts()
        cut = partial(cut_around_code, tokenize=tokenizer)
        text = Text.tokenized(spacing.counting(lines), cut, workers)
        apostrophe = max("'’", key=lambda mark: _occurrences(mark, text))
        text = text.compacted(_standard)
        casing, text = Casing.learn(text, tokenizer.language)
        prose = _Prose(tokenizer, casing, apostrophe, spacing.spaced(tokenizer.language))
        # Once more, to drop the capitalised forms that no longer occur.
        return prose, text.compacted()

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Preparation":
        if stored.get("verbatim"):
            return Preparation()
        if stored.get("characters"):
            return _Characters()
        language = stored["language"]
        return _Prose(
            Tokenizer(language, stored["abbreviations"], stored["number_abbreviations"]),
            Casing(language, stored["forms"], stored["capitals"]),
            stored["apostrophe"],
            stored["spaced"],
        )

    def to_json(self) -> dict[str, Any]:
        return {"verbatim": True}

    def tokens(self, line: str) -> list[str]:
        return self.respell(self.cut(line))

    def cut(self, line: str) -> list[str]:
        """The tokens as the line spells them."""
        return line.split()

    def respell(self, tokens: Sequence[str]) -> list[str]:
        """The same tokens as the training text spells them."""
        return list(tokens)

    def text(self, tokens: Sequence[str], exact: Container[str] = ()) -> str:
        """The way back to a line. The `exact` tokens keep their case and their apostrophes."""
        return " ".join(tokens)


class _Prose(Preparation):
    """Tokenises, spells Unicode's look-alikes one way, and truecases.

    Tokens have straight apostrophes; `apostrophe` is the one that the training text preferred,
    and `spaced` are the punctuation marks that it set apart from their words.
    """

    is_prose = True

    def __init__(self, tokenizer: Tokenizer, casing: Casing, apostrophe: str, spaced: str) -> None:
        self.language = tokenizer.language
        self._tokenizer = tokenizer
        self._casing = casing
        self._apostrophe = apostrophe
        self._spaced = frozenset(spaced)

    def cut(self, line: str) -> list[str]:
        return cut_around_code(line, self._tokenizer)

    def respell(self, tokens: Sequence[str]) -> list[str]:
        return self._casing.truecase([_standard(token) for token in tokens])

    def text(self, tokens: Sequence[str], exact: Container[str] = ()) -> str:
        styled = [t if t == "'" else t.replace("'", self._apostrophe) for t in tokens]
        pairs = zip(tokens, self._casing.capitalize(styled), strict=True)
        shown = [token if token in exact else new for token, new in pairs]
        return detokenize(shown, self.language, self._spaced)

    def to_json(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "abbreviations": sorted(self._tokenizer.abbreviations),
            "number_abbreviations": sorted(self._tokenizer.number_abbreviations),
            "apostrophe": self._apostrophe,
            "spaced": "".join(sorted(self._spaced)),
            "capitals": self._casing.capitals,
            "forms": self._casing.forms,
        }


class _Characters(Preparation):
    """A run of white space is one space."""

    has_characters = True

    def cut(self, line: str) -> list[str]:
        pairs = pairwise(["", *_GRAPHEME.findall(line.strip())])
        return [sign for before, sign in pairs if not (before.isspace() and sign.isspace())]

    def respell(self, tokens: Sequence[str]) -> list[str]:
        return [SPACE if t.isspace() else unicodedata.normalize("NFC", t) for t in tokens]

    def text(self, tokens: Sequence[str], exact: Container[str] = ()) -> str:
        return " ".join("".join(" " if token == SPACE else token for token in tokens).split())

    def to_json(self) -> dict[str, Any]:
        return {"characters": True}


def _standard(token: str) -> str:
    """A lone ’ is left alone, since it may close a quotation."""
    return token if token == "’" else unicodedata.normalize("NFC", token).replace("’", "'")


def _occurrences(mark: str, text: Text) -> int:
    words = spellings(text.vocabulary, first=0)
    has_mark = np.array([mark in word and word != mark for word in words])
    return int(np.count_nonzero(has_mark[text.words]))
