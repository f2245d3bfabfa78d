"""Finds a gettext catalogue's entries in its text. Libraries would rewrite the whole file."""

import codecs
import gettext
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from babel.messages.plurals import PLURALS, get_plural
from babel.messages.pofile import escape

from chiasm.formats.documents.document import Source
from chiasm.formats.documents.paths import language_in
from chiasm.formats.documents.template import Template
from chiasm.formats.messages.choices import Forms, Message, Variant, plural
from chiasm.formats.parallel_text import SAMPLE_NUMBERS, Context
from chiasm.text.directives import SYNTAXES

_STRING = re.compile(r'"((?:[^"\\\n]|\\(?s:.))*+)"')
_ESCAPES = re.compile(r'(?:\\(?:[abfnrtv\\"\n]|[0-3]?[0-7]{1,2}|x[0-9A-Fa-f]{2}))+')
_TEXT = r'(?:\s*+"(?:[^"\\\n]|\\(?s:.))*+")++'
# Obsolete entries are comments too. They and the comments above them belong to no live entry.
# Nor do those above a `domain`.
_BEFORE = r'(?:(?:\s*+#(?!~).*+)*+\s*+(?:#~.*+|domain\s*+".*+))*+\s*+'
_COMMENTS = r"(?:#.*+\s*+)*+"
_ENTRY = re.compile(
    rf"{_BEFORE}(?P<comments>{_COMMENTS})"
    rf"(?P<keys>(?:msgctxt(?P<context>{_TEXT})\s*+)?msgid(?P<id>{_TEXT})\s*+"
    rf"(?:msgid_plural(?P<plural>{_TEXT})\s*+)?)"
    rf"(?P<strings>(?(plural)(?:\s*+msgstr ?\[\d++\]{_TEXT})++|msgstr{_TEXT}))"
)
_NO_ENTRY = re.compile(f"{_BEFORE}{_COMMENTS}")
FLAGS = re.compile(r"(?m)^[ \t]*#,(.*)")
_CHARSET = re.compile(rb'msgid ""\s*+msgstr(?:\s*+".*+)*?\s*+".*?charset=(?!CHARSET)([\w-]+)')
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=\s*([^;]+)")


@dataclass(frozen=True, slots=True)
class Entry:
    """A PO entry. `found` is its match of `_ENTRY`, which gives its place in the text."""

    found: re.Match[str]
    line: int
    encoding: str

    def text(self, group: str) -> str:
        return _unquoted(self.found[group] or "", self.encoding)

    @property
    def strings(self) -> list[str]:
        return [_unquoted(own, self.encoding) for own in re.findall(_TEXT, self.found["strings"])]

    @property
    def is_plural(self) -> bool:
        return self.found["plural"] is not None

    @property
    def flags(self) -> list[str]:
        return " ".join(FLAGS.findall(self.found["comments"])).replace(",", " ").split()

    @property
    def syntaxes(self) -> tuple[str, ...]:
        """`msgfmt` checks a `possible-c-format` too."""
        names = (flag.removeprefix("possible-").removesuffix("-format") for flag in self.flags)
        return (*(name for name in names if name in SYNTAXES),)


class Catalogue:
    def __init__(self, source: Source) -> None:
        content = source.bytes()
        if declared := _CHARSET.search(content):
            source = source.declaring(declared[1].decode(), content)
        self._source, self.template = source, Template(source, source.text(content))
        entries = list(self._entries())
        self.entries = [entry for entry in entries if entry.text("id")]
        headers = (e for e in entries if not (e.text("id") or e.found["context"]))
        self.header = next(headers, None)
        self.header_text = self.header.strings[0] if self.header else ""

    def _entries(self) -> Iterator[Entry]:
        text, at, line = self.template.text, 0, 1
        while found := _ENTRY.match(text, at):
            yield Entry(
                found, line + text.count("\n", at, found.start("id")), self._source.encoding
            )
            at, line = found.end(), line + found[0].count("\n")
        if (comments := _NO_ENTRY.match(text, at)) and comments.end() < len(text):
            raise self._source.error(
                line + comments[0].count("\n"),
                'this is not a whole entry, such as msgid "a" and msgstr "b". Look for a missing '
                "line or quotation mark; `msgfmt -c` says more.",
            )

    def field(self, name: str) -> str:
        found = re.search(f"(?m)^{name}:(.*)", self.header_text)
        return found[1].strip() if found else ""

    @property
    def language(self) -> str | None:
        """Django's catalogues leave it to their folders, as in `de/LC_MESSAGES`."""
        is_installed = (path := Path(self._source.path)).parent.name == "LC_MESSAGES"
        return self.field("Language") or (
            language_in(path.with_name("_")) if is_installed else None
        )

    @cached_property
    def plural_forms(self) -> str:
        """The header's Plural-Forms, or in a template the usual ones for the language."""
        if _PLURAL_FORMS.search(stated := self.field("Plural-Forms")):
            return stated
        language = (self.language or self._source.language or "").replace("-", "_")
        known = (code for code in (language, language.split("_")[0]) if code in PLURALS)
        return get_plural(next(known, "en")).plural_forms

    def variants(self, entry: Entry) -> Sequence[Variant]:
        """For each of the entry's strings, the text that it translates."""
        singular, name = entry.text("id"), entry.text("context")
        if not entry.is_plural:
            return [Variant(singular, Context(name))]
        cases = plural({"one": singular, "other": entry.text("plural")})
        return Message([cases], lambda kind: self._forms, name).variants

    @cached_property
    def _forms(self) -> Forms:
        size, rule = _PLURAL_FORMS.findall(self.plural_forms)[0]
        try:
            forms = dict(
                zip(SAMPLE_NUMBERS, map(gettext.c2py(rule.strip()), SAMPLE_NUMBERS), strict=True)
            )
        except (ValueError, ArithmeticError, SyntaxError) as error:
            line = self.header.line if self.header else 1
            raise self._source.error(line, f"Plural-Forms is wrong: {error}. Correct it.") from None
        return {str(form): (*(n for n in forms if forms[n] == form),) for form in range(int(size))}

    def in_utf8(self, text: str) -> str:
        """Escapes stand for bytes of the file's encoding, so those past ASCII are spelled out."""

        def spelled(escapes: re.Match[str]) -> str:
            plain = _unquoted(f'"{escapes[0]}"', self._source.encoding)
            return escapes[0] if plain.isascii() else escape(plain)[1:-1]

        is_utf8 = codecs.lookup(self._source.encoding).name == "utf-8"
        return text if is_utf8 else _ESCAPES.sub(spelled, text)


def _unquoted(strings: str, encoding: str) -> str:
    """Undoes gettext's C escapes, which stand for bytes. Babel's `unescape` knows only five."""

    def unescaped(escapes: re.Match[str]) -> str:
        content = codecs.decode(escapes[0], "unicode_escape").encode("latin-1")
        return content.decode("ascii" if content.isascii() else encoding, "replace")

    return "".join(_ESCAPES.sub(unescaped, string) for string in _STRING.findall(strings))
