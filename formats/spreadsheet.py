"""Reads CSV and TSV, as spreadsheets save them and as people type them.

There are two dialects. In CSV, a double quote at the start of a cell is syntax. In plain text,
separated by tabs or `|||`, quotes are mostly part of the text. The csv module would drop those.
"""

import re
from collections.abc import Iterator, Sequence

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, warn_of_return
from chiasm.formats.kinds import read_plain_lines

Row = list[str]

_BARS = re.compile(r"(?<!\|)\|\|\|(?!\|)")
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_QUOTED_CELL = re.compile(rf"(?<![^\t,;\n]) *+{_QUOTED.pattern} *+(?=[\t,;\n])")
# Excel writes and obeys such a first line.
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;]*(?=\n)')


def read_table(path: StrPath, encoding: str, *, is_csv: bool) -> list[Row]:
    return table_of(list(read_plain_lines(path, encoding, warn=False)), path, is_csv=is_csv)


def table_of(lines: Sequence[str], path: StrPath, *, is_csv: bool) -> list[Row]:
    """Row n is what starts on line n + 1, so a blank line or a cell's further line is empty.

    Blank columns before the table and blank cells at the end of a row are dropped.
    """
    lines = [line.rstrip() for line in lines]
    if is_csv or not any(lines[1:]):  # Excel for the Mac ends its rows with carriage returns.
        lines = [part.rstrip() for line in lines for part in line.split("\r")]
    text = "\n".join([*lines, ""])
    warn_of_return(text, path, 1)
    if declared := _DECLARATION.match(text):
        cells = _csv_rows(text[declared.end() :], declared[1], path)
    elif (separator := _separator(text, is_csv, path)) == "|||":
        cells = map(_BARS.split, lines)
    else:
        cells = _csv_rows(text, separator, path) if is_csv else _tabbed_rows(text)
    rows = [[cell.strip() for cell in row] for row in cells]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    margin = min((next(n for n, cell in enumerate(row) if cell) for row in rows if row), default=0)
    return [row[margin:] for row in rows] if margin else rows


def _separator(text: str, is_csv: bool, path: StrPath) -> str:
    """Guesses the separator that splits the most lines. In a tie, two columns are preferred."""
    lines = _QUOTED_CELL.sub("x", text).split("\n")
    counts = {mark: sum(mark in line for line in lines) for mark in ("\t", "|||")}
    plain = max(counts, key=counts.__getitem__)
    if not is_csv:
        return plain
    commas, semicolons = (_evidence(mark, lines) for mark in ",;")
    if counts[plain] >= max(commas, semicolons)[0]:
        return plain
    if commas == semicolons:
        raise InputError(
            f"{name_of(path)}:1: commas or semicolons could part its columns. Start it with a "
            "line sep=; or sep=, to say which, or put the cells that hold either in double quotes."
        )
    if 2 * min(commas, semicolons)[0] >= max(commas, semicolons)[0]:
        log.info(f"{name_of(path)}: parted at {'commas' if commas > semicolons else 'semicolons'}.")
    return "," if commas > semicolons else ";"


def _evidence(mark: str, lines: list[str]) -> tuple[float, int]:
    """How many lines have the mark, and how many have it once.

    A mark that a space follows is likely to be punctuation, so it counts half.
    """
    marked = [line for line in lines if mark in line]
    spaced = sum(line.count(mark) == line.count(f"{mark} ") for line in marked)
    return len(marked) - spaced / 2, sum(line.count(mark) == 1 for line in marked)


def _csv_rows(text: str, separator: str, path: StrPath) -> Iterator[Row]:
    """Parses CSV leniently: a cell such as `"Stop" sign` is text, though it starts with a quote."""
    ends = rf"{re.escape(separator)}\n"
    space = rf"[^\S{ends}]*+"
    cells = re.finditer(rf"{space}(?:({_QUOTED.pattern}){space}|([^{ends}]*+))([{ends}])", text)
    row, breaks = [], 0
    for cell in cells:
        quoted, bare, end = cell.groups("")
        if bare.startswith('"') and (bare.count('"') % 2 or bare.endswith('"')):
            line = text.count("\n", 0, cell.start()) + 1
            raise InputError(
                f"{name_of(path)}:{line}: a quotation mark is never closed, or stands alone in a "
                'quoted cell. Put the whole cell in double quotes, and write " twice inside it.'
            )
        row.append(_unquoted(quoted) if quoted else bare)
        breaks += quoted.count("\n")
        if end == "\n":
            yield from [row, *[[]] * breaks]
            row, breaks = [], 0


def _tabbed_rows(text: str) -> Iterator[Row]:
    """Parses TSV. A quoted cell may span lines, if its row has no loose quote and no extra cell.

    So a quotation that runs over several pairs stays text.
    """
    tabs = max(line.count("\t") for line in text.split("\n", 10)[:-1] or [""])
    cell = r'(?> *"(?:[^"\t]++|"")*+" *(?=[\t\n])|[^"\t\n]*)'
    rows: list[Row] = []
    for row in re.finditer(rf"({cell}(?:\t{cell}){{0,{max(tabs, 1)}}}|.*)\n", text):
        rows += [[c.strip() for c in row[1].split("\t")], *[[]] * row[1].count("\n")]
    is_quoted = _has_spreadsheet_quotes(rows)
    return ([_unquoted(c) if is_quoted or "\n" in c else c for c in row] for row in rows)


def _has_spreadsheet_quotes(rows: list[Row]) -> bool:
    """A spreadsheet quotes either the cells that need it, or all but numbers, dates and TRUE."""
    quoted = [cell for row in rows for cell in row if '"' in cell]
    if not all(map(_QUOTED.fullmatch, quoted)):
        return False
    if all(re.search('[",;\n]', cell[1:-1]) for cell in quoted):
        return True
    # The first row may be a title or headings that were typed in afterwards.
    body = [row for row in rows if any(row)]
    body = body[1:] if len(body) > 2 else body
    others = (cell for row in body for cell in row if cell and '"' not in cell)
    return len(quoted) >= len(body) and all(re.search(r"\d|^[\WA-Z]+$", cell) for cell in others)


def _unquoted(cell: str) -> str:
    return " ".join(cell[1:-1].replace('""', '"').split("\n")) if '"' in cell else cell
