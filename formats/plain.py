"""Tells plain text from other formats, whose markup would be learned as words."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of, read_lines, uncompressed_name

_TMX = (
    "a TMX memory. Give it alone as a file of pairs, with a name that ends in .tmx, or give a "
    "folder of several; for a glossary, export the terms as CSV"
)
_EXPORT = "which chiasm does not read. Export its text in two columns, as CSV or TSV"
_ALONE = "Give it alone, or in a folder, as a file of pairs with a name that ends in"
_SPREADSHEET = 'a spreadsheet. Save the sheet as "CSV UTF-8", and give that file alone'
# Each format has its endings, a pattern for the start of its text, and what to tell the user.
_FORMATS = [
    ("tmx", r"(<(?s:.*))?<tmx\b", _TMX),
    (
        "tbx",
        r"(<(?s:.*))?<(martif|tbx)\b",
        "a TBX termbase. Name it .tbx, and give it as --glossary",
    ),
    ("xlf xliff sdlxliff mqxliff", r"(<(?s:.*))?<xliff\b", f"XLIFF. {_ALONE} .xlf"),
    ("", r"<\?xml\b|<(src|ref|tst)set\b|(?i:<!doctype)", f"XML or HTML, {_EXPORT}"),
    ("", r'(#.*\n\s*)*+msg(id|ctxt) "', f"a gettext catalogue. {_ALONE} .po"),
    ("", r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[\s*"', f"JSON, {_EXPORT}"),
    ("xls xlsx xlsm ods numbers", None, _SPREADSHEET),
    ("docx odt pdf parquet sdltb sdltm zip", None, f"a binary file, {_EXPORT}"),
]
_FIRST_LINES = 50


def ending_of(path: StrPath) -> str:
    """`csv` for `a.CSV`, `a.csv.gz` or `a.csv.txt`."""
    return Path(re.sub(r"(\.txt)+$", "", uncompressed_name(path))).suffix[1:]


def read_plain_lines(path: StrPath, encoding: str, *, warn: bool = True) -> Iterator[str]:
    """Like `read_lines`, but a file in another format is refused."""
    for endings, _, advice in _FORMATS:
        if ending_of(path) in endings.split():
            raise InputError(f"{name_of(path)} is {advice}.")
    lines = read_lines(path, encoding, warn=warn)
    first = list(islice(lines, _FIRST_LINES))
    start = "\n".join(first).lstrip()
    for _, pattern, advice in _FORMATS:
        if pattern and re.match(pattern, start):
            raise InputError(f"{name_of(path)}:1: this is {advice}.")
    yield from first
    yield from lines
