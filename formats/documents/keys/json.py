"""JSON as i18next, FormatJS, Flutter's ARB and WebExtensions have it. It may have comments."""

import json
import re
from functools import partial

from chiasm.formats.documents.keys.tree import MAX_DEPTH, Malformed, Node, joined_surrogates, lead
from chiasm.formats.messages.icu import CHOICE, without_quoting

_COMMENT = re.compile(r"//.*+|/\*(?s:.*?)\*/")
_GAP = re.compile(rf"(?:\s++|{_COMMENT.pattern})*+")
_INLINE_COMMENT = re.compile(r"[ \t]*+/\*.*?\*/")
_DECODER = json.JSONDecoder(parse_int=float)
# Where each entry is an object with one of these, its other fields are for translators and tools.
_MESSAGE_FIELDS = "message", "defaultMessage"
_OTHER_FIELDS = {"description", "placeholders", "example", "context", "meaning", "hash"}


def parse(text: str) -> Node:
    root = _value(text, "", 0, 0, _skipped(text, 0), 0)
    if (end := _skipped(text, root.end)) < len(text) or root.children is None:
        raise Malformed(end, "this is not one JSON object. Put all the keys in one.")
    root.end = len(text)
    for field in _MESSAGE_FIELDS:
        entries = [entry for entry in root.children if entry.key[:1] not in "@$"]
        for entry in entries if _are_messages(entries, field) else ():
            entry.is_whole = True
            for child in (child for child in entry.children or () if child.key != field):
                child.text, child.children, child.is_own = None, None, True
    if (locale := root.child("@@locale")) and text[locale.value[0]] == '"':
        root.language = Node("", 0, 0, 0, locale.value, json.loads(text[slice(*locale.value)]))
        root.language.write = lambda language: json.dumps(language.replace("-", "_"))
    return root


def _are_messages(entries: list[Node], field: str) -> bool:
    """A dialog's `title` and `message` are both text, so most entries must have no such field."""
    if not all(entry.child(field) for entry in entries):
        return False
    unknown = [{child.key for child in entry.children or ()} - _OTHER_FIELDS for entry in entries]
    return field != "message" or 2 * unknown.count({field}) >= len(entries)


def _value(text: str, key: str, start: int, at: int, offset: int, depth: int) -> Node:
    """The node whose value is at this offset."""
    if not text.startswith(("{", "["), offset):
        value, end = _scalar(text, offset)
        node = Node(key, start, at, end, (offset, end), syntaxes=("json",))
        if isinstance(value, str | None):
            node.text = joined_surrogates(value or "")
            node.write = partial(_written, source=node.text)
        return node
    if depth == MAX_DEPTH:
        raise Malformed(offset, f"this JSON nests over {MAX_DEPTH} deep. Flatten it.")
    is_list, children, after = text[offset] == "[", list[Node](), offset + 1
    while not text.startswith("}]"[is_list], own := _skipped(text, after)):
        name, place = str(len(children)), own
        if not is_list:
            found, place = _scalar(text, own)
            if not isinstance(found, str):
                raise Malformed(own, "a key must be a string. Put it in double quotation marks.")
            name, place = found, _skipped(text, _after(text, place, ":"))
        child = _value(text, name, lead(text, after, own, _COMMENT), own, place, depth + 1)
        if name.startswith("@") or name == "$schema":  # ARB's and slang's notes
            child.text, child.children, child.is_own = None, None, True
        if comment := _INLINE_COMMENT.match(text, child.end):
            child.end = comment.end()
        children.append(child)
        is_last = text.startswith("}]"[is_list], _skipped(text, child.end))
        after = child.end if is_last else _after(text, child.end, ",")
    group = Node(key, start, at, own + 1, (offset, own + 1), children=children, separator=",")
    group.is_list = is_list
    return group


def _scalar(text: str, offset: int) -> tuple[object, int]:
    try:
        if text.startswith(("{", "["), offset):
            raise json.JSONDecodeError("Expecting a key", text, offset)
        return _DECODER.raw_decode(text, offset)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" starting at").removesuffix(" at").lower()
        raise Malformed(error.pos, f"this is not JSON: {cause}. Correct it.") from None


def _skipped(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    assert gap
    return gap.end()


def _after(text: str, offset: int, sign: str) -> int:
    if not text.startswith(sign, place := _skipped(text, offset)):
        raise Malformed(offset, f"this is not JSON: {sign!r} or a bracket is missing. Add it.")
    return place + 1


def _written(text: str, source: str) -> str:
    """Some readers take a string for ICU's, in which an apostrophe may quote a brace."""
    safe = text if CHOICE.search(source) else without_quoting(text, source)
    return json.dumps(safe, ensure_ascii=False)
