"""ICU's MessageFormat, with Java's `choice`. In a variant, a plural's `#` is spelled `{#count}`."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from chiasm.base.errors import InputError
from chiasm.formats.messages.choices import Choice, Kind, Parts

MAX_CHOICES = 50

CHOICE = re.compile(
    r"\{\s*+(?P<argument>[^\s{},]++)\s*+,\s*+(?P<kind>plural|selectordinal|select|choice)\s*+"
    r"(?:,\s*+(?P<offset>offset:\s*+\d++)?|(?=\}))"
)
# Flutter and Angular have no quoting, so an apostrophe quotes only what is short and closed.
_QUOTED = r"'\{[^{}']*+\}'|'[{}#]++[^{}']{0,20}+'"
_ARGUMENT = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_TOKEN = re.compile(rf"''|{_QUOTED}|{CHOICE.pattern}|{_ARGUMENT}|[^{{}}#|']++|(?s:.)")
_CASE = re.compile(r"\s*+([^\s{}]++)\s*+\{")
_LIMIT = re.compile(r"\s*+([-\d.∞]++\s*+[#<≤])")
_END = re.compile(r"\s*+\}")


def parse(text: str) -> Parts:
    if len(CHOICE.findall(text)) > MAX_CHOICES:
        raise InputError(f"this message has over {MAX_CHOICES} plurals and selections. Split it.")
    parts, end = _parts(text, 0, "}", "")
    if end < len(text):
        raise _malformed(end, "a } closes nothing")
    return parts


def _parts(text: str, at: int, ends: str, number: str) -> tuple[Parts, int]:
    """Reads up to one of `ends`. `number` is the argument that a `#` stands for, if any."""
    parts = list[str | Choice]()
    while (token := _TOKEN.match(text, at)) and token[0] not in {*ends}:
        if token["kind"]:
            choice, at = _choice(token, number)
            parts.append(choice)
            continue
        if token[0] == "{":
            raise _malformed(at, "a { is never closed")
        parts.append({"''": "'", "#": f"{{#{number}}}" if number else "#"}.get(token[0], token[0]))
        at = token.end()
    return parts, at


def _choice(start: re.Match[str], number: str) -> tuple[Choice, int]:
    text, at, cases = start.string, start.end(), dict[str, Parts]()
    is_java = start["kind"] == "choice"
    number = number if is_java or start["kind"] == "select" else start["argument"]
    while key := (_LIMIT if is_java else _CASE).match(text, at):
        cases[key[1]], at = _parts(text, key.end(), "|}" if is_java else "}", number)
        at += not (is_java and text.startswith("}", at))
    if not (cases and (end := _END.match(text, at))):
        raise _malformed(min(at, len(text)), "a case such as other {…}, or a }, is missing")
    kind = cast(Kind, start["kind"])
    return Choice(start["argument"], kind, cases, start["offset"] or ""), end.end()


def _malformed(at: int, cause: str) -> InputError:
    return InputError(f"in this ICU message {cause}, at character {at + 1}. Correct it.")


def written(parts: Parts, source: str) -> str:
    """Writes a rebuilt message. Only the `source`'s own arguments are syntax in its texts."""
    arguments = sorted({*_arguments(parse(source))}, key=len, reverse=True)
    own = "|".join([*map(re.escape, arguments), "(?!)"])
    tokens = re.compile(f"(?P<own>{own})|'|[{{}}#](?:(?!{own})[{{}}#'])*")
    # In Flutter '{name}' is an argument, so it keeps that spelling whatever marks it has got.
    quoted = {own[1:-1] for own in arguments if re.fullmatch(r"'\{.+\}'", own)} - {*arguments}
    # Only ICU's own dialect has doubled apostrophes. A curly one suits every dialect.
    is_doubled = "''" in source

    def escaped(token: re.Match[str], outer: Sequence[Choice]) -> str:
        text, (start, end), inner = token.string, token.span(), outer[-1]
        if token["own"]:
            return _number(token[0][2:-1], outer) if token[0].startswith("{#") else token[0]
        if token[0] != "'":
            signs = token[0].replace("'", "''" if is_doubled else "’")
            # Outside a plural a # is text, and an apostrophe before it quotes nothing.
            plain = re.sub("[{}].*", "", signs) if inner.kind == "select" else ""
            return plain + f"'{signs[len(plain) :]}'" * (plain != signs)
        if inner.kind != "choice" and is_doubled:
            return "''"
        is_safe = inner.kind != "choice" and text[end : end + 1] not in "{}#'"
        return "'" if is_safe and not re.search("[{#']", text[start - 1 : start]) else "’"

    def whole(part: str | Choice, *outer: Choice) -> str:
        if isinstance(part, str):
            if outer[-1].kind == "choice" and re.search("[|#<≤]", re.sub(_ARGUMENT, "", part)):
                raise InputError("Java's choice cannot hold | # or < in its text.")
            text = part if is_doubled else without_quoting(part, source)
            for name in quoted:
                text = re.sub(f"'?({re.escape(name)})'?", r"'\1'", text)
            return tokens.sub(lambda token: escaped(token, outer), text)
        cases = {key: whole(case, *outer, part) for key, [case] in part.cases.items()}
        if part.kind == "choice":
            return f"{{{part.argument},choice,{'|'.join(map(''.join, cases.items()))}}}"
        listed = [*filter(None, [part.offset]), *(f"{k} {{{case}}}" for k, case in cases.items())]
        return f"{{{part.argument}, {part.kind}, {' '.join(listed)}}}"

    return whole(parts[0])


def without_quoting(text: str, source: str) -> str:
    """Curls the apostrophes that would make text of an argument, as in `l'{name}`."""
    if "'{" in source:
        return text
    return re.sub(r"'(?=\{(?!\{))", "’", re.sub(r"'(\{[^{}']*+\})'", r"‘\1’", text))


def _arguments(parts: Parts) -> Iterator[str]:
    """The quoted signs count too."""
    for part in parts:
        if isinstance(part, Choice):
            yield from (own for case in part.cases.values() for own in _arguments(case))
        elif part[0] in "{'" and part[1:]:
            yield part


def _number(argument: str, outer: Sequence[Choice]) -> str:
    """A `#` is the number only straight inside its own plural."""
    own = next(c for c in reversed(outer) if c.argument == argument and c.kind != "select")
    if own.offset and own is not outer[-1]:
        raise InputError("a plural with an offset lies round another choice.")
    return "#" if own is outer[-1] else f"{{{argument}, number}}"
