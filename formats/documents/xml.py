"""XML for the formats that are made of it. Nothing is fetched, and libxml2 bounds entities."""

from typing import Any

from lxml import etree

from chiasm.base.errors import InputError

Node = Any


def parse(content: bytes, name: str) -> Node:
    parser = etree.XMLParser(resolve_entities="internal", strip_cdata=False)
    try:
        return etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{name}:{max(error.lineno or 1, 1)}: not well-formed XML: {error.msg}. "
            "Correct it, or export the file again."
        ) from None


def serialized(root: Node) -> bytes:
    tree = root.getroottree()
    options = {"encoding": tree.docinfo.encoding, "standalone": tree.docinfo.standalone or None}
    content: bytes = etree.tostring(tree, xml_declaration=True, **options)
    return content


def name_of_node(node: Node) -> str:
    """The name without its namespace. A comment has none."""
    return str(node.tag.rpartition("}")[2]) if isinstance(node.tag, str) else ""


def add_text(parent: Node, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
