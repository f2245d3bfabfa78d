"""The one interface of all document formats."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, decoded, name_of, reading
from chiasm.text.languages import Languages
from chiasm.text.markup import Marked

MAX_BYTES = 256 << 20


@dataclass(frozen=True)
class Unit:
    """A text to translate. `line` counts from 1, and `context` tells equal texts apart."""

    text: Marked
    line: int
    context: str = ""


@dataclass(frozen=True)
class Target:
    """A unit's translation, with notes for whoever reviews it."""

    text: Marked
    notes: Sequence[str] = ()


# One for each unit. With None, the unit stays as it is.
Targets = Sequence[Target | None]


@dataclass(frozen=True)
class Document:
    units: Sequence[Unit]
    write: Callable[[Targets], bytes]


class Pair(NamedTuple):
    source: str
    target: str
    context: str = ""


class Memory(NamedTuple):
    """The translations that a bilingual document holds."""

    pairs: Sequence[Pair]
    languages: Languages


@dataclass(frozen=True)
class Source:
    """A file to read as a document, and the language that it is to be translated into."""

    path: StrPath
    encoding: str = "utf-8"
    language: str | None = None

    def bytes(self) -> bytes:
        with reading(self.path) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise self.error(1, f"a document has up to {MAX_BYTES >> 20} MB. Split it.")
        return content

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{name_of(self.path)}:{line}: {message}")


class Template:
    """A text file in which each unit is replaced by a slot, so that all else stays as it was.

    `text` has line feeds and no byte-order mark. Those of the file come back in the output.
    """

    def __init__(self, source: Source, text: str | None = None) -> None:
        whole = decoded(source.bytes(), source.path, source.encoding) if text is None else text
        if "\0" in whole:
            line = whole.count("\n", 0, whole.index("\0")) + 1
            raise source.error(line, "this is not text. If it is UTF-16, give --encoding utf-16.")
        self._mark = "\ufeff" * whole.startswith("\ufeff")
        self._newline = "\r\n" if whole.count("\r\n") > whole.count("\n") / 2 else "\n"
        self.text = whole.removeprefix("\ufeff").replace("\r\n", "\n")
        self._units: list[Unit] = []
        self._slots: list[tuple[str, Callable[[Marked], str]]] = []

    def slot(self, unit: Unit, original: str, write: Callable[[Marked], str]) -> str:
        """Returns what stands for the unit. It may lie in another unit's codes."""
        if not any(map(str.isalpha, unit.text.text)):
            return original
        self._units.append(unit)
        self._slots.append((original, write))
        return f"\0{len(self._slots) - 1}\0"

    def document(self, template: str, encoding: str = "utf-8") -> Document:
        def write(targets: Targets) -> bytes:
            def filled(text: str) -> str:
                return re.sub(r"\0(\d+)\0", lambda slot: filled(content(int(slot[1]))), text)

            def content(number: int) -> str:
                (original, write), target = self._slots[number], targets[number]
                return write(target.text) if target else original

            return self.encoded(filled(template), encoding)

        return Document(self._units, write)

    def encoded(self, text: str, encoding: str = "utf-8") -> bytes:
        return (self._mark + text.replace("\n", self._newline)).encode(
            encoding, "xmlcharrefreplace"
        )
