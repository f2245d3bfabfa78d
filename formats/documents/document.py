"""The one interface of all document formats."""

import builtins
import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Self
from zlib import crc32

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, decoded, name_of, reading
from chiasm.formats.kinds import DOCUMENTS, Format, format_of
from chiasm.formats.messages.choices import Variant
from chiasm.formats.parallel_text import NO_CONTEXT, Context
from chiasm.text.language_tags import agree
from chiasm.text.languages import Languages
from chiasm.text.markup import Marked

MAX_BYTES = 256 << 20


class Unsuited(InputError):
    """The file is sound, but not of the wanted kind or language. A folder's walk skips it."""


class OtherLanguage(Unsuited):
    def __init__(self, source: "Source", language: str) -> None:
        self.language, written = language, source.language or "another"
        super().__init__(
            f"{name_of(source.path)} asks for translations into {language}, and the model writes "
            f"{written}. Give a model for {language}, or correct the file's language or name."
        )


@dataclass(frozen=True)
class Unit:
    """A text to translate. `line` counts from 1.

    With `is_string`, the format holds it as a program's string, which may have any tags and line
    breaks, and is not parsed yet. Otherwise it is part of a page, whose structure must not change.
    """

    text: Marked
    line: int
    context: Context = NO_CONTEXT
    is_string: bool = False
    # For a plural form, the other of its entry's two texts.
    twin: str | None = None
    # The syntaxes of a format string.
    syntaxes: tuple[str, ...] = ()
    # Whether it is a line of plain text, which is not parsed yet.
    is_line: bool = False
    # The codes that must keep this order.
    ordered: tuple[str, ...] = ()

    @classmethod
    def of_string(cls, variant: Variant, line: int, syntaxes: tuple[str, ...] = ()) -> Self:
        return cls(Marked(variant.text), line, variant.context, True, variant.twin, syntaxes)


@dataclass(frozen=True)
class Target:
    """A unit's translation, with notes for whoever reviews it."""

    text: Marked
    notes: Sequence[str] = ()


# A target for each unit. With None, the unit stays as it is.
Targets = Sequence[Target | None]


@dataclass(frozen=True)
class Document:
    """A parsed document, with the languages that it names for its text and its translation."""

    units: Sequence[Unit]
    write: Callable[[Targets], bytes]
    languages: Languages = None, None


@dataclass(frozen=True)
class Source:
    """A file to read as a document, and the language and file of its translation."""

    path: StrPath
    encoding: str = "utf-8"
    language: str | None = None
    output: StrPath = "-"
    redoes_drafts: bool = False
    # What stands for the file's own content.
    content: builtins.bytes | None = None
    # The ids that the links between a project's files lead to.
    linked: frozenset[str] = frozenset()

    def bytes(self) -> bytes:
        if self.content is not None:
            return self.content
        with reading(self.path) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise self.error(1, f"a document has up to {MAX_BYTES >> 20} MB. Split it.")
        return content

    def text(self, content: builtins.bytes | None = None) -> str:
        """Decodes the file. A pipe can be read only once, so a caller may pass its bytes."""
        return decoded(self.bytes() if content is None else content, self.path, self.encoding)

    def declaring(self, encoding: str, content: builtins.bytes) -> Self:
        """Adopts the file's declared encoding, unless `--encoding` or a UTF-8 BOM overrides it."""
        if self.encoding != "utf-8" or content.startswith(codecs.BOM_UTF8):
            return self
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            line = content.count(b"\n", 0, max(content.lower().find(b"charset"), 0)) + 1
            raise self.error(line, f"{encoding} is not an encoding. Correct it.") from None
        return replace(self, encoding=encoding)

    def error(self, line: int, message: str, kind: type[InputError] = InputError) -> InputError:
        return kind(f"{name_of(self.path)}:{line}: {message}")


def format_named(name: str) -> Format:
    if name not in DOCUMENTS:
        raise InputError(f"{name} is not a format. Name one of {', '.join(DOCUMENTS)}.")
    return DOCUMENTS[name]


def read_document(source: Source, format: str | None) -> Document:
    """Reads a document, by default in the format of its ending. Readers are imported lazily."""
    kind = format_named(format) if format else format_of(source.path)
    if not kind:
        raise InputError(f"{name_of(source.path)}: name its format, one of {', '.join(DOCUMENTS)}.")
    if not kind.name:
        raise Unsuited(str(kind.refusal(source.path)))
    read = resolve_name(f"{__package__}.{kind.reader or 'keys.filling:read'}")
    document: Document = read(source, kind) if kind.parser else read(source)
    if (wanted := document.languages[1]) and not agree((None, wanted), (None, source.language)):
        raise OtherLanguage(source, wanted)
    return document


def draft_note(*strings: str) -> str:
    """The last note on a draft. It fits the draft only until somebody edits that."""
    return f"Draft {crc32(chr(0).join(strings).encode()):08x}."


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))
