"""The content of an XLIFF source or target: text and inline codes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import accumulate, cycle
from typing import Self

from lxml import etree

from chiasm.formats.messages.icu import CHOICE
from chiasm.formats.xml import Node, add_text, local_name
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags

INLINE_TAG = re.compile(r'</?x:\w*/?>|<br x:id="\w*"/>')

_CONTAINERS = "g", "pc", "mrk"
_PROTECTED_TEXT = "{chiasm}text"
_STARTS = "bx", "bpt", "sc", "sm"
_ENDS = "ex", "ept", "ec", "em"
# Angular spells these elements in a placeholder's id. Each ends a sentence.
_BLOCK = re.compile(
    r"(START|CLOSE)_(HEADING_LEVEL\d|PARAGRAPH|\w*LIST(_ITEM)?|TABLE_\w+?|TAG_DIV|QUOTATION)(_\d+)?"
)


class Content:
    """`marked` spells each inline code by its kind and id, alike in a source and its target.

    Text with no inline codes is a string, which may hold escaped HTML. So is an ICU message.
    """

    def __init__(self, parent: Node) -> None:
        # Whether text is translated, by each marker that is open. The last one counts.
        self._modes: dict[object, bool] = {None: is_translatable(parent)}
        # An end tag that has no node of its own has an empty list.
        self._nodes: dict[str, list[Node]] = {}
        self._repeats, self._fixed = Counter[str](), set[str]()
        self.marked = Marked(parent.text or "")
        if len(parent):
            self._add(parent, built := MarkupBuilder())
            self.marked = built.finish()
        # The codes that may not change places.
        self.ordered = (*(own.code for own in self.marked.pieces() if own.code in self._fixed),)
        self.is_string = not len(parent) or bool(CHOICE.search(self.marked.text))
        if self.is_string:
            self.marked = Marked(self.marked.written())

    def _add(self, parent: Node, built: MarkupBuilder) -> None:
        self._modes |= {parent: own == "yes"} if (own := parent.get("translate")) else {}
        self._add_text(parent.text or "", built)
        groups = [*_groups(parent)]
        tags = [_as_tag(group[0]) if len(group) == 1 else ("", None) for group in groups]
        paired, closings = paired_tags(tags), list[str]()
        for number, (group, (tag, _)) in enumerate(zip(groups, tags, strict=True)):
            name = local_name(node := group[0])
            is_fixed = _is_fixed(node)
            if _is_container(node):
                built.open(code := self._code(group, f"<x:{name}%s>"))
                self._add(node, built)
                self._nodes[closing := f"</{code[1:]}"] = []
                built.close(closing)
            elif _BLOCK.fullmatch(node.get("id", "")):
                built.line_break(self._code(group, '<br x:id="%s"/>'), is_hard=True)
            elif number in paired and tag == "<x>":
                built.open(code := self._code(group, f"<x:{name}%s>"))
                closings.append(f"</{code[1:]}")
            elif number in paired:
                self._nodes[closings[-1]] = group
                built.close(closings.pop())
            elif (node.get("ctype") or node.get("subType") or "").endswith("lb"):
                built.line_break(self._code(group, '<br x:id="%s"/>'))
            elif (tag or name in ("it", "")) and not is_fixed:
                built.tag(self._code(group, f"<x:{name}%s/>"))
            else:
                built.word(self._code(group, "{%s}"), is_ordered=is_fixed)
            if name == "sm" and node.get("translate") and len(group) == 1:
                self._modes[f"#{node.get('id')}"] = node.get("translate") == "yes"
            elif name == "em":
                self._modes.pop(f"#{node.get('startRef')}", None)
            self._add_text(group[-1].tail or "", built)
        self._modes.pop(parent, None)

    def _add_text(self, text: str, built: MarkupBuilder) -> None:
        if next(reversed(self._modes.values())) or not text.strip():
            return built.text(text)
        before, words, after = text.partition(text.strip())
        built.text(before)
        built.word(
            self._code([etree.Element(_PROTECTED_TEXT, text=words)], "{text%s}"), is_ordered=True
        )
        built.text(after)

    def _code(self, group: list[Node], spelling: str) -> str:
        """Makes a unique code for the nodes, whose id may be missing or repeated."""
        name = re.sub(r"\W", "", group[0].get("id") or group[0].get("mid") or "")
        if (code := spelling % name) in self._nodes:
            self._repeats[code] += 1
            return self._code(group, spelling.replace("%s", f"%s_{self._repeats[code]}"))
        self._nodes[code] = group
        self._fixed |= {code, f"</{code[1:]}"} if _is_fixed(group[0]) else set()
        return code

    def string(self, source: Self) -> str:
        """The text for training, without tags that the source lacks, such as a reviewer's marks."""

        def kept(tag: re.Match[str]) -> str:
            return tag[0] if tag[0] in source._nodes else " " * tag[0].startswith("<br")

        return INLINE_TAG.sub(kept, self.marked.written())

    def write(self, target: Marked, root: Node) -> None:
        pieces: Iterable[tuple[str, bool]] = ((p.code, p.kind != "text") for p in target.pieces())
        if self.is_string:
            codes = "|".join([*map(re.escape, self._nodes), "(?!)"])
            pieces = zip(re.split(f"({codes})", target.text), cycle([False, True]))
        parent = root
        for code, is_code in pieces:
            if not is_code:
                add_text(parent, code)
            elif not (group := self._nodes[code]):
                parent = parent if parent is root else parent.getparent()
            elif group[0].tag == _PROTECTED_TEXT:
                add_text(parent, group[0].get("text"))
            elif _is_container(group[0]):
                parent = etree.SubElement(parent, group[0].tag, group[0].attrib)
            else:
                parent.extend(map(deepcopy, group))
                parent[-1].tail = None


