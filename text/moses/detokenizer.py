"""Detokenisation. Unlike Moses's rules, these pair quotation marks of every style."""

import html
from collections.abc import Container, Iterator, Sequence

import regex

from chiasm.text.marks import CLOSING_QUOTES
from chiasm.text.moses.spacing import usually_spaced
from chiasm.text.segmentation import UNSPACED

_OPENING = regex.compile(r"[\p{Ps}¿¡#/]")
_CLOSING = regex.compile(r"\.+|[\p{Pe}\p{Terminal_Punctuation}…%‰°²³®™/’]")
_CURRENCY = regex.compile(r"\p{Sc}")
_ELISION = regex.compile(r"\w['’]$")
_CLITIC = regex.compile(r"['’]\w")
_SPACELESS = regex.compile(rf"[{UNSPACED}\u3001-\u303f\uff01-\uff65]")
_MOSES_ESCAPE = regex.compile(r"&(amp|lt|gt|apos|quot|#91|#93|#124);")
_COMPOUND_END = regex.compile(r"-\p{L}")
_INITIAL = regex.compile(r"\p{Lu}\.?")
_SUBSECTION = regex.compile(r"\( (\d\d?|\p{Ll}) \)")
_ELIDED_IN_FRENCH = regex.compile(r"[cdjlmnst]|(jus|lors|puis)?qu", regex.IGNORECASE)
_NEVER_POSSESSORS = frozenset(["'s", "as", "has", "his", "is", "its", "says", "this", "was"])


def without_moses_escapes(line: str) -> str:
    """Undoes Moses's escapes. chiasm's own tokens are unaffected, since & and @ stand alone."""
    return _MOSES_ESCAPE.sub(lambda escape: html.unescape(escape[0]), line).replace(" @-@ ", "-")


def spaces_between(
    tokens: Sequence[str], language: str | None, spaced: Container[str] | None = None
) -> Iterator[str]:
    """Yields the space before each token. `spaced` are the marks that touch neither neighbour."""
    spaced = usually_spaced(language) if spaced is None else spaced
    previous_joins = True
    for at, (joins_left, joins_right) in enumerate(_attachments(tokens, language, spaced)):
        yield "" if previous_joins or joins_left or _is_unspaced(tokens, at, language) else " "
        previous_joins = joins_right


def _attachments(
    tokens: Sequence[str], language: str | None, spaced: Container[str]
) -> Iterator[tuple[bool, bool]]:
    """Whether each token touches the one on its left, and the one on its right."""
    closers: list[str] = []  # For each open quotation, the marks that would close it.
    for at, token in enumerate(tokens):
        before, after = _neighbours(tokens, at)
        if token.isalnum() and token not in "²³":
            yield False, False
        elif _is_infix(tokens, at, language):
            yield True, True
        elif _is_suffix(before, token):
            yield True, False
        elif token in spaced:
            yield False, False
        elif closers and token in closers[-1]:
            closers.pop()
            yield True, False
        elif token in CLOSING_QUOTES:
            is_possessive = language == "en" and _is_possessive(tokens, at)
            opens = bool(after) and not is_possessive and not _CLOSING.fullmatch(after)
            if opens:
                closers.append(CLOSING_QUOTES[token])
            yield not opens, opens
        elif _CURRENCY.fullmatch(token):
            yield False, after[:1].isdigit()
        else:
            yield (
                bool(_CLOSING.fullmatch(token) or _CLITIC.match(token)),
                bool(_OPENING.fullmatch(token) or _ELISION.search(token)),
            )


def _neighbours(tokens: Sequence[str], at: int) -> tuple[str, str]:
    """The tokens before and after, which are empty at the ends of the line."""
    return tokens[at - 1] if at else "", tokens[at + 1] if at + 1 < len(tokens) else ""


def _is_infix(tokens: Sequence[str], at: int, language: str | None) -> bool:
    """Whether a mark joins both sides: 10:30, http://, R&D, 6(3)(a), 2°C, l'"euro", a@b.org."""
    token, (before, after) = tokens[at], _neighbours(tokens, at)
    if token == ":":
        return after == "/" or (before.isdigit() and after.isdigit() and len(after) == 2)
    if token == "&":
        return before.isupper() and bool(_INITIAL.fullmatch(after))
    if token == "(":
        is_subsection = bool(_SUBSECTION.fullmatch(" ".join(tokens[at : at + 3])))
        return is_subsection and (before.isdigit() or before == ")")
    if token == "°":
        return after in ("C", "F", "C.", "F.")
    if token in ("'", "’"):
        return language == "fr" and bool(_ELIDED_IN_FRENCH.fullmatch(before))
    return token in ("@", "_")


def _is_suffix(before: str, token: str) -> bool:
    """Whether the token is a suffix, as in LIFE+ and „Stopp“-Schild."""
    if token == "+":
        return before.isupper() and len(before) > 1
    return (before in CLOSING_QUOTES or before == ")") and bool(_COMPOUND_END.match(token))


def _is_possessive(tokens: Sequence[str], at: int) -> bool:
    """Whether this is an apostrophe after s, unless the next one can only close a quotation."""
    if tokens[at] != "'" or not at or not _may_possess(tokens[at - 1]):
        return False
    later = next((i for i in range(at + 1, len(tokens)) if tokens[i] == "'"), at)
    return tokens[later - 1].endswith("s") or _may_open(tokens, later)


def _may_possess(word: str) -> bool:
    return word.endswith("s") and word.lower() not in _NEVER_POSSESSORS


def _may_open(tokens: Sequence[str], at: int) -> bool:
    """Whether the apostrophes from here on pair up among themselves."""
    return tokens[at:].count("'") % 2 == 0


def _is_unspaced(tokens: Sequence[str], at: int, language: str | None) -> bool:
    """Whether the script writes no space before this token."""
    sides = _SPACELESS.match(tokens[at - 1][-1:]), _SPACELESS.match(tokens[at])
    if language in ("zh", "ja"):
        return any(sides) or (tokens[at - 1], tokens[at]) == ("”", "“")
    return all(sides)
