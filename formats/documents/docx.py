"""Word documents. A paragraph is a unit, and the formatting of its runs is its markup."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import groupby

from lxml import etree

from chiasm.base.errors import InputError
from chiasm.base.files import name_of
from chiasm.formats.documents import xml
from chiasm.formats.documents.document import Document, Source, Targets, Unit
from chiasm.formats.documents.xml import Node, name_of_node
from chiasm.text.markup import Marked, MarkupBuilder

MAX_UNPACKED_BYTES = 512 << 20

_TEXT_PART = re.compile(r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml")
_CONTAINERS = "hyperlink", "ins", "moveTo", "smartTag", "customXml"
_SIGNS = {"noBreakHyphen": "\u2011", "softHyphen": "\xad"}
# Word makes these again when it opens the file.
_CACHED = "{*}proofErr", "{*}lastRenderedPageBreak"
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def read(source: Source) -> Document:
    members = _members(source)
    roots = {
        member.filename: xml.parse(content, f"{name_of(source.path)}, {member.filename}")
        for member, content in members
        if _TEXT_PART.fullmatch(member.filename)
    }
    if not any("document" in name for name in roots):
        raise InputError(
            f"{name_of(source.path)} has no word/document.xml. Save it as .docx again."
        )
    nodes = [
        node for root in roots.values() for node in root.iter(f"{root.tag.partition('}')[0]}}}p")
    ]
    numbered = [(number, _Paragraph(node)) for number, node in enumerate(nodes, 1)]
    paragraphs = [(n, p) for n, p in numbered if any(map(str.isalpha, p.marked.text))]

    def write(targets: Targets) -> bytes:
        for (_, paragraph), target in zip(paragraphs, targets, strict=True):
            if target:
                paragraph.write(target.text)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for member, content in members:
                root = roots.get(member.filename)
                archive.writestr(member, content if root is None else xml.serialized(root))
        return file.getvalue()

    return Document([Unit(paragraph.marked, number) for number, paragraph in paragraphs], write)


def _members(source: Source) -> list[tuple[zipfile.ZipInfo, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.bytes())) as archive:
            # The library unpacks no member past the size that the archive states for it.
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{name_of(source.path)} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. "
                    "Split it."
                )
            return [(member, archive.read(member)) for member in archive.infolist()]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            f"{name_of(source.path)} is not a whole .docx file: {error}. Save it again, with no "
            "password."
        ) from None


class _Paragraph:
    """The commonest formatting is the paragraph's own. Any other is an element round its words.

    A code is a place in `_codes`, whose nodes go back as they are, or = and a run's formatting.
    """

    def __init__(self, node: Node) -> None:
        self._node, self._codes = node, list[Sequence[Node]]()
        self._prefix = node.tag.removesuffix("p")
        etree.strip_elements(node, *_CACHED)
        lengths, self._formats = Counter[str](), dict[str, Node]()
        for run in list(_runs(node)):
            for piece in _split(run):
                self._formats.setdefault(_format(piece), piece.find("{*}rPr"))
                lengths[_format(piece)] += len(_text(piece) or "")
        self._usual = max(lengths, key=lengths.__getitem__, default="")
        self._add(node, built := MarkupBuilder())
        self.marked = built.finish()

    def _add(self, parent: Node, built: MarkupBuilder) -> None:
        groups = _fields([child for child in parent if not name_of_node(child).endswith("Pr")])
        for format, run in groupby(groups, lambda g: _text(g[0]) is not None and _format(g[0])):
            if format is False:
                for nodes in run:
                    self._add_code(nodes, built)
                continue
            if format != self._usual:
                built.open(f"={format}")
            built.text("".join(_text(nodes[0]) or "" for nodes in run))
            if format != self._usual:
                built.close("=")

    def _add_code(self, nodes: Sequence[Node], built: MarkupBuilder) -> None:
        code, first = str(len(self._codes)), nodes[0]
        self._codes.append(nodes)
        name = name_of_node(first[-1] if name_of_node(first) == "r" and len(first) else first)
        if (inner := _content_of(first)) is not None:
            built.open(code)
            self._add(inner, built)
            built.close("-")
        elif name in ("br", "cr", "tab"):
            built.line_break(code, is_hard=name == "tab")
        elif name in ("fldSimple", "oMath", "sym") or (nodes[1:] and _text(nodes[-2]) is not None):
            built.word(code)
        else:
            built.tag(code)

    def write(self, target: Marked) -> None:
        parents, formats = [_emptied(self._node)], [self._usual]
        for kind, piece in target.events():
            if kind == "text":
                parents[-1].append(self._run(piece, formats[-1]))
            elif piece.startswith("="):
                formats.append(piece[1:]) if kind == "open" else formats.pop()
            elif piece == "-":
                parents.pop()
            else:
                parents[-1].extend(nodes := self._codes[int(piece)])
                if kind == "open":
                    parents.append(_emptied(_content_of(nodes[0])))

    def _run(self, text: str, format: str) -> Node:
        run = etree.Element(f"{self._prefix}r")
        if self._formats.get(format) is not None:
            run.append(deepcopy(self._formats[format]))
        etree.SubElement(run, f"{self._prefix}t", {_XML_SPACE: "preserve"}).text = text
        return run


def _content_of(node: Node) -> Node | None:
    return node if name_of_node(node) in _CONTAINERS else node.find("{*}sdtContent")


def _emptied(node: Node) -> Node:
    node[:] = [child for child in node if name_of_node(child).endswith("Pr")]
    return node


def _runs(parent: Node) -> Iterator[Node]:
    for child in parent:
        if name_of_node(child) == "r":
            yield child
        elif (inner := _content_of(child)) is not None:
            yield from _runs(inner)


def _split(run: Node) -> list[Node]:
    """Gives each piece of a run, such as its text or a tab, a run of its own."""
    runs = [run]
    for piece in [child for child in run if name_of_node(child) != "rPr"][1:]:
        runs[-1].addnext(own := etree.Element(run.tag))
        own.extend([*map(deepcopy, run.findall("{*}rPr")), piece])
        runs.append(own)
    return runs


def _text(run: Node) -> str | None:
    if name_of_node(run) != "r" or not len(run):
        return None
    return (
        (run[-1].text or "") if name_of_node(run[-1]) == "t" else _SIGNS.get(name_of_node(run[-1]))
    )


def _format(run: Node) -> str:
    """Runs that differ only in the language for spelling look the same."""
    settings = (
        node for node in run.iterfind("{*}rPr//*") if name_of_node(node) not in ("lang", "noProof")
    )
    return repr([(node.tag, sorted(node.attrib.items())) for node in settings])


def _fields(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    """Each node alone, but the runs of a field together. A link's text stays outside its field."""
    group, depth = list[Node](), 0
    for node in nodes:
        group.append(node)
        marks = [value for mark in node.iterfind("{*}fldChar") for value in mark.attrib.values()]
        depth = max(depth + ("begin" in marks) - ("end" in marks), 0)
        if "separate" in marks and "HYPERLINK" in "".join("".join(n.itertext()) for n in group):
            depth = 0
        if not depth:
            yield group
            group = []
    if group:
        yield group
