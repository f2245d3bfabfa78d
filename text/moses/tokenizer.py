"""Moses's tokenisation by sacremoses, with a fast path, a cache, and support for every script."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, Self

import regex

from chiasm.base.lazy import cached_property
from chiasm.text.orthography import moses_abbreviations
from chiasm.text.placeholders import BASIC_CODE
from chiasm.text.segmentation import Segmenter
from chiasm.text.sentence import Span

_CACHED_CHUNKS = 1 << 18

# Marks, zero-width joiners and soft hyphens belong to the word that they are in.
_INSIDE_WORD = r"\p{L}\p{M}\u200c\u200d\xad"
_WORD = regex.compile(rf"[\p{{L}}\p{{Nd}}][{_INSIDE_WORD}\p{{Nd}}]*")
_LETTERS = rf"\p{{L}}[{_INSIDE_WORD}]*(?:-\p{{L}}[{_INSIDE_WORD}]*)*"
# An elided word with its apostrophe, a word or a number, and a punctuation mark; each is optional.
_PLAIN = regex.compile(rf"(?:({_LETTERS})(['’]))?({_LETTERS}|[0-9]+|)([.,:;?!]?)")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Bidi_Control}\u200b\ufeff]")
_MAY_HOLD_CODE = re.compile(r"[{%@$]|://|(?i:www\.)")
_RUN = re.compile(r"\S+")
_GRAPHEME = regex.compile(r"\X")
# Moses treats this as a letter, and its lack of case has no effect on a period before it.
_CASELESS_LETTER = "א"


class Tokenizer:
    """Splits a line at white space into chunks, and each chunk into tokens.

    Moses's rules look outside a chunk only to ask whether a final period ends the sentence, so
    each chunk's split is cached. A period stays on one of the `abbreviations`, on one of
    the `number_abbreviations` before a digit, and on anything before a lower-case letter.
    """

    def __init__(
        self,
        language: str | None,
        abbreviations: Iterable[str],
        number_abbreviations: Iterable[str],
    ) -> None:
        self.language = language
        self.abbreviations = frozenset(abbreviations)
        self.number_abbreviations = frozenset(number_abbreviations)
        self._cached_split = lru_cache(_CACHED_CHUNKS)(self._split)

    @classmethod
    def for_language(cls, language: str | None) -> Self:
        """With Moses's abbreviations for the language, or else its English ones."""
        return cls(language, *moses_abbreviations(language))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.language, self.abbreviations, self.number_abbreviations)

    def __call__(self, line: str) -> list[str]:
        if _MAY_HOLD_CODE.search(line):
            return [line[start:end] for start, end in self.spans(line)]
        return self._tokens(_visible(line))

    def spans(self, line: str) -> list[Span]:
        """Where the tokens lie. Invariant: they tile each run of visible characters exactly."""
        line, spans = _visible(_with_placeholders_masked(line)), []
        lengths = map(len, self._tokens(line))
        for run in _RUN.finditer(line):
            start, end = run.span()
            while start < end:
                spans.append((start, start := start + next(lengths)))
        return spans

    def _tokens(self, line: str) -> list[str]:
        tokens: list[str] = []
        for chunk, following in pairwise([*self._segmenter(line).split(), ""]):
            if chunk[-1] == ".":
                tokens += self._cached_split(chunk, _context_class(following))
            else:
                tokens += self._cached_split(chunk)
        return tokens

    def _split(self, chunk: str, following: str = "A") -> tuple[str, ...]:
        return self._split_plain(chunk, following) or self._split_by_moses(chunk, following)

    def _split_plain(self, chunk: str, following: str) -> tuple[str, ...]:
        """A fast path for chunks such as `l'eau,`, as loading sacremoses takes half a second."""
        match = _PLAIN.fullmatch(chunk)
        if not match or (match[2] and not match[3][:1].isalpha()):
            return ()
        head, apostrophe, word, punctuation = match.groups("")
        if self.language == "en":
            word = apostrophe + word
        else:
            head += apostrophe
        if punctuation == "." and (
            word in self.abbreviations
            or following == "a"
            or (following == "0" and word in self.number_abbreviations)
        ):
            word, punctuation = word + punctuation, ""
        return tuple(filter(None, (head, word, punctuation)))

    def _split_by_moses(self, chunk: str, following: str) -> tuple[str, ...]:
        """Cuts the chunk where Moses cuts a harmless look-alike, but never inside a grapheme."""
        # Moses would turn the word DOTMULTI into a period.
        alike = _WORD.sub(self._known_letters, chunk).replace("’", "'").replace("MULTI", "MULTX")
        pieces = self._moses.tokenize(f"A {alike} {following}", escape=False)[1:-1]
        graphemes = {grapheme.end() for grapheme in _GRAPHEME.finditer(chunk)}
        cuts = graphemes.intersection(accumulate(map(len, pieces))) | {0, len(chunk)}
        return tuple(chunk[start:end] for start, end in pairwise(sorted(cuts)))

    def _known_letters(self, word: regex.Match[str]) -> str:
        """Masks the letters that Moses lacks, such as Hangul, since it would cut words at them."""
        return "".join(c if c in self._moses.IsAlnum else _CASELESS_LETTER for c in word[0])

    @cached_property
    def _moses(self) -> Any:
        from sacremoses import MosesTokenizer

        # Its other rules set an apostrophe apart from both neighbours, which cannot be undone.
        moses = MosesTokenizer("en" if self.language == "en" else "fr")
        moses.NONBREAKING_PREFIXES = self.abbreviations
        moses.NUMERIC_ONLY_PREFIXES = self.number_abbreviations
        return moses

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.language)


def _with_placeholders_masked(line: str) -> str:
    """Spells each placeholder as a name of the same length, so that Moses keeps it whole."""
    if not _MAY_HOLD_CODE.search(line):
        return line
    return regex.sub(BASIC_CODE, lambda code: re.sub(r"\S", "Ẋ", code[0]), line)


def _visible(line: str) -> str:
    return line if line.isprintable() else _INVISIBLE.sub(" ", line)


def _context_class(following: str) -> str:
    """One character for all the chunks that have the same effect on a period before them."""
    first = following[:1]
    return "a" if first.islower() else "0" if "0" <= first <= "9" else "A"
