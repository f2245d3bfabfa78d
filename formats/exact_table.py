"""TSV that holds any pair exactly, with its context. Its row of headings identifies it.

Cells are quoted as a spreadsheet quotes them. One that a spreadsheet would run as a formula starts
with an apostrophe.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.parallel_text import CONTEXT_FIELDS, Context, Pair, origin_at

FORMULA = re.compile(r"""[\s"']*[-=+@－＝＋＠]""")

_HEADINGS = ["source", "target", *CONTEXT_FIELDS]
_MOST_TITLE_ROWS = 10


def exact_table(pairs: Iterable[Pair]) -> str:
    rows = ([pair.source, pair.target, *pair.context.fields().values()] for pair in pairs)
    csv.writer(text := io.StringIO(), "excel-tab").writerows(
        [_HEADINGS, *(map(_escaped, row) for row in rows)]
    )
    return text.getvalue()


def read_exact_table(lines: Sequence[str], path: StrPath) -> list[Pair] | None:
    """None unless a row near the top has all the headings, in any case and order."""
    for number, separator in product(range(min(len(lines), _MOST_TITLE_ROWS)), "\t,;"):
        headings = [cell.strip('" \r').casefold() for cell in lines[number].split(separator)]
        if {*headings}.issuperset(_HEADINGS):
            return list(_pairs(lines, number + 1, headings, separator, path))
    return None


def _pairs(
    lines: Sequence[str], start: int, headings: Sequence[str], separator: str, path: StrPath
) -> Iterator[Pair]:
    """Yields a pair for each line. It is empty unless a row starts there."""
    body = (f"{line}\n" for line in lines[start:])
    reader, done = csv.reader(body, delimiter=separator, strict=True), start
    yield from [Pair("", "")] * start
    try:
        for row in reader:
            cells = {
                name: cell.removeprefix("'") for name, cell in zip(headings, row, strict=False)
            }
            sides = cells.get("source", ""), cells.get("target", "")
            yield Pair(*sides, Context.of_fields(cells), origin_at(path, done + 1))
            yield from [Pair("", "")] * (start + reader.line_num - done - 1)
            done = start + reader.line_num
    except (csv.Error, ValueError) as error:
        raise InputError(
            f"{name_of(path)}:{done + 1}: this row cannot be read: {error}. "
            "Check its quotation marks and its numbers."
        ) from error


def _escaped(cell: str) -> str:
    """Escapes a formula, and doubles the CR of each CRLF, since reading strips one."""
    return "'" * bool(FORMULA.match(cell) or cell[:1] == "'") + cell.replace("\r\n", "\r\r\n")
