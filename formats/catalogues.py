"""Reads PO, XLIFF and Xcode's catalogues as pairs, in the wanted direction."""

from collections.abc import Sequence

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents import po, xliff
from chiasm.formats.documents.document import Source
from chiasm.formats.documents.keys import xcstrings
from chiasm.formats.kinds import PO, XLIFF, pairs_format_of
from chiasm.formats.parallel_text import ParallelText
from chiasm.text.language_tags import agree
from chiasm.text.languages import Languages


class OtherLanguage(InputError):
    """The catalogue is valid, but not in the wanted languages."""


def read_catalogue(
    path: StrPath, wanted: Languages, encoding: str, with_drafts: bool
) -> ParallelText:
    """Reads a catalogue, reversed if need be. One in other languages is refused."""
    format, file = pairs_format_of(path), Source(path, encoding, wanted[1])
    if is_po := format == PO:
        found = [po.translations(file, with_drafts)]
    else:
        found = (xliff if format == XLIFF else xcstrings).translations(file, with_drafts)
    fitting = [oriented for text in found if (oriented := _oriented(text, wanted, is_po))]
    if not fitting:
        raise OtherLanguage(
            f"{name_of(path)} goes {_direction(found[0].languages)}, and a file that goes "
            f"{_direction(wanted)} is wanted. Give another file."
        )
    return joined([("another part", text) for text in fitting], name_of(path))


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
