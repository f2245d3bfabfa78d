"""YAML, as Rails has it. Only events are read, so no object is built and no alias is expanded."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import yaml

from chiasm.formats.documents.keys.tree import MAX_DEPTH, Malformed, Node, lead, root_of

_COMMENT = re.compile(r"(?<!\S)#.*+")
_TRAILING = re.compile(r"(?:[ \t]++#.*+)?")
_ANCHOR = re.compile(r"(?:&\S++\s++)?")
# Ruby's reader also has symbols, and takes these words in any case.
_NOT_TEXT = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|:\S+")
_PLAIN = re.compile(r"[^\W\d_](?:[^:#]|:(?=\S)|(?<=\S)#)*+(?<! )")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-\w{2,3}|[-_][A-Z]\w{1,3}){0,3}")
_RESOLVER: Any = yaml.resolver.Resolver()


def parse(text: str) -> Node:
    try:
        tops = _Parser(text).documents()
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else 0
        raise Malformed(offset, f"this is not YAML: {error.problem}. Correct it.") from None
    except yaml.reader.ReaderError as error:
        offset = len(text.encode()[: error.position].decode(errors="ignore"))
        raise Malformed(offset, f"this is not YAML: {error.reason}. Correct it.") from None
    if not (tops := [top for top in tops if top.text != ""]):
        return root_of(text, [])
    if tops[1:] or tops[0].children is None:
        raise Malformed(tops[-1].value[0], "this is not one map of keys. Put all the keys in one.")
    root = tops[0]
    root.start, root.at, root.end = 0, 0, len(text)
    [only, *others] = root.children or [root]
    if not (others or only.text) and _LANGUAGE.fullmatch(only.key):
        place = text.index(only.key, only.at)
        place, size = (place - 1, len(only.key) + 2) if place > only.at else (place, len(only.key))
        root.language = Node(only.key, 0, 0, 0, (place, place + size), only.key, _quoted)
    return root


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._anchors, self._done = text, dict[str, frozenset[str]](), 0
        self._events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)

    def documents(self) -> list[Node]:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        return [self._node(next(self._events), 0, False) for _ in starts]

    def _node(self, event: Any, depth: int, is_flow: bool) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        node = Node("", start, start, end, (start, end), syntaxes=("rails",))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Malformed(start, f"the alias *{event.anchor} has no anchor. Add one.")
            node.inherited = self._anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            self._fill_scalar(node, event, is_flow)
        elif depth == MAX_DEPTH:
            raise Malformed(start, f"this YAML nests over {MAX_DEPTH} deep. Flatten it.")
        else:
            self._anchors[event.anchor] = frozenset()
            self._fill_group(node, event, depth)
        node.has_anchor = bool(event.anchor) and not isinstance(event, yaml.AliasEvent)
        if node.has_anchor:
            self._anchors[event.anchor] = _keys(node)
        self._done = node.end = node.end if is_flow else _end_of(_TRAILING, self._text, node.end)
        return node

    def _fill_scalar(self, node: Node, event: Any, is_flow: bool) -> None:
        start = _end_of(_ANCHOR, self._text, node.at) if event.anchor and event.value else node.at
        raw = self._text[start : node.end].rstrip()
        node.value = start, start + len(raw)
        node.end = node.value[1]
        tag = _RESOLVER.resolve(yaml.ScalarNode, event.value, event.implicit)
        is_text = event.style or (tag.endswith(":str") and not event.value.startswith(":"))
        if not event.tag and (is_text or tag.endswith(":null")):
            node.text = event.value if is_text else ""
            node.write = partial(_written, raw=raw, source=event.value, is_flow=is_flow)

    def _fill_group(self, node: Node, event: Any, depth: int) -> None:
        node.children, node.separator = [], "," * bool(event.flow_style)
        node.is_list = isinstance(event, yaml.SequenceStartEvent)
        while not isinstance(first := next(self._events), yaml.CollectionEndEvent):
            after, child = self._done, self._node(first, depth + 1, event.flow_style)
            if node.is_list:
                child.key = str(len(node.children))
            else:
                at, child = child.at, self._node(next(self._events), depth + 1, event.flow_style)
                child.key, child.at = getattr(first, "value", ""), at
                child.start = lead(self._text, after, at, _COMMENT)
                if child.key == "<<":
                    node.inherited |= _keys(child)
            node.children.append(child)
        end: Any = first.end_mark
        node.end = end.index if event.flow_style else node.children[-1].end
        # A map in a list starts at its first key, so the comments above that are the item's.
        if node.children and self._text[node.children[0].at - 2 : node.children[0].at] == "- ":
            node.children[0].start = node.children[0].at
        if event.tag:
            node.children = None


def _keys(node: Node) -> frozenset[str]:
    """The keys that a merge of this map, or of this list of maps, fills."""
    filled = (own for own in node.children or () if not own.is_empty)
    return node.inherited.union(*(_keys(own) if node.is_list else [own.key] for own in filled))


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    assert found
    return found.end()


def _written(text: str, raw: str, source: str, is_flow: bool) -> str:
    """Keeps the scalar's style, if that can hold the text."""
    header, _, body = raw.partition("\n")
    lines, indent = text.rstrip("\n").split("\n"), re.match(" *", body.lstrip("\n"))
    if header[0] in "|>" and indent and not re.match(r"..?\d", header):
        is_simple = all(line.isprintable() and line == line.strip() for line in lines) and lines[0]
        has_same_end = len(text) - len(text.rstrip("\n")) == len(source) - len(source.rstrip("\n"))
        if is_simple and has_same_end and (header[0] == "|" or len(lines) == 1):
            return "\n".join([header, *(line and indent[0] + line for line in lines)])
    if header[0] == "'" and text.isprintable():
        return "'{}'".format(text.replace("'", "''"))
    return _quoted(text, header[0] == '"' or (is_flow and bool(re.search(r"[,\[\]{}?]", text))))


def _quoted(text: str, always: bool = False) -> str:
    if (
        not always
        and text.isprintable()
        and _PLAIN.fullmatch(text)
        and not _NOT_TEXT.fullmatch(text)
    ):
        return text
    return _UNPRINTABLE.sub(
        lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(text, ensure_ascii=False)
    )
