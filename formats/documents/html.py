"""HTML pages. A unit is a run of text and inline elements, or an attribute that is shown."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise

import regex
import webencodings

from chiasm.formats.documents.document import Document, Source, Unit, has_words
from chiasm.formats.documents.html_pieces import HtmlPiece, pieces_of, with_joined
from chiasm.formats.documents.template import Template
from chiasm.text.markup import ENTITY, Marked, MarkupBuilder, paired_tags, unescaped

# Inline elements lie within a sentence, as do text and comments. Any other element ends one.
_INLINE = {
    *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn"),
    *("em", "font", "i", "img", "input", "ins", "kbd", "mark", "math", "nobr", "q", "s", "samp"),
    *("small", "span", "strike", "strong", "sub", "sup", "svg", "time", "tt", "u", "var", "wbr"),
    *("button", "label", "meter", "output", "progress", "rp", "rt", "ruby"),
}
# In a row of these with no words between them, such as a menu, each is a unit.
_ITEMS = "a", "button", "label"
_SHOWN = {
    *("abbr", "alt", "aria-description", "aria-label", "aria-placeholder", "aria-roledescription"),
    *("aria-valuetext", "label", "placeholder", "title"),
}
_DESCRIPTION = re.compile(r"(?i)description|keywords|(og|twitter):(title|description|image:alt)")
_ATTRIBUTE = re.compile(
    r"""(?<=[\s"'])(?P<name>[^\s"'=<>/]++)(?P<equals>\s*+=\s*+)"""
    r"""(?:(?P<quote>["'])(?P<quoted>.*?)(?P=quote)|(?P<bare>[^\s>]++))""",
    re.DOTALL,
)
_START_TAG = re.compile(r"""(?:[^>"']|"[^"]*+"|'[^']*+')*+>""")
_CHARSET = re.compile(rb"""(?is)<!--.*?(?:-->|\Z)|<meta[^>]*charset\s*=\s*["']?\s*([\w.:-]+)""")
# A page that could declare itself in ASCII is not in these, so browsers read it in another.
_READ_AS = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "cp1252"}
_ENTITY = regex.compile(f"({ENTITY})")
# How often translate="no" and "yes" may alternate within one another.
_MOST_ALTERNATIONS = 20
_SPACE = " \t\n\r\f"

InlineRun = Sequence[HtmlPiece]


def read(source: Source) -> Document:
    """The page is written in the encoding that it was read in, which it may declare itself."""
    content = source.bytes()
    if label := next(filter(None, _CHARSET.findall(content[:1024])), b"").decode():
        known = webencodings.lookup(label)
        name = _READ_AS.get(known.name, known.codec_info.name) if known else label
        source = source.declaring(name, content)
    template = Template(source, source.text(content))
    pieces = list(pieces_of(template.text, first_line=1))
    if pieces and pieces[-1].kind == "unfinished":
        raise source.error(
            pieces[-1].line, "this tag or comment never ends. Add its quotation mark, > or -->."
        )
    pieces = [*_with_language(pieces, source.language)] if source.language else pieces
    return template.document(_joined(template, pieces), source.encoding)


def _with_language(pieces: Sequence[HtmlPiece], language: str) -> Iterator[HtmlPiece]:
    """Renames the page's language. An element in another, such as a quotation, keeps its own."""
    root = next(
        (
            _values(piece)
            for piece in pieces
            if piece.name in ("html", "body") and "lang" in _values(piece)
        ),
        {},
    )

    def renamed(found: re.Match[str]) -> str:
        is_own = found["name"].lower() in ("lang", "xml:lang") and _value(found) == root["lang"]
        return f'{found["name"]}="{language}"' if is_own else found[0]

    for piece in pieces:
        is_tag = root and piece.kind == "start" and "lang" in piece.raw.lower()
        yield replace(piece, raw=_ATTRIBUTE.sub(renamed, piece.raw)) if is_tag else piece


def _value(attribute: re.Match[str]) -> str:
    return attribute["bare"] or attribute["quoted"]


def _values(tag: HtmlPiece) -> dict[str, str]:
    return {found["name"].lower(): _value(found) for found in _ATTRIBUTE.finditer(tag.raw)}


