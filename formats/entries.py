"""Lines up the entries of catalogues, so that they can be scored as lines are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents.xliff_inline import INLINE_TAG
from chiasm.formats.kinds import CATALOGUES, pairs_format_of
from chiasm.formats.pairs import read_pairs

# An entry's source and context, and its number among equal ones, which a folder may have.
Key = tuple[str, tuple[str, int | None], int]


def is_catalogue(path: StrPath) -> bool:
    return pairs_format_of(path) in CATALOGUES or Path(path).is_dir()


def read_entries(
    references: Sequence[StrPath], outputs: Sequence[StrPath], encoding: str
) -> tuple[list[str], list[list[str]], list[list[str]]]:
    """The sources that the first references translate, and each file's translations of them.

    An output's fuzzy entries count, and a reference's do not. White space is flattened.
    """
    first, *others = (_translations(path, encoding, with_drafts=False) for path in references)
    if not first:
        raise InputError(f"{name_of(references[0])} has no translated entry to score against.")
    found = []
    for path in outputs:
        found.append(column := _column(_translations(path, encoding, with_drafts=True), first))
        if missing := column.count(""):
            log.warning(
                f"{name_of(path)} lacks {missing:,} of {len(first):,} entries, which score 0."
            )
    sources = [_flat(source) for source, _, _ in first]
    return sources, [_column(reference, first) for reference in (first, *others)], found


def _translations(path: StrPath, encoding: str, with_drafts: bool) -> dict[Key, str]:
    translations, seen = {}, Counter[object]()
    for pair in read_pairs(path, (None, None), encoding, with_drafts).pairs:
        if pair.target.strip():
            entry = pair.source, (pair.context.name, pair.context.form)
            translations[*entry, seen[entry]] = _flat(pair.target)
            seen[entry] += 1
    return translations


def _column(translations: dict[Key, str], keys: Iterable[Key]) -> list[str]:
    """A repeated entry that this file has less often takes its first translation."""
    return [translations.get(key) or translations.get((*key[:2], 0), "") for key in keys]


def _flat(text: str) -> str:
    """Removes XLIFF's inline tags, which are not scored, and normalises white space."""
    return " ".join(INLINE_TAG.sub(lambda tag: " " * tag[0].startswith("<br"), text).split())
