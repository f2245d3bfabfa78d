"""Markdown: CommonMark with tables, struck text and front matter, parsed by markdown-it-py.

Only the text of paragraphs, headings and cells is replaced. A wrapped paragraph becomes one line.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from markdown_it.token import Token

from chiasm.formats.documents import html, markdown_inline
from chiasm.formats.documents.document import Document, Source, Unit
from chiasm.formats.documents.template import Template
from chiasm.text.markup import Marked

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w#\"]).*?\n(\1|\.\.\.)[ \t]*(\n|$)", re.DOTALL
)
# Other values, such as a layout or a date, are for the site's generator.
_PROSE_VALUE = re.compile(
    r"""(?im)^(?P<key>(?:(?:sub)?title|description|summary|excerpt)[ \t]*[:=][ \t]*+)"""
    r"""(?P<value>"[^"\\\n]*"|'[^'\n]*'|\w[^#\n]*?)(?=[ \t]*$(?!\n[ \t]+\S))"""
)


def read(source: Source) -> Document:
    template = Template(source, source.text())
    front = _FRONT_MATTER.match(template.text)
    head = front[0] if front else ""
    body = _Body(template, template.text[len(head) :], first_line=head.count("\n") + 1)
    head = _PROSE_VALUE.sub(partial(_front_matter, template), head)
    return template.document(head + "".join(body.pieces()))


def _front_matter(template: Template, found: re.Match[str]) -> str:
    value, line = found["value"], found.string.count("\n", 0, found.start()) + 1
    is_quoted = value[0] in "\"'"

    def write(target: Marked) -> str:
        """Quotes the value if need be. A JSON string is valid in YAML and TOML too."""
        is_plain = not is_quoted and re.fullmatch(r"\w[^:#]*", target.text)
        return target.text if is_plain else json.dumps(target.text, ensure_ascii=False)

    unit = Unit(Marked(value[1:-1] if is_quoted else value), line)
    return found["key"] + template.slot(unit, value, write)


class _Body:
    def __init__(self, template: Template, text: str, first_line: int) -> None:
        self._template, self._text, self._first_line = template, text, first_line
        self._line_starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*[\r\n]?", text)))]
        self._parser, self._references = markdown_inline.new_parser(), dict[str, Any]()

    def pieces(self) -> Iterator[str]:
        """The text, with slots for its units."""
        done, tokens = 0, self._parser.parse(self._text, self._references)
        for parent, token in pairwise([Token("", "", 0), *tokens]):
            if token.type not in ("inline", "html_block") or not token.map:
                continue
            is_cell = parent.type in ("th_open", "td_open")
            content = token.content.replace("|", r"\|") if is_cell else token.content
            first, last = (self._line_starts[number] for number in token.map)
            if not (span := self._find(content, max(done, first), last)):
                continue
            raw, line = self._text[span], self._first_line + token.map[0]
            indent = "" if is_cell else re.sub(r"[^>\t]", " ", self._text[first : span.start])
            yield self._text[done : span.start]
            if token.type == "inline":
                yield self._slot(token, parent, raw, line, indent)
            elif ">" in indent and "\n" in raw:  # A quotation's marks are not HTML.
                yield raw
            else:
                yield html.with_slots(self._template, raw, line)
            done = span.stop
        yield self._text[done:]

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
        images: dict[str, str] = {}

        def image(token: Token) -> str:
            alt = Unit(markdown_inline.marked(token.children or [], indent, image), line)
            slot = self._template.slot(alt, token.content, markdown_inline.escaped)
            images[token.meta["raw"]] = code = f"![{slot}{token.meta['ending']}"
            return code

        unit = Unit(markdown_inline.marked(inline.children or [], indent, image), line)
        # A block with no words of its own stays as it is, but for its images' descriptions.
        for old, new in images.items():
            raw = raw.replace(old, new)
        return self._template.slot(unit, raw, partial(self._written, parent=parent))

    def _written(self, target: Marked, parent: Token) -> str:
        is_cell = parent.type in ("th_open", "td_open")
        is_block = not (is_cell or parent.markup.startswith("#"))
        text = markdown_inline.written(target, self._parser, self._references, is_block)
        return text.replace("|", r"\|") if is_cell else text
