"""XLIFF 1.2 and 2.x. A segment with no translation gets one, marked as a machine's."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from chiasm.base.files import name_of
from chiasm.formats.documents import xml
from chiasm.formats.documents.document import Document, Memory, Pair, Source, Target, Targets, Unit
from chiasm.formats.documents.xml import Node, name_of_node
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags, parse_markup

_CONTAINERS, _STARTS, _ENDS = (
    ("g", "pc", "mrk"),
    ("bx", "bpt", "sc", "sm"),
    ("ex", "ept", "ec", "em"),
)
_UNTRANSLATED = "new", "needs-translation", "initial"
_MACHINE_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_MACHINE_2 = {"state": "translated", "subState": "chiasm:mt"}
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def read(source: Source) -> Document:
    root = _root(source)
    segments = [segment for segment in _segments(root) if _needs_translation(segment)]
    contents = [_Content(_source_of(segment)) for segment in segments]

    def write(targets: Targets) -> bytes:
        for segment, content, target in zip(segments, contents, targets, strict=True):
            if target:
                _fill(segment, content, target)
        is_first_version = root.get("version", "").startswith("1")
        holders = root.iter("{*}file") if is_first_version else [root]
        for holder in holders if source.language else ():
            key = "target-language" if is_first_version else "trgLang"
            holder.set(key, holder.get(key) or source.language)
        return xml.serialized(root)

    pairs = zip(segments, contents, strict=True)
    return Document([Unit(c.marked, s.sourceline, _context(s)) for s, c in pairs], write)


def read_memory(source: Source, with_drafts: bool = False) -> Memory:
    """The translated segments. Those that a machine wrote or that need work are drafts."""
    root, pairs = _root(source), []
    for segment in _segments(root):
        if (target := segment.find("{*}target")) is not None and not _needs_translation(segment):
            state = " ".join([*target.attrib.values(), segment.get("subState", "")])
            is_draft = "needs-" in state or (
                state.endswith(":mt") and segment.get("state") == "translated"
            )
            if with_drafts or not is_draft:
                sides = (_Content(side).as_string() for side in (segment.find("{*}source"), target))
                pairs.append(Pair(next(sides), next(sides), _context(segment)))
    file = next(root.iter("{*}file"), root)
    languages = (
        root.get("srcLang", file.get("source-language")),
        root.get("trgLang", file.get("target-language")),
    )
    return Memory(pairs, languages)


def _root(source: Source) -> Node:
    root = xml.parse(source.bytes(), name_of(source.path))
    if name_of_node(root) != "xliff":
        raise source.error(
            root.sourceline, "this is not XLIFF, whose root is <xliff>. Check the file."
        )
    for segment in root.iter("{*}trans-unit", "{*}segment"):
        if segment.find("{*}source") is None:
            raise source.error(segment.sourceline, "this segment has no <source>. Add one.")
    return root


def _segments(root: Node) -> Iterator[Node]:
    for segment in root.iter("{*}trans-unit", "{*}segment"):
        marks = (node.get("translate") for node in (segment, *segment.iterancestors()))
        if next(filter(None, marks), "yes") != "no":
            yield segment


def _source_of(segment: Node) -> Node:
    return [*segment.iterchildren("{*}source", "{*}seg-source")][-1]


def _context(segment: Node) -> str:
    return str(segment.get("resname") or segment.getparent().get("name") or "")


def _needs_translation(segment: Node) -> bool:
    """Tools often start a target as a copy of its source, and say so in its state."""
    target, source = segment.find("{*}target"), segment.find("{*}source")
    if target is None or not (text := "".join(target.itertext()).strip()):
        return bool(len(source) or (source.text or "").strip())
    state = target.get("state") or segment.get("state")
    return state in _UNTRANSLATED and text == "".join(source.itertext()).strip()


class _Content:
    """The text of a source or target. An inline code is written as its node's place in `nodes`."""

    def __init__(self, parent: Node) -> None:
        self.nodes: list[Node] = []
        if len(parent):
            self._add(parent, built := MarkupBuilder())
        self.marked = built.finish() if len(parent) else parse_markup(parent.text or "")

    def _add(self, parent: Node, built: MarkupBuilder) -> None:
        built.text(parent.text or "")
        tags = list(map(_as_tag, parent))
        paired = paired_tags(tags)
        for place, node in enumerate(parent):
            code, name = str(len(self.nodes)), name_of_node(node)
            self.nodes.append(node)
            is_protected = node.get("translate") == "no" or node.get("mtype") == "protected"
            if name in _CONTAINERS and not is_protected:
                built.open(code)
                self._add(node, built)
                built.close("-")
            elif place in paired:
                (built.close if tags[place][0][1] == "/" else built.open)(code)
            elif (node.get("ctype") or node.get("subType") or "").endswith("lb"):
                built.line_break(code)
            else:
                (built.tag if tags[place][1] or name in ("it", "") else built.word)(code)
            built.text(node.tail or "")

    def as_string(self) -> str:
        """For learning: a placeholder is named by its id, and other codes are left out."""
        if not self.nodes:
            return self.marked.written()
        names = (
            re.sub(r"\W", "", self.nodes[int(c)].get("id", "")) for c in self.marked.codes.values()
        )
        codes = {sign: f"{{{name}}}" for sign, name in zip(self.marked.codes, names, strict=True)}
        return replace(
            self.marked, elements=(), codes=codes, breaks=["\n"] * len(self.marked.breaks)
        ).written()

    def write(self, target: Marked, parent: Node) -> None:
        if not self.nodes:
            return xml.add_text(parent, target.written())
        for kind, piece in target.events():
            if kind == "text":
                xml.add_text(parent, piece)
            elif piece == "-":
                parent = parent.getparent()
            elif kind == "open" and name_of_node(node := self.nodes[int(piece)]) in _CONTAINERS:
                parent = etree.SubElement(parent, node.tag, node.attrib)
            else:
                parent.append(deepcopy(self.nodes[int(piece)]))
                parent[-1].tail = None


