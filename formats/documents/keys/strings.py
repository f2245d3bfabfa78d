"""Apple's .strings: an old-style property list of `"key" = "value";`."""

import re

from chiasm.formats.documents.keys.tree import Malformed, Node, joined_surrogates, lead, root_of

_COMMENT = re.compile(r"//.*+|/\*(?s:.*?)\*/")
_GAP = rf"(?:\s++|{_COMMENT.pattern})*+"
_STRING = r'"(?:[^"\\]++|\\(?s:.))*+"|[\w$+/:.-]++'
_ENTRY = re.compile(
    rf"{_GAP}(?:(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;"
    r"(?:[ \t]*+(?://.*+|/\*.*?\*/(?=[ \t]*+$)))?)?",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\(?:[Uu]([0-9A-Fa-f]{4})|([0-7]{1,3})|((?s:.)))")
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "\\": r"\\"})


def parse(text: str) -> Node:
    nodes, after = list[Node](), 0
    while (entry := _ENTRY.match(text, after)) and entry["key"]:
        at, key = entry.start("key"), _unquoted(entry["key"])
        node = Node(
            key, lead(text, after, at, _COMMENT), at, after := entry.end(), syntaxes=("app",)
        )
        if entry["value"]:
            node.value, node.text, node.write = (
                entry.span("value"),
                _unquoted(entry["value"]),
                _quoted,
            )
        else:  # The key is its own value.
            node.value, node.text = (entry.end("key"),) * 2, key
            node.write = lambda text: f" = {_quoted(text)}"
        nodes.append(node)
    if entry and entry.end() < len(text):
        raise Malformed(
            entry.end(), 'this is not a whole entry, such as "a" = "b";. Look for a missing " or ;.'
        )
    return root_of(text, nodes)


def _unquoted(string: str) -> str:
    def sign(escape: re.Match[str]) -> str:
        code, octal, letter = escape.groups()
        return (
            _LETTERS.get(letter, letter) if letter else chr(int(code or octal, 16 if code else 8))
        )

    return joined_surrogates(_ESCAPE.sub(sign, string[1:-1])) if string[0] == '"' else string


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'