def _groups(parent: Node) -> Iterator[list[Node]]:
    """Yields each child alone, but a stretch that markers protect together with them."""
    nodes, at = [*parent], 0
    ends = {node.get("startRef"): n for n, node in enumerate(nodes) if local_name(node) == "em"}
    wanted = [*accumulate(map(has_wanted, nodes))]
    while at < len(nodes):
        is_protected = local_name(nodes[at]) == "sm" and nodes[at].get("translate") == "no"
        end = max(ends.get(nodes[at].get("id"), len(nodes) - 1), at) if is_protected else at
        end = at if wanted[at] < wanted[end] else end
        yield nodes[at : (at := end + 1)]


def is_translatable(node: Node) -> bool:
    """The nearest `translate` attribute decides."""
    marks = (own.get("translate") for own in (node, *node.iterancestors()))
    return bool(next(filter(None, marks), "yes") != "no")


def has_wanted(node: Node) -> bool:
    """Whether a marker asks for a translation, which it gets even within protected text."""
    return any(own.get("translate") == "yes" for own in node.iter("{*}mrk", "{*}sm"))


def _is_fixed(node: Node) -> bool:
    return node.get("canReorder") in ("no", "firstNo")


def _is_container(node: Node) -> bool:
    is_protected = node.get("translate") == "no" or node.get("mtype") == "protected"
    return local_name(node) in _CONTAINERS and (not is_protected or has_wanted(node))


def _as_tag(node: Node) -> tuple[str, str | None]:
    """A start or end code as a tag. Angular marks these in a placeholder's id."""
    name, key = local_name(node), node.get("startRef") or node.get("rid") or node.get("id") or ""
    if name == "x" and (angular := re.fullmatch(r"(START|CLOSE)_(.+?)(_\d+)?", key)):
        name, key = "bx" if angular[1] == "START" else "ex", angular[2]
    if name not in _STARTS + _ENDS:
        return "", None
    return "<x>" if name in _STARTS else "</x>", f"#{key}"
