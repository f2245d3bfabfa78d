"""Turns one language's text into the words that a model knows, and words back into text."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from chiasm.base.work import Workers
from chiasm.text.casing import Casing
from chiasm.text.detokenizer import spaces_between
from chiasm.text.encoded import Text, spellings
from chiasm.text.languages import language_code
from chiasm.text.sentence import Sentence, Span, Token
from chiasm.text.spacing import SpacingCounts
from chiasm.text.tokenizer import Tokenizer

# Splits a compound into the words that the grammar knows.
PartsOf = Callable[[str], list[str]]

# The token for a space, where characters are the unit. No character can be taken for it.
SPACE = "<sp>"

_NOT_SPACE = re.compile(r"\S+")
_GRAPHEME = regex.compile(r"\s+|\X")


def unsplit(word: str) -> list[str]:
    return [word]


class Preprocessor:
    """Splits and joins at spaces, for text that the user has tokenised."""

    language: str | None = None
    # Whether a line may hold several sentences, and placeholders.
    is_prose = False
    has_characters = False

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Preprocessor":
        if stored.get("verbatim"):
            return Preprocessor()
        if stored.get("characters"):
            return Characters()
        language = stored["language"]
        return Prose(
            Tokenizer(language, stored["abbreviations"], stored["number_abbreviations"]),
            Casing(language, stored["forms"], stored["capitals"]),
            stored["apostrophe"],
            stored["spaced"],
        )

    def to_json(self) -> dict[str, Any]:
        return {"verbatim": True}

    def analyse(
        self, text: str, parts_of: PartsOf = unsplit, spans: Sequence[Span] | None = None
    ) -> Sentence:
        """`spans` are where the tokens lie, if the text has been tokenised already."""
        spans = self.tokenize(text) if spans is None else spans
        words = zip(self.truecase([text[start:end] for start, end in spans]), spans, strict=True)
        return Sentence(text, [Token(word, *span, (*parts_of(word),)) for word, span in words])

    def words(self, text: str) -> list[str]:
        """The words that `analyse` finds, for a corpus, which needs no offsets."""
        return self.truecase(text.split())

    def tokenize(self, text: str) -> list[Span]:
        return [token.span() for token in _NOT_SPACE.finditer(text)]

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        """Spells the tokens as the training text does."""
        return list(tokens)

    def render(self, words: Sequence[str], exact: Container[str] = ()) -> Sentence:
        """Writes the words as running text. The `exact` ones keep their case and apostrophes."""
        written = self._written(words, exact)
        tokens = zip(words, written.tokens, strict=True)
        return Sentence(written.text, [Token(word, t.start, t.end, (word,)) for word, t in tokens])

    def _written(self, words: Sequence[str], exact: Container[str]) -> Sentence:
        return Sentence.of(words)


class Prose(Preprocessor):
    """Tokenises raw text, spells Unicode's look-alikes one way, and truecases.

    Words have straight apostrophes. `apostrophe` is the one that the training text preferred, and
    `spaced` are the punctuation marks that it set apart from their words.
    """

    is_prose = True

    def __init__(self, tokenizer: Tokenizer, casing: Casing, apostrophe: str, spaced: str) -> None:
        self.language = tokenizer.language
        self._tokenizer = tokenizer
        self._casing = casing
        self._apostrophe = apostrophe
        self._spaced = frozenset(spaced)

    @staticmethod
    def learn(
        corpora: Sequence[Iterable[str]], language: str | None, workers: Workers = None
    ) -> tuple["Prose", list[Text]]:
        """Reads each corpus once, and also returns what `words` would give for its lines."""
        tokenizer = Tokenizer.for_language(language_code(language) if language else None)
        spacing = SpacingCounts()
        parts = [Text.tokenized(spacing.counting(lines), tokenizer, workers) for lines in corpora]
        text = sum(parts[1:], parts[0])
        apostrophe = max("'’", key=lambda mark: _occurrences(mark, text))
        casing, text = Casing.learn(text.compacted(_standard), tokenizer.language)
        prose = Prose(tokenizer, casing, apostrophe, spacing.spaced(tokenizer.language))
        # Truecasing has left capitalised forms that no longer occur.
        return prose, text.compacted().split(map(len, parts))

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

    def words(self, text: str) -> list[str]:
        return self.truecase(self._tokenizer(text))

    def tokenize(self, text: str) -> list[Span]:
        return self._tokenizer.spans(text)

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        return self._casing.truecase([_standard(token) for token in tokens])

    def _written(self, words: Sequence[str], exact: Container[str]) -> Sentence:
        styled = [word if word == "'" else word.replace("'", self._apostrophe) for word in words]
        pairs = zip(words, self._casing.capitalize(styled), strict=True)
        shown = [word if word in exact else new for word, new in pairs]
        return Sentence.of(shown, spaces_between(shown, self.language, self._spaced))


class Characters(Preprocessor):
    """Each character is a token, with its combining marks. A run of white space is one space."""

    has_characters = True

    def to_json(self) -> dict[str, Any]:
        return {"characters": True}

    def words(self, text: str) -> list[str]:
        return self.truecase([text[start:end] for start, end in self.tokenize(text)])

    def tokenize(self, text: str) -> list[Span]:
        signs = _GRAPHEME.finditer(text, len(text) - len(text.lstrip()), len(text.rstrip()))
        return [sign.span() for sign in signs]

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        return [SPACE if t.isspace() else unicodedata.normalize("NFC", t) for t in tokens]

    def _written(self, words: Sequence[str], exact: Container[str]) -> Sentence:
        last = max((at for at, word in enumerate(words) if word != SPACE), default=0)
        signs = (
            word if word != SPACE else " " * (before != SPACE and at < last)
            for at, (before, word) in enumerate(pairwise([SPACE, *words]))
        )
        return Sentence.of(signs, [""] * len(words))


def _standard(token: str) -> str:
    """A lone ’ is left alone, since it may close a quotation."""
    return token if token == "’" else unicodedata.normalize("NFC", token).replace("’", "'")


def _occurrences(mark: str, text: Text) -> int:
    words = spellings(text.vocabulary, first=0)
    has_mark = np.array([mark in word and word != mark for word in words])
    return int(np.count_nonzero(has_mark[text.words]))
