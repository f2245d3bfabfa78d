"""PO and XLIFF files as pairs, in the direction that is wanted."""

from collections.abc import Sequence

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents import po, xliff
from chiasm.formats.documents.document import Source
from chiasm.formats.kinds import PO, pairs_format_of
from chiasm.formats.parallel_text import ParallelText
from chiasm.text.language_tags import agree
from chiasm.text.languages import Languages


class OtherLanguage(InputError):
    """The catalogue is sound, but not in the languages that are wanted."""


def read_catalogue(
    path: StrPath, wanted: Languages, encoding: str, with_drafts: bool
) -> ParallelText:
    """A catalogue serves the other direction too. One in another language is refused."""
    is_po = pairs_format_of(path) == PO
    file = Source(path, encoding, wanted[1])
    found = [po.read_memory(file, with_drafts)] if is_po else xliff.read_memories(file, with_drafts)
    fitting = [turned for memory in found if (turned := _turned(memory, wanted, is_po))]
    if not fitting:
        raise OtherLanguage(
            f"{name_of(path)} goes {_direction(found[0].languages)}, and a file that goes "
            f"{_direction(wanted)} is wanted. Give another file."
        )
    return joined([("another <file>", memory) for memory in fitting], name_of(path))


def joined(memories: Sequence[tuple[str, ParallelText]], whole: str) -> ParallelText:
    """The pairs of a folder's files, or of an XLIFF file's, which must agree in their languages."""
    memories = [named for named in memories if named[1].pairs] or memories[:1]
    sides = zip(*(memory.languages for _, memory in memories), strict=True)
    source, target = (next(filter(None, named), None) for named in sides)
    for name, memory in memories:
        if not agree(memory.languages, (source, target)):
            raise InputError(
                f"{whole} has translations into {target}, and into {memory.languages[1]} in "
                f"{name}. Choose one with --target-lang."
            )
    return ParallelText([pair for _, memory in memories for pair in memory.pairs], (source, target))


def _turned(memory: ParallelText, wanted: Languages, is_po: bool) -> ParallelText | None:
    source, target = memory.languages
    if agree((source, target), wanted):
        return memory
    if agree((target, source), wanted):
        turned = [pair._replace(source=pair.target, target=pair.source) for pair in memory.pairs]
        return ParallelText(turned, (target, source))
    # gettext only assumes that its source is English.
    if is_po and agree((None, target), wanted):
        return ParallelText(memory.pairs, (None, target))
    return None


def _direction(languages: Languages) -> str:
    sides = zip(("from", "into"), languages, strict=True)
    return " ".join(f"{word} {language}" for word, language in sides if language)
