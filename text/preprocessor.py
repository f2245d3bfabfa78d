"""Turns one language's text into the words that a model knows, and words back into text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, repeat
from typing import Any, Self

import regex

from chiasm.text.conventions import Conventions
from chiasm.text.marks import CLOSING_QUOTES
from chiasm.text.markup import Marked, parse_markup
from chiasm.text.placeholders import is_whole
from chiasm.text.sentence import PLACEHOLDER, Sentence, Span, new_token
from chiasm.text.style import PLAIN, Style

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
    # The words whose capital may only have opened a sentence.
    openers: frozenset[str] = frozenset()
    has_capitals = spares_acronyms = masks_placeholders = False
    conventions = Conventions(accelerators=None)

    @property
    def sentence_gap(self) -> str:
        return " "

    def to_json(self) -> dict[str, Any]:
        return {"verbatim": True}

    def analyse(
        self, text: str, parts_of: PartsOf = unsplit, spans: Sequence[Span] | None = None
    ) -> Sentence:
        """`spans` are where the tokens lie, if the text has been tokenised already."""
        spans = self.tokenize(text) if spans is None else spans
        written = [text[start:end] for start, end in spans]
        # A line in capitals says nothing of its words' case.
        if len(written) > 1 and text.isupper():
            written = [self.usual_case(word) for word in written]
        words = zip(self.truecase(written), spans, strict=True)
        tokens = [new_token((w, *span, (*parts_of(self.unit(w)),))) for w, span in words]
        openers = self.openers.intersection(token.word for token in tokens)
        return Sentence(text, tokens, is_cased=self.has_capitals, openers=openers)

    def usual_case(self, word: str) -> str:
        return word

    def unit(self, word: str) -> str:
        """The word as the grammar has it, before any compound is split."""
        is_masked = self.masks_placeholders and is_whole(word, self.conventions.code)
        return PLACEHOLDER if is_masked else word

    def markup(self, line: str) -> Marked:
        return Marked(line)

    def words(self, line: str) -> list[str]:
        """The words that a model learns from a line of its corpus."""
        return self.truecase(line.split())

    def units(self, line: str) -> list[str]:
        return list(map(self.unit, self.words(line)))

    def reversible(self, line: str) -> list[str]:
        """Tokens from which `restore` writes the line again."""
        return self.words(line)

    def restore(self, tokens: Sequence[str]) -> str:
        return self.render(tokens).text

    def knows(self, word: str) -> bool:
        """Whether the training text has this word in any case, where that is recorded."""
        return False

    def opening_marks(self, marks: Iterable[str]) -> list[str]:
        """Those with which the training text opens pairs, where that is recorded."""
        return [mark for mark in marks if mark not in CLOSING_QUOTES]

    def having_seen(self, *inner_words: Iterable[str]) -> Self:
        """The preprocessor with the case of these words settled: they stood inside sentences."""
        return self

    def tokenize(self, text: str) -> list[Span]:
        return [token.span() for token in _NOT_SPACE.finditer(text)]

    def keyed_tokens(self, text: str) -> list[str]:
        """The tokens by which a translation memory finds the text, in any release."""
        return [text[start:end] for start, end in self.tokenize(text)]

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        """Spells the tokens as the training text does."""
        return list(tokens)

    def render(self, words: Sequence[str], style: Style = PLAIN) -> Sentence:
        """Writes the words as running text."""
        spelled, gaps = self._written(words, style)
        return Sentence.of(words, gaps, spelled)

    def _written(self, words: Sequence[str], style: Style) -> tuple[Iterable[str], Iterable[str]]:
        """Each word's spelling, and the gap before it."""
        return words, repeat(" ")


class Characters(Preprocessor):
    """Each character is a token, with its combining marks. A run of white space is one space.

    Without `reads_tags`, tags are characters like any others.
    """

    has_characters = True

    def __init__(self, reads_tags: bool = True) -> None:
        self._reads_tags = reads_tags

    def to_json(self) -> dict[str, Any]:
        return {"characters": True, "reads_tags": self._reads_tags}

    def markup(self, line: str) -> Marked:
        """Only a line with paired tags has markup: some romanisations use < and & as letters."""
        marked = parse_markup(line) if self._reads_tags else Marked(line)
        return marked if any(element.closing for element in marked.elements) else Marked(line)

    def words(self, line: str) -> list[str]:
        return self.reversible(self.markup(line).text)

    def reversible(self, line: str) -> list[str]:
        return self.truecase([line[start:end] for start, end in self.tokenize(line)])

    def tokenize(self, text: str) -> list[Span]:
        signs = _GRAPHEME.finditer(text, len(text) - len(text.lstrip()), len(text.rstrip()))
        return [sign.span() for sign in signs]

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        return [SPACE if t.isspace() else unicodedata.normalize("NFC", t) for t in tokens]

    def _written(self, words: Sequence[str], style: Style) -> tuple[Iterable[str], Iterable[str]]:
        last = max((at for at, word in enumerate(words) if word != SPACE), default=0)
        signs = (
            word if word != SPACE else " " * (before != SPACE and at < last)
            for at, (before, word) in enumerate(pairwise([SPACE, *words]))
        )
        return signs, repeat("")
