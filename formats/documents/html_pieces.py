"""Cuts a page into tags and text. The parser only finds their places, so their spelling is kept."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from itertools import accumulate
from operator import attrgetter
from typing import Literal

PROTECTED = {"code", "kbd", "samp", "var", "script", "style", "pre", "textarea", "svg", "math"}
_VOID = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"),
    *("source", "track", "wbr"),
}
_CELLS = {"td", "th", "tr", "tbody", "thead", "tfoot"}
# The elements whose end tag is optional, with the start tags that end them, by WHATWG's list.
_ENDED_BY = {
    "p": {
        *("address", "article", "aside", "blockquote", "dd", "details", "dialog", "div", "dl"),
        *("dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5"),
        *("h6", "header", "hgroup", "hr", "li", "main", "menu", "nav", "ol", "p", "pre", "search"),
        *("section", "table", "ul", *_CELLS),
    },
    "li": {"li"},
    **dict.fromkeys(["dt", "dd"], {"dt", "dd"}),  # noqa: RUF024
    **dict.fromkeys(["rt", "rp"], {"rt", "rp"}),  # noqa: RUF024
    **dict.fromkeys(["td", "th", "caption"], _CELLS),
    **dict.fromkeys(["thead", "tbody", "tfoot"], _CELLS - {"td", "th", "tr"}),
    "tr": _CELLS - {"td", "th"},
    "option": {"option", "optgroup", "hr"},
    "optgroup": {"optgroup", "hr"},
    "head": {"body"},
}
# Within one of these, an item belongs to it, and ends no outer one.
_SCOPES = {"ul", "ol", "menu", "dl", "table", "button", "template", "object"}
# The parser would end PHP at its first >, and a script at an end tag within a comment's script.
_PHP = re.compile(r"<\?(?:php\b|=|\s)(?s:.*?)(?:\?>|\Z)")
_PRINTING = re.compile(r"<\?(?:=|(?:php)?\s++(?:echo|print)\b)")
_SCRIPT = re.compile(r"(?i)<!--|-->|</?script(?=[\s/>])")
_LAYOUT = re.compile(r"(\s{2,}|[\n\t])")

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
    # What its attributes say, if anything. translate="yes" holds even within a protected element.
    translates: bool | None = None
    # What a whole element was joined from.
    parts: tuple["HtmlPiece", ...] = ()


def pieces_of(text: str, first_line: int) -> Iterator[HtmlPiece]:
    """Invariant: the pieces' raw texts join to give `text`."""
    return with_joined(_with_layout_apart(_Parser(text, first_line).pieces()))


def piece_of(tag: str) -> HtmlPiece:
    return next(pieces_of(tag, 1))


