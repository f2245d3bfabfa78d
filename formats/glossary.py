"""Terms with their required translations, and where they occur in a line."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import regex

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.formats.spreadsheet import read_table
from chiasm.text.languages import Languages
from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import Span

MAX_CHARACTERS = 250

# A term starts and ends between units: words with their hyphens, or else single characters.
_LETTERS = rf"[^\W{UNSPACED}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]+"
_UNIT = regex.compile(rf"{_LETTERS}(?:-{_LETTERS})*|(?=[^\s\p{{C}}])\X")
_CONFLICTS_SHOWN = 10
_LONGEST_ACRONYM = 3


@dataclass(frozen=True)
class Term:
    """With no `target`, it is left as it is. `place` is for messages."""

    source: str
    target: str | None
    place: str

    def __str__(self) -> str:
        return repr(self.target) if self.target else "left as it is"


class Glossary:
    """Spacing does not matter. A term in lower case matches any case; see `_fits` for the rest."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms: dict[tuple[str, ...], dict[str, Term]] = {}
        conflicts = []
        for term in terms:
            units = _checked_units(term)
            spellings = self._terms.setdefault(_folded(units), {})
            first = spellings.setdefault(" ".join(units), term)
            if _standard(first.target or first.source) != _standard(term.target or first.source):
                conflicts.append(
                    f"{term.place}: {term.source!r} is {term} here, but {first} at {first.place}."
                )
        if conflicts:
            more = len(conflicts[_CONFLICTS_SHOWN:])
            remedy = f"There are {more:,} more conflicts. " * bool(more) + "Keep one entry a term."
            raise InputError("\n".join([*conflicts[:_CONFLICTS_SHOWN], remedy]))
        self._prefixes = {key[:end] for key in self._terms for end in range(1, len(key) + 1)}

    @classmethod
    def of(
        cls,
        given: StrPath | Mapping[str, str | None],
        languages: Languages = (None, None),
        encoding: str = "utf-8",
    ) -> Self:
        """`languages` choose among the columns of a file whose headings name some."""
        if isinstance(given, Mapping):
            return cls(_term(f, e or "", f"entry {n}") for n, (f, e) in enumerate(given.items(), 1))
        return cls(_read_terms(given, languages, encoding))

    def matches(self, line: str) -> Iterator[tuple[Span, str | None]]:
        """Every occurrence of a term, with its translation. They may overlap."""
        found = list(_UNIT.finditer(line))
        units = [_standard(unit[0]) for unit in found]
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
                    yield (found[start].start(), found[end - 1].end()), spellings[best].target


def _fits(term: str, written: str) -> bool:
    """Whether the cases are compatible: `Windows` is not `windows`, and `IT` is not `It`."""
    if term.isupper() and len(term) <= _LONGEST_ACRONYM:
        return written == written.upper()
    return term.islower() or not written.islower()


def _standard(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")


def _folded(units: Iterable[str]) -> tuple[str, ...]:
    return tuple(unit.casefold() for unit in units)


def _term(source: str, target: str, place: str) -> Term:
    source, target = " ".join(source.split()), " ".join(target.split())
    return Term(source, None if target in ("", source) else target, place)


def _checked_units(term: Term) -> list[str]:
    units = _UNIT.findall(_standard(term.source))
    if not units:
        raise InputError(f"{term.place}: the term is missing. Write it before its translation.")
    if max(len(term.source), len(term.target or "")) > MAX_CHARACTERS:
        raise InputError(
            f"{term.place}: a term or its translation has up to {MAX_CHARACTERS} characters. "
            "Add whole sentences with `update`."
        )
    return units


def _read_terms(path: StrPath, languages: Languages, encoding: str) -> list[Term]:
    from chiasm.formats.headings import two_columns  # It loads langcodes, which is slow to import.

    rows = read_table(path, encoding, is_csv=True)
    pairs, _ = two_columns(rows, path, languages, may_guess=True)
    terms = [_term(*pair, f"{name_of(path)}:{n}") for n, pair in enumerate(pairs, 1) if any(pair)]
    if not terms:
        log.warning(f"{name_of(path)} has no terms.")
    elif all(len(row) == 1 and " " in row[0] for row in rows if row):
        log.warning(
            f"{name_of(path)} has one column, so its terms are left as they are. "
            "To give a translation, put a tab or a comma before it."
        )
    return terms
