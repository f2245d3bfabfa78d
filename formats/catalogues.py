"""PO and XLIFF files as pairs, in the direction that is wanted."""

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents.document import Source
from chiasm.formats.kinds import PO, pairs_format_of
from chiasm.formats.parallel_text import Pair, ParallelText
from chiasm.text.languages import Languages


class OtherLanguage(InputError):
    """The catalogue is sound, but not in the languages that are wanted."""


def read_catalogue(
    path: StrPath, wanted: Languages, encoding: str, with_drafts: bool
) -> ParallelText:
    """A catalogue serves the other direction too. One in another language is refused."""
    from chiasm.formats.documents import po, xliff  # Their libraries are slow to import.

    is_po = pairs_format_of(path) == PO
    reader = po.read_memory if is_po else xliff.read_memory
    memory = reader(Source(path, encoding, wanted[1]), with_drafts)
    source, target = memory.languages
    if agree((source, target), wanted):
        return memory
    if agree((target, source), wanted):
        return ParallelText(
            [Pair(p.target, p.source, p.context) for p in memory.pairs], (target, source)
        )
    # gettext only assumes that its source is English.
    if is_po and agree((None, target), wanted):
        return ParallelText(memory.pairs, (None, target))
    raise OtherLanguage(
        f"{name_of(path)} goes {_direction(memory.languages)}, and a file that goes "
        f"{_direction(wanted)} is wanted. Give another file."
    )


def agree(own: Languages, wanted: Languages) -> bool:
    """A language that is not known agrees with any."""
    from chiasm.text.language_tags import fits  # It loads langcodes, which is slow to import.

    return all(fits(tag, wish) for tag, wish in zip(own, wanted, strict=True) if tag and wish)


def _direction(languages: Languages) -> str:
    sides = zip(("from", "into"), languages, strict=True)
    return " ".join(f"{word} {language}" for word, language in sides if language)
