"""Tables as spreadsheets save them: with tabs, commas or semicolons, and quotes where needed."""

import csv
import re
from collections.abc import Collection, Sequence

from chiasm.corpus.errors import InputError, log
from chiasm.corpus.files import StrPath, name_of, read_lines
from chiasm.corpus.languages import Languages, language_code, named_language

_QUOTED = re.compile(r'"[^"]*"')
# Excel writes and obeys such a first line.
_DECLARATION = re.compile(r'"?sep=([^"])"?\n')
_ROLES = [
    re.compile(rf"(?i)({names})([ _]?\w+)?")
    for names in ("source|src|original|terms?$", "target|tgt|translation")
]


def role_columns(headings: Sequence[str]) -> tuple[int, int] | None:
    """Which one heading says source, and which one target."""
    match [[n for n, cell in enumerate(headings) if role.fullmatch(cell)] for role in _ROLES]:
        case [[source], [target]]:
            return source, target
    return None


def language_columns(headings: Sequence[str]) -> dict[str, int]:
    """The first column that each language heads."""
    columns: dict[str, int] = {}
    for number, cell in enumerate(headings):
        if code := named_language(cell):
            columns.setdefault(code, number)
    return columns


def chosen_languages(named: Collection[str], wanted: Languages, where: str) -> tuple[str, str]:
    """Two of those named. A side whose language is unknown or absent takes the first left."""
    source, target = (language and language_code(language) for language in wanted)
    spare = (code for code in named if code not in (source, target))
    first = source if source and source in named else next(spare)
    second = target if target and target in named and target != first else next(spare)
    if absent := [code for code in (source, target) if code and code not in named]:
        log.warning(
            f"{where}: these headings name {', '.join(named)}, but not {' or '.join(absent)}. "
            f"Reading from {first} to {second}; check that it is the right file."
        )
    return first, second


def read_rows(path: StrPath, encoding: str) -> list[tuple[int, list[str]]]:
    """Each row that is not blank, with its line number and no blank cells at its end.

    Blank columns before the table are dropped.
    """
    read = read_lines(path, encoding, warn=False)
    lines = [f"{part}\n" for line in read for part in line.rstrip("\r").split("\r")]
    if declared := _DECLARATION.fullmatch("".join(lines[:1])):
        lines[0] = "\n"
    separator = declared[1] if declared else _separator(lines, path)
    lines = [line.rstrip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, number = [], 1
    try:
        for row in reader:
            if row and row[-1].endswith("\n") and reader.line_num == len(lines):
                raise csv.Error("a quotation mark is never closed")
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name_of(path)}:{number}: this row cannot be read: {error}. "
            'Inside a quoted cell, write " twice.'
        ) from error
    margin = min((next(n for n, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    return [(number, cells[margin:]) for number, cells in rows]


def _separator(lines: list[str], path: StrPath) -> str:
    """The mark that most lines have."""
    bare = [_QUOTED.sub("x", line).rstrip() for line in lines]
    tabs, commas, semicolons = (sum(mark in line for line in bare) for mark in "\t,;")
    if tabs >= max(commas, semicolons):
        return "\t"
    if commas == semicolons:
        raise InputError(
            f"{name_of(path)}: commas or semicolons could part its columns. "
            "Use tabs, or put the cells that hold either in double quotes."
        )
    return "," if commas > semicolons else ";"
