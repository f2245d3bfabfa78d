"""HTML pages. The parser only finds the places of tags, so that the page's own spelling is kept."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate, groupby
from typing import Any

import regex

from chiasm.base.files import decoded
from chiasm.formats.documents.document import Document, Source, Template, Unit
from chiasm.text.markup import ENTITY, Marked, MarkupBuilder, paired_tags

SPARED = {"code", "kbd", "samp", "var", "script", "style", "pre", "textarea", "svg", "math"}
# These lie within a sentence. Any other element ends one.
_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn", "em"),
    *("font", "i", "img", "input", "ins", "kbd", "mark", "math", "q", "s", "samp", "small", "span"),
    *("strike", "strong", "sub", "sup", "svg", "time", "tt", "u", "var", "wbr", ""),
}
_VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
}
_ENDED_BY_NEXT = {"p", "li", "dt", "dd", "tr", "td", "th", "option"}
_ATTRIBUTE = re.compile(r"""([^\s"'=<>/]+)(\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_CHARSET = re.compile(rb"""<meta[^>]*charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_SPACE = " \t\n\r\f"


@dataclass(frozen=True)
class _Piece:
    """`kind` is text, start, end, or whole: a comment, a void element or one that is spared."""

    kind: str
    line: int
    name: str = ""
    is_spared: bool = False
    raw: str = ""


def read(source: Source) -> Document:
    """The page is written in the encoding that it was read in, which it may declare itself."""
    content, encoding = source.bytes(), source.encoding
    declared = _CHARSET.search(content[:1024])
    if declared and encoding == "utf-8" and not content.startswith(b"\xef\xbb\xbf"):
        # As in a browser, Latin-1 means cp1252.
        encoding = re.sub(r"(?i)iso-8859-1$|latin1|(us-)?ascii", "cp1252", declared[1].decode())
    template = Template(source, decoded(content, source.path, encoding))
    return template.document(with_slots(template, template.text), encoding)


def with_slots(template: Template, text: str, first_line: int = 1) -> str:
    parser = _Parser(text, first_line)
    pieces = (_with_attributes(template, piece) for piece in _without_spared(parser.pieces()))
    return "".join(
        _inline(template, list(run)) if is_inline else "".join(piece.raw for piece in run)
        for is_inline, run in groupby(pieces, lambda piece: piece.name in _INLINE)
    )


class _Parser(HTMLParser):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__()
        self._text, self._first_line, self._found = text, first_line, list[tuple[int, _Piece]]()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def pieces(self) -> Iterator[_Piece]:
        """Invariant: their raw texts join to give the page."""
        self._add("whole")
        self.feed(self._text)
        self.close()
        ends = [*(start for start, _ in self._found[1:]), len(self._text)]
        for (start, piece), end in zip(self._found, ends, strict=True):
            if start < end:
                yield replace(piece, raw=self._text[start:end])

    def _add(self, kind: str, name: str = "", is_spared: bool = False) -> None:
        line, column = self.getpos()
        piece = _Piece(kind, self._first_line + line - 1, name, is_spared)
        self._found.append((self._line_starts[line - 1] + column, piece))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Any]], kind: str = "start") -> None:
        values = {name: (value or "").lower().split() for name, value in attrs}
        is_marked = values.get("translate") == ["no"] or "notranslate" in values.get("class", ())
        self._add("whole" if tag in _VOID else kind, tag, tag in SPARED or is_marked)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, Any]]) -> None:
        self.handle_starttag(tag, attrs, "whole")

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("whole")

    def handle_decl(self, decl: str) -> None:
        self._add("whole", "!")

    def handle_pi(self, data: str) -> None:
        self._add("whole", "?")

    def unknown_decl(self, data: str) -> None:
        self._add("whole", "!")


