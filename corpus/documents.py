"""Reads a document and its translation as pairs, or two folders of them matched by path."""

import filecmp
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, walk
from chiasm.corpus.passages import Learned, Version, paired
from chiasm.formats.catalogues import parts_of, read_catalogue
from chiasm.formats.documents.document import Source, Unsuited, read_document
from chiasm.formats.documents.paths import language_in, without_language
from chiasm.formats.kinds import CATALOGUES, LINES, USFM, Format, format_in_folder, format_of
from chiasm.formats.paired import read_paired
from chiasm.formats.parallel_text import ALIGNED, NO_CONTEXT, Pair, ParallelText
from chiasm.text.languages import Languages, guess_language

# A file, and its translation.
_Files = Sequence[StrPath]


def read_documents(
    given: _Files, wanted: Languages, encoding: str, learned: Learned | None = None
) -> ParallelText:
    """Keys, verses and lines pair up as they stand. Other documents are aligned."""
    pairs, unpaired, matches = list[Pair](), [], matched(given)
    languages = languages_of(given, matches, wanted)
    for files in matches:
        with skipping(given):
            format = _format(files)
            if format.parser or format == USFM or format in CATALOGUES:
                own, named = _stored_pairs(files, format, languages, wanted, encoding)
                within = _name(files[1], given[1]).removesuffix(name_of(Path(files[1]).name))
                pairs += (pair._replace(origin=within + pair.origin) for pair in own)
                languages = named[0] or languages[0], named[1] or languages[1]
                continue
            ours, theirs = versions = read_versions(files, given, encoding)
            if format == LINES and len(ours.units) == len(theirs.units):
                rows = zip(*([u.text.text.strip() for u in v.units] for v in versions), count(1))
                pairs += (Pair(f, e, NO_CONTEXT, f"{theirs.name}:{n}") for f, e, n in rows)
            else:
                unpaired.append(versions)
    if unpaired:
        kept = (own for own in paired(unpaired, languages, learned) if own.kept)
        pairs += (Pair(own.source_text, own.target_text, ALIGNED, own.origin) for own in kept)
    if not pairs:
        names = " and ".join(map(name_of, given))
        raise InputError(f"{names} give no pairs. Give a text and its translation.")
    return ParallelText(pairs, languages)


def matched(given: _Files) -> list[_Files]:
    """In folders, a file's translation has the same path, but for the names of their languages."""
    if not any(are_folders := [Path(path).is_dir() for path in given]):
        return [given]
    if not all(are_folders):
        raise InputError(
            f"{name_of(given[are_folders.index(True)])} is a folder. Give two, or none."
        )
    source, target = map(Path, given)
    ours, theirs = (
        {f.relative_to(own): f for f in walk(own) if format_in_folder(f) and not _in(f, other, own)}
        for own, other in ((source, target), (target, source))
    )
    found = [(ours.pop(path), theirs.pop(path)) for path in [*ours] if path in theirs]
    counts = Counter(map(without_language, [*ours, *theirs]))
    others = {without_language(path): path for path in theirs}
    for path in [*ours]:
        if counts[key := without_language(path)] == 2 and key in others:
            found.append((ours.pop(path), theirs.pop(others[key])))
    if alone := [*ours.values(), *theirs.values()]:
        log.warning(
            f"Skipping {len(alone):,} files with no partner in the other folder, "
            f"such as {name_of(alone[0])}."
        )
    return [files for files in sorted(found) if not filecmp.cmp(*files, shallow=False)]


def _in(file: Path, other: Path, own: Path) -> bool:
    """Whether a file belongs to the other folder, which lies in its own, as docs/de in docs."""
    return other.resolve().is_relative_to(own.resolve()) and file.resolve().is_relative_to(
        other.resolve()
    )


def languages_of(given: _Files, matches: Sequence[_Files], wanted: Languages) -> Languages:
    """A side has the language that its folder or all its files name, if the other's differs."""

    def named(side: int) -> str | None:
        tags = {language_in(files[side]) or guess_language(files[side]) for files in matches}
        folder = language_in(Path(given[side], "_")) if Path(given[side]).is_dir() else None
        return folder or (tags.pop() if len(tags) == 1 else None)

    source, target = (named(0), named(1)) if named(0) != named(1) else (None, None)
    return wanted[0] or source, wanted[1] or target


def read_versions(files: _Files, given: _Files, encoding: str) -> list[Version]:
    versions = []
    for file, root in zip(files, given, strict=True):
        kind = None if format_of(file) else LINES.name
        units = read_document(Source(file, encoding), kind).units
        versions.append(Version(str(file), _name(file, root), units))
    return versions


def is_prose(files: _Files) -> bool:
    return not ((format := _format(files)).parser or format in CATALOGUES)


def _format(files: _Files) -> Format:
    """Pages of two formats can be paired, but keys, verses and entries only with their like."""
    ours, theirs = (format_of(file) or LINES for file in files)
    if ours != theirs and any(f.parser or f == USFM or f in CATALOGUES for f in (ours, theirs)):
        names = [*map(name_of, files)]
        raise Unsuited(f"{names[0]} is {ours.what}, and {names[1]} {theirs.what}. Give two alike.")
    return ours


def _stored_pairs(
    files: _Files, format: Format, languages: Languages, wanted: Languages, encoding: str
) -> ParallelText:
    """A catalogue has both sides, so its source can only be a template."""
    if format not in CATALOGUES:
        return read_paired(files, format, (wanted[0], wanted[1] or languages[1]), encoding)
    parts = parts_of(Source(files[0], encoding))
    if any(pair.source != pair.target for part in parts for pair in part.pairs):
        raise format.refusal(files[0])
    return read_catalogue(files[1], wanted, encoding, with_drafts=False)


def _name(file: StrPath, root: StrPath) -> str:
    """The folders above the root are left out, since a model may be shared."""
    return name_of(Path(file).name if file == root else Path(file).relative_to(root).as_posix())


@contextmanager
def skipping(given: _Files) -> Iterator[None]:
    """In folders, a malformed or unsuited file is named, and the others are still read."""
    try:
        yield
    except InputError as error:
        if not Path(given[0]).is_dir():
            raise
        log.warning(f"Skipping a file. {error}")
