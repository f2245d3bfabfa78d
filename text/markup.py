"""Stand-off inline markup: tags are kept apart from the text, so the words are translated alone."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import regex

from chiasm.text.placeholders import (
    CODE_ELEMENT,
    ESCAPED_BREAK,
    KEYED_CODE,
    OBJECTS,
    TAG,
    compiled,
    is_unnumbered,
)

# These stand for breaks that the format spells in its own way. The first may only wrap a sentence,
# as <br> does, and the second ends one.
BREAKS = "\u2028\u2029"
# Elements that nest more deeply are kept as unpaired tags.
MAX_DEPTH = 100

_FIRST_OBJECT, FIRST_ORDERED, MOST_OBJECTS = 0xF0000, 0x100000, 0xFFFD
_STAND_IN = regex.compile(f"[{BREAKS}{OBJECTS}]")
ENTITY = r"&(?:#\d{1,7}|#[xX]\p{AHex}{1,6}|[A-Za-z]\w{1,30});"
# An accelerator after its label, where no key types the label's letters: 閉じる(_C).
APPENDED = " ?[(（][&_~][A-Za-z0-9][)）]"
_ACCELERATOR = regex.compile(f"[&_~]|{APPENDED}")
_ACCELERATORS = [
    r"(?<![\p{Lu}\d&])&(?=\p{L})",  # &File
    r"(?<=\p{Lu})&(?=\p{Ll})",  # E&xit, but not R&D
    r"(?<!\w)_(?=\p{Lu}\p{Ll}*+(?!\w))",  # _File
    r"(?=_)(?<=(?<!\w)\p{Lu}\p{Ll}*)_(?=\p{Ll}++(?!\w))",  # E_xit, but not snake_case
]
# The first kind that fits wins. A placeholder is matched so that nothing is found inside it.
_KINDS = {
    "tag": f"(?!{CODE_ELEMENT}){TAG}",
    "comment": "<!--.{0,2000}?-->",
    "entity": ENTITY,
    "line_break": f"{ESCAPED_BREAK}|[{BREAKS}]",
    "placeholder": KEYED_CODE,
    "accelerator": "|".join(_ACCELERATORS),
}
_MARKUP = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items())
# That pattern is slow to compile and to run, so a quick test comes first.
_MAY_HOLD_MARKUP = re.compile(rf"[<&_~\\{OBJECTS}]")
_SOFT_BREAKS = r"\n", BREAKS[0]
_BREAKING_TAG = regex.compile(r"(?i)[bh]r|p|div|li|[uod]l|d[dt]|t[dhr]|table|h\d|option|blockquote")
# Any other tag with no partner may be a word, as <Enter> is.
_INLINE_TAG = regex.compile(r"(?i)[abiusq]|em|strong|span|font|small|su[bp]|img|wbr|[a-z]*\d+")
_NEEDS_ESCAPING = regex.compile("[<>&\"']")
# Eight digits already lie past the last code point.
_LONG_NUMBER = regex.compile(r"&#0*([0-9]{1,8})[0-9]*")

# A pattern for less sure accelerators, and the test that a match of it must pass.
MoreAccelerators = tuple[str, Callable[[regex.Match[str]], bool]]


class Piece(NamedTuple):
    """A piece of marked text. `code` is how it is written, and `text` what it adds to the sentence.

    A `literal` is text that is a placeholder or a number. An `open` has its `closing` too.
    """

    kind: Literal["text", "literal", "entity", "object", "break", "tag", "open", "close"]
    code: str
    text: str = ""
    closing: str = ""


@dataclass(frozen=True)
class Element:
    """The tags around `text[start:end]`. An unpaired tag has no `closing`, and holds no text."""

    start: int
    end: int
    opening: str
    closing: str = ""
    children: Sequence["Element"] = ()

    @property
    def is_accelerator(self) -> bool:
        return not self.closing and bool(_ACCELERATOR.fullmatch(self.opening))


@dataclass(frozen=True)
class Marked:
    """Text with its markup. Invariant: elements nest, and siblings are in order.

    `codes` says how some characters are written: objects, and those that were entities. `breaks`
    says the same for each of the BREAKS in turn, and `spellings` for each use in turn of a
    character that was an entity, with None where it stood bare.
    """

    text: str
    elements: Sequence[Element] = ()
    codes: Mapping[str, str] = field(default_factory=dict)
    breaks: Sequence[str] = ()
    spellings: Mapping[str, Sequence[str | None]] = field(default_factory=dict)

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Marked":
        built = MarkupBuilder()
        for piece in pieces:
            built.add(piece)
        return built.finish()

    def pieces(self) -> Iterator[Piece]:
        """The text and the codes, in the order of the document."""
        turns = {sign: iter(spellings) for sign, spellings in self.spellings.items()}
        turns |= dict.fromkeys(BREAKS, iter(self.breaks))
        special = regex.compile(f"([{BREAKS}{regex.escape(''.join(self.codes))}])")

        def text(start: int, end: int) -> Iterator[Piece]:
            for part in filter(None, special.split(self.text[start:end])):
                if (code := next(turns.get(part, iter(())), self.codes.get(part))) is None:
                    yield Piece("text", part, part)
                elif part in BREAKS:
                    yield Piece("break", code, part)
                else:
                    yield Piece("object" if _STAND_IN.match(part) else "entity", code, part)

        def content(start: int, end: int, elements: Sequence[Element]) -> Iterator[Piece]:
            for element in elements:
                yield from text(start, element.start)
                yield Piece(
                    "open" if element.closing else "tag", element.opening, "", element.closing
                )
                yield from content(element.start, element.end, element.children)
                if element.closing:
                    yield Piece("close", element.closing)
                start = element.end
            yield from text(start, end)

        return content(0, len(self.text), self.elements)

    def written(self, escape: Callable[[str], str] = str) -> str:
        """The text with its codes in it. `escape` keeps the text itself from being read as one."""
        return "".join(escape(p.code) if p.kind == "text" else p.code for p in self.pieces())

    def walk(self) -> Iterator[Element]:
        stack = list(self.elements)
        while stack:
            yield (element := stack.pop())
            stack += element.children


class MarkupBuilder:
    """Builds a `Marked` from text and codes in the order of the document."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        # The start, the code and the children of each open element, below them those of the whole.
        self._open: list[tuple[int, str, list[Element]]] = [(0, "", [])]
        self._too_deep = 0
        self.codes: dict[str, str] = {}
        self._breaks: list[str] = []
        self._entities: dict[int, str] = {}

    def text(self, text: str) -> None:
        self._add(without_stand_ins(text))

    def entity(self, code: str, text: str) -> None:
        """Adds text that the document spells in its own way. One character keeps that spelling."""
        if len(text) == 1 and text not in " \n" and not _STAND_IN.match(text):
            self.codes.setdefault(text, code)
            self._entities[self._length] = code
        self.text(text)

    def open(self, code: str) -> None:
        if len(self._open) == MAX_DEPTH:
            self._too_deep += 1
            return self.tag(code)
        self._open.append((self._length, code, []))

    def close(self, code: str) -> None:
        if self._too_deep:
            self._too_deep -= 1
            return self.tag(code)
        start, opening, children = self._open.pop()
        self._open[-1][2].append(Element(start, self._length, opening, code, (*children,)))

    def paired(self, tag: str) -> None:
        (self.close if tag.startswith("</") else self.open)(tag)

    def tag(self, code: str) -> None:
        """Adds a code that takes no room in the sentence."""
        self._open[-1][2].append(Element(self._length, self._length, code))

    def word(self, code: str, is_ordered: bool = False) -> None:
        """Adds an object that takes the place of a word, such as a piece of code."""
        if len(self.codes) >= MOST_OBJECTS:
            return self.tag(code)
        first = FIRST_ORDERED if is_ordered else _FIRST_OBJECT
        self.codes[stand_in := chr(first + len(self.codes))] = code
        self._add(stand_in)

    def line_break(self, code: str, is_hard: bool = False) -> None:
        self._breaks.append(code)
        self._add(BREAKS[is_hard])

    def add(self, piece: Piece) -> None:
        """Adds a piece of another text. An object keeps its stand-in."""
        if piece.kind == "entity":
            self.entity(piece.code, piece.text)
        elif piece.kind in ("open", "close", "tag"):
            {"open": self.open, "close": self.close, "tag": self.tag}[piece.kind](piece.code)
        else:
            self.codes |= {piece.text: piece.code} if piece.kind == "object" else {}
            self._breaks += [piece.code] * (piece.kind == "break")
            self._add(piece.text)

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def finish(self) -> Marked:
        """Returns the marked text. Every element must have been closed."""
        text = "".join(self._pieces)
        spellings = {text[at]: list[str | None]() for at in self._entities}
        for at, sign in enumerate(text) if spellings else ():
            if sign in spellings:
                spellings[sign].append(self._entities.get(at))
        return Marked(text, (*self._open[0][2],), self.codes, (*self._breaks,), spellings)


