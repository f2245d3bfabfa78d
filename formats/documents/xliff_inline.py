"""The content of an XLIFF source or target: text and inline codes."""

import re
from collections import Counter
from copy import deepcopy
from typing import Self

from lxml import etree

from chiasm.formats.xml import Node, add_text, local_name
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags, parse_markup

INLINE_TAG = re.compile(r'</?x:\w*/?>|<br x:id="\w*"/>')

_CONTAINERS = "g", "pc", "mrk"
_STARTS = "bx", "bpt", "sc", "sm"
_ENDS = "ex", "ept", "ec", "em"


class Content:
    """`marked` spells each inline code by its kind and id, alike in a source and its target.

    Text with no inline codes is a string. It may hold escaped HTML, which is markup too.
    """

    def __init__(self, parent: Node) -> None:
        self._nodes: dict[str, Node] = {}
        self._repeats = Counter[str]()
        self.is_string = not len(parent)
        if self.is_string:
            self.marked = parse_markup(parent.text or "")
        else:
            self._add(parent, built := MarkupBuilder())
            self.marked = built.finish()

    def _add(self, parent: Node, built: MarkupBuilder) -> None:
        built.text(parent.text or "")
        tags = list(map(_as_tag, parent))
        paired, closings = paired_tags(tags), list[str]()
        for number, (node, (tag, _)) in enumerate(zip(parent, tags, strict=True)):
            if _is_container(node):
                built.open(code := self._code(node, f"<x:{local_name(node)}%s>"))
                self._add(node, built)
                built.close(f"</{code[1:]}")
            elif number in paired and tag == "<x>":
                built.open(code := self._code(node, f"<x:{local_name(node)}%s>"))
                closings.append(f"</{code[1:]}")
            elif number in paired:
                self._nodes[code := closings.pop()] = node
                built.close(code)
            elif (node.get("ctype") or node.get("subType") or "").endswith("lb"):
                built.line_break(self._code(node, '<br x:id="%s"/>'))
            elif tag or local_name(node) in ("it", ""):
                built.tag(self._code(node, f"<x:{local_name(node)}%s/>"))
            else:
                built.word(self._code(node, "{%s}"))
            built.text(node.tail or "")

    def _code(self, node: Node, spelling: str) -> str:
        """Makes a unique code for the node, whose id may be missing or repeated."""
        name = re.sub(r"\W", "", node.get("id") or node.get("mid") or "")
        if (code := spelling % name) in self._nodes:
            self._repeats[code] += 1
            return self._code(node, spelling.replace("%s", f"%s_{self._repeats[code]}"))
        self._nodes[code] = node
        return code

    def string(self, source: Self) -> str:
        """The text for training, without tags that the source lacks, such as a reviewer's marks."""
        own = {piece.code for piece in source.marked.pieces()}
        return "".join(
            piece.code
            if piece.code in own or not INLINE_TAG.match(piece.code)
            else " " * len(piece.text)
            for piece in self.marked.pieces()
        )

    def write(self, target: Marked, parent: Node) -> None:
        if self.is_string:
            return add_text(parent, target.written())
        for kind, code, _, _ in target.pieces():
            if kind == "text":
                add_text(parent, code)
            elif code not in self._nodes:  # The end of a container.
                parent = parent.getparent() if kind == "close" else parent
            elif _is_container(node := self._nodes[code]):
                copy = etree.SubElement(parent, node.tag, node.attrib)
                parent = copy if kind == "open" else parent
            else:
                parent.append(copy := deepcopy(node))
                copy.tail = None


def _is_container(node: Node) -> bool:
    is_protected = node.get("translate") == "no" or node.get("mtype") == "protected"
    return local_name(node) in _CONTAINERS and not is_protected


def _as_tag(node: Node) -> tuple[str, str | None]:
    """A start or end code as a tag. Angular marks these in a placeholder's id."""
    name, key = local_name(node), node.get("startRef") or node.get("rid") or node.get("id") or ""
    if name == "x" and (angular := re.fullmatch(r"(START|CLOSE)_(.+?)(_\d+)?", key)):
        name, key = "bx" if angular[1] == "START" else "ex", angular[2]
    if name not in _STARTS + _ENDS:
        return "", None
    return "<x>" if name in _STARTS else "</x>", f"#{key}"
