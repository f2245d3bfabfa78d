"""Reads PO, MO, XLIFF and Xcode's catalogues as pairs, in the wanted direction."""

from collections.abc import Sequence

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents import mo, po, xliff
from chiasm.formats.documents.document import Source, Unsuited
from chiasm.formats.documents.keys import xcstrings
from chiasm.formats.kinds import MO, PO, XLIFF, pairs_format_of
from chiasm.formats.parallel_text import ParallelText
from chiasm.text.language_tags import agree
from chiasm.text.languages import Languages


def read_catalogue(
    path: StrPath, wanted: Languages, encoding: str, with_drafts: bool
) -> ParallelText:
    """Reads a catalogue, reversed if need be. One in other languages is refused."""
    found = parts_of(Source(path, encoding, wanted[1]), with_drafts)
    is_po = pairs_format_of(path) in (PO, MO)
    fitting = [oriented for text in found if (oriented := _oriented(text, wanted, is_po))]
    if not fitting:
        raise Unsuited(
            f"{name_of(path)} goes {_direction(found[0].languages)}, and a file that goes "
            f"{_direction(wanted)} is wanted. Give another file."
        )
    return joined([("another part", text) for text in fitting], name_of(path))


def parts_of(catalogue: Source, with_drafts: bool = False) -> list[ParallelText]:
    """The pairs of each of its languages."""
    if (format := pairs_format_of(catalogue.path)) in (PO, MO):
        text = mo.decompiled(catalogue) if format == MO else catalogue
        return [po.translations(text, with_drafts)]
    read = xliff.translations if format == XLIFF else xcstrings.translations
    return read(catalogue, with_drafts)


def joined(texts: Sequence[tuple[str, ParallelText]], whole: str) -> ParallelText:
    """Joins the pairs of a folder's files, or of XLIFF's <file>s. Their languages must agree."""
    texts = [named for named in texts if named[1].pairs] or texts[:1]
    sides = zip(*(text.languages for _, text in texts), strict=True)
    source, target = (next(filter(None, named), None) for named in sides)
    for name, text in texts:
        if not agree(text.languages, (source, target)):
            raise InputError(
                f"{whole} has translations into {target}, and into {text.languages[1]} in "
                f"{name}. Choose one with --target-lang."
            )
    return ParallelText([pair for _, text in texts for pair in text.pairs], (source, target))


def _oriented(text: ParallelText, wanted: Languages, is_po: bool) -> ParallelText | None:
    source, target = text.languages
    if agree((source, target), wanted):
        return text
    if agree((target, source), wanted):
        oriented = [pair._replace(source=pair.target, target=pair.source) for pair in text.pairs]
        return ParallelText(oriented, (target, source))
    # gettext only assumes that its source is English.
    if is_po and agree((None, target), wanted):
        return ParallelText(text.pairs, (None, target))
    return None


def _direction(languages: Languages) -> str:
    sides = zip(("from", "into"), languages, strict=True)
    return " ".join(f"{word} {language}" for word, language in sides if language)
