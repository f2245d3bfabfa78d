"""Reads the inline text of a Markdown paragraph, heading or cell as markup, and writes it back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from chiasm.formats.documents.html_pieces import PROTECTED, piece_of
from chiasm.formats.documents.markdown_extensions import SHORTCODE
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags

InlineRule = Callable[[StateInline, bool], bool]

# The parser's own rules do not know these common extensions, or would look inside them.
_KEPT = re.compile(
    # A marker needs its place in the line: a task's box, an alert, an id.
    r"(?P<marker>\A\[[ xX]\] +|(?:\A|\n *)\[!\w+\].*\n? *|(?<![)`\]])\{(?:[#.:]| [#.])[^{}\n]*\}\Z)"
    r"|(?P<footnote>\[\^[^\s\[\]]+\](?!\())"
    rf"|(?P<protected>\$\$[^$]+\$\$|\$(?!\s)[^$\n`]+(?<!\s)\$(?!\w)|{SHORTCODE}"
    # An icon, MkDocs's keys, and a wiki's link.
    r"|(?<![\w:]):[a-z0-9+][\w+-]*+:(?!\w)|\+\+[\w\"+-]{1,60}\+\+|\[\[[^\[\]\n]++\]\](?![(\[])"
    rf"|<(?=(?:{'|'.join(sorted(PROTECTED))})[\s>]|[^<>]*(?i:translate))"
    r"(?P<name>\w+)(?s:.{0,2000}?)</(?i:(?P=name))>)"
)
# Struck, marked, raised and inserted text, and a link whose address is a shortcode.
_ENCLOSING = re.compile(
    r"(?<![~=^])(?P<start>~|==|\^\^?)(?![\s~=^])(?P<text>[^~=^`\[\]<*\n]{1,300}+)(?<!\s)(?P=start)(?![~=^])"
    rf"|\[(?P<label>[^\[\]]*+)\]\({SHORTCODE}[^()\n]*+\)"
)
# A list of attributes belongs to the link or code straight before it.
_ATTRIBUTES = re.compile(r"\{:? ?(?:[#.]|[\w-]++=)[^{}\n]*+\}")
_TAG_NAME = re.compile(r"</?([A-Za-z][\w-]*)")
_ALWAYS_SYNTAX = re.compile(r"\\(?!\w)|&(?=#?\w+;)")
# An underscore within a word is text. An exclamation mark before a link would make it an image.
_MAYBE_SYNTAX = re.compile(r"[\\`*\[\]<&~^]|=(?==)|(?<![^\W_])_|_(?![^\W_])|!\Z")
_BEFORE_BLOCK_MARK = re.compile(
    r"^ *(?:\d{1,9}(?=[.)](?: |$))|(?=(?:[-+*]|#{1,6})(?: |$)|>|[-=*_ ]+$|~~~|```|\[[^\]]*\]:))"
)
_AS_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}


def new_parser() -> MarkdownIt:
    """Makes a parser whose tokens keep their source text in `meta`, if they would lose it."""
    # With the usual limit on nesting, the parser would skip all that follows a list ten deep.
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    # Other renderers make a link of any address, so `javascript:` must count as one here.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.disable("text_join")  # An escape or an entity then keeps its spelling.
    parser.add_render_rule("text_special", type(parser.renderer).text)  # type: ignore[attr-defined]
    rules = parser.inline.ruler
    rules.before("newline", "kept", _kept)
    rules.before("newline", "enclosing", _enclosing)
    rules.at("backticks", _recording(rules_inline.backtick))
    rules.at("autolink", _recording(rules_inline.autolink))
    rules.at("link", _recording(rules_inline.link))
    rules.at("image", _recording(rules_inline.image))
    return parser


def _kept(state: StateInline, silent: bool) -> bool:
    # A silent call looks for the end of a link's text, and would take a bracket for a nested link.
    if silent or not (found := _KEPT.match(state.src, state.pos, state.posMax)):
        return False
    if found["name"] and not piece_of(found[0]).is_protected:
        return False
    kind = next(kind for kind in ("marker", "footnote", "protected") if found[kind])
    state.push(kind, "", 0).meta["raw"] = found[0]
    state.pos = found.end()
    return True


def _enclosing(state: StateInline, silent: bool) -> bool:
    if silent or not (found := _ENCLOSING.match(state.src, state.pos, state.posMax)):
        return False
    (start, end), limit = found.span("text" if found["start"] else "label"), state.posMax
    state.push("enclosing_open", "", 1).markup = state.src[state.pos : start]
    state.pos, state.posMax = start, end
    state.md.inline.tokenize(state)
    state.push("enclosing_close", "", -1).markup = state.src[end : found.end()]
    state.pos, state.posMax = found.end(), limit
    return True


def _recording(rule: InlineRule) -> InlineRule:
    """Wraps a rule so that it stores its source text in its last token: tokens have no offsets."""

    def recording(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            meta = state.tokens[-1].meta
            attributes = _ATTRIBUTES.match(state.src, state.pos, state.posMax)
            more = attributes[0] if attributes else ""
            if rule in (rules_inline.link, rules_inline.image):
                meta["ending"] = _link_ending(state, state.src.index("[", start)) + more
            state.pos += len(more)
            meta["raw"] = state.src[start : state.pos]
        return True

    return recording


def _link_ending(state: StateInline, opening: int) -> str:
    """A link from its `]` on. A shortcut reference gets a label, since its text will change."""
    closing = state.md.helpers.parseLinkLabel(state, opening)
    target = state.src[closing + 1 : state.pos]
    if target in ("", "[]"):
        target = state.src[opening : closing + 1]
    return "]" + target.replace("\n", " ")


def marked(tokens: Sequence[Token], indent: str, image: Callable[[Token], str]) -> Marked:
    """`indent` starts each further line of the block, and `image` gives an image's code."""
    built, tokens = MarkupBuilder(), list(_with_autolinks_protected(tokens))
    tags = list(map(_as_tag, tokens))
    paired = paired_tags(tags)  # Emphasis and links nest, but HTML tags may cross them.
    for number, (token, (tag, name)) in enumerate(zip(tokens, tags, strict=True)):
        raw = token.meta.get("raw", "").replace("\n", f"\n{indent}")
        if token.type == "text":
            built.text(token.content)
        elif token.type == "softbreak":
            built.text(" ")
        elif token.type == "text_special" and token.content in "\r\n":
            built.line_break(token.markup)
        elif token.type == "text_special":
            built.entity(token.markup, token.content)
        elif token.type == "hardbreak" or name == "br":
            built.line_break(token.content or f"  \n{indent}")
        elif token.type == "marker":
            built.line_break(raw, is_hard=True)
        elif token.type == "footnote":
            built.tag(raw)
        elif token.type in ("code_inline", "protected"):
            built.word(raw)
        elif token.type == "image":
            built.word(image(token))
        elif number in paired:
            (built.close if tag.startswith("</") else built.open)(_code(token))
        else:
            built.tag(_code(token))
    return built.finish()


