"""Markdown: CommonMark with tables, struck text and front matter, parsed by markdown-it-py.

Only the text of paragraphs, headings and cells is replaced. A wrapped paragraph becomes one line.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from chiasm.formats.documents import html
from chiasm.formats.documents.document import Document, Source, Template, Unit
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags

Rule = Callable[[StateInline, bool], bool]

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w#\"]).*?\n(\1|\.\.\.)[ \t]*(\n|$)", re.DOTALL
)
# Other values, such as a layout or a date, are for the site's generator.
_PROSE_VALUE = re.compile(
    r"""(?im)^((?:(?:sub)?title|description|summary|excerpt)[ \t]*[:=][ \t]*)"""
    r"""("[^"\\\n]*"|'[^'\n]*'|\w[^#\n]*?)(?=[ \t]*$(?!\n[ \t]+\S))"""
)
_TAG_NAME = re.compile(r"</?([A-Za-z][\w-]*)")
_SYNTAX = re.compile(r"[\\`*_\[\]<&~]")
_STARTS_BLOCK = re.compile(r"^(\d*)([-+#>=]|(?<=\d)[.)](?= ))")
_AS_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}


def read(source: Source) -> Document:
    template = Template(source)
    front = _FRONT_MATTER.match(template.text)
    head, body = (front[0], template.text[front.end() :]) if front else ("", template.text)
    first_line = head.count("\n") + 1
    head = _PROSE_VALUE.sub(partial(_front_matter, template), head)
    return template.document(head + "".join(_Body(template, body, first_line).pieces()))


def _front_matter(template: Template, found: re.Match[str]) -> str:
    def write(target: Marked) -> str:
        is_plain = not quoted and re.fullmatch(r"\w[^:#]*", target.text)
        return target.text if is_plain else json.dumps(target.text, ensure_ascii=False)

    quoted, line = found[2][0] in "\"'", found.string.count("\n", 0, found.start()) + 1
    unit = Unit(Marked(found[2][1:-1] if quoted else found[2]), line)
    return found[1] + template.slot(unit, found[2], write)


class _Body:
    def __init__(self, template: Template, text: str, first_line: int) -> None:
        self._template, self._text, self._first_line = template, text, first_line
        self._parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self._parser.disable("text_join")  # An escape or an entity then keeps its spelling.
        for name, rule in (
            ("backticks", "backtick"),
            *((n, n) for n in ("link", "image", "autolink")),
        ):
            self._parser.inline.ruler.at(name, _recording(getattr(rules_inline, rule)))
        self._references: dict[str, object] = {}

    def pieces(self) -> Iterator[str]:
        text, done, is_in_table = self._text, 0, False
        starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*[\r\n]?", text)))]
        for token in self._parser.parse(text, self._references):
            is_in_table ^= token.tag == "table"
            if not (token.map and token.content.strip() and token.type in ("inline", "html_block")):
                continue
            content = token.content.replace("|", r"\|") if is_in_table else token.content
            # The parser gives a block's lines, without the marks of its lists and quotations.
            lines = (re.escape(line.strip()) for line in content.strip().split("\n"))
            pattern = re.compile(r"[ \t]*[\r\n][ \t>]*?".join(lines))
            if not (
                found := pattern.search(text, max(done, starts[token.map[0]]), starts[token.map[1]])
            ):
                continue
            yield text[done : found.start()]
            line, done = self._first_line + token.map[0], found.end()
            if token.type == "inline":
                indent = re.sub(r"[^>\t]", " ", text[starts[token.map[0]] : found.start()])
                unit = Unit(self._marked(token.children or [], line, indent), line)
                write = partial(self._written, source=token, is_in_table=is_in_table)
                yield self._template.slot(unit, found[0], write)
            else:
                yield found[0] if token.level else html.with_slots(self._template, found[0], line)
        yield text[done:]

    def _marked(self, tokens: Sequence[Token], line: int, indent: str) -> Marked:
        built, tokens = MarkupBuilder(), list(_without_spared(tokens))
        names = (_TAG_NAME.match(t.content) if t.type == "html_inline" else None for t in tokens)
        tags = [(t.content, name and name[1]) for t, name in zip(tokens, names, strict=True)]
        # Emphasis and links nest, but HTML tags may cross them.
        paired = paired_tags(
            [_as_tag(token) or tag for token, tag in zip(tokens, tags, strict=True)]
        )
        for number, token in enumerate(tokens):
            if token.type in ("text", "softbreak"):
                built.text(token.content or " " * (token.type == "softbreak"))
            elif token.type == "text_special":
                built.entity(token.markup, token.content)
            elif token.type == "hardbreak" or tags[number][1] == "br":
                built.line_break(token.content or f"  \n{indent}")
            elif token.type in ("code_inline", "spared"):
                built.word(token.meta["raw"].replace("\n", " "))
            elif token.type == "image":
                alt = Unit(self._marked(token.children or [], line, indent), line)
                slot = self._template.slot(alt, token.content, _escaped)
                built.word(f"![{slot}{token.meta['target']}")
            elif number not in paired:
                built.tag(_code(token))
            elif token.nesting > 0 or (not token.nesting and token.content[1] != "/"):
                built.open(_code(token))
            else:
                built.close(_code(token))
        return built.finish()

    def _written(self, target: Marked, source: Token, is_in_table: bool) -> str:
        """The plainest spelling that the parser reads as the same elements."""
        wanted = _structure(source.children or [])
        for text in target.written(), _escaped(target), _escaped(target, _AS_HTML):
            [inline] = self._parser.parseInline(re.sub(r"\0\d+\0", "", text), self._references)
            if _structure(inline.children or []) == wanted:
                break
        if not _STARTS_BLOCK.match(source.content):
            text = _STARTS_BLOCK.sub(r"\1\\\2", text)
        return re.sub(r"(?<!\\)\|", r"\\|", text) if is_in_table else text


