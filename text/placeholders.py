"""Finds the text that no language translates: placeholders, code, addresses and numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import regex

from chiasm.text.segmentation import UNSPACED
from chiasm.text.sentence import Span

# These private characters stand for the parts of a document that must stay as they are. Those of
# the last plane also keep their order.
_ORDERED = r"\U00100000-\U0010fffd"
OBJECTS = rf"\U000f0000-\U000ffffd{_ORDERED}"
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
# A translation memory's keys are made with these kinds, so a new one goes in a later list.
_KEYED_KINDS = [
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
_MODIFIER = "(?:Ctrl|Control|Alt|AltGr|Shift|Cmd|Command|Option|Meta|Super|Win)"
_KEY = (
    r"(?:F\d\d?|Del(?:ete)?|Ins(?:ert)?|Home|End|Enter|Return|Tab|Space|Esc(?:ape)?|Back[Ss]pace"
    rf"|(?:Page_?|Pg)?(?:Up|Down|Dn)|Left|Right|[A-Za-z0-9]|{_MODIFIER})(?![A-Za-z0-9])"
)
SHORTCUT = rf"(?<![A-Za-z])(?i:{_MODIFIER})(?:[+-](?:{_KEY}|(?i:{_MODIFIER}))|\+[^\w\s<%{{])+"
_KINDS = [
    rf"{_PERCENT}(?:[A-Za-z_]\w++%(?![%\w(]|[-+#.*']\w)|[A-Z][A-Z_]{{2}}\w*+)",  # %count%
    rf"{_PERCENT}(?:\d++\$)?(?:#@\w++@|arg\b)|%L(?:\d++|n)",  # Apple's and Qt's
    rf"{_PERCENT}(?:<PRI\w++>|(?:\d++\$|<\w++>)?[-+#0',]*+(?:\d++|\*(?:\d++\$)?)?"
    r"(?:\.(?:\*(?:\d++\$)?|\d*+))?(?:hh?|ll?|[Ljzt])?[sSdiufFeEgGxXocp@])",  # %'d, %.f, %<n>s
    r"\$t\([^()\n]{1,200}\)|\$[A-Za-z_]\w*+\$|\$\(\w++\)",  # $t(key), $NAME$, $(ARG1)
    r"@(?:\.\w++)?:\w++(?:\.\w++)*+",  # A link to another key
    r"\{ [-$]?[\w.-]++ \}",  # { $count }
    r"\^\[(?=[^\]\n]{1,200}\]\(\w++: )|\]\(\w++: \w++\)",  # ^[%d file](inflect: true)
    r"\[(?:[biu]|/[a-z]++|[a-z]++=[^\[\]\s]++)\]"
    r"|\[(?P<code>[a-z]++)\](?=.{1,500}\[/(?P=code)\])",
    r"(?<![\w*])\*\.(?:\*|[A-Za-z0-9]++)",  # *.txt
    r"(?<![A-Za-z])[A-Z]:\\(?:[\w.-]++(?: [\w.()-]++){0,2}\\)++[\w.-]*(?<!\.)",  # Spaced paths
    rf"(?<=\t)(?:{SHORTCUT}|(?=\w\w){_KEY})\Z",  # A menu's shortcut
    r"'[{}#]++'",  # ICU's quoted signs
    r"(?<![\w/.-])[\w-]++/[\w.-]++#\d++",  # user/project#12
    r"&&|\x1b\[[\d;]*+m",
]
# In some language or project each of these is prose, so a corpus can overrule it.
DOUBTFUL_KINDS = {
    # A dash may also open speech, as in "-I see."
    "option": r"""(?<![^\s\[(|,/"'`‘“„«「（、])-(?:(?<!(?:^|[.?!…]\s)\s?-)[A-Za-z]{1,2}"""
    r"|[a-z][A-Za-z]?|[A-Z](?=\Z|, -|  | <|[^.?!]{0,99} --?[A-Za-z]))"
    r"(?![\p{Latin}\p{M}0-9'’-]\w|[\p{Latin}\p{M}0-9-])",
    "shortcut": SHORTCUT,
    # :smile: and :count
    "colon": r"""(?<![^\s("'“„«]):(?:[a-z][a-z0-9_+-]*+:|[a-z][a-z_]++)(?!\w)""",
    "underscores": rf"(?<!{_IN_NAME})__[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++)*+__",  # __count__
    "tilde": r"(?<!~)~(?:%|[\d,:@]*+(?:a(?![a-z]{2})|[sdASD](?![A-Za-z])))",  # Lisp's ~a
    "stars": r"(?<!\*)\*\*(?!\*)",
}
# A project's own placeholders start with one of these.
SIGILS = r"%$@#{<\[~_:*&|^"


def pattern_of(kinds: Iterable[str], followers: str = f"~{OBJECTS}") -> str:
    """Neighbours with no space between them are one placeholder: %Y-%m-%d."""
    one = "|".join(kinds)
    return rf"(?P<one>{one})(?:[-.,:/_=]?(?=[%{{${followers}])(?P<one>{one}))*+"


def code_with(kinds: Iterable[str]) -> str:
    """The pattern for these kinds and those that are never in doubt."""
    return pattern_of([*kinds, *_KINDS, *_KEYED_KINDS])


KEYED_CODE, CODE = pattern_of(_KEYED_KINDS, ""), code_with(DOUBTFUL_KINDS.values())
_NUMBER = r"(?:(?<![\w)])[-−+])?(?:\d{1,3}(?:\p{Zs}\d{3}(?!\d))++|\d++)"
_NUMBERS = rf"{_NUMBER}(?:\p{{Bidi_Control}}*+[-–.,:/'’_=×]?{_NUMBER})*+"

# The patterns above are slow to compile and to run, so a quick test comes first. It reads every
# line of a corpus, and `re` skips quickly to a pattern that starts with a set of characters.
_CODE_SIGNS = rf"{{%@$#<`&\\/\[~_*|^\t\x1b{OBJECTS}"
_MODIFIER_ENDS = "|".join(name[-3:] for name in re.findall(r"\w+", _MODIFIER))
_MAY_HOLD_CODE = re.compile(
    rf"[-+(:;.{_CODE_SIGNS}](?:(?<=[{_CODE_SIGNS}])|(?<=-)-|(?<=\()\)|(?<=[:;])-?[()DP]"
    r"|(?<=\S\.)[a-z]|(?<=WWW\.)|(?<=:)\S|(?<=\w\+)"
    # A hyphen starts an option, or follows the last letters of a shortcut's modifier.
    r"|(?:(?<=-)(?<![^\W_]-)|(?<=(?i:" + _MODIFIER_ENDS + r")-))(?:[A-Z]|\w\w?\b))"
)
_OWN_SHAPE = re.compile(rf"[{SIGILS}][{SIGILS}(]*[A-Za-z][\w.-]*[{SIGILS})\]}}>]*", re.ASCII)
_ARGUMENT_NUMBER = re.compile(r"%\d+\$")
_DIGIT = regex.compile(r"\d")
_UNNUMBERED = regex.compile(
    rf"%[-+#0-9.*',]*+(?![A-Za-z_]\w++%(?![%\w])|[A-Z_]{{3}}|L\d|@\w++@)[A-Za-z@]|%<PRI|\{{[}}:!%]"
    rf"|^<(?!code>)|^[~\x1b\]]|^\^?\[(?![X^!])|\*\*|[{_ORDERED}]"
)


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compiles a long pattern when it is first needed, which keeps start-up quick."""
    return regex.compile(pattern)


def placeholders(line: str, code: str = CODE) -> Iterator[Span]:
    if _MAY_HOLD_CODE.search(line):
        yield from (match.span() for match in compiled(code).finditer(line))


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

    A translator may number them to reorder them, and may translate a tag's attributes and the
    names of keys. Lisp's `~%` is a line break.
    """
    if not has_placeholder(source):
        return []
    found = Counter(
        one for match in compiled(CODE).finditer(source) for one in match.captures("one")
    )
    unnumbered = _ARGUMENT_NUMBER.sub("%", target)
    return [
        code
        for code, count in found.items()
        if max(target.count(code), unnumbered.count(_ARGUMENT_NUMBER.sub("%", code)))
        < (count if is_unnumbered(code) else 1)
        and not (code[0] in "<&" or code == "~%" or regex.match(f"{SHORTCUT}|{_KEY}$", code))
    ]


@lru_cache(1 << 14)
def is_whole(word: str, code: str) -> bool:
    return not word.isalpha() and next(placeholders(word, code), None) == (0, len(word))


@lru_cache(1 << 14)
def is_placeholder(word: str) -> bool:
    """Takes a token. A tokeniser leaves a sigil on a name only where its corpus says so."""
    return is_whole(word, CODE) or bool(_OWN_SHAPE.fullmatch(word))


def has_placeholder(text: str) -> bool:
    return any(placeholders(text))


def is_unnumbered(placeholder: str) -> bool:
    """Whether it is or holds one that only its place identifies, such as `%s` or `{}`."""
    return bool(_UNNUMBERED.search(placeholder))
