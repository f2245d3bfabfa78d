"""Java's .properties, as `Properties.load` reads them. A string with `{0}` is a MessageFormat."""

import re
from functools import partial

from chiasm.formats.documents.keys.tree import Malformed, Node, joined_surrogates, lead, root_of
from chiasm.formats.messages.icu import CHOICE
from chiasm.text.directives import quoted

_GAP = r"(?:[ \t\f]|\\\n)*+"
_COMMENT = re.compile(r"(?<!\S)[#!].*+")
_LINE = re.compile(
    rf"[#!].*+|(?=\S)(?P<key>(?:[^\s=:\\]|\\\n[ \t\f]*+|\\.)*+){_GAP}(?P<sign>[=:]?){_GAP}"
    r"(?P<value>(?:[^\n\\]++|\\(?s:.)?)*+)"
)
_ESCAPE = re.compile(r"\\(?:\n[ \t\f]*+|u(.{0,4})|(?s:.)?)")
_SIGNS = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\f": r"\f", "\\": r"\\"}
_ESCAPED = {escape: sign for sign, escape in _SIGNS.items()}


def encoding_of(content: bytes) -> str:
    """A resource bundle that is not UTF-8 is Latin-1."""
    return "utf-8" if content.decode(errors="ignore").encode() == content else "latin-1"


def parse(text: str) -> Node:
    nodes = list[Node]()
    for line in (line for line in _LINE.finditer(text) if line["key"] is not None):
        start = lead(text, nodes[-1].end if nodes else 0, line.start(), _COMMENT)
        key, value = (_unescaped(line, group) for group in ("key", "value"))
        is_format = bool(re.search(r"\{\d", value))
        syntaxes = ("properties" if is_format else "app",)
        # Only a format has doubled apostrophes, so the model must not learn them. A choice's
        # parser reads them itself.
        own = value.replace("''", "'") if is_format and not CHOICE.search(value) else value
        write = partial(_written, is_format=is_format)
        nodes.append(Node(key, start, *line.span(), line.span("value"), own, write, syntaxes))
    root = root_of(text, nodes)
    root.in_ascii = _in_ascii
    return root


def _unescaped(line: re.Match[str], group: str) -> str:
    def sign(escape: re.Match[str]) -> str:
        if escape[1] is None:
            return "" if escape[0][1:2] == "\n" else _ESCAPED.get(escape[0], escape[0][1:])
        if not re.fullmatch("[0-9A-Fa-f]{4}", escape[1]):
            raise Malformed(line.start(group), r"\u needs four digits. For a backslash, write \\.")
        return chr(int(escape[1], 16))

    return joined_surrogates(_ESCAPE.sub(sign, line[group]))


def _written(text: str, is_format: bool) -> str:
    text = quoted(text, ["java"]) if is_format else text
    return re.sub("^[ =:]", r"\\\g<0>", text.translate(str.maketrans(_SIGNS)))


def _in_ascii(text: str) -> str:
    """Before Java 9, and in `Properties.load` still, a file's bytes are Latin-1."""
    return re.sub(
        "[^\0-\x7f]",
        lambda sign: "\\u" + sign[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"),
        text,
    )