def _without_spared(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Makes one piece of each spared element. Its parent's end tag ends it too."""
    held, unclosed = list[_Piece](), list[str]()

    def whole() -> _Piece:
        joined = replace(held[0], kind="whole", raw="".join(piece.raw for piece in held))
        held.clear()
        return joined

    for piece in pieces:
        is_sibling = (
            piece.kind == "start" and unclosed == [piece.name] and piece.name in _ENDED_BY_NEXT
        )
        if held and (is_sibling or (piece.kind == "end" and piece.name not in unclosed)):
            yield whole()
            unclosed.clear()
        if not held and not (piece.kind == "start" and piece.is_spared):
            yield piece
            continue
        held.append(piece)
        if piece.kind == "start":
            unclosed.append(piece.name)
        while piece.kind == "end" and unclosed.pop() != piece.name:
            pass
        if not unclosed:
            yield whole()
    if held:
        yield whole()


def _with_attributes(template: Template, piece: _Piece) -> _Piece:
    def translated(found: re.Match[str]) -> str:
        name, equals, value = found[1], found[2], "".join(found.groups("")[2:])
        if name.lower() not in ("alt", "title"):
            return found[0]
        quote, built = "'" if found[4] else '"', MarkupBuilder()
        _add_text(built, value)

        def write(target: Marked) -> str:
            escaped = _escaped(target).replace(quote, html.escape(quote))
            return f"{name}{equals}{quote}{escaped}{quote}"

        return template.slot(Unit(built.finish(), piece.line), found[0], write)

    if piece.is_spared or not piece.name.isalnum() or piece.name in ("link", "meta"):
        return piece
    return replace(piece, raw=_ATTRIBUTE.sub(translated, piece.raw))


def _inline(template: Template, run: Sequence[_Piece]) -> str:
    """A row of links with no words between them, as in a menu, is a unit for each link."""
    tags = [(p.raw if p.kind in ("start", "end") else "", p.name) for p in run]
    paired, depth, parts = paired_tags(tags), 0, [list[int]()]
    is_menu = True
    for number, piece in enumerate(run):
        is_menu &= bool(
            depth or piece.kind != "text" or not any(map(str.isalpha, html.unescape(piece.raw)))
        )
        parts[-1].append(number)
        depth += (1 if piece.kind == "start" else -1) * (number in paired)
        if not depth and piece.name == "a":
            parts.append([])
    return "".join(
        _unit(template, [(run[number], number in paired) for number in part])
        for part in (filter(None, parts) if is_menu else [range(len(run))])
    )


def _unit(template: Template, run: Sequence[tuple[_Piece, bool]]) -> str:
    built, raw = MarkupBuilder(), "".join(piece.raw for piece, _ in run)
    start, end = len(raw) - len(raw.lstrip(_SPACE)), len(raw.rstrip(_SPACE))
    for number, (piece, is_paired) in enumerate(run):
        if piece.kind == "text":
            text = piece.raw.lstrip(_SPACE * (number == 0)).rstrip(
                _SPACE * (number == len(run) - 1)
            )
            _add_text(built, text)
        elif is_paired:
            built.paired(piece.raw)
        elif piece.name == "br":
            built.line_break(piece.raw)
        elif piece.name in ("img", "input", "svg") or not piece.is_spared:
            (built.word if _stands_between_words(run, number) else built.tag)(piece.raw)
        else:
            built.word(piece.raw)
    unit = Unit(built.finish(), run[0][0].line + raw.count("\n", 0, start))
    return raw[:start] + template.slot(unit, raw[start:end], _escaped) + raw[max(start, end) :]


def _stands_between_words(run: Sequence[tuple[_Piece, bool]], number: int) -> bool:
    if not (0 < number < len(run) - 1 and run[number][0].name):
        return False
    return bool(
        re.search(r"\w\s+$", run[number - 1][0].raw) and run[number + 1][0].raw[0].isspace()
    )


def _add_text(built: MarkupBuilder, raw: str) -> None:
    for number, piece in enumerate(regex.split(f"({ENTITY})", re.sub(f"[{_SPACE}]+", " ", raw))):
        (partial(built.entity, piece) if number % 2 else built.text)(html.unescape(piece))


def _escaped(target: Marked) -> str:
    return target.written(partial(html.escape, quote=False))
