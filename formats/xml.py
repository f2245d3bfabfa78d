"""Parses and writes XML for other formats. Nothing is fetched, and libxml2 bounds entities."""

import re
from typing import Any

from lxml import etree

from chiasm.base.errors import InputError

Node = Any
Error = etree.XMLSyntaxError

LANG = "{http://www.w3.org/XML/1998/namespace}lang"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml\s[^>]*>\s*)?")
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(content: bytes, name: str) -> Node:
    try:
        return parsed(content.lstrip())
    except Error as error:
        raise malformed(name, error) from None


def parsed(content: bytes | str) -> Node:
    return etree.fromstring(
        content, etree.XMLParser(resolve_entities="internal", strip_cdata=False)
    )


def malformed(name: str, error: Any) -> InputError:
    return InputError(f"{name}:{max(error.lineno or 1, 1)}: {cause_of(error)}")


def cause_of(error: Any) -> str:
    cause = " ".join(str(error.msg).split())
    return f"not well-formed XML: {cause}. Correct it, or export the file again."


def serialized(root: Node, original: bytes) -> bytes:
    """Serialises a tree with the original's declaration, BOM and line ends, which lxml loses."""
    tree = root.getroottree()
    if b"\0" in original:  # UTF-16 cannot be patched byte by byte.
        return bytes(etree.tostring(tree, encoding="utf-16"))
    content: bytes = etree.tostring(tree, encoding=tree.docinfo.encoding, xml_declaration=False)
    if original.count(b"\r\n") > original.count(b"\n") / 2:
        content = content.replace(b"\n", b"\r\n")
    start = _DECLARATION.match(original)
    assert start
    return start[0] + content + original[len(original.rstrip()) :]


def local_name(node: Node) -> str:
    """The name without its namespace. A comment has none."""
    return str(node.tag.rpartition("}")[2]) if isinstance(node.tag, str) else ""


def namespaced_tag(node: Node, name: str) -> str:
    """The tag with this name in the node's namespace."""
    return str(node.tag.removesuffix(local_name(node))) + name


def add_text(parent: Node, text: str) -> None:
    text = FORBIDDEN.sub(" ", text)
    if (last := next(parent.iterchildren(reversed=True), None)) is None:
        parent.text = (parent.text or "") + text
    else:
        last.tail = (last.tail or "") + text
