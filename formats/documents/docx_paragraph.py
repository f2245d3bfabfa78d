"""A Word paragraph as text, with the formatting of its runs, its links and its fields as markup."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from copy import deepcopy
from itertools import groupby

from lxml import etree

from chiasm.formats import xml
from chiasm.formats.xml import Node, local_name, namespaced_tag
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags

_CONTAINERS = "hyperlink", "ins", "moveTo", "smartTag", "customXml", "dir", "bdo"
_SIGNS = {"noBreakHyphen": "\u2011", "softHyphen": "\xad"}
_SIGN_NAMES = {sign: name for name, sign in _SIGNS.items()}
# Word regenerates these elements when it opens the file.
_CACHED = "{*}proofErr", "{*}lastRenderedPageBreak"
# The result of these fields is prose. Word computes that of the others.
_PROSE_FIELD = re.compile(r"\s*(HYPERLINK|TOC|FORMTEXT)\b", re.IGNORECASE)
_RANGE = re.compile(r"(bookmark|\w+Range|perm)(Start|End)")
_FORMAT, _END_OF_CONTAINER, _VERBATIM = "=", "-", "verbatim"

# A child of a paragraph, or the runs of one field.
NodeGroup = Sequence[Node]


def paragraphs_of(root: Node, code_styles: Set[str]) -> Iterator["Paragraph"]:
    """Leaves out those that start within a field that Word computes, such as a bibliography."""
    fields = list[str]()  # The instruction of each open field
    for node in [*root.iter(namespaced_tag(root, "p"))]:
        is_computed = not all(map(_PROSE_FIELD.match, fields))
        for run in _runs(node):
            for piece in run.iterchildren("{*}fldChar", "{*}instrText"):
                mark = piece.get(namespaced_tag(piece, "fldCharType"))
                fields = fields[: len(fields) - (mark == "end")] + [""] * (mark == "begin")
                if fields:
                    fields[-1] += piece.text or ""
        if not is_computed:
            yield Paragraph(node, code_styles)


class Paragraph:
    """A paragraph. Its commonest formatting is the default, and any other becomes an element.

    A code is an index of `_groups`, whose nodes go back as they are, or `_FORMAT` and a format.
    """

    def __init__(self, node: Node, code_styles: Set[str]) -> None:
        self._node, self._groups, self._code_styles = node, list[NodeGroup](), code_styles
        self._is_code = setting(node, "{*}pPr/{*}pStyle") in code_styles
        self._properties: dict[str, Node] = {}
        etree.strip_elements(node, *_CACHED)
        lengths = Counter[str]()
        for run in [piece for whole in list(_runs(node)) for piece in _split(whole)]:
            self._properties.setdefault(format := _format(run), run.find("{*}rPr"))
            # A link's style must not spread to the words round it, however long the link is.
            is_link = local_name(run.getparent()) == "hyperlink"
            if not self._is_verbatim(run):
                lengths[format] += 0 if is_link else len(_text(run) or "")
        self._usual = max(lengths, key=lengths.__getitem__, default="")
        self._add(node, built := MarkupBuilder())
        self.marked = built.finish()

    def _add(self, parent: Node, built: MarkupBuilder) -> None:
        groups = list(_groups([child for child in parent if not _is_properties(child)]))
        tags = list(map(_as_tag, groups))
        paired = paired_tags(tags)
        for format, numbers in groupby(range(len(groups)), lambda n: self._kind(groups[n][0])):
            if format == _VERBATIM:
                self._add_verbatim([groups[n][0] for n in numbers], built)
            elif format is not None:
                self._add_text("".join(_text(groups[n][0]) or "" for n in numbers), format, built)
            else:
                for n in numbers:
                    self._add_code(groups[n], tags[n][0] if n in paired else "", built)

    def _is_verbatim(self, run: Node) -> bool:
        return self._is_code or setting(run, "{*}rPr/{*}rStyle") in self._code_styles

    def _kind(self, run: Node) -> str | None:
        return None if _text(run) is None else _VERBATIM if self._is_verbatim(run) else _format(run)

    def _add_verbatim(self, runs: NodeGroup, built: MarkupBuilder) -> None:
        """Runs in a code style are one word. The spaces at its ends belong to the sentence."""
        whole = "".join(texts := [_text(run) or "" for run in runs])
        if not whole.strip():
            return built.text(whole)
        before, _, after = whole.partition(whole.strip())
        texts[0] = texts[0].lstrip()
        texts[-1] = texts[-1].rstrip()
        built.text(before)
        built.word(str(len(self._groups)))
        built.text(after)
        self._groups.append([*map(self._run, texts, map(_format, runs))])

    def _add_text(self, text: str, format: str, built: MarkupBuilder) -> None:
        if format == self._usual:
            return built.text(text)
        built.open(_FORMAT + format)
        built.text(text)
        built.close(_FORMAT)

    def _add_code(self, group: NodeGroup, paired_tag: str, built: MarkupBuilder) -> None:
        code, first = str(len(self._groups)), group[0]
        self._groups.append(group)
        name = local_name(first[-1] if local_name(first) == "r" and len(first) else first)
        shows_result = len(group) > 1 and _text(group[-2]) is not None
        if (content := _content_of(first)) is not None:
            built.open(code)
            self._add(content, built)
            built.close(_END_OF_CONTAINER)
        elif paired_tag:
            (built.open if paired_tag == "<x>" else built.close)(code)
        elif name in ("br", "cr", "tab", "ptab"):
            built.line_break(code, is_hard=name.endswith("tab"))
        elif name in ("fldSimple", "oMath", "sym") or shows_result:
            built.word(code)
        else:
            built.tag(code)

    def write(self, target: Marked) -> None:
        parents, format = [_emptied(self._node)], self._usual
        for kind, piece, _, _ in target.pieces():
            if kind == "text":
                parents[-1].append(self._run(piece, format))
            elif piece.startswith(_FORMAT):
                format = piece.removeprefix(_FORMAT) or self._usual
            elif piece != _END_OF_CONTAINER:
                parents[-1].extend(group := self._groups[int(piece)])
                if (content := _content_of(group[0])) is not None:
                    _emptied(content)
                    parents += [content] if kind == "open" else []
            elif kind == "close":
                parents.pop()

    def _run(self, text: str, format: str) -> Node:
        run = etree.Element(namespaced_tag(self._node, "r"))
        if (properties := self._properties.get(format)) is not None:
            run.append(deepcopy(properties))
        for piece in filter(None, re.split(f"([{''.join(_SIGN_NAMES)}])", text)):
            node = etree.SubElement(run, namespaced_tag(run, _SIGN_NAMES.get(piece, "t")))
            if piece not in _SIGN_NAMES:
                node.set(xml.SPACE, "preserve")
                xml.add_text(node, piece)
        return run


def setting(node: Node, path: str) -> str:
    found = node.find(path)
    return "" if found is None else str(found.get(namespaced_tag(found, "val"), ""))


def _is_properties(node: Node) -> bool:
    return local_name(node).endswith("Pr")


def _content_of(node: Node) -> Node | None:
    """The parent of the runs within a link, a tracked insertion or a content control."""
    name = local_name(node)
    is_link = name == "fldSimple" and _PROSE_FIELD.match(
        node.get(namespaced_tag(node, "instr"), "")
    )
    return node if is_link or name in _CONTAINERS else node.find("{*}sdtContent")


def _emptied(node: Node) -> Node:
    node[:] = list(filter(_is_properties, node))
    return node


def _runs(parent: Node) -> Iterator[Node]:
    for child in parent:
        if local_name(child) == "r":
            yield child
        elif (content := _content_of(child)) is not None:
            yield from _runs(content)


def _split(run: Node) -> list[Node]:
    """Gives each piece of a run, such as its text or a tab, a run of its own."""
    runs, properties = [run], run.findall("{*}rPr")
    for piece in [child for child in run if not _is_properties(child)][1:]:
        runs[-1].addnext(own := etree.Element(run.tag))
        own.extend([*map(deepcopy, properties), piece])
        runs.append(own)
    return runs


def _text(run: Node) -> str | None:
    if local_name(run) != "r" or not len(run):
        return None
    name = local_name(piece := run[-1])
    return (piece.text or "") if name == "t" else _SIGNS.get(name)


def _format(run: Node) -> str:
    """A key for the run's formatting, which ignores the proofing language."""
    settings = (n for n in run.iterfind("{*}rPr//*") if local_name(n) not in ("lang", "noProof"))
    return repr([(local_name(node), sorted(node.attrib.items())) for node in settings])