def with_slots(template: Template, text: str, first_line: int = 1) -> str:
    """A fragment of a page, with slots for its units."""
    return _joined(template, pieces_of(text, first_line))


def _joined(template: Template, pieces: Iterable[HtmlPiece], depth: int = 0) -> str:
    pieces = (_with_wanted_slots(template, piece, depth) for piece in pieces)
    slotted = (_with_attribute_slots(template, piece) for piece in _with_option_values(pieces))
    written = list[str]()
    for is_inline, run in groupby(slotted, _is_inline):
        if is_inline:
            written += (_slot(template, unit) for unit in _units(list(run)))
        else:
            written += (piece.raw for piece in run)
    return "".join(written)


def _with_wanted_slots(template: Template, piece: HtmlPiece, depth: int) -> HtmlPiece:
    """A protected element stays one piece, with slots for its parts that have translate="yes"."""
    if depth == _MOST_ALTERNATIONS or not any(own.translates for own in piece.parts):
        return piece
    raws = (
        _joined(template, with_joined(own.parts or [own]), depth + 1) if own.translates else own.raw
        for own in with_joined(piece.parts, lambda own: bool(own.translates))
    )
    return replace(piece, raw="".join(raws))


def _is_inline(piece: HtmlPiece) -> bool:
    """A browser lays out a custom element, whose name has a hyphen, as it does a `span`."""
    return not piece.name or piece.name in _INLINE or "-" in piece.name


def _with_option_values(pieces: Iterable[HtmlPiece]) -> Iterator[HtmlPiece]:
    """An option with no value submits its text, which is about to change."""
    for piece, following in pairwise([*pieces, HtmlPiece("whole", 0)]):
        is_bare = piece.name == "option" and not re.search(r"(?i)\svalue\b", piece.raw)
        if (
            is_bare
            and piece.kind == "start"
            and following.kind == "text"
            and has_words(following.raw)
        ):
            value = re.sub(f"[{_SPACE}]+", " ", following.raw).strip(" ").replace('"', "&quot;")
            piece = replace(piece, raw=f'{piece.raw[:-1]} value="{value}">')
        yield piece


def _with_attribute_slots(template: Template, piece: HtmlPiece) -> HtmlPiece:
    # The title of a <link> names a style sheet.
    if piece.name in ("", "!", "link") or "=" not in piece.raw:
        return piece
    tag = _START_TAG.match(piece.raw) if piece.name == "textarea" else None
    if piece.is_protected and (not tag or piece.translates is False):
        return piece
    names, values = _SHOWN, _values(piece)
    if piece.name == "meta":
        is_shown = _DESCRIPTION.fullmatch(values.get("name") or values.get("property", ""))
        names = {"content"} if is_shown else set()
    # A submit button with a name sends its value to the server.
    kind = values.get("type", "").lower() if piece.name == "input" else ""
    if kind in ("button", "reset") or (kind == "submit" and "name" not in values):
        names = names | {"value"}
    start, slotted = tag[0] if tag else piece.raw, partial(_attribute, template, piece.line, names)
    return replace(piece, raw=_ATTRIBUTE.sub(slotted, start) + piece.raw[len(start) :])


def _attribute(template: Template, line: int, names: Set[str], found: re.Match[str]) -> str:
    if found["name"].lower() not in names or "<?" in found[0]:
        return found[0]
    quote, built = found["quote"] or '"', MarkupBuilder()
    _add_text(built, _value(found))

    def write(target: Marked) -> str:
        value = _escaped(target).replace(quote, html.escape(quote))
        return f"{found['name']}{found['equals']}{quote}{value}{quote}"

    return template.slot(Unit(built.finish(), line), found[0], write)


def _units(run: InlineRun) -> list[InlineRun]:
    items = [list[HtmlPiece]()]
    for piece, depth in zip(run, _depths(run), strict=True):
        if not depth and piece.kind == "text" and has_words(unescaped(piece.raw)):
            return [run]
        items[-1].append(piece)
        if not depth and (piece.name in _ITEMS or "-" in piece.name):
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
        return piece.name not in ("rt", "rp")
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
