"""Reads a file that holds both sides of its pairs, or a folder of such files.

Pair n of a table comes from its line n, so that messages and `--alignments` count alike.
A blank row, a heading or a cell's further line is therefore a pair with two empty sides.
"""

from contextlib import suppress
from pathlib import Path

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, walk
from chiasm.formats.exact_table import read_exact_table
from chiasm.formats.kinds import (
    CATALOGUES,
    CSV,
    MO,
    TMX,
    pairs_format_of,
    read_plain_lines,
)
from chiasm.formats.parallel_text import NO_CONTEXT, Pair, ParallelText, origin_at
from chiasm.formats.spreadsheet import table_of
from chiasm.text.languages import Languages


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


def files_of(corpus: StrPath) -> list[Path]:
    """The file itself, or a folder's files of pairs. A .mo beside its .po would repeat that."""
    if not Path(corpus).is_dir():
        return [Path(corpus)]
    files = dict.fromkeys(path for path in walk(corpus) if pairs_format_of(path))
    return [f for f in files if pairs_format_of(f) != MO or f.with_suffix(".po") not in files]


def _read_folder(folder: Path, wanted: Languages, encoding: str, with_drafts: bool) -> ParallelText:
    """Reads a folder's files of pairs, and skips catalogues in other languages."""
    from chiasm.formats.catalogues import joined
    from chiasm.formats.documents.document import Unsuited

    texts = []
    for file in files_of(folder):
        name = name_of(file.relative_to(folder).as_posix())
        with suppress(Unsuited):
            pairs, languages = read_pairs(file, wanted, encoding, with_drafts)
            within = name.removesuffix(name_of(file.name))
            pairs = [pair._replace(origin=within + pair.origin) for pair in pairs]
            texts += [(name, ParallelText(pairs, languages))] if pairs else []
    if not texts:
        into = f" into {wanted[1]}" if wanted[1] else ""
        raise InputError(
            f"{folder} has no translations{into}. "
            "Give a folder of PO, MO, XLIFF, TMX, TSV or CSV files."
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
