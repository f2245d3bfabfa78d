"""Android's strings.xml: strings, plurals and arrays, with the escapes of its resource compiler."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import chain, repeat

from chiasm.formats import xml
from chiasm.formats.documents.keys.tree import Malformed, Node, OtherFormat, joined_surrogates, lead
from chiasm.formats.kinds import XML_ADVICE
from chiasm.text.markup import paired_tags
from chiasm.text.placeholders import is_placeholder

_COMMENT = re.compile("<!--.*?-->", re.DOTALL)
_TAG = r"""</?(?P<name>[^\s<>/!?]++)(?:[^>"']|"[^"]*+"|'[^']*+')*+>"""
_CDATA = r"<!\[CDATA\[(?P<data>.*?)\]\]>"
_DOCTYPE = r"<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>"
# The file is known to be well-formed by the time that these are used.
_MARKUP = re.compile(rf"{_COMMENT.pattern}|{_CDATA}|<\?.*?\?>|{_DOCTYPE}|{_TAG}", re.DOTALL)
_INLINE = re.compile(
    rf"(?P<kept><xliff:g\b[^>]*+(?<!/)>(?P<inner>.*?)</xliff:g>|&(?!#|amp;|[lg]t;|quot;|apos;)[^;]++;)"
    rf"|{_COMMENT.pattern}|{_CDATA}|{_TAG}|(?P<text>&[^;]++;|[^<&]++)",
    re.DOTALL,
)
_ESCAPE = re.compile(r'\\u([0-9A-Fa-f]{4})|\\(.)|"|[ \t\n\r]+', re.DOTALL)
_ESCAPES = str.maketrans({"\n": r"\n", "\t": r"\t", '"': r"\"", "'": r"\'", "\\": r"\\"})
# The compiler would trim or collapse these, and XML cannot hold some.
_INVISIBLE = re.compile(rf"\A | \Z|(?<= ) |\r|{xml.FORBIDDEN.pattern}")
_ENCODING = re.compile(rb"""<\?xml\s[^>]*?encoding\s*+=\s*+["']([\w-]++)""")


def encoding_of(content: bytes) -> str:
    return found[1].decode() if (found := _ENCODING.match(content)) else "utf-8"


def parse(text: str) -> Node:
    try:
        root = xml.parsed(re.sub(r"\A\s*<\?xml\s[^<>?]*\?>", "", text).encode())
    except xml.Error as error:
        offset = sum(map(len, text.splitlines(keepends=True)[: (error.lineno or 1) - 1]))
        raise Malformed(offset, xml.cause_of(error)) from None
    if root.tag != "resources":
        raise OtherFormat(0, f"this XML is not Android's, whose root is <resources>. {XML_ADVICE}.")
    tags, all_elements = [tag for tag in _MARKUP.finditer(text) if tag["name"]], [*root.iter("*")]
    if sum(tag[0][1] != "/" for tag in tags) != len(all_elements):
        raise Malformed(0, "an entity holds tags. Write them in the strings themselves.")
    elements, stack, after = iter(all_elements), [(Node("", 0, 0, 0, children=[]), root)], 0
    for tag in tags:
        if tag[0][1] != "/":
            start = lead(text, after, tag.start(), _COMMENT)
            node = Node("", start, tag.start(), 0, (tag.end(), 0), children=[])
            stack.append((node, next(elements)))
        if tag[0][1] == "/" or tag[0][-2] == "/":
            node, element = stack.pop()
            node.end, node.value = tag.end(), (node.value[0], max(tag.start(), node.value[0]))
            _describe(node, element, stack[-1][0], text)
        after = tag.end()
    top = (stack[0][0].children or [])[0]
    top.start, top.at, top.end = 0, 0, len(text)
    top.declared = partial(_with_namespaces, root.nsmap)
    return top


def _with_namespaces(namespaces: Mapping[str | None, str], text: str) -> str:
    """A translation that has had no use for a prefix such as `xliff:` may not declare it."""
    root = next(tag for tag in _MARKUP.finditer(text) if tag["name"])
    declarations = "".join(
        f' xmlns:{prefix}="{html.escape(address)}"'
        for prefix, address in namespaces.items()
        if f"xmlns:{prefix}" not in root[0] and re.search(rf"[<\s]{prefix}:\w", text)
    )
    return text[: root.end("name")] + declarations + text[root.end("name") :]


def _describe(node: Node, element: xml.Node, parent: Node, text: str) -> None:
    assert parent.children is not None
    names = [element.get("name"), element.get("product"), element.get("quantity")]
    node.key = " ".join(filter(None, names)) or str(len(parent.children))
    parent.children.append(node)
    if element.getparent() is None:
        return
    kind = element.getparent().tag if element.tag == "item" else element.tag
    node.is_plural, node.is_list = element.tag == "plurals", element.tag == "string-array"
    node.key += f" {kind}" * (node.is_plural or node.is_list)  # Each kind has its own names.
    is_text = kind in ("string", "plurals", "string-array") or element.get("type") == "string"
    marks = (own.get("translatable") for own in (element, element.getparent()))
    node.is_own = not is_text or "false" in marks
    if node.is_own or not (node.is_plural or node.is_list):
        node.children, raw = None, text[slice(*node.value)]
        if not (node.is_own or raw.lstrip().startswith(("@", "?"))):
            node.text, codes = _decoded(raw)
            node.write = partial(_written, codes=codes, is_data=raw.strip().startswith("<![CDATA["))
            node.syntaxes = () if element.get("formatted") == "false" else ("app",)


def _decoded(raw: str) -> tuple[str, dict[str, list[str]]]:
    """The string, and how the file spells its tags and what must not be translated."""
    text, codes, is_quoted = "", defaultdict[str, list[str]](list), False

    def unescaped(found: re.Match[str]) -> str:
        nonlocal is_quoted
        is_quoted ^= found[0] == '"'
        if found[0][0] != "\\":
            return found[0].strip('"') if is_quoted or found[0] == '"' else "\0"
        return (
            chr(int(found[1], 16)) if found[1] else {"n": "\n", "t": "\t"}.get(found[2], found[2])
        )

    plain = ""
    for piece in [*_INLINE.finditer(raw), None]:
        if piece and not (piece["kept"] or piece["name"]):
            plain += piece["data"] or html.unescape(piece["text"] or "")
            continue
        text, plain = text + _ESCAPE.sub(unescaped, plain), ""
        if piece:
            code = piece[0] if not piece["kept"] else piece["inner"] or ""
            code = code if piece["name"] or is_placeholder(code) else f"{{kept{len(codes)}}}"
            codes[code].append(piece[0])
            text += code
    return joined_surrogates(re.sub("\0+", " ", text.strip("\0"))), codes


def _written(text: str, codes: dict[str, list[str]], is_data: bool) -> str:
    """A tag is an element if the source has it as one, and only while the tags nest."""
    pieces = re.split(f"({'|'.join([*map(re.escape, codes), '(?!)'])})", text)
    tags = [(own, re.match(_TAG, own)) for own in pieces[1::2]]
    paired = paired_tags([(own, tag and tag["name"]) for own, tag in tags])
    turns = {code: chain(raws, repeat(raws[-1])) for code, raws in codes.items()}
    written = []
    for at, piece in enumerate(pieces):
        if at % 2 and (at // 2 in paired or piece[0] != "<" or piece.endswith("/>")):
            written.append(next(turns[piece]))
            continue
        own = _INVISIBLE.sub(
            partial(_unit, is_first=not at, is_last=at + 1 == len(pieces)),
            piece.translate(_ESCAPES),
        )
        own = re.sub("^[@?]", r"\\\g<0>", own) if not at else own
        is_safe = is_data and own and "]]>" not in own
        written.append(f"<![CDATA[{own}]]>" if is_safe else html.escape(own, quote=False))
    return "".join(written)


def _unit(sign: re.Match[str], is_first: bool, is_last: bool) -> str:
    """A single space beside a tag needs no escape."""
    is_outer = (is_first and not sign.start()) or (is_last and sign.end() == len(sign.string))
    is_single = sign[0] == " " and sign.string[sign.start() - 1 : sign.start()] != " "
    return " " if is_single and not is_outer else f"\\u{ord(sign[0]):04x}"
