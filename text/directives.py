"""The directives of format strings, by the names that gettext's flags give their syntaxes."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from chiasm.text.markup import FIRST_ORDERED, MOST_OBJECTS, Marked, Piece
from chiasm.text.placeholders import KEYED_CODE, is_unnumbered, placeholders


def _printf(flags: str = "[-+ #0'I]", argument: str = r"\d++\$", more: str = "") -> str:
    star = r"\*v?(?:\d++\$)?"
    return (
        rf"%(?:{more + '|' * bool(more)}(?:{argument})?(?:{flags})*+(?:\d++|{star})?"
        rf"(?:\.(?:{star}|\d*+))?(?:hh?|ll?|[LqjzZtvVw])?(?:[A-Za-z@%]|<PRI\w++>))"
    )


_APPLE = r"(?:\d++\$)?(?:#@\w++@|arg\b)"
_BRACED = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
# Java's directives, where the apostrophes of the text are not doubled.
_UNDOUBLED = rf"'[{{}}]++'|'\{{[^\d']++'|{_BRACED}"
_SYNTAXES = {
    "c awk d elisp javascript librep lua modula2 ocaml perl sh-printf tcl": _printf(),
    "objc": _printf(more=_APPLE),
    "go": _printf(flags=r"[-+ #0]|\[\d++\]"),
    "python": _printf(argument=r"\((?:[^()]|\([^()]*+\))*+\)"),
    "java-printf": _printf(flags="[-+ #0,(]", argument=r"\d++\$|<"),
    "php": _printf(flags="[-+ 0]|'."),
    "ruby": _printf(flags=r"[-+ #0]|<[^<>]++>", more=r"[-+#\d.]*+\{[^{}]++\}"),
    "object-pascal": _printf(argument=r"(?:\d*+|\*):"),
    "boost": _printf(flags="[-+ #0'_=]", more=r"\d++%|\|[^|]*+\|"),
    "gcc-internal gfc-internal": _printf(flags="[q+#]", more="[<>']"),
    "kde kde-kuit smalltalk ycp": r"%(?:\d++|%)",
    "qt": r"%L?\d\d?",
    "qt-plural": "%L?n",
    "lisp scheme": r"~(?:[-+]?\d++|'.|[vV#,])*+[:@]*+(?:/[^/]++/|(?s:.))",
    "sh": r"\$(?:[A-Za-z_]\w*+|\{\w++\})",
    "c++ csharp python-brace rust": rf"\{{\{{|\}}\}}|{_BRACED}",
    "perl-brace": r"\{[A-Za-z_]\w*+\}",
    "java": rf"''|'[{{}}][^']*+'|{_BRACED}",
    "properties": _UNDOUBLED,
    # What i18next, FormatJS, Flutter and WebExtensions put into JSON, and Rails into YAML.
    "json": rf"{_BRACED}|\$t\([^()]*+\)|\$\w++\$",
    "rails": r"%\{[^{}]++\}|%<\w++>",
    # The strings of Android and Apple have no flags, and may hold "100% done".
    "app": _printf(flags="[-+#0,']", more=_APPLE),
}
SYNTAXES = {name: pattern for names, pattern in _SYNTAXES.items() for name in names.split()}

# What must not stand outside a directive, where that is not a sign that starts one.
_SIGNS = {"sh": ["$"], "rails": ["%{"]}
_NO_ARGUMENT = re.compile(r"%[%<>']|~\d*[%&~|\n]|\{\{|\}\}|'.*")
_NUMBERED = re.compile(r"%(\d+)\$")
_NAMED = re.compile(r"%[(<{](?!PRI)|%L?\d+%?$|%\d+:|%#@|\{+[^}:!]|\$")
_CONVERSION = re.compile(r"(?<![A-Za-z@])[A-Za-z@]*+\Z")

# The place or name of an argument, and how it is converted.
Argument = tuple[int | str, str]


@lru_cache(100)
def _pattern(syntaxes: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(SYNTAXES[name] for name in syntaxes))


def with_directives(text: str, syntaxes: Sequence[str], parse: Callable[[str], Marked]) -> Marked:
    """Parses a format string. A directive that is no placeholder anyway becomes an object."""
    if not syntaxes:
        return parse(text)
    starts = {
        at: start for start, end in placeholders(text, KEYED_CODE) for at in range(start, end)
    }
    codes: dict[int, str] = {}

    def hidden(found: re.Match[str]) -> str:
        own = found[0]
        is_whole = starts.get(found.start(), -1) == starts.get(found.end() - 1)
        is_safe = is_whole and (is_unnumbered(own) or _NAMED.match(own) or own == "}}")
        if is_safe or own == "''" or len(codes) == MOST_OBJECTS or _is_choice(own):
            return own
        codes[point := FIRST_ORDERED + len(codes)] = own
        return chr(point)

    pieces = parse(_pattern(syntaxes).sub(hidden, text)).pieces()
    if "java" in syntaxes:
        pieces = (part for piece in pieces for part in _with_single_apostrophes(piece))
    return Marked.of(p._replace(code=p.code.translate(codes)) for p in pieces)


def quoted(text: str, syntaxes: Sequence[str]) -> str:
    """Java's MessageFormat drops an apostrophe that is not doubled, or quotes braces with it."""
    if "java" not in syntaxes:
        return text
    return re.sub(rf"''|({_UNDOUBLED})|'", lambda found: found[1] or "''", text)


def fault_in(target: str, sources: Sequence[str], syntaxes: Sequence[str], omits: bool) -> str:
    """Why a translation would not compile, as `msgfmt -c` finds it, or else nothing.

    It translates the first of `sources`, which are a plural entry's texts. With `omits`, it serves
    one number, which it may spell out.
    """
    for name in syntaxes:
        pattern = _pattern((name,))
        found, *given = ({*_arguments(text, pattern)} for text in (target, *sources))
        if not (found <= set().union(*given) and (omits or found >= given[0])):
            return f"its directives differ from the source's, by the syntax of {name}"
        ours, theirs = (pattern.sub("", text) for text in (target, sources[0]))
        signs = _SIGNS.get(name) or {"%": "%", "~": "~"}.get(pattern.pattern[0], "{}")
        if (given[0] or name != "app") and any(ours.count(s) > theirs.count(s) for s in signs):
            return f"it has a stray sign, by the syntax of {name}"
    return ""


def _arguments(text: str, pattern: re.Pattern[str]) -> Iterator[Argument]:
    position = 0
    for directive in (own for own in pattern.findall(text) if not _NO_ARGUMENT.fullmatch(own)):
        conversion = "".join(_CONVERSION.findall(directive))
        if number := _NUMBERED.match(directive):
            yield int(number[1]), conversion
        elif _NAMED.match(directive):
            yield re.split("[,:!]" if directive[0] == "{" else "$", directive)[0].strip("{ }"), ""
        else:
            yield (position := position + 1), conversion


def _is_choice(directive: str) -> bool:
    return directive[0] == "{" and directive.count(",") > 1


def _with_single_apostrophes(piece: Piece) -> Iterator[Piece]:
    if piece.kind != "text":
        yield piece
        return
    for part in filter(None, re.split("('')", piece.text)):
        yield Piece("entity", part, "'") if part == "''" else Piece("text", part, part)
