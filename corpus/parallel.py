"""Parallel text as users have it: two files that match line for line, or one file of pairs.

Line n of each side comes from line n of the file, so that messages and `--alignments` count alike.
A blank row, a heading or a cell's further line is therefore a pair with two empty sides.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from chiasm.corpus.errors import InputError, log
from chiasm.corpus.files import StrPath, name_of, read_lines, warn_of_return
from chiasm.corpus.languages import Languages, guess_language, guess_languages, language_code
from chiasm.corpus.spreadsheet import chosen_languages, language_columns, read_rows, role_columns

Row = Sequence[str]

_BARS = re.compile(r"(?<!\|)\|\|\|(?!\|)")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_CELL = r'(?> *"(?:[^"\t]++|"")*+" *(?=[\t\n])|[^"\t\n]*)'


@dataclass(frozen=True)
class Side:
    """`name` is what messages call it. Its lines can be read once."""

    name: str
    language: str | None
    lines: Iterable[str]


def read_parallel(
    source: StrPath,
    target: StrPath | None,
    languages: Languages = (None, None),
    encoding: str = "utf-8",
) -> tuple[Side, Side]:
    """With no `target`, `source` holds both sides. A language not given is the file's, if any."""
    if target is not None:
        return (
            Side(
                name_of(source),
                languages[0] or guess_language(source),
                read_lines(source, encoding),
            ),
            Side(
                name_of(target),
                languages[1] or guess_language(target),
                read_lines(target, encoding),
            ),
        )
    rows, found = _read_pairs(source, languages, encoding)
    first, second = (
        Side(
            f"the {role} side of {name_of(source)}",
            languages[column] or found[column] or guess_languages(source)[column],
            [row[column] if column < len(row) else "" for row in rows],
        )
        for column, role in enumerate(["source", "target"])
    )
    return first, second


def _read_pairs(
    path: StrPath, languages: Languages, encoding: str
) -> tuple[Sequence[Row], Languages]:
    endings = Path(name_of(path).lower()).suffixes[-2:]
    if ".tmx" in endings:
        from chiasm.corpus.tmx import read_tmx

        return read_tmx(path, languages)
    rows = (
        _spreadsheet_rows(path, encoding) if ".csv" in endings else _separated_rows(path, encoding)
    )
    if not any(len(row) > 1 for row in rows):
        raise InputError(
            f"{name_of(path)} has no pairs. Put a tab or ||| between a sentence and its "
            "translation, end the name of a CSV or TMX file in .csv or .tmx, or give the "
            "translations in a second file."
        )
    # A title may stand above the headings.
    first = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    if headed := _by_headings(rows, first, languages, path):
        return headed
    _require_columns(rows, 2, path)
    return rows, (None, None)


def _spreadsheet_rows(path: StrPath, encoding: str) -> list[Row]:
    rows = {
        number: [" ".join(c.splitlines()) for c in cells]
        for number, cells in read_rows(path, encoding)
    }
    return [rows.get(number + 1, ()) for number in range(max(rows, default=0))]


def _separated_rows(path: StrPath, encoding: str) -> list[Row]:
    """The separator is the one that more lines have. The other is text."""
    lines = [line.rstrip() for line in read_lines(path, encoding, warn=False)]
    if not any(lines[1:]):  # Excel for the Mac ends its rows with carriage returns.
        lines = [part.rstrip() for line in lines for part in line.split("\r")]
    text = "\n".join([*lines, ""])
    warn_of_return(text, path, 1)
    if sum("\t" in line for line in lines) < sum("|||" in line for line in lines):
        return [[cell.strip() for cell in _BARS.split(line)] for line in lines]
    rows = list(_tabbed_rows(text))
    is_quoted = _is_quoted(rows)
    return [[_unquoted(c) if is_quoted or "\n" in c else c for c in row] for row in rows]


def _tabbed_rows(text: str) -> Iterator[Row]:
    """A quoted cell may hold line breaks, if its row has no loose quote and no extra cell.

    So a quotation that runs over several pairs stays text, where the csv module would take it for
    one cell.
    """
    first = re.search(r"\t.*", text)
    tabs = first[0].count("\t") if first else 1
    for row in re.finditer(rf"({_CELL}(?:\t{_CELL}){{0,{tabs}}}|.*)\n", text):
        yield [cell.strip() for cell in row[1].split("\t")]
        yield from [()] * row[1].count("\n")


def _unquoted(cell: str) -> str:
    return " ".join(cell[1:-1].replace('""', '"').split("\n")).strip() if '"' in cell else cell


def _is_quoted(rows: Sequence[Row]) -> bool:
    """Whether the quotation marks are a spreadsheet's: it quotes every cell, or has a reason to."""
    quoted = [_QUOTED.fullmatch(cell) for row in rows for cell in row if '"' in cell]
    if len(quoted) == sum(bool(cell) for row in rows for cell in row):
        return all(quoted)
    return all(cell and re.search('[",;\n]', cell[1]) for cell in quoted)


def _by_headings(
    rows: Sequence[Row], number: int, languages: Languages, path: StrPath
) -> tuple[Sequence[Row], Languages] | None:
    """The two columns that row `number` names, by their languages or as source and target."""
    headings, where = rows[number], f"{name_of(path)}:{number + 1}"
    named = language_columns(headings)
    found: Languages = None, None
    if len(named) > 1:
        wanted = [language and language_code(language) for language in languages]
        spare = [code for code in named if code not in wanted]
        if 0 < sum(code not in named for code in wanted) < len(spare):
            raise InputError(
                f"{where}: these headings name {', '.join(named)}. "
                "Choose two by `train`'s --source-lang and --target-lang, or remove the others."
            )
        source, target = chosen_languages(named, languages, where)
        columns, found = (named[source], named[target]), (source, target)
    elif roles := role_columns(headings):
        columns = roles
    else:
        return None
    log.info(f"{where}: read as headings, from {headings[columns[0]]} to {headings[columns[1]]}.")
    _require_columns(rows, len(headings), path)
    pairs = [[row[n] if n < len(row) else "" for n in columns] for row in rows[number + 1 :]]
    return [*[()] * (number + 1), *pairs], found


def _require_columns(rows: Sequence[Row], most: int, path: StrPath) -> None:
    for number, row in enumerate(rows, 1):
        if len(row) > most:
            raise InputError(
                f"{name_of(path)}:{number}: this line has {len(row)} columns, not {most}. Keep "
                "only the sentence and its translation, for example with cut -f 1,2, or start "
                "with a row of headings: source, target, note."
            )