def _recording(rule: Rule) -> Rule:
    """Has the rule leave its source text in its last token, since tokens have no offsets."""

    def recording(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            meta = state.tokens[-1].meta
            meta["raw"] = state.src[start : state.pos]
            if rule in (rules_inline.link, rules_inline.image):
                opening = state.src.index("[", start)
                closing = state.md.helpers.parseLinkLabel(state, opening)
                # A reference named by its text needs that name once the text is translated.
                target = state.src[closing + 1 : state.pos].replace("\n", " ")
                meta["target"] = "]" + (
                    state.src[opening : closing + 1] if target in ("", "[]") else target
                )
        return True

    return recording


def _without_spared(tokens: Sequence[Token]) -> Iterator[Token]:
    """Makes one token of an autolink, and of an element such as <kbd> that holds plain text."""
    at = 0
    while at < len(tokens):
        first, *rest = tokens[at : at + 3]
        name = _TAG_NAME.match(first.content) if first.type == "html_inline" else None
        is_spared = name and (name[1] in html.SPARED or 'translate="no"' in first.content)
        if first.markup == "autolink":
            first, at = Token("spared", "", 0, meta=rest[1].meta), at + 2
        elif name and is_spared and rest[1:] and rest[1].content == f"</{name[1]}>":
            raw = first.content + rest[0].content + rest[1].content
            first, at = Token("spared", "", 0, meta={"raw": raw}), at + 2
        yield first
        at += 1


def _as_tag(token: Token) -> tuple[str, str] | None:
    return ("<x>" if token.nesting > 0 else "</x>", f" {token.tag}") if token.nesting else None


def _code(token: Token) -> str:
    if token.tag == "a":
        return str(token.meta.get("target", "["))
    return token.markup or token.content.replace("\n", " ")


def _escaped(target: Marked, tags: dict[str, str] | None = None) -> str:
    """`tags` names the HTML for emphasis, which Markdown cannot put everywhere."""
    spellings = {"open": "<{}>", "close": "</{}>"}
    return "".join(
        _SYNTAX.sub(r"\\\g<0>", piece)
        if kind == "text"
        else spellings[kind].format(tags[piece])
        if tags and piece in tags and kind in spellings
        else piece
        for kind, piece in target.events()
    )


def _structure(tokens: Sequence[Token]) -> Counter[str]:
    return Counter(t.type for t in tokens if t.type not in ("text", "text_special", "softbreak"))