def _field_mark(node: Node) -> str | None:
    """The run's field mark, if any. A field is: begin, instruction, separate, result, end."""
    mark = node.find("{*}fldChar")
    return None if mark is None else mark.get(namespaced_tag(mark, "fldCharType"))


def _groups(nodes: Sequence[Node]) -> Iterator[NodeGroup]:
    """Yields each node alone, but a field's runs together, up to any result that is prose."""
    group, depth = list[Node](), 0
    for node in nodes:
        group.append(node)
        mark = _field_mark(node)
        if mark == "begin":
            depth += 1
        elif depth and (mark == "end" or (mark == "separate" and depth == 1 and _is_prose(group))):
            depth -= 1
        if not depth:
            yield group
            group = []
    if group:
        yield group


def _is_prose(field: NodeGroup) -> bool:
    return bool(_PROSE_FIELD.match("".join(run.findtext("{*}instrText", "") for run in field)))


def _as_tag(group: NodeGroup) -> tuple[str, str | None]:
    """Treats the ends of a field, a bookmark or a comment's range as tags, to keep their order."""
    last = group[-1]
    if found := _RANGE.fullmatch(local_name(last)):
        name = f"{found[1]} {last.get(namespaced_tag(last, 'id'))}"
        return "<x>" if found[2] == "Start" else "</x>", name
    if _field_mark(last) == "separate":
        return "<x>", "field"
    return ("</x>", "field") if _field_mark(group[0]) == "end" else ("", None)
