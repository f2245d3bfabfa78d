"""Markdown: CommonMark with its common extensions and front matter, parsed by markdown-it-py.

Only the text of paragraphs, headings and cells is replaced. A wrapped paragraph becomes one line.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial
from itertools import accumulate, pairwise
from typing import Any
from unicodedata import normalize

from markdown_it.token import Token

from chiasm.formats.documents import html, markdown_inline
from chiasm.formats.documents.document import Document, Source, Unit
from chiasm.formats.documents.html_pieces import piece_of
from chiasm.formats.documents.keys import yaml
from chiasm.formats.documents.keys.tree import Malformed, Node
from chiasm.formats.documents.markdown_extensions import as_commonmark
from chiasm.formats.documents.paths import linked_ids
from chiasm.formats.documents.template import Template
from chiasm.text.markup import Marked

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w#\"])(?P<keys>.*?\n)(\1|\.\.\.)[ \t]*(\n|$)", re.DOTALL
)
# Other values, such as a layout or a date, are for the site's generator.
_PROSE_KEYS = "title", "subtitle", "description", "summary", "excerpt"
_TOML_VALUE = re.compile(
    rf"""(?im)^(?P<key>(?:{"|".join(_PROSE_KEYS)})[ \t]*+=[ \t]*+)"""
    r"""(?P<value>"[^"\\\n]*+"|'[^'\n]*+')(?!["'])"""
)
_TAG = re.compile(r"""<(/?)([\w-]++)(?:=\s*+(?:"[^"<]*+"|'[^'<]*+')|[^<>])*+>""")


def read(source: Source) -> Document:
    template = Template(source, source.text())
    front = _FRONT_MATTER.match(template.text)
    head = front[0] if front else ""
    body = _Body(template, template.text[len(head) :], head.count("\n") + 1, source.linked)
    if front and front[1] == "+++":
        head = _TOML_VALUE.sub(partial(_toml_value, template), head)
    elif front:
        keys = "".join(_yaml_pieces(template, front["keys"]))
        head = head[: front.start("keys")] + keys + head[front.end("keys") :]
    return template.document(head + "".join(body.pieces()))


def _toml_value(template: Template, found: re.Match[str]) -> str:
    unit = Unit(Marked(found["value"][1:-1]), found.string.count("\n", 0, found.start()) + 1)
    return found["key"] + template.slot(unit, found["value"], _toml_string)


def _toml_string(target: Marked) -> str:
    return json.dumps(target.text, ensure_ascii=False)


def _yaml_pieces(template: Template, text: str) -> Iterator[str]:
    """A generator may accept front matter that YAML does not, which then stays as it is."""
    done, nodes = 0, list[Node]()
    with suppress(Malformed):
        nodes = yaml.parse(text).children or []
    for node in nodes:
        if node.text and node.key.lower() in _PROSE_KEYS:
            unit = Unit(Marked(node.text), text.count("\n", 0, node.at) + 2)
            write = partial(lambda write, target: write(target.text), node.write)
            yield text[done : node.value[0]] + template.slot(unit, text[slice(*node.value)], write)
            done = node.value[1]
    yield text[done:]


def _element_ends(text: str) -> Iterator[tuple[int, int]]:
    """The start and the end of each HTML element that has an end tag."""
    starts = defaultdict[str, list[int]](list)
    for tag in _TAG.finditer(text):
        if not tag[1]:
            starts[tag[2].lower()].append(tag.start())
        elif own := starts[tag[2].lower()]:
            yield own.pop(), tag.end()


