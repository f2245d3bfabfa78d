"""Parallel text as users have it: two files that match line for line, or one file of pairs.

Line n of each side comes from line n of the file, so that messages and `--alignments` count alike.
A blank row, a heading or a cell's further line is therefore a pair with two empty sides.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, shared_length
from chiasm.formats.exact_table import FORMULA, exact_table, read_exact_table
from chiasm.formats.kinds import (
    CATALOGUES,
    CSV,
    TMX,
    TSV,
    USFM,
    Format,
    format_of,
    pairs_format_of,
    read_plain_lines,
)
from chiasm.formats.messages.strings import variant_pairs
from chiasm.formats.parallel_text import NO_CONTEXT, Pair, ParallelText, origin_at
from chiasm.formats.spreadsheet import read_table, table_of
from chiasm.text.languages import Languages, guess_language, guess_languages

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
    files: Sequence[StrPath], languages: Languages = (None, None), encoding: str = "utf-8"
) -> tuple[SideLines, SideLines]:
    """Reads two files, or one that holds both sides. A language not given is the file's, if any."""
    sides: list[Iterable[str]]
    pairs: Sequence[Pair] = ()
    if (format := paired_format(files)) or len(files) == 1:
        if format:
            from chiasm.formats.paired import read_paired  # Its libraries are slow to import.

            names, (pairs, named) = (
                [*map(name_of, files)],
                read_paired(files, format, languages, encoding),
            )
        else:
            names = [f"the {role} side of {name_of(files[0])}" for role in ("source", "target")]
            pairs, named = read_pairs(files[0], languages, encoding)
        found = [tag or guess for tag, guess in zip(named, guess_languages(files[0]), strict=True)]
        if holds_memory(files):
            pairs = [*pairs, *variant_pairs(pairs, languages[1] or found[1])]
        sides = [[pair.source for pair in pairs], [pair.target for pair in pairs]]
    else:
        names, found = list(map(name_of, files)), list(map(guess_language, files))
        sides = [read_sentences(file, encoding) for file in files]
    first, second = (
        SideLines(name, given or language, _without_ranges(lines, name), pairs)
        for name, given, language, lines in zip(names, languages, found, sides, strict=True)
    )
    return first, second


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


def read_pairs(
    path: StrPath, languages: Languages, encoding: str, with_drafts: bool = False
) -> ParallelText:
    """Reads a file of pairs, or a folder of them. Drafts are fuzzy entries and their like."""
    if Path(path).is_dir():
        return _read_folder(Path(path), languages, encoding, with_drafts)
    if pairs_format_of(path) in CATALOGUES:
        from chiasm.formats.catalogues import read_catalogue  # Its libraries are slow to import.

        return read_catalogue(path, languages, encoding, with_drafts)
    if pairs_format_of(path) == TMX:
        from chiasm.formats.tmx import read_tmx  # It loads lxml, which is slow to import.

        return read_tmx(path, languages)
    return _read_table(path, languages, encoding)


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


def paired_format(files: Sequence[StrPath]) -> Format | None:
    """The format of a file and its translation, if they are paired by key or by verse."""
    formats = {*map(format_of, files)} if len(files) == 2 else {None}
    format = formats.pop()
    return format if format and not formats and (format.parser or format == USFM) else None


def holds_memory(files: Sequence[StrPath]) -> bool:
    """Whether a corpus is a translation memory: files of keys, a catalogue, or a TMX file."""
    if len(files) == 2:
        return paired_format(files) not in (None, USFM)
    return any(pairs_format_of(file) in (*CATALOGUES, TMX) for file in files_of(files[0]))


def files_of(corpus: StrPath) -> Iterator[Path]:
    """The file itself, or a folder's files of pairs in the order of their names.

    Hidden folders, such as .venv, hold other people's files.
    """
    if not Path(corpus).is_dir():
        yield Path(corpus)
        return
    for path in sorted(Path(corpus).glob("[!.]*")):
        if path.is_dir() and not path.is_symlink():
            yield from files_of(path)
        elif path.is_file() and pairs_format_of(path):
            yield path


def _read_folder(folder: Path, wanted: Languages, encoding: str, with_drafts: bool) -> ParallelText:
    """Reads a folder's files of pairs, and skips catalogues in other languages."""
    from chiasm.formats.catalogues import OtherLanguage, joined

    texts = []
    for file in files_of(folder):
        name = name_of(file.relative_to(folder).as_posix())
        with suppress(OtherLanguage):
            pairs, languages = read_pairs(file, wanted, encoding, with_drafts)
            within = name.removesuffix(name_of(file.name))
            pairs = [pair._replace(origin=within + pair.origin) for pair in pairs]
            texts += [(name, ParallelText(pairs, languages))] if pairs else []
    if not texts:
        into = f" into {wanted[1]}" if wanted[1] else ""
        raise InputError(
            f"{folder} has no translations{into}. "
            "Give a folder of PO, XLIFF, TMX, TSV or CSV files."
        )
    whole = joined(texts, name_of(folder))
    log.info(f"{folder}: {len(whole.pairs):,} pairs in {len(texts):,} files")
    return whole


def _read_table(path: StrPath, languages: Languages, encoding: str) -> ParallelText:
    from chiasm.formats.headings import two_columns  # It loads langcodes, which is slow to import.

    if exact := read_exact_table(lines := list(read_plain_lines(path, encoding, warn=False)), path):
        return ParallelText(exact, (None, None))
    rows = table_of(lines, path, is_csv=pairs_format_of(path) == CSV)
    if not any(len(row) > 1 for row in rows):
        raise InputError(
            f"{name_of(path)} has no pairs. Put a tab or ||| between a sentence and its "
            "translation, end the name of a CSV or TMX file in .csv or .tmx, or give the "
            "translations in a second file."
        )
    pairs, named = two_columns(rows, path, languages)
    numbered = enumerate(pairs, 1)
    return ParallelText([Pair(*p, NO_CONTEXT, origin_at(path, n)) for n, p in numbered], named)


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
