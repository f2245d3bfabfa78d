"""Finds the text that no language translates: placeholders, code, addresses and numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache

import regex

from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import PLACEHOLDER, Span

# These private characters stand for the parts of a document that must stay as they are.
OBJECTS = r"\U000f0000-\U000ffffd"
_ATTRIBUTE = r"""\s++[^\s<>="']++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?"""
TAG = rf"</?(?P<name>[A-Za-z][\w:.-]*+|\d++)(?:{_ATTRIBUTE}){{0,50}}+\s*+/?>"
CODE_ELEMENT = r"<code>[^<\n]{0,500}</code>"
ESCAPED_BREAK = r"\\[nrt]"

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
_PERCENT = r"(?<!(?<!%)\d)%"
_PRINTF = (
    rf"{_PERCENT}(?:[A-Z_]{{2,}}+%|(?:\(\w++\)|\d++\$)?[-+#0]?(?:\d++|\*)?(?:\.(?:\d++|\*))?"
    r"(?:hh?|ll?|z)?[sdiufeEgGxXocpr@]|\d(?![\d.,]\d|\d))"
)
# Moses's tokeniser keeps these whole. Stored models depend on that, so the pattern must not change.
BASIC_CODE = rf"{_URL}|{_EMAIL}|(?:{_BRACES}|{_PRINTF})(?:%%)?"

_ENDINGS = "py|js|json|html?|css|xml|txt|md|pdf|png|jpe?g|gif|svg|csv|ya?ml|toml|ini|conf|com|org"
_WORD_START = rf"(?<!{_IN_NAME}|[./-])"
_FILE_NAME = r"[A-Za-z0-9_][A-Za-z0-9_./-]{0,200}"
# A kind that can fail after reading far has a bound, so that a search stays linear in the line.
_KINDS_OF_CODE = [
    BASIC_CODE,
    rf"{_PERCENT}(?:\([^()\s]++\)[-+#0-9.]*+|-)?[A-Za-z]|%%",  # %(review.id)s, %Y
    rf"{_PERCENT}'(?:ll?|[jz])?[diu](?!\w)",  # %'d, which groups thousands
    r"\{[{%#][^{}\n]{0,200}[#%}]\}",  # {% if x %}
    r"\{\w++,(?:[^{}\n]|\{[^{}\n]*+\}){1,500}+\}",  # ICU's {n, plural, one {a} other {b}}
    rf"{_WORD_START}\$\d(?![.,]?\d)",  # $1, but not a price such as $1.50
    rf"{_WORD_START}[@#]\p{{L}}{_IN_NAME}*+",  # @kim, #topic
    rf"{_WORD_START}--[a-z][\w-]*+",  # --option
    r"\[X\d++X\]",  # Weblate's masks
    r"\[[\^!]\w++\]",  # Markdown's footnotes and alerts
    rf"{_WORD_START}(?:(?:~|\.\.?)?/[\w.-]++/[\w./-]*|[A-Z]:\\[\w.\\-]*)(?<!\.)",  # Paths
    rf"{_WORD_START}{_FILE_NAME}(?:\.(?:{_ENDINGS})(?!{_IN_NAME})|\(\))",  # notes.txt, main()
    r"(?::[a-z:]{1,20}:)?(?:``[^`\n]{1,200}``|`[^`\n]{1,200}`)",  # `code`, :ref:`name`
    CODE_ELEMENT,
    r"(?<!\S)[:;]-?[()DP](?![\w(])",  # :-)
    r"&#?\w{1,30};",  # An entity
    ESCAPED_BREAK,
    f"[{OBJECTS}]",
    TAG,
]
_ONE_CODE = f"(?:{'|'.join(_KINDS_OF_CODE)})"
# Neighbours with no space between them are one: %Y-%m-%d, 1,5 and 10:30.
CODE = rf"{_ONE_CODE}(?:[-.,:/_=]?(?=[%{{$]){_ONE_CODE})*+"
_NUMBER = r"(?:(?<![\w)])[-−+])?(?:\d{1,3}(?:\p{Zs}\d{3}(?!\d))++|\d++)"
_NUMBERS = rf"{_NUMBER}(?:\p{{Bidi_Control}}*+[-–.,:/'’_=×]?{_NUMBER})*+"

# The patterns above are slow to compile and to run, so a quick test comes first. It reads every
# line of a corpus, and `re` skips quickly to a pattern that starts with a set of characters.
_CODE_SIGNS = rf"{{%@$#<`&\\/\[{OBJECTS}"
_MAY_HOLD_CODE = re.compile(
    rf"[-(:;.{_CODE_SIGNS}](?:(?<=[{_CODE_SIGNS}])|(?<=-)-|(?<=\()\)|(?<=[:;])-?[()DP]"
    r"|(?<=\S\.)[a-z]|(?<=WWW\.))"
)
_ARGUMENT_NUMBER = re.compile(r"%\d+\$")
_DIGIT = regex.compile(r"\d")
_UNNUMBERED = regex.compile(r"%[-+#0-9.*]*+[A-Za-z@]|\{[}:!%]|^<(?!code>)")


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compiles a long pattern when it is first needed, which keeps start-up quick."""
    return regex.compile(pattern)


def placeholders(line: str) -> Iterator[Span]:
    if _MAY_HOLD_CODE.search(line):
        yield from (match.span() for match in compiled(CODE).finditer(line))


def numbers(line: str) -> Iterator[Span]:
    if _DIGIT.search(line):
        yield from (match.span() for match in compiled(_NUMBERS).finditer(line))


def literals(line: str) -> list[Span]:
    """The placeholders, and the numbers outside them."""
    found = list(placeholders(line))
    inside = {at for start, end in found for at in range(start, end)}
    return sorted([*found, *(span for span in numbers(line) if inside.isdisjoint(range(*span)))])


def lost_placeholders(source: str, target: str) -> list[str]:
    """The source's placeholders that its translation lacks, or has less often than it must.

    A translator may number them to reorder them, and may translate a tag's attributes. In Lisp's
    formats, `~%` is a line break.
    """
    if not has_placeholder(source):
        return []
    found = Counter(match[0] for match in compiled(_ONE_CODE).finditer(source.replace("~%", " ")))
    unnumbered = _ARGUMENT_NUMBER.sub("%", target)
    return [
        code
        for code, count in found.items()
        if max(target.count(code), unnumbered.count(_ARGUMENT_NUMBER.sub("%", code)))
        < (count if is_unnumbered(code) else 1)
        and code[0] not in "<&"
    ]


def masked(line: str) -> str:
    return regex.sub(CODE, PLACEHOLDER, line) if has_placeholder(line) else line


@lru_cache(1 << 14)
def is_placeholder(word: str) -> bool:
    return not word.isalpha() and next(placeholders(word), None) == (0, len(word))


def has_placeholder(text: str) -> bool:
    return any(placeholders(text))


def is_unnumbered(placeholder: str) -> bool:
    """Whether it is or holds one that only its place identifies, such as `%s` or `{}`."""
    return bool(_UNNUMBERED.search(placeholder))