def _as_tag(node: Node) -> tuple[str, str | None]:
    """A code that starts or ends a stretch, as a tag. Angular says which in a placeholder's id."""
    name, key = name_of_node(node), node.get("startRef") or node.get("rid") or node.get("id") or ""
    if angular := re.fullmatch(r"(START|CLOSE)_(.+?)(_\d+)?", key):
        name, key = "bx" if angular[1] == "START" else "ex", angular[2]
    if name not in _STARTS + _ENDS:
        return "", None
    return "<x>" if name in _STARTS else "</x>", f"#{key}"


def _fill(segment: Node, content: _Content, target: Target) -> None:
    source, namespace = _source_of(segment), segment.tag[: segment.tag.rfind("}") + 1]
    if (node := segment.find("{*}target")) is None:
        source.addnext(node := etree.Element(f"{namespace}target"))
        node.tail, source.tail = source.tail, segment.text
        if space := source.get(_XML_SPACE):
            node.set(_XML_SPACE, space)
    node.text, node[:] = None, []
    content.write(target.text, node)
    if is_first_version := name_of_node(segment) == "trans-unit":
        node.attrib.update(_MACHINE_1)
    else:
        segment.attrib.update(_MACHINE_2)
    for text in reversed(target.notes) if is_first_version else target.notes:
        note = etree.Element(
            f"{namespace}note", {"from" if is_first_version else "category": "chiasm"}
        )
        note.text = text
        if is_first_version:
            node.addnext(note)
            note.tail, node.tail = node.tail, segment.text
        else:
            _notes_of(segment.getparent(), namespace).append(note)


def _notes_of(unit: Node, namespace: str) -> Node:
    """XLIFF 2 wants a unit's notes before its original data and its segments."""
    if (notes := unit.find("{*}notes")) is None:
        first = next(unit.iterchildren("{*}originalData", "{*}segment", "{*}ignorable"))
        first.addprevious(notes := etree.Element(f"{namespace}notes"))
        notes.tail = unit.text
    return notes
