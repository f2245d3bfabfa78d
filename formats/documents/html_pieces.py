"""Cuts a page into tags and text. The parser only finds their places, so their spelling is kept."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from itertools import accumulate
from typing import Literal

PROTECTED = {"code", "kbd", "samp", "var", "script", "style", "pre", "textarea", "svg", "math"}
_VOID = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"),
    *("source", "track", "wbr"),
}
_ENDED_BY_NEXT = {"p", "li", "dt", "dd", "tr", "td", "th", "option"}

# A whole piece is a comment, a declaration, a void element, or a protected element and its content.
# An unfinished one is a tag or comment that runs to the end of the text.
PieceKind = Literal["text", "start", "end", "whole", "unfinished"]
Attributes = list[tuple[str, str | None]]


@dataclass(frozen=True, slots=True)
class HtmlPiece:
    """A tag, a comment or a run of text. Only tags have a name."""

    kind: PieceKind
    line: int
    name: str = ""
    is_protected: bool = False
    raw: str = ""


def pieces_of(text: str, first_line: int) -> Iterator[HtmlPiece]:
    """Invariant: the pieces' raw texts join to give `text`."""
    return _with_protected_joined(_Parser(text, first_line).pieces())


class _Parser(HTMLParser):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__()
        self._text, self._first_line, self._found = text, first_line, list[tuple[int, HtmlPiece]]()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def pieces(self) -> Iterator[HtmlPiece]:
        self._add("whole")
        # The parser would convert character references, and fail on one that is very long.
        self.feed(self._text.replace("&#", "&_"))
        if re.match("<[!?/A-Za-z]", self.rawdata):
            self._add("unfinished", "!")
        else:
            self.close()
        ends = [*(start for start, _ in self._found[1:]), len(self._text)]
        for (start, piece), end in zip(self._found, ends, strict=True):
            if start < end:
                yield replace(piece, raw=self._text[start:end])

    def _add(self, kind: PieceKind, name: str = "", is_protected: bool = False) -> None:
        line, column = self.getpos()
        piece = HtmlPiece(kind, self._first_line + line - 1, name, is_protected)
        self._found.append((self._line_starts[line - 1] + column, piece))

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self._add("whole" if tag in _VOID else "start", tag, _is_protected(tag, attrs))

    def handle_startendtag(self, tag: str, attrs: Attributes) -> None:
        self._add("whole", tag, _is_protected(tag, attrs))

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("whole")

    def handle_decl(self, decl: str) -> None:
        self._add("whole", "!")

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Browsers read `<![` as a comment. Older Pythons raise an AssertionError."""
        return self.parse_bogus_comment(i)


def _is_protected(tag: str, attributes: Attributes) -> bool:
    values = {name: (value or "").lower().split() for name, value in attributes}
    is_marked = values.get("translate") == ["no"] or "notranslate" in values.get("class", ())
    return tag in PROTECTED or is_marked


class _OpenElements:
    """A stack of names. An end tag closes all that lies within its element, or else nothing."""

    def __init__(self) -> None:
        self.names, self._counts = list[str](), Counter[str]()

    def __contains__(self, name: str) -> bool:
        return self._counts[name] > 0

    def follow(self, piece: HtmlPiece) -> None:
        if piece.kind == "start":
            self.names.append(piece.name)
            self._counts[piece.name] += 1
        elif piece.kind == "end" and piece.name in self:
            while (name := self.names.pop()) != piece.name:
                self._counts[name] -= 1
            self._counts[name] -= 1


def _with_protected_joined(pieces: Iterator[HtmlPiece]) -> Iterator[HtmlPiece]:
    """Joins each protected element into one piece. Its end tag may be missing."""
    outside, inside, held = _OpenElements(), _OpenElements(), list[HtmlPiece]()
    for piece in pieces:
        if held and _ends_by_implication(piece, inside, outside):
            yield _joined(held)
            inside, held = _OpenElements(), []
        if held or (piece.kind == "start" and piece.is_protected):
            held.append(piece)
            inside.follow(piece)
            if not inside.names:
                yield _joined(held)
                held = []
        else:
            outside.follow(piece)
            yield piece
    if held:
        yield _joined(held)


def _ends_by_implication(piece: HtmlPiece, inside: _OpenElements, outside: _OpenElements) -> bool:
    """Whether this starts the protected element's next sibling, or ends one of its ancestors."""
    if piece.kind == "start":
        return piece.name in _ENDED_BY_NEXT and inside.names == [piece.name]
    # A block such as <pre> implicitly closes a paragraph, so a </p> inside it matches nothing.
    is_unmatched = piece.name == "p" and inside.names[0] in ("pre", "div")
    return (
        piece.kind == "end"
        and piece.name not in inside
        and piece.name in outside
        and not is_unmatched
    )


def _joined(pieces: list[HtmlPiece]) -> HtmlPiece:
    return replace(pieces[0], kind="whole", raw="".join(piece.raw for piece in pieces))
