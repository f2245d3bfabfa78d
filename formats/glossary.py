"""Glossaries as users give them: a table, a termbase or a mapping."""

from collections.abc import Mapping, Sequence

import regex

from chiasm.base.errors import log
from chiasm.base.files import StrPath, name_of, uncompressed_name
from chiasm.formats.spreadsheet import read_table
from chiasm.text.glossary import Glossary, Term
from chiasm.text.languages import Languages

# A term's translation, or several forms of it. None leaves the term as it is.
Terms = Mapping[str, str | Sequence[str] | None]

_BAR = regex.compile(r"(?<![\\|])\|(?!\|)")


def glossary_of(
    given: StrPath | Terms, languages: Languages = (None, None), encoding: str = "utf-8"
) -> Glossary:
    """`languages` choose among a termbase's, or among columns whose headings name some."""
    if isinstance(given, Mapping):
        listed = ((f, [e] if isinstance(e, str) else e or []) for f, e in given.items())
        return Glossary(Term.of(*entry, f"entry {n}") for n, entry in enumerate(listed, 1))
    is_tbx = uncompressed_name(given).removesuffix(".txt").endswith((".tbx", ".xml"))
    terms = _termbase(given, languages) if is_tbx else _table(given, languages, encoding)
    if not terms:
        log.warning(f"{name_of(given)} has no terms.")
    return Glossary(terms)


def _termbase(path: StrPath, languages: Languages) -> list[Term]:
    from chiasm.formats.tbx import read_tbx  # It loads lxml, which is slow to import.

    entries = read_tbx(path, languages).items()
    return [Term.of(term, forms, f"{name_of(path)}:{line}") for term, (forms, line) in entries]


def _table(path: StrPath, languages: Languages, encoding: str) -> list[Term]:
    from chiasm.formats.headings import two_columns  # It loads langcodes.

    rows = read_table(path, encoding, is_csv=True)
    pairs, _ = two_columns(rows, path, languages, may_guess=True)
    if any(rows) and all(len(row) == 1 and " " in row[0] for row in rows if row):
        log.warning(
            f"{name_of(path)} has one column, so its terms are left as they are. "
            "To give a translation, put a tab or a comma before it."
        )
    return [
        Term.of(term, _forms(target), f"{name_of(path)}:{number}")
        for number, (source, target) in enumerate(pairs, 1)
        if source or target
        for term in _forms(source)
    ]


def _forms(cell: str) -> list[str]:
    """Splits a cell into its forms at each single bar that no backslash escapes."""
    return [form.replace("\\|", "|") for form in _BAR.split(cell) if form.strip()] or [cell]
