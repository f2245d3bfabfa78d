"""The preprocessor of raw text by Moses's rules."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from chiasm.base.work import Workers
from chiasm.text.casing import Casing
from chiasm.text.encoded import Text
from chiasm.text.languages import language_code
from chiasm.text.moses.detokenizer import spaces_between
from chiasm.text.moses.spacing import SpacingCounts
from chiasm.text.moses.tokenizer import Tokenizer
from chiasm.text.prose import RawText, commoner_apostrophe
from chiasm.text.sentence import Span
from chiasm.text.style import Style


class MosesProse(RawText):
    """Moses's rules with truecasing. `spaced` are the marks that the corpus set apart by spaces."""

    def __init__(self, tokenizer: Tokenizer, casing: Casing, apostrophe: str, spaced: str) -> None:
        super().__init__(tokenizer.language, casing, apostrophe)
        self._tokenizer, self._spaced = tokenizer, frozenset(spaced)

    @classmethod
    def learn(
        cls, lines: Iterable[str], language: str | None, workers: Workers = None
    ) -> tuple[Self, Text]:
        """Reads the lines once, and also returns what `words` would give for each of them."""
        tokenizer = Tokenizer.for_language(language_code(language) if language else None)
        spacing = SpacingCounts()
        tokens = Text.tokenized(spacing.counting(lines), tokenizer, workers)
        casing, text = Casing.learn(tokens.compacted(_normalized), tokenizer.language)
        spaced = spacing.spaced(tokenizer.language)
        return cls(tokenizer, casing, commoner_apostrophe(tokens), spaced), text.compacted()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        language = stored["language"]
        tokenizer = Tokenizer(language, stored["abbreviations"], stored["number_abbreviations"])
        casing = Casing(language, stored["forms"], stored["capitals"])
        return cls(tokenizer, casing, stored["apostrophe"], stored["spaced"])

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "abbreviations": sorted(self._tokenizer.abbreviations),
            "number_abbreviations": sorted(self._tokenizer.number_abbreviations),
            "spaced": "".join(sorted(self._spaced)),
        }

    @property
    def sentence_gap(self) -> str:
        return "" if self.language in ("zh", "ja") else " "

    def words(self, line: str) -> list[str]:
        return self.truecase(self._tokenizer(line))

    def tokenize(self, text: str) -> list[Span]:
        return self._tokenizer.spans(text)

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        return self._casing.truecase(list(map(_normalized, tokens)))

    def _written(self, words: Sequence[str], style: Style) -> tuple[Iterable[str], Iterable[str]]:
        spelled = self._spelled(words, style)
        return spelled, spaces_between(spelled, self.language, self._spaced)


def _normalized(token: str) -> str:
    return token if token == "’" else unicodedata.normalize("NFC", token).replace("’", "'")
