"""HTML pages. A unit is a run of text and inline elements, or the value of `alt` or `title`."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import regex

from chiasm.formats.documents.document import Document, Source, Unit, has_words
from chiasm.formats.documents.html_pieces import HtmlPiece, pieces_of
from chiasm.formats.documents.template import Template
from chiasm.text.markup import ENTITY, Marked, MarkupBuilder, paired_tags, unescaped

# Inline elements lie within a sentence, as do text and comments. Any other element ends one.
_INLINE = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn"),
    *("em", "font", "i", "img", "input", "ins", "kbd", "mark", "math", "nobr", "q", "s", "samp"),
    *("small", "span", "strike", "strong", "sub", "sup", "svg", "time", "tt", "u", "var", "wbr"),
}
_ATTRIBUTE = re.compile(
    r"""(?<=[\s"'])(?P<name>[^\s"'=<>/]++)(?P<equals>\s*+=\s*+)"""
    r"""(?:(?P<quote>["'])(?P<quoted>.*?)(?P=quote)|(?P<bare>[^\s>]++))""",
    re.DOTALL,
)
_CHARSET = re.compile(rb"""<meta[^>]*charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# Browsers read these declarations as other encodings.
_READ_AS = dict.fromkeys(["iso-8859-1", "latin1", "ascii", "us-ascii"], "cp1252")
_READ_AS |= dict.fromkeys(["utf-16", "unicode"], "utf-8")
_ENTITY = regex.compile(f"({ENTITY})")
_SPACE = " \t\n\r\f"

InlineRun = Sequence[HtmlPiece]


def read(source: Source) -> Document:
    """The page is written in the encoding that it was read in, which it may declare itself."""
    content = source.bytes()
    if declared := _CHARSET.search(content[:1024]):
        name = declared[1].decode().lower()
        source = source.declaring(_READ_AS.get(name, name), content)
    template = Template(source, source.text(content))
    pieces = list(pieces_of(template.text, first_line=1))
    if pieces and pieces[-1].kind == "unfinished":
        raise source.error(
            pieces[-1].line, "this tag or comment never ends. Add its quotation mark, > or -->."
        )
    return template.document(_joined(template, pieces), source.encoding)


def with_slots(template: Template, text: str, first_line: int = 1) -> str:
    """A fragment of a page, with slots for its units."""
    return _joined(template, pieces_of(text, first_line))


def _joined(template: Template, pieces: Iterable[HtmlPiece]) -> str:
    pieces = (_with_attribute_slots(template, piece) for piece in pieces)
    written = list[str]()
    for is_inline, run in groupby(pieces, lambda piece: not piece.name or piece.name in _INLINE):
        if is_inline:
            written += (_slot(template, unit) for unit in _units(list(run)))
        else:
            written += (piece.raw for piece in run)
    return "".join(written)


def _with_attribute_slots(template: Template, piece: HtmlPiece) -> HtmlPiece:
    # The title of a <link> names a style sheet.
    if piece.is_protected or piece.name in ("", "!", "link", "meta"):
        return piece
    return replace(piece, raw=_ATTRIBUTE.sub(partial(_attribute, template, piece.line), piece.raw))


def _attribute(template: Template, line: int, found: re.Match[str]) -> str:
    if found["name"].lower() not in ("alt", "title"):
        return found[0]
    quote, built = found["quote"] or '"', MarkupBuilder()
    _add_text(built, found["bare"] or found["quoted"])

    def write(target: Marked) -> str:
        value = _escaped(target).replace(quote, html.escape(quote))
        return f"{found['name']}{found['equals']}{quote}{value}{quote}"

    return template.slot(Unit(built.finish(), line), found[0], write)


def _units(run: InlineRun) -> list[InlineRun]:
    """Splits a row of links with no words between them, such as a menu, into a unit for each."""
    items = [list[HtmlPiece]()]
    for piece, depth in zip(run, _depths(run), strict=True):
        if not depth and piece.kind == "text" and has_words(unescaped(piece.raw)):
            return [run]
        items[-1].append(piece)
        if not depth and piece.name == "a":
            items.append([])
    return [item for item in items if item]


def _depths(run: InlineRun) -> Iterator[int]:
    """How many elements are open after each piece."""
    paired, depth = _paired(run), 0
    for number, piece in enumerate(run):
        if number in paired:
            depth += 1 if piece.kind == "start" else -1
        yield depth


def _paired(run: InlineRun) -> set[int]:
    return paired_tags([(p.raw, p.name if p.kind in ("start", "end") else None) for p in run])


def _slot(template: Template, run: InlineRun) -> str:
    """The white space round a unit is the page's layout, and stays outside the slot."""
    raw, trimmed = "".join(piece.raw for piece in run), list(run)
    before, _, after = raw.partition(content := raw.strip(_SPACE) or raw)
    trimmed[0] = replace(trimmed[0], raw=trimmed[0].raw.lstrip(_SPACE))
    trimmed[-1] = replace(trimmed[-1], raw=trimmed[-1].raw.rstrip(_SPACE))
    unit = Unit(_marked(trimmed), run[0].line + before.count("\n"))
    return before + template.slot(unit, content, _escaped) + after


def _marked(run: InlineRun) -> Marked:
    built, paired = MarkupBuilder(), _paired(run)
    for number, piece in enumerate(run):
        if piece.kind == "text":
            _add_text(built, piece.raw)
        elif number in paired:
            built.paired(piece.raw)
        elif piece.name == "br":
            built.line_break(piece.raw)
        elif _is_word(run, number):
            built.word(piece.raw)
        else:
            built.tag(piece.raw)
    return built.finish()


def _is_word(run: InlineRun, number: int) -> bool:
    """Protected text takes a word's place. An image or the like does so only between two words."""
    piece = run[number]
    if piece.is_protected and piece.name not in ("img", "input", "svg"):
        return True
    if not (piece.name and 0 < number < len(run) - 1):
        return False
    before, after = run[number - 1].raw, run[number + 1].raw
    return bool(before.strip()) and before[-1].isspace() and after[:1].isspace()


def _add_text(built: MarkupBuilder, raw: str) -> None:
    for number, piece in enumerate(_ENTITY.split(re.sub(f"[{_SPACE}]+", " ", raw))):
        if number % 2:
            built.entity(piece, unescaped(piece))
        else:
            built.text(unescaped(piece))


def _escaped(target: Marked) -> str:
    return target.written(partial(html.escape, quote=False))
