"""Translation memories in TMX 1.4. lxml reads them a unit at a time, and fetches nothing."""

import codecs
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

import regex
from lxml import etree

from chiasm.base.errors import log, malformed_as
from chiasm.base.files import StrPath, name_of, reading
from chiasm.formats.parallel_text import NO_CONTEXT, Context, Pair, ParallelText, origin_at
from chiasm.formats.xml import FORBIDDEN, LANG, local_name, malformed
from chiasm.text.language_tags import sides_of, standard_tag
from chiasm.text.languages import Languages

_BLOCK_BYTES = 1 << 16
# The first two bytes identify UTF-16. Other encodings spell markup as ASCII does.
_UTF_16 = {
    b"\xff\xfe": "utf-16-le",
    b"<\0": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
    b"\0<": "utf-16-be",
}
# Surrogates are left out, since here they stand for bytes that are not UTF-8.
_SUSPECT = regex.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x([0-9a-fA-F]{1,8})|([0-9]{1,10}));"
)

# These hold the formatting codes of the document that the text came from.
_CODES = "bpt", "ept", "it", "ph", "ut"
# A code's type or content shows whether it is a break, or may stand inside a word.
_BREAK = regex.compile(
    r"(?i)^(x-)?([lpc]b|br|tab)\b|break(?!ing)|newline|nbsp|\\([nrt]|line|par|tab)\b"
    r"|</?(\w+:)?(br|cr|tab|p|div|li|t[dhr]|h\d)\b"
)
_INLINE = regex.compile(r"(?i)hyph|shy|index|bookmark|\\-|</?([biu]|em|strong|span|font|su[bp])\b")
# XML cannot hold this character, so it can mark where a placeholder stood.
_PLACEHOLDER = "\0"
_LETTER = r"[^\W\p{Line_Break=ID}\p{Line_Break=SA}]"
_BETWEEN_WORDS = regex.compile(rf"(?<={_LETTER}[.,:;!?]?)\0+(?={_LETTER})")


def read_tmx(path: StrPath, languages: Languages) -> ParallelText:
    """Reads a pair from each unit. By default the source language is the header's."""
    declared, is_exact, units, notes = "", False, [], []
    for element in _elements(path):
        if local_name(element) == "header":
            declared = standard_tag(element.get("srclang", ""))
            is_exact = element.get("creationtool") == "chiasm"
        else:
            units.append(dict(_variant(v, is_exact) for v in element.iterfind("{*}tuv")))
            context = _context(element, path) if is_exact else NO_CONTEXT
            notes.append((context, origin_at(path, element.sourceline)))
    tags = list(dict.fromkeys(tag for unit in units for tag in unit))
    source, target = sides_of(tags, languages, declared, name_of(path))
    direction = f"from {' or '.join(source)} to {' or '.join(target)}"
    log.info(f"{name_of(path)}: {len(units):,} units, {direction}")
    pairs = [
        Pair(_text(unit, source), _text(unit, target), *note)
        for unit, note in zip(units, notes, strict=True)
    ]
    return ParallelText(pairs, (source[0], target[0]))


def tmx_of(pairs: Iterable[Pair], languages: Languages) -> bytes:
    """Writes TMX. A language that is not known gets a private-use code."""
    tags = languages[0] or "qaa", languages[1] or "qab"
    tool = {"creationtool": "chiasm", "creationtoolversion": version("chiasm"), "o-tmf": "chiasm"}
    kinds = {"segtype": "sentence", "datatype": "plaintext", "adminlang": "en", "srclang": tags[0]}
    etree.SubElement(root := etree.Element("tmx", version="1.4"), "header", tool | kinds)
    body = etree.SubElement(root, "body")
    for pair in pairs:
        unit = etree.SubElement(body, "tu")
        for name, value in pair.context.fields().items():
            if value:
                etree.SubElement(unit, "prop", type=f"x-{name}").text = FORBIDDEN.sub(" ", value)
        for tag, text in zip(tags, pair[:2], strict=True):
            variant = etree.SubElement(unit, "tuv", {LANG: tag})
            etree.SubElement(variant, "seg").text = FORBIDDEN.sub(" ", text)
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def _elements(path: StrPath) -> Iterator[Any]:
    parser = etree.XMLPullParser(tag=("{*}header", "{*}tu"), resolve_entities="internal")
    try:
        for block in _legal_blocks(path):
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                element.clear()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise malformed(name_of(path), error) from None


def _legal_blocks(path: StrPath) -> Iterator[bytes]:
    """The file's bytes, with a space for each character that XML forbids.

    lxml's `recover` option would also silently drop text around other faults.
    """
    with reading(path) as file:
        start = file.read(2)
        encoding = _UTF_16.get(start, "utf-8")
        decode = codecs.getincrementaldecoder(encoding)("surrogateescape").decode
        rest, line, faulty_lines = decode(start), 1, []
        while True:
            more = file.read(_BLOCK_BYTES)
            text = rest + decode(more, not more)
            # A character reference may run into the next block.
            cut = text.find("&", -len("&#x0000001E;")) if more else -1
            text, rest = (text, "") if cut < 0 else (text[:cut], text[cut:])
            for fault in filter(_is_illegal, _SUSPECT.finditer(text)):
                faulty_lines.append(line + text.count("\n", 0, fault.start()))
            line += text.count("\n")
            text = _SUSPECT.sub(lambda found: " " if _is_illegal(found) else found[0], text)
            yield text.encode(encoding, "surrogateescape")
            if not more:
                break
    if faulty_lines:
        log.warning(
            f"{name_of(path)}:{faulty_lines[0]}: a character that XML forbids is read as a space "
            f"({len(faulty_lines):,} in the file)."
        )


def _is_illegal(found: regex.Match[str]) -> bool:
    code = int(found[1], 16) if found[1] else int(found[2] or 0)
    return code > 0x10FFFF or bool(FORBIDDEN.match(chr(code)))


def _context(unit: Any, path: StrPath) -> Context:
    fields = {p.get("type", "").removeprefix("x-"): p.text or "" for p in unit.iterfind("{*}prop")}
    with malformed_as(f"{name_of(path)}:{unit.sourceline}: a plural form has no number. Give one."):
        return Context.of_fields(fields)


def _variant(element: Any, is_exact: bool) -> tuple[str, str]:
    """A <tuv>'s language and text. Before version 1.3, the attribute was plain `lang`.

    Other tools wrap and indent their text, so only chiasm's own is read exactly.
    """
    text = "\n".join(map(_content, element.iterfind("{*}seg")))
    if _PLACEHOLDER in text:
        text = _BETWEEN_WORDS.sub(" ", text).replace(_PLACEHOLDER, "")
    language = element.get(LANG) or element.get("lang", "")
    flat = " ".join(filter(None, map(str.strip, text.splitlines())))
    return standard_tag(language), text if is_exact else flat


def _content(element: Any) -> str:
    """An element's text, in which a code that is a break becomes a line break."""
    if not isinstance(element.tag, str):  # It is a comment.
        return ""
    if (name := local_name(element)) not in _CODES:
        return (element.text or "") + "".join(_content(c) + (c.tail or "") for c in element)
    code = f"{element.get('type', '')} {element.text or ''}"
    if _BREAK.search(code):
        return "\n"
    return _PLACEHOLDER if name == "ph" and not _INLINE.search(code) else ""


def _text(unit: dict[str, str], tags: list[str]) -> str:
    return next((unit[tag] for tag in tags if tag in unit), "")
