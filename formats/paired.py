"""Reads a file and its translation as pairs: by their keys, or USFM by its verses."""

from collections.abc import Iterator, Sequence

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.formats.documents import usfm
from chiasm.formats.documents.document import Source
from chiasm.formats.documents.keys.file import KeyedFile
from chiasm.formats.kinds import Format
from chiasm.formats.parallel_text import NO_CONTEXT, Pair, ParallelText, origin_at
from chiasm.text.language_tags import agree
from chiasm.text.languages import Languages


def read_paired(
    files: Sequence[StrPath], format: Format, wanted: Languages, encoding: str
) -> ParallelText:
    languages: Languages = None, None
    source, target = (Source(path, encoding, own) for path, own in zip(files, wanted, strict=True))
    if format.parser:
        ours, theirs = KeyedFile(source, format), KeyedFile(target, format)
        languages = ours.language, theirs.language
        pairs = [*_by_key(ours, theirs, wanted[1] or theirs.language)]
        if all(languages) and not agree(languages, wanted) and agree(languages[::-1], wanted):
            raise InputError(f"{name_of(files[0])} is in {ours.language}. Give the source first.")
    else:
        pairs = _by_verse(source, target)
    if not pairs:
        raise InputError(
            f"{name_of(files[0])} and {name_of(files[1])} have no key or verse in common. "
            "Give a file and its translation."
        )
    return ParallelText(pairs, languages)


def _by_key(source: KeyedFile, target: KeyedFile, language: str | None) -> Iterator[Pair]:
    for entry in source.entries():
        message, keys = entry.message(language)
        group = target.root.find(entry.keys)
        if not (group and entry.group.matches(group)):
            continue
        for variant, key in zip(message.variants, keys, strict=True):
            if (node := group.child(key)) and node.text:
                origin = origin_at(target.source.path, target.line(node.value[0]))
                yield Pair(variant.text, node.text, variant.context, origin)


def _by_verse(source: Source, target: Source) -> list[Pair]:
    """A heading or a note pairs up only if both files have as many of its kind at that verse."""
    ours, theirs = usfm.passages(source), usfm.passages(target)
    if unpaired := [place for place in ours.keys() ^ theirs.keys() if not place.marker]:
        first = min(unpaired)
        log.warning(
            f"Skipping {len(unpaired):,} verses that only one of the files has, or numbers so, "
            f"such as {first.book} {first.chapter}:{first.verse}."
        )
    pairs = list[Pair]()
    for place in (place for place in ours if place in theirs):
        sides = [[text for text, _ in side[place]] for side in (ours, theirs)]
        sides = sides if place.marker else [[" ".join(texts)] for texts in sides]
        if len(sides[0]) == len(sides[1]):
            origin = origin_at(target.path, theirs[place][0][1])
            pairs += (Pair(f, e, NO_CONTEXT, origin) for f, e in zip(*sides, strict=True))
    return pairs