def _with_autolinks_protected(tokens: Sequence[Token]) -> Iterator[Token]:
    """An autolink is three tokens: its start, its address and its end."""
    rest = iter(tokens)
    for token in rest:
        if token.markup == "autolink":
            _, end = next(rest), next(rest)
            yield Token("protected", "", 0, meta=end.meta)
        else:
            yield token


def _as_tag(token: Token) -> tuple[str, str | None]:
    if token.nesting:
        return "<x>" if token.nesting > 0 else "</x>", token.type.rpartition("_")[
            0
        ] + " in Markdown"
    found = _TAG_NAME.match(token.content) if token.type == "html_inline" else None
    return token.content, found[1] if found else None


def _code(token: Token) -> str:
    if token.tag == "a":
        return str(token.meta.get("ending", "["))
    return token.markup or token.content.replace("\n", " ")


def written(target: Marked, parser: MarkdownIt, references: dict[str, Any], is_block: bool) -> str:
    """Writes Markdown with the fewest escapes that still renders as the safest spelling does.

    The safest escapes all that may be syntax, and has HTML for emphasis, which Markdown cannot put
    everywhere. With `is_block`, the text starts a line, where it could start a list or the like.
    """
    spell = partial(_spelled, target, is_block=is_block)
    safest = spell(_MAYBE_SYNTAX, _AS_HTML)
    rendered = partial(parser.renderInline, env=references)
    for text in spell(_ALWAYS_SYNTAX, {}), spell(_MAYBE_SYNTAX, {}):
        if text == safest or rendered(text) == rendered(safest):
            return text
    return safest


def escaped(target: Marked) -> str:
    """The spelling of an image's description, which may lie in a table."""
    return _spelled(target, _MAYBE_SYNTAX, {}, is_block=False).replace("|", r"\|")


def _spelled(
    target: Marked, syntax: re.Pattern[str], html_names: Mapping[str, str], is_block: bool
) -> str:
    pieces, starts_line, follows_code = [], is_block, False
    for kind, piece, _, _ in target.pieces():
        if kind == "text":
            text = syntax.sub(r"\\\g<0>", piece)
            pieces.append(
                _BEFORE_BLOCK_MARK.sub(r"\g<0>\\", text, 1)
                if starts_line and text.strip()
                else text
            )
        elif piece in html_names and kind in ("open", "close"):
            pieces.append(f"<{html_names[piece]}>" if kind == "open" else f"</{html_names[piece]}>")
        elif follows_code and piece.startswith("`"):
            pieces.append(f" {piece}")  # Two code spans that touch would be read as one.
        else:
            pieces.append(piece)
        starts_line = piece.rstrip(" \t>").endswith("\n")
        follows_code = kind == "object" and piece.endswith("`")
    return "".join(pieces)