class _Body:
    def __init__(self, template: Template, text: str, first_line: int, linked: Set[str]) -> None:
        self._template, self._text, self._first_line = template, text, first_line
        lines = re.findall(r"[^\r\n]*[\r\n]?", text)
        self._line_starts = [0, *accumulate(map(len, lines))]
        self._plain, self._markers = zip(*map(as_commonmark, lines), strict=True)
        self._parser, self._references = markdown_inline.new_parser(), dict[str, Any]()
        self._ends = dict(_element_ends(text))
        # The end of each open element that has a translate attribute, and whether that says no.
        self._modes = [(len(text), False)]
        self._linked, self._slugs = linked_ids(text, with_path=False) | linked, Counter[str]()

    def pieces(self) -> Iterator[str]:
        """The text, with slots for its units."""
        done, tokens = 0, self._parser.parse("".join(self._plain), self._references)
        for parent, token in pairwise([Token("", "", 0), *tokens]):
            if token.type not in ("inline", "html_block") or not token.map:
                continue
            is_cell = parent.type in ("th_open", "td_open")
            content = token.content.replace("|", r"\|") if is_cell else token.content
            first, last = (self._line_starts[number] for number in token.map)
            marker = self._markers[token.map[0]]
            if not (span := self._find(content, max(done, first + marker), last)):
                continue
            raw, line = self._text[span], self._first_line + token.map[0]
            indent = "" if is_cell else re.sub(r"[^>\t]", " ", self._text[first : span.start])
            yield self._text[done : span.start]
            done = span.stop
            if token.type == "html_block":
                for own, is_no in self._stretches(span):
                    slotted = self._protected if is_no else self._html
                    # A quotation's marks are not HTML.
                    yield own if ">" in indent and "\n" in raw else slotted(own, line)
                    line += own.count("\n")
                self._modes += self._opened_in(span)
            elif next(self._stretches(span))[1]:
                yield self._protected(raw, line)
            else:
                yield self._anchor(token) if parent.type == "heading_open" and not marker else ""
                yield self._slot(token, parent, raw, line, indent)
        yield self._text[done:]

    def _html(self, raw: str, line: int) -> str:
        """Some blocks are HTML only while their first tag stands alone on its line."""
        first, newline, rest = raw.partition("\n")
        if not newline or not re.fullmatch(r"<[^<>]*>\s*", first) or piece_of(first).is_protected:
            return html.with_slots(self._template, raw, line)
        slotted = partial(html.with_slots, self._template)
        return slotted(first, line) + newline + slotted(rest, line + 1)

    def _opened_in(self, block: slice) -> Iterator[tuple[int, bool]]:
        for tag in _TAG.finditer(self._text, block.start, block.stop):
            translates = piece_of(tag[0]).translates if "translate" in tag[0].lower() else None
            if translates is not None:
                yield self._ends.get(tag.start(), 0), not translates

    def _stretches(self, block: slice) -> Iterator[tuple[str, bool]]:
        """Cuts the block where an earlier block's element ends. Says if each part is protected."""
        at = block.start
        while at < block.stop:
            while self._modes[-1][0] <= at:
                self._modes.pop()
            end, is_no = self._modes[-1]
            yield self._text[at : min(end, block.stop)], is_no
            at = end

    def _protected(self, raw: str, line: int) -> str:
        """Only the elements that have translate="yes" get slots."""
        tag = "<x-x translate=no>"
        return html.with_slots(self._template, tag + raw, line).removeprefix(tag)

    def _anchor(self, heading: Token) -> str:
        """Keeps the id that GitHub and its like make of a heading's words, if a link uses it."""
        words = (
            own.content for own in heading.children or () if own.type.startswith(("text", "code"))
        )
        slug = re.sub(r"[^\w\- ]", "", "".join(words).strip().lower()).replace(" ", "-")
        self._slugs[slug] += 1
        number = self._slugs[slug] - 1
        in_ascii = normalize("NFKD", slug).encode("ascii", "ignore").decode()  # As MkDocs has it
        ids = {
            f"{own}{sign}{number}" if number else own
            for own in (slug, re.sub("-+", "-", slug), re.sub("-+", "-", in_ascii))
            for sign in "-_"
        }
        has_id = re.search(r"\{:? ?#", heading.content)
        return "".join(f'<a id="{own}"></a>' for own in sorted(ids & self._linked) if not has_id)

    def _find(self, content: str, start: int, end: int) -> slice | None:
        """Locates a block, whose lines the parser gives without list and quotation markers."""
        starts = []
        for line in filter(None, (line.strip() for line in content.split("\n"))):
            if (found := self._text.find(line, start, end)) < 0:
                return None
            starts.append(found)
            start = found + len(line)
        return slice(starts[0], start) if starts else None

    def _slot(self, inline: Token, parent: Token, raw: str, line: int, indent: str) -> str:
        codes: dict[str, str] = {}

        def image(token: Token) -> str:
            alt = Unit(markdown_inline.marked(token.children or [], indent, image), line)
            slot = self._template.slot(alt, token.content, markdown_inline.escaped)
            codes[token.meta["raw"]] = code = f"![{slot}{token.meta['ending']}"
            return code

        for token in inline.children or ():
            if token.type == "protected" and (old := token.meta["raw"]).startswith("<"):
                codes[old] = token.meta["raw"] = self._protected(old, line)
        unit = Unit(markdown_inline.marked(inline.children or [], indent, image), line)
        # A block with no words of its own stays as it is, but for the slots in its codes.
        for old, new in codes.items():
            raw = raw.replace(old, new)
        return self._template.slot(unit, raw, partial(self._written, parent=parent))

    def _written(self, target: Marked, parent: Token) -> str:
        is_cell = parent.type in ("th_open", "td_open")
        is_block = not (is_cell or parent.markup.startswith("#"))
        text = markdown_inline.written(target, self._parser, self._references, is_block)
        return text.replace("|", r"\|") if is_cell else text
