"""Compiled gettext catalogues. Babel's reader fails on headers that gettext accepts."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace

from babel.messages.pofile import escape

from chiasm.formats.documents.document import Source

_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_CHARSET = re.compile(rb"charset=(?!CHARSET)([\w-]+)")


def decompiled(source: Source) -> Source:
    """A .mo file as PO, with one entry a line."""
    try:
        entries = dict(_entries(source.bytes()))
    except (KeyError, struct.error):
        raise source.error(1, "this is not a whole .mo file. Compile it again.") from None
    if declared := _CHARSET.search(header := entries.get(b"", b"")):
        source = source.declaring(declared[1].decode(), header)
        entries[b""] = header.replace(declared[0], b"charset=UTF-8")
    lines = (_entry(source.text(key), source.text(value)) for key, value in entries.items())
    return replace(source, encoding="utf-8", content="\n".join(lines).encode())


def _entries(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Two tables give the length and the offset of each key and of each translation."""
    order = _BYTE_ORDERS[content[:4]]
    count, keys, values = struct.unpack_from(f"{order}3I", content, 8)

    def string(table: int, number: int) -> bytes:
        length, offset = struct.unpack_from(f"{order}2I", content, table + 8 * number)
        return bytes(struct.unpack_from(f"{length}s", content, offset)[0])

    return ((string(keys, number), string(values, number)) for number in range(count))


def _entry(key: str, value: str) -> str:
    """EOT ends a key's context, and NUL parts the plural forms."""
    context, _, key = key.rpartition("\x04")
    singular, *plural = map(escape, key.split("\0"))
    start = f"msgctxt {escape(context)} " * bool(context) + f"msgid {singular}"
    forms = [*map(escape, value.split("\0"))]
    if not plural:
        return f"{start} msgstr {forms[0]}"
    strings = " ".join(f"msgstr[{number}] {form}" for number, form in enumerate(forms))
    return f"{start} msgid_plural {plural[0]} {strings}"
