"""Glossaries as users give them: a table, a termbase or a mapping."""

from collections.abc import Mapping, Sequence

import regex

from chiasm.base.errors import log
from chiasm.base.files import StrPath, name_of, uncompressed_name
from chiasm.formats.dictionary import ambiguous_headwords, senses_of
from chiasm.formats.parallel_text import Pair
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
        entries = enumerate(listed, 1)
        return Glossary(Term.of(f, e, f"entry {n}", False, len(e) > 1) for n, (f, e) in entries)
    is_tbx = uncompressed_name(given).removesuffix(".txt").endswith((".tbx", ".xml"))
    terms = _termbase(given, languages) if is_tbx else _table(given, languages, encoding)
    if not terms:
        log.warning(f"{name_of(given)} has no terms.")
    senses = (Pair(t.source, form) for t in terms if t.may_inflect for form in t.forms)
    if not is_tbx and ambiguous_headwords(senses):
        log.warning(
            f"{name_of(given)} looks like a dictionary. A glossary forces one of a word's senses "
            "on every sentence. To let the model choose its own words too, give it to `update`."
        )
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
    terms = list[Term]()
    for number, (source, target) in enumerate(pairs, 1):
        sources, senses = _forms(source), list(map(_forms, senses_of(source, target)))
        forms = [form for sense in senses for form in sense]
        listed = len(sources) > 1, len(forms) > len(senses)
        if source or target:
            terms += (Term.of(own, forms, f"{name_of(path)}:{number}", *listed) for own in sources)
    return terms


def _forms(cell: str) -> list[str]:
    """Splits a cell into its forms at each single bar that no backslash escapes."""
    return [form.replace("\\|", "|") for form in _BAR.split(cell) if form.strip()] or [cell]
