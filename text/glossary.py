"""Terms with their required translations, and where they occur in a line."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from chiasm.base.errors import InputError
from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import Span

MAX_CHARACTERS, MAX_FORMS = 250, 100

# A term starts and ends between units: words with their hyphens, or else single characters.
_LETTERS = rf"[^\W{UNSPACED}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]+"
_UNIT = regex.compile(rf"{_LETTERS}(?:-{_LETTERS})*|(?=[^\s\p{{C}}])\X")
_CONFLICTS_SHOWN = 10
_LONGEST_ACRONYM = 3


@dataclass(frozen=True)
class Term:
    """A term. The model picks one of `forms`, or with none copies it. `place` is for messages."""

    source: str
    forms: Sequence[str]
    place: str

    @classmethod
    def of(cls, source: str, forms: Iterable[str], place: str) -> Self:
        source, *forms = (" ".join(text.split()) for text in (source, *forms))
        distinct = list(dict.fromkeys(filter(None, forms)))
        return cls(source, [] if distinct == [source] else distinct, place)

    def __str__(self) -> str:
        return " or ".join(map(repr, self.forms)) or "left as it is"


class Glossary:
    """Finds terms regardless of spacing. A lower-case term matches any case; see `_fits`."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms: dict[tuple[str, ...], dict[str, Term]] = {}
        conflicts = []
        for term in terms:
            units = _checked_units(term)
            spellings = self._terms.setdefault(_folded(units), {})
            first = spellings.setdefault(" ".join(units), term)
            ours, theirs = ({*map(_normalized, t.forms or [first.source])} for t in (first, term))
            if ours != theirs:
                conflicts.append(
                    f"{term.place}: {term.source!r} is {term} here, but {first} at {first.place}."
                )
        if conflicts:
            more = len(conflicts[_CONFLICTS_SHOWN:])
            remedy = f"There are {more:,} more conflicts. " * bool(more) + "Keep one entry a term."
            raise InputError("\n".join([*conflicts[:_CONFLICTS_SHOWN], remedy]))
        self._prefixes = {key[:end] for key in self._terms for end in range(1, len(key) + 1)}

    def updated(self, other: Self) -> Self:
        """A copy in which the other's terms replace any with the same words."""
        terms = (self._terms | other._terms).values()
        return type(self)(term for spellings in terms for term in spellings.values())

    def matches(self, line: str) -> Iterator[tuple[Span, Sequence[str]]]:
        """Every occurrence of a term, with its forms. They may overlap."""
        found = list(_UNIT.finditer(line))
        units = [_normalized(unit[0]) for unit in found]
        folded, has_capitals = _folded(units), line != line.lower()
        for start in range(len(units)):
            for end in range(start + 1, len(units) + 1):
                if folded[start:end] not in self._prefixes:
                    break
                spellings = self._terms.get(folded[start:end], {})
                written = " ".join(units[start:end])
                fitting = [s for s in spellings if not has_capitals or _fits(s, written)]
                if fitting:
                    best = written if written in fitting else max(fitting, key=str.islower)
                    yield (found[start].start(), found[end - 1].end()), spellings[best].forms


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
    return unicodedata.normalize("NFC", text).replace("’", "'")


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
