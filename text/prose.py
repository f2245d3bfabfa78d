"""The preprocessor of raw text. All that it knows of a language, it learns from the corpus."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict
from functools import partial
from itertools import compress, count, pairwise
from operator import add, ne
from typing import Any, Self

import numpy as np
import regex

from chiasm.base.memo import memoised
from chiasm.base.work import Workers
from chiasm.text.casing import Casing
from chiasm.text.conventions import Conventions
from chiasm.text.encoded import Text
from chiasm.text.languages import language_code
from chiasm.text.markup import Marked
from chiasm.text.orthography import Orthography, chunks_of
from chiasm.text.placeholders import KEYED_CODE, is_placeholder
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Sentence, Span
from chiasm.text.sentence_ends import may_be_ordinal
from chiasm.text.spacing import Spacing
from chiasm.text.style import PLAIN, Style

# After one of these marks a token is written as it stands, with no space before it or with one.
JOINED, SPACED = "￭", "▁"

_SAMPLE_LINES = 4000
_SPECIAL = re.compile(f"[ {JOINED}{SPACED}]")
_SPACES = regex.compile(r"\s+")
# The two joiners are part of the spelling in some scripts.
_IGNORABLE = regex.compile(r"(?V1)[\p{Cf}--[\u200c\u200d]]")


class RawText(Preprocessor):
    """Words have straight apostrophes, and `apostrophe` is the one that the corpus prefers."""

    is_prose = True

    def __init__(self, language: str | None, casing: Casing, apostrophe: str) -> None:
        self.language, self.has_capitals = language, casing.capitals
        self._casing, self._apostrophe = casing, apostrophe
        self.openers = casing.openers

    def to_json(self) -> dict[str, Any]:
        casing = {"capitals": self._casing.capitals, "forms": self._casing.forms}
        return {"language": self.language, "apostrophe": self._apostrophe, **casing}

    def markup(self, line: str) -> Marked:
        return self.conventions.markup(line, self.knows)

    def knows(self, word: str) -> bool:
        return self._casing.knows(word)

    def usual_case(self, word: str) -> str:
        return word if is_placeholder(word) else self._casing.usual_form(word)

    def having_seen(self, *inner_words: Iterable[str]) -> Self:
        new = copy(self)
        new.openers = self.openers.difference(*inner_words)
        return new

    def _spelled(self, words: Sequence[str], style: Style) -> list[str]:
        mark = self._apostrophe
        styled = words if mark == "'" else [w if w == "'" else w.replace("'", mark) for w in words]
        cased = self._casing.recase(styled, style)
        for at in compress(count(), map(ne, words, cased)):
            if words[at] in style.exact or is_placeholder(words[at]):
                cased[at] = words[at]
        return cased


class Prose(RawText):
    """With `masks_placeholders`, the grammar sees every placeholder as the same word."""

    spares_acronyms = True

    def __init__(
        self,
        orthography: Orthography,
        casing: Casing,
        apostrophe: str,
        spacing: Spacing,
        masks_placeholders: bool,
        conventions: Conventions,
    ) -> None:
        super().__init__(orthography.language, casing, apostrophe)
        self._orthography, self._spacing = orthography, spacing
        self.masks_placeholders, self.conventions = masks_placeholders, conventions

    @property
    def sentence_gap(self) -> str:
        return self._spacing.sentence_gap

    @classmethod
    def learn(
        cls,
        corpora: Sequence[Iterable[str]],
        language: str | None,
        workers: Workers = None,
        *,
        is_source: bool = False,
        masks_placeholders: bool = False,
        conventions: Conventions | None = None,
        words: Container[str] = (),
    ) -> tuple[Self, list[Text], list[str]]:
        """Reads each corpus once. Also returns the `words` of its lines, and a sample of lines.

        `words` are some of the corpora's own, in lower case, by which to tell an accelerator.
        """
        conventions = conventions or Conventions()
        cut = partial(_chunks, conventions, words)
        sample, code = _Sample(), language_code(language) if language else None
        parts = [Text.tokenized(sample.passing(lines), cut, workers) for lines in corpora]
        chunks = sum(parts[1:], parts[0])
        finals = Text(chunks.vocabulary, chunks.words[np.maximum(chunks.starts[1:] - 2, 0)])
        orthography = Orthography.learn(chunks.frequencies(), finals.frequencies(), code)
        _, text = chunks.expansion(partial(orthography.split, code=conventions.code))
        apostrophe = commoner_apostrophe(text)
        casing, text = Casing.learn(text.compacted(_standard), code, folds_rare_forms=is_source)
        prose = cls(orthography, casing, apostrophe, Spacing({}), masks_placeholders, conventions)
        lines = [prose.markup(line).text for line in sample.lines]
        prose._spacing = Spacing.learn(filter(lambda s: s.tokens, map(prose.analyse, lines)))
        return prose, text.compacted().split(map(len, parts)), lines

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        casing = Casing(stored["language"], stored["forms"], stored["capitals"], stored["openers"])
        steps = casing, stored["apostrophe"], Spacing(stored["gaps"]), stored["masks_placeholders"]
        return cls(
            Orthography(**stored["orthography"]),
            *steps,
            Conventions.from_json(stored["conventions"]),
        )

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "orthography": asdict(self._orthography),
            "gaps": self._spacing.gaps,
            "openers": sorted(self._casing.openers),
            "masks_placeholders": self.masks_placeholders,
            "conventions": asdict(self.conventions),
        }

    def words(self, line: str) -> list[str]:
        return self.truecase(
            self._orthography.tokens(self.markup(line).text, self.conventions.code)
        )

    def tokenize(self, text: str) -> list[Span]:
        return self._spans(text, self.conventions.code)

    def keyed_tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self._spans(text, KEYED_CODE)]

    def _spans(self, text: str, code: str) -> list[Span]:
        """A zero-width space parts words, unless it lies inside one that the corpus has."""
        spans = self._orthography.spans(text, code)
        for at in reversed(range(1, len(spans))) if "\u200b" in text else ():
            (start, gap), (after, end) = spans[at - 1 : at + 1]
            if text[gap:after] == "\u200b" and self._is_broken_word(text[start:end]):
                spans[at - 1 : at + 1] = [(start, end)]
        return spans

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        return self._casing.truecase(list(map(_standard, tokens)))

    def reversible(self, line: str) -> list[str]:
        """A token that would not be written as the line has it keeps its spelling, after a mark."""
        if not ("\u200b" in line or line.isupper()):
            # Most lines need no mark, and that can be seen without the tokens' places.
            words = self.truecase(self._orthography.tokens(line, self.conventions.code))
            spelled, gaps = self._written(words, PLAIN)
            if "".join(map(add, gaps, spelled)) == line and not _SPECIAL.search("".join(words)):
                return words
        sentence = self.analyse(line)
        tokens, forms, before = sentence.words, _marked_forms(sentence), None
        while tokens != before:  # A marked token may be spaced differently from its word.
            before, usual = list(tokens), _marked_forms(self.render(list(map(_unmarked, tokens))))
            for at, (own, other) in enumerate(zip(forms, usual, strict=True)):
                if own != other and (at or _first_lowered(own) != _first_lowered(other)):
                    tokens[at] = own
        return [token.replace(" ", SPACED) for token in tokens]

    def restore(self, tokens: Sequence[str]) -> str:
        tokens = list(map(_with_inner_spaces, tokens))
        usual, text = self.render(list(map(_unmarked, tokens))), ""
        for token, gap, word in zip(tokens, usual.gaps, usual.written, strict=True):
            text += " " * (token[0] == SPACED) + token[1:] if _is_marked(token) else gap + word
        return text.lstrip(" ")

    def opening_marks(self, marks: Iterable[str]) -> list[str]:
        """A closing mark that has lost its partner seems to open, but in far fewer contexts."""
        contexts = Counter(shape for pair in self._spacing.gaps for shape in pair.split())
        sure = super().opening_marks(marks := list(marks))
        return [m for m in marks if m in sure or 3 * contexts[f"{m}<"] > contexts[f"{m}>"]]

    def is_spaced_as_usual(self, text: str) -> bool:
        sentence = self.analyse(text)
        pairs = zip(sentence.gaps, self.render(sentence.words).gaps, strict=True)
        return all(bool(_SPACES.search(own)) == bool(_SPACES.search(usual)) for own, usual in pairs)

    def _written(self, words: Sequence[str], style: Style) -> tuple[Iterable[str], Iterable[str]]:
        """No capital follows the period of what may be an ordinal: der 3. große Hund."""
        spelled = self._spelled(words, style)
        for at in range(2, len(words)) if "." in words[:-1] else ():
            if words[at - 1] == "." and may_be_ordinal(words[at - 2]) and at not in style.upper:
                spelled[at] = words[at][:1] + spelled[at][1:]
        return spelled, self._spacing.between(words, style.gaps, style.sides)

    def _is_broken_word(self, text: str) -> bool:
        return text.lower() != text.upper() and self.knows(_standard(text))


class _Sample:
    """Keeps evenly spaced lines of a text whose length is not known."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._seen, self._step = 0, 1

    def passing(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if self._seen % self._step == 0:
                self.lines.append(line)
            if len(self.lines) == 2 * _SAMPLE_LINES:
                self.lines, self._step = self.lines[::2], 2 * self._step
            self._seen += 1
            yield line


def commoner_apostrophe(text: Text) -> str:
    counts = Counter[str]()
    for word, times in text.frequencies().items():
        counts.update({mark: times for mark in "'’" if mark in word and word != mark})
    return max("'’", key=counts.__getitem__)


def _chunks(conventions: Conventions, words: Container[str], line: str) -> list[str]:
    text = conventions.markup(line, lambda word: word.lower() in words).text
    return chunks_of(text, conventions.code)


@memoised
def _standard(token: str) -> str:
    """Spells look-alikes one way. A lone ’ is left alone, since it may close a quotation."""
    if token.isascii() or token == "’" or is_placeholder(token):
        return token
    return unicodedata.normalize("NFC", _IGNORABLE.sub("", token) or token).replace("’", "'")


def _is_marked(token: str) -> bool:
    return len(token) > 1 and token[0] in JOINED + SPACED


def _with_inner_spaces(token: str) -> str:
    """A placeholder may hold spaces, though it never starts with one."""
    start = 2 if _is_marked(token) else 1
    return token[:start] + token[start:].replace(SPACED, " ")


def _unmarked(token: str) -> str:
    return _standard(token[1:] if _is_marked(token) else token)


def _marked_forms(sentence: Sentence) -> list[str]:
    """Each token as it is written, after its mark. Invisible characters go with a neighbour."""
    if not sentence.tokens:
        return []
    ends = [0, *(token.end for token in sentence.tokens[:-1]), len(sentence.text)]
    pieces = [_SPACES.sub(" ", sentence.text[start:end]) for start, end in pairwise(ends)]
    pieces[0] = pieces[0].lstrip()
    return [(SPACED if piece[0] == " " else JOINED) + piece.strip(" ") for piece in pieces]


def _first_lowered(marked: str) -> str:
    """The case of a line's first letter is not worth a mark."""
    return marked[:2].lower() + marked[2:]
