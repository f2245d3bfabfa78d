"""What no language translates: URLs, e-mail addresses, placeholders and numbers."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from chiasm.text.segmentation import UNSPACED

# Of characters in a line, end exclusive.
Span = tuple[int, int]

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


def literals(line: str) -> Iterator[Span]:
    if _MAY_HOLD_CODE.search(line) or regex.search(r"\d", line):
        yield from (match.span() for match in regex.finditer(_LITERAL, line))


def has_code(text: str) -> bool:
    """Whether it holds a literal other than a number."""
    return bool(_MAY_HOLD_CODE.search(text) and regex.search(_CODE, text))


def cut_around_code(line: str, tokenize: Callable[[str], list[str]]) -> list[str]:
    """The tokens of the line, where a URL, address or placeholder is treated as a name is."""
    if not has_code(line):
        return tokenize(line)
    disguised = regex.sub(_CODE, lambda code: _NOT_SPACE.sub("Ẋ", code[0]), line)
    return [line[start:end] for start, end in spans_of(tokenize(disguised), disguised)]


def spans_of(tokens: Iterable[str], line: str) -> Sequence[Span]:
    """Where each token lies in the line that it was cut from."""
    spans, end = [], 0
    for token in tokens:
        start = line.index(token, end)
        spans.append((start, end := start + len(token)))
    return spans
