"""Terms with their required translations, and where they occur in a line."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import regex

from chiasm.base.errors import InputError
from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import Span

MAX_CHARACTERS, MAX_FORMS = 250, 100

# A term starts and ends between units: words with their hyphens, numbers with their separators, or
# else single characters.
_LETTERS = rf"[^\W{UNSPACED}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]+"
_IN_NUMBER = r"[.,:'’](?=\d)|(?<=(?<!\d)\d{1,3})\p{Zs}(?=\d{3}(?!\d))"
_UNIT = regex.compile(rf"{_LETTERS}(?:(?:-|(?<=\d)(?:{_IN_NUMBER})){_LETTERS})*|(?=[^\s\p{{C}}])\X")
_LONGEST_ACRONYM = 3

_Key = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    """A term. The model picks one of `forms`, or with none copies it. `place` is for messages."""

    source: str
    forms: Sequence[str]
    place: str
    # Whether the user has listed the inflected forms of the source, and those of the target.
    lists_sources: bool = False
    lists_targets: bool = False

    @classmethod
    def of(cls, source: str, forms: Iterable[str], place: str, *listed: bool) -> Self:
        source, *forms = (" ".join(text.split()) for text in (source, *forms))
        distinct = list(dict.fromkeys(filter(None, forms)))
        return cls(source, [] if distinct == [source] else distinct, place, *listed)

    @property
    def may_inflect(self) -> bool:
        return bool(self.forms) and not (self.lists_sources or self.lists_targets)

    def with_senses(self, other: Self) -> Self:
        """Adds the translations of another entry for the same source."""
        forms = [form for term in (self, other) for form in term.forms or [self.source]]
        listed = self.lists_sources | other.lists_sources, self.lists_targets | other.lists_targets
        return self.of(self.source, [*dict.fromkeys(forms)][:MAX_FORMS], self.place, *listed)


class Glossary:
    """Finds terms regardless of spacing. A lower-case term matches any case; see `_fits`."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms: dict[_Key, dict[str, Term]] = {}
        for term in terms:
            units = _checked_units(term)
            spellings, spelling = self._terms.setdefault(_folded(units), {}), " ".join(units)
            first = spellings.get(spelling)
            spellings[spelling] = first.with_senses(term) if first else term
        self._prefixes = {key[:end] for key in self._terms for end in range(1, len(key) + 1)}

    def updated(self, other: Self) -> Self:
        """A copy in which the other's terms replace any with the same words."""
        terms = (self._terms | other._terms).values()
        return type(self)(term for spellings in terms for term in spellings.values())

    def matches(
        self,
        line: str,
        forms_of: Callable[[str], Sequence[str]] = lambda word: (),
        is_form: Callable[[str, str, Term], bool] = lambda word, other, term: True,
    ) -> Iterator[tuple[Span, Term]]:
        """Every occurrence of a term. They may overlap.

        Where no term fits exactly, a word stands for those of `forms_of` that `is_form` confirms.
        """
        found = list(_UNIT.finditer(line))
        units, has_capitals = [_normalized(unit[0]) for unit in found], line != line.lower()

        @cache
        def readings(word: str) -> dict[str, str]:
            """A term is a base form, which is seldom much longer: `sure` is no form of `surely`."""
            others = (form for form in forms_of(word) if len(form) <= len(word) + 1)
            return {form.casefold(): form for form in (word, *others)}

        def fitting(key: _Key, own: Sequence[str]) -> Iterator[Term]:
            words = zip(map(str.lower, own), key, strict=True)
            changed = [(word, readings(word)[k]) for word, k in words if word.casefold() != k]
            for term in self._spelled(key, " ".join(own), has_capitals):
                is_open = term.forms and not term.lists_sources
                if not changed or (is_open and all(is_form(*pair, term) for pair in changed)):
                    yield term

        for start in range(len(units)):
            keys: list[_Key] = [()]
            for end in range(start + 1, len(units) + 1):
                longer = ((*key, own) for key in keys for own in readings(units[end - 1].lower()))
                if not (keys := [key for key in longer if key in self._prefixes]):
                    break
                if term := next((t for key in keys for t in fitting(key, units[start:end])), None):
                    yield (found[start].start(), found[end - 1].end()), term

    def _spelled(self, key: _Key, written: str, has_capitals: bool) -> list[Term]:
        """The terms whose case fits: first the exact one, and then one in lower case."""
        spellings = self._terms.get(key, {})
        ranked = sorted(spellings, key=lambda own: (own != written, not own.islower()))
        return [spellings[own] for own in ranked if not has_capitals or _fits(own, written)]


def has_form(text: str, forms: Iterable[str]) -> bool:
    """Whether the text has one of these as whole words, in any case."""

    def spaced(text: str) -> str:
        return f" {' '.join(_folded(_UNIT.findall(_normalized(text))))} "

    return any(spaced(form) in spaced(text) for form in forms)


def _fits(term: str, written: str) -> bool:
    """Whether the cases are compatible: `Windows` is not `windows`, and `IT` is not `It`."""
    if term.isupper() and len(term) <= _LONGEST_ACRONYM:
        return written == written.upper()
    return term.islower() or not written.islower()


def _normalized(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


def _folded(units: Iterable[str]) -> tuple[str, ...]:
    return tuple(unit.casefold() for unit in units)


def _checked_units(term: Term) -> list[str]:
    units = _UNIT.findall(_normalized(term.source))
    if not units:
        raise InputError(f"{term.place}: the term is missing. Write it before its translation.")
    if max(map(len, [term.source, *term.forms])) > MAX_CHARACTERS:
        raise InputError(
            f"{term.place}: a term or its translation has up to {MAX_CHARACTERS} characters. "
            "Add whole sentences with `update`."
        )
    if len(term.forms) > MAX_FORMS:
        raise InputError(f"{term.place}: a term has up to {MAX_FORMS} forms. Keep the common ones.")
    return units
