"""Parallel text as users have it: two files of lines, a file of pairs, or two documents."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, shared_length, walk
from chiasm.formats.exact_table import FORMULA, exact_table
from chiasm.formats.kinds import (
    CATALOGUES,
    CSV,
    TMX,
    TSV,
    USFM,
    format_of,
    pairs_format_of,
    read_plain_lines,
)
from chiasm.formats.messages.strings import variant_pairs
from chiasm.formats.pairs import files_of, read_pairs
from chiasm.formats.parallel_text import ALIGNED, NO_CONTEXT, Pair, origin_at
from chiasm.formats.spreadsheet import read_table
from chiasm.text.languages import Languages, guess_language, guess_languages

if TYPE_CHECKING:
    from chiasm.corpus.passages import Learned

# eBible puts this in place of a verse that is translated together with the one before.
_RANGE = "<range>"
_SAMPLE_LINES, _TABLE_SHARE = 100, 0.9
_JOIN = "Give one file of pairs alone. To use several, give a folder of them."


@dataclass(frozen=True)
class SideLines:
    """One side of a parallel text, which can be read once. `name` is for messages."""

    name: str
    language: str | None
    lines: Iterable[str]
    # If both sides come from one file, its pairs, which have their contexts and origins.
    pairs: Sequence[Pair] = ()

    def kept(self) -> "SideLines":
        """The same side, read into a list so that it can be read again."""
        return replace(self, lines=list(self.lines))


def read_parallel(
    files: Sequence[StrPath],
    languages: Languages = (None, None),
    encoding: str = "utf-8",
    learned: "Learned | None" = None,
) -> tuple[SideLines, SideLines]:
    """Reads two files, or one that holds both sides. A language not given is the file's, if any."""
    sides: list[Iterable[str]]
    pairs: Sequence[Pair] = ()
    names = list(map(name_of, files))
    if are_documents(files) or len(files) == 1:
        if files[1:]:
            from chiasm.corpus.documents import read_documents  # Its libraries are slow to import.

            pairs, named = read_documents(files, languages, encoding, learned)
        else:
            names = [f"the {role} side of {names[0]}" for role in ("source", "target")]
            pairs, named = read_pairs(files[0], languages, encoding)
        found = [tag or guess for tag, guess in zip(named, guess_languages(files[0]), strict=True)]
        if holds_memory(files):
            strings = [pair for pair in pairs if pair.context != ALIGNED]
            pairs = [*pairs, *variant_pairs(strings, languages[1] or found[1])]
        sides = [[pair.source for pair in pairs], [pair.target for pair in pairs]]
    else:
        found = list(map(guess_language, files))
        sides = [read_sentences(file, encoding) for file in files]
    first, second = (
        SideLines(name, given or language, _without_ranges(lines, name), pairs)
        for name, given, language, lines in zip(names, languages, found, sides, strict=True)
    )
    return first, second


def are_documents(files: Sequence[StrPath]) -> bool:
    """Whether these are a document and its translation, or two folders."""
    formats = (Path(f).is_dir() or ((own := format_of(f)) and own.name) for f in files)
    return len(files) == 2 and all(formats)


def holds_memory(files: Sequence[StrPath]) -> bool:
    """Whether a corpus's sentences are likely to come again. Lines, tables and verses are not."""
    if len(files) == 1:
        return any(pairs_format_of(file) in (*CATALOGUES, TMX) for file in files_of(files[0]))
    formats = map(format_of, walk(files[1])) if are_documents(files) else ()
    return any(own and own.name and own != USFM for own in formats)


def zipped(source: SideLines, target: SideLines) -> list[Pair]:
    """Pairs the two sides. Lines are stripped, but a catalogue's strings keep their spaces."""
    if source.pairs:
        rows = zip(source.lines, target.lines, source.pairs, strict=True)
        return [Pair(f, e, pair.context, pair.origin) for f, e, pair in rows]
    sources, targets = (list(map(str.strip, side.lines)) for side in (source, target))
    count = shared_length((source.name, sources), (target.name, targets))
    origins = (origin_at(target.name, number) for number in range(1, count + 1))
    return list(map(Pair, sources, targets, repeat(NO_CONTEXT), origins))


def read_sentences(path: StrPath, encoding: str) -> Iterator[str]:
    """The lines of a file in one language. It may be a spreadsheet's single column."""
    if (format := pairs_format_of(path)) in (CSV, TSV):
        rows = read_table(path, encoding, is_csv=format == CSV)
        if sum(len(row) > 1 for row in rows) > sum(len(row) == 1 for row in rows):
            raise InputError(
                f"{name_of(path)} has several columns, where a sentence a line is expected. {_JOIN}"
            )
        if all(len(row) < 2 for row in rows):
            yield from map("".join, rows)
            return
    lines = read_plain_lines(path, encoding)
    first = list(islice(lines, _SAMPLE_LINES))
    parted = sum("\t" in line.strip() or "|||" in line for line in first)
    if parted > _TABLE_SHARE * sum(map(bool, first)):
        log.warning(f"{name_of(path)} seems to have columns, but each line is read whole. {_JOIN}")
    yield from chain(first, lines)


def tsv_of(pairs: Sequence[Pair], languages: Languages) -> str:
    """Two plain columns if they read back exactly and hold no formula, or else an exact table."""
    plain, cells = "".join(f"{p.source}\t{p.target}\n" for p in pairs), (p[:2] for p in pairs)
    if any(map(FORMULA.match, chain.from_iterable(cells))):
        return exact_table(pairs)
    with TemporaryDirectory() as scratch, suppress(InputError):
        (path := Path(scratch, "pairs.tsv")).write_bytes(plain.encode())
        found = zipped(*read_parallel([path], languages)) if pairs else []
        if [pair[:3] for pair in found] == [pair[:3] for pair in pairs]:
            return plain
    return exact_table(pairs)


def _without_ranges(lines: Iterable[str], name: str) -> Iterator[str]:
    """Empties each `<range>` and the line before it, since neither matches its partner."""
    ranges = []
    for number, (line, following) in enumerate(pairwise(chain(lines, [""])), 1):
        if line.strip() == _RANGE:
            ranges.append(number)
        yield "" if _RANGE in (line.strip(), following.strip()) else line
    if ranges:
        log.warning(
            f"Skipping {len(ranges):,} {_RANGE} in {name} (first at line {ranges[0]}), and the "
            "verse before each, which holds the text of several."
        )