def parse_markup(line: str, more: MoreAccelerators = ("(?!)", bool)) -> Marked:
    """Finds the HTML or XML tags, entities, escaped breaks and accelerator in a string.

    Invariant: `written` gives the string back, except that an entity for a space is a space.
    """
    if not _MAY_HOLD_MARKUP.search(line):
        return Marked(line)
    found, built, done = (
        compiled(f"{_MARKUP}|(?P<more>{more[0]})").finditer(line),
        MarkupBuilder(),
        0,
    )
    matches = [match for match in found if not match["more"] or more[1](match)]
    paired = paired_tags([("" if _is_breaking_tag(m) else m["tag"], m["name"]) for m in matches])
    kinds = Counter(map(_kind, matches))
    for number, match in enumerate(matches):
        built.text(line[done : match.start()])
        kind, code, done = _kind(match), match[0], match.end()
        character = html.unescape(code) if kind == "entity" else code
        if kind == "line_break" or character in ("\n", "\r"):
            built.line_break(code, is_hard=kind == "line_break" and code not in _SOFT_BREAKS)
        elif _is_breaking_tag(match):
            built.line_break(code, is_hard=match["name"].lower() != "br")
        elif number in paired:
            built.paired(code)
        elif (kind == "accelerator" and kinds[kind] == 1) or _takes_no_room(match):
            built.tag(code)
        elif kind == "comment" or _STAND_IN.search(character):
            built.word(code, is_ordered=kind != "comment" and is_unnumbered(code))
        elif kind == "entity" and len(character) == 1:
            built.entity(code, character)
        elif kinds["entity"] and _NEEDS_ESCAPING.search(code):
            built.word(code)  # As text, its characters would be written as entities.
        else:
            built.text(code)
    built.text(line[done:])
    return built.finish()