class _Parser(HTMLParser):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__()
        self._text, self._first_line, self._found = text, first_line, list[tuple[int, HtmlPiece]]()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def pieces(self) -> Iterator[HtmlPiece]:
        self._add("whole")
        # The parser would convert character references, and fail on one that is very long.
        text = _PHP.sub(_masked_php, self._text.replace("&#", "&_"))
        self.feed(_with_inner_scripts_masked(text))
        if re.match("<[!?/A-Za-z]", self.rawdata):
            self._add("unfinished", "!")
        else:
            self.close()
        ends = [*(start for start, _ in self._found[1:]), len(self._text)]
        for (start, piece), end in zip(self._found, ends, strict=True):
            if start < end:
                yield replace(piece, raw=self._text[start:end])

    def _add(
        self,
        kind: PieceKind,
        name: str = "",
        is_protected: bool = False,
        translates: bool | None = None,
    ) -> None:
        line, column = self.getpos()
        piece = HtmlPiece(kind, self._first_line + line - 1, name, is_protected, "", translates)
        self._found.append((self._line_starts[line - 1] + column, piece))

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self._add("whole" if tag in _VOID else "start", tag, *_translate_mode(tag, attrs))

    def handle_startendtag(self, tag: str, attrs: Attributes) -> None:
        self._add("whole", tag, *_translate_mode(tag, attrs))

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("whole")

    def handle_decl(self, decl: str) -> None:
        self._add("whole", "!")

    unknown_decl = handle_decl  # type: ignore[assignment]

    def handle_pi(self, data: str) -> None:
        """PHP that only prints is a word. Any other, such as an `if`, must stay in its place."""
        line, column = self.getpos()
        prints = bool(_PRINTING.match(self._text, self._line_starts[line - 1] + column))
        self._add("whole", "" if prints else "!", prints)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Browsers read `<![` as a comment. Older Pythons raise an AssertionError."""
        return self.parse_bogus_comment(i)


def _masked_php(code: re.Match[str]) -> str:
    """Within a tag it must not end that, and elsewhere it is a processing instruction."""
    before = code.string[max(code.start() - 1000, 0) : code.start()]
    masked = re.sub(".", "_", code[0])
    return (
        masked
        if re.search(r"<[A-Za-z][^<>]*\Z", before.replace("?>", ""))
        else f"<?{masked[2:-1]}>"
    )


def _with_inner_scripts_masked(text: str) -> str:
    """Follows the three states of WHATWG's tokeniser: script data, escaped and double escaped."""
    depth = 0

    def masked(found: re.Match[str]) -> str:
        nonlocal depth
        before, token = depth, found[0].lower()
        moves = {"<script": (1, 1, 3, 3), "<!--": (0, 2, 2, 3), "-->": (0, 1, 1, 1)}
        depth = moves.get(token, (0, 0, 0, 2))[before]
        return "_" * len(token) if before == 3 and depth == 2 else found[0]

    return _SCRIPT.sub(masked, text)


def _translate_mode(tag: str, attributes: Attributes) -> tuple[bool, bool | None]:
    """Whether the element is protected, and whether it asks to be translated or not to be."""
    values = {name: (value or "").lower().split() for name, value in attributes}
    if values.get("translate") in ([], ["yes"]) and tag not in ("script", "style"):
        return False, True
    classes = values.get("class") or values.get("classname", [])  # Markdown may hold JSX.
    if values.get("translate") == ["no"] or "notranslate" in classes:
        return True, False
    return tag in PROTECTED or tag in ("rt", "rp"), None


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


def _with_layout_apart(pieces: Iterable[HtmlPiece]) -> Iterator[HtmlPiece]:
    """The line breaks and indents of preformatted text must survive its translation."""
    opened = _OpenElements()
    for piece in pieces:
        opened.follow(piece)
        if piece.kind == "text" and ("pre" in opened or "textarea" in opened):
            raws = enumerate(_LAYOUT.split(piece.raw))
            yield from (replace(piece, raw=raw, name="!" * (n % 2)) for n, raw in raws if raw)
        else:
            yield piece


def with_joined(
    pieces: Iterable[HtmlPiece], joins: Callable[[HtmlPiece], bool] = attrgetter("is_protected")
) -> Iterator[HtmlPiece]:
    """Joins each such element into one piece. Its end tag may be missing."""
    outside, inside, held = _OpenElements(), _OpenElements(), list[HtmlPiece]()
    for piece in pieces:
        if held and _ends_by_implication(piece, inside, outside):
            yield _joined(held)
            inside, held = _OpenElements(), []
        if held or (piece.kind == "start" and joins(piece)):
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
    if piece.kind != "end":
        first = inside.names[0]
        scopes = {"table"} if first in _CELLS else _SCOPES
        return piece.name in _ENDED_BY.get(first, ()) and not any(s in inside for s in scopes)
    # A block such as <pre> implicitly closes a paragraph, so a </p> inside it matches nothing.
    is_unmatched = piece.name == "p" and inside.names[0] in ("pre", "div")
    return (
        piece.kind == "end"
        and piece.name not in inside
        and piece.name in outside
        and not is_unmatched
    )


def _joined(pieces: list[HtmlPiece]) -> HtmlPiece:
    raw = "".join(piece.raw for piece in pieces)
    return replace(pieces[0], kind="whole", raw=raw, parts=(*pieces,))
