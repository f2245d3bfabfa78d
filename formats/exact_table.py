"""TSV that holds any pair exactly, with its context. Its row of headings identifies it.

Cells are quoted as a spreadsheet quotes them. One that a spreadsheet would run as a formula starts
with an apostrophe.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.formats.parallel_text import CONTEXT_FIELDS, Context, Pair, origin_at

FORMULA = re.compile(r"""[\s"']*[-=+@－＝＋＠]""")

_HEADINGS = ["source", "target", *CONTEXT_FIELDS]


def exact_table(pairs: Iterable[Pair]) -> str:
    rows = ([pair.source, pair.target, *pair.context.fields().values()] for pair in pairs)
    csv.writer(text := io.StringIO(), "excel-tab").writerows(
        [_HEADINGS, *(map(_escaped, row) for row in rows)]
    )
    return text.getvalue()


def is_exact_table(lines: Sequence[str]) -> bool:
    return bool(lines) and lines[0].replace('"', "").strip().split("\t") == _HEADINGS


def read_exact_table(lines: Sequence[str], path: StrPath) -> Iterator[Pair]:
    """Yields a pair for each line. It is empty unless a row starts there."""
    reader, done = csv.reader((f"{line}\n" for line in lines[1:]), "excel-tab", strict=True), 0
    yield Pair("", "")
    try:
        for row in reader:
            source, target, *context = (cell.removeprefix("'") for cell in [*row, "", ""])
            fields = dict(zip(CONTEXT_FIELDS, context, strict=False))
            yield Pair(source, target, Context.of_fields(fields), origin_at(path, done + 2))
            yield from [Pair("", "")] * (reader.line_num - done - 1)
            done = reader.line_num
    except (csv.Error, ValueError) as error:
        raise InputError(
            f"{name_of(path)}:{done + 2}: this row cannot be read: {error}. "
            "Check its quotation marks and its numbers."
        ) from error


def _escaped(cell: str) -> str:
    """Escapes a formula, and doubles the CR of each CRLF, since reading strips one."""
    return "'" * bool(FORMULA.match(cell) or cell[:1] == "'") + cell.replace("\r\n", "\r\r\n")
