"""Finds the text that no language translates: URLs, e-mail addresses, placeholders and numbers."""

from collections.abc import Iterator

import regex

from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import Span

_IN_URL = rf"[^\s\p{{C}}<>\"“”„«»()\[\]{UNSPACED}\u3000-\u303f\uff00-\uff65]"
_URL_PART = rf"{_IN_URL}|\({_IN_URL}*+\)|\[{_IN_URL}*+\]|(?<=[/=#])[{UNSPACED}]++"
_IN_NAME = rf"[^\W{UNSPACED}]"
_URL = (
    rf"(?<!{_IN_NAME})(?i:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)(?:{_URL_PART})+(?<![.,:;!?'’…])"
)
_NAME = rf"{_IN_NAME}++"
_EMAIL = rf"(?<!{_IN_NAME}){_NAME}(?:[.%+-]{_NAME}){{0,15}}+@{_NAME}(?:[.-]++{_NAME})+"
_BRACES = r"[$%#]?\{(?:\{ ?[^{}\s]*+ ?\}|[^{}\s]*+)\}|\$[A-Za-z_][A-Za-z0-9_]++"
# After a digit, % is a percentage: 50%ig.
_PRINTF = (
    r"(?<!(?<!%)\d)%(?:[A-Z_]{2,}+%|(?:\(\w++\)|\d++\$)?[-+#0]?(?:\d++|\*)?(?:\.(?:\d++|\*))?"
    r"(?:hh?|ll?|z)?[sdiufeEgGxXocpr@]|\d(?![\d.,]\d|\d))"
)
_CODE = rf"{_URL}|{_EMAIL}|(?:{_BRACES}|{_PRINTF})(?:%%)?"
_NUMBER = r"(?:(?<![\w)])[-−+])?(?:\d{1,3}(?:\p{Zs}\d{3}(?!\d))++|\d++)"
_ONE = rf"(?:{_CODE}|{_NUMBER})"
# Neighbours with no space between them are one literal: 1,5 and 10:30 and %d/%d.
_LITERAL = rf"{_ONE}(?:[-–.,:/'’_=×]?{_ONE})*+"
# Those two take long to compile, so that waits for a line that may match.
_MAY_HOLD_CODE = regex.compile(r"[{%@$]|://|(?i:www\.)")
_NOT_SPACE = regex.compile(r"\S")


def placeholders_and_numbers(line: str) -> Iterator[Span]:
    if _MAY_HOLD_CODE.search(line) or regex.search(r"\d", line):
        yield from (match.span() for match in regex.finditer(_LITERAL, line))


def has_placeholder(text: str) -> bool:
    """A URL or an e-mail address counts as one."""
    return bool(_MAY_HOLD_CODE.search(text) and regex.search(_CODE, text))


def disguised(line: str) -> str:
    """The line with each placeholder spelled as a name of the same length, for the tokeniser."""
    if not has_placeholder(line):
        return line
    return regex.sub(_CODE, lambda code: _NOT_SPACE.sub("Ẋ", code[0]), line)