def without_stand_ins(text: str) -> str:
    return _STAND_IN.sub(" ", text)


def unescaped(text: str) -> str:
    """`html.unescape`, which by itself fails on a number with more digits than `int` reads."""
    return html.unescape(_LONG_NUMBER.sub(r"&#\1", text))


def _kind(match: regex.Match[str]) -> str:
    return next((kind for kind in _KINDS if match[kind]), "accelerator")


def _is_breaking_tag(match: regex.Match[str]) -> bool:
    return bool(match["tag"] and _BREAKING_TAG.fullmatch(match["name"]))


def _takes_no_room(match: regex.Match[str]) -> bool:
    """Whether a comment or an unpaired tag is formatting. Between spaces it stands for a word."""
    line, (start, end) = match.string, match.span()
    if line[start - 1 : start].isspace() and line[end : end + 1] == " ":
        return False
    if match["tag"]:
        return match[0].endswith("/>") or bool(_INLINE_TAG.fullmatch(match["name"]))
    return bool(match["comment"])


def paired_tags(tags: Sequence[tuple[str, str | None]]) -> set[int]:
    """Takes each code with its name, and returns the places of the tags that pair up and nest."""
    paired, names, places = set[int](), list[str](), list[int]()
    for place, (code, name) in enumerate(tags):
        if not (code and name) or code.endswith("/>"):
            continue
        if not code.startswith("</"):
            names.append(name.lower())
            places.append(place)
        elif name.lower() in names[-MAX_DEPTH:]:
            while names.pop() != name.lower():  # The tags opened since then stay unpaired.
                places.pop()
            paired |= {places.pop(), place}
    return paired
