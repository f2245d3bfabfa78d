"""The content of an XLIFF source or target: text and inline codes."""

import re
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from chiasm.formats.xml import Node, add_text, local_name
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags, parse_markup

_CONTAINERS = "g", "pc", "mrk"
_STARTS = "bx", "bpt", "sc", "sm"
_ENDS = "ex", "ept", "ec", "em"
_END_OF_CONTAINER = "-"


class Content:
    """In `marked`, an inline code is its node's index in `_nodes`.

    Text with no inline codes may hold escaped HTML, which is markup too.
    """

    def __init__(self, parent: Node) -> None:
        self._nodes: list[Node] = []
        if len(parent):
            self._add(parent, built := MarkupBuilder())
            self.marked = built.finish()
        else:
            self.marked = parse_markup(parent.text or "")

    def _add(self, parent: Node, built: MarkupBuilder) -> None:
        built.text(parent.text or "")
        tags = list(map(_as_tag, parent))
        paired = paired_tags(tags)
        for number, (node, (tag, _)) in enumerate(zip(parent, tags, strict=True)):
            code = str(len(self._nodes))
            self._nodes.append(node)
            if _is_container(node):
                built.open(code)
                self._add(node, built)
                built.close(_END_OF_CONTAINER)
            elif number in paired:
                (built.open if tag == "<x>" else built.close)(code)
            elif (node.get("ctype") or node.get("subType") or "").endswith("lb"):
                built.line_break(code)
            elif tag or local_name(node) in ("it", ""):
                built.tag(code)
            else:
                built.word(code)
            built.text(node.tail or "")

    def as_string(self) -> str:
        """For learning: a placeholder is named by its id, and other codes are left out."""
        if not self._nodes:
            return self.marked.written()
        codes = {sign: _placeholder(self._nodes[int(n)]) for sign, n in self.marked.codes.items()}
        breaks = ["\n"] * len(self.marked.breaks)
        return replace(self.marked, elements=(), codes=codes, breaks=breaks).written()

    def write(self, target: Marked, parent: Node) -> None:
        if not self._nodes:
            return add_text(parent, target.written())
        for kind, piece in target.events():
            if kind == "text":
                add_text(parent, piece)
            elif piece == _END_OF_CONTAINER:
                parent = parent.getparent() if kind == "close" else parent
            elif _is_container(node := self._nodes[int(piece)]):
                copy = etree.SubElement(parent, node.tag, node.attrib)
                parent = copy if kind == "open" else parent
            else:
                parent.append(copy := deepcopy(node))
                copy.tail = None


def _is_container(node: Node) -> bool:
    is_protected = node.get("translate") == "no" or node.get("mtype") == "protected"
    return local_name(node) in _CONTAINERS and not is_protected


def _placeholder(node: Node) -> str:
    return "{" + re.sub(r"\W", "", node.get("id") or "") + "}"


def _as_tag(node: Node) -> tuple[str, str | None]:
    """A code that starts or ends a stretch, as a tag. Angular says which in a placeholder's id."""
    name, key = local_name(node), node.get("startRef") or node.get("rid") or node.get("id") or ""
    if name == "x" and (angular := re.fullmatch(r"(START|CLOSE)_(.+?)(_\d+)?", key)):
        name, key = "bx" if angular[1] == "START" else "ex", angular[2]
    if name not in _STARTS + _ENDS:
        return "", None
    return "<x>" if name in _STARTS else "</x>", f"#{key}"
