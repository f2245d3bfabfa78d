"""Writes translations into a text file, and leaves the rest of it as it was."""

import re
from collections import Counter
from collections.abc import Callable

from chiasm.formats.documents.document import Document, Source, Targets, Unit, has_words
from chiasm.text.markup import Marked

_BYTE_ORDER_MARK = "\ufeff"
_SLOT = re.compile(r"\0(\d+)\0")


class Template:
    """A text file in which each unit is replaced by a slot: its number between two NULs.

    `text` has line feeds and no byte-order mark. The output gets the file's mark back, and its
    commonest line end.
    """

    def __init__(self, source: Source, text: str) -> None:
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise source.error(line, "this is not text. If it is UTF-16, give --encoding utf-16.")
        line_ends = Counter[str](re.findall(r"\r\n?|\n", text))
        self._newline = max(line_ends, key=line_ends.__getitem__, default="\n")
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self.text = text.removeprefix(self._mark).replace("\r\n", "\n").replace(self._newline, "\n")
        self._units: list[Unit] = []
        self._slots: list[tuple[str, Callable[[Marked], str]]] = []

    def slot(self, unit: Unit, original: str, write: Callable[[Marked], str]) -> str:
        """Adds a unit, and returns its slot. A slot may lie in another unit's codes."""
        if not has_words(unit.text.text):
            return original
        self._units.append(unit)
        self._slots.append((original, write))
        return f"\0{len(self._slots) - 1}\0"

    def document(self, text_with_slots: str, encoding: str = "utf-8") -> Document:
        def write(targets: Targets) -> bytes:
            return self.encoded(self._filled(text_with_slots, targets), encoding)

        return Document(self._units, write)

    def encoded(self, text: str, encoding: str = "utf-8") -> bytes:
        whole = self._mark + text.replace("\n", self._newline)
        return whole.encode(encoding, "xmlcharrefreplace")

    def _filled(self, text: str, targets: Targets) -> str:
        def content(slot: re.Match[str]) -> str:
            (original, write), target = self._slots[int(slot[1])], targets[int(slot[1])]
            return self._filled(write(target.text) if target else original, targets)

        return _SLOT.sub(content, text)
