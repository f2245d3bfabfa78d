"""gettext catalogues. Only an entry that is filled changes, and then only its flags and strings."""

import gettext
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from babel.messages.plurals import PLURALS, get_plural
from babel.messages.pofile import normalize, unescape

from chiasm.base.files import decoded
from chiasm.formats.documents.document import (
    Document,
    Memory,
    Pair,
    Source,
    Target,
    Targets,
    Template,
    Unit,
)
from chiasm.text.markup import parse_markup
from chiasm.text.placeholders import has_placeholder

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_TEXT = rf"(?:\s*+{_STRING.pattern})++"
_COMMENTS = re.compile(r"(?:\s*+#.*+)*+\s*+")
_ENTRY = re.compile(
    rf"(?P<comments>{_COMMENTS.pattern})(?:msgctxt(?P<context>{_TEXT})\s*+)?msgid(?P<id>{_TEXT})\s*+"
    rf"(?:msgid_plural(?P<plural>{_TEXT})\s*+)?"
    rf"(?P<strings>(?(plural)(?:\s*+msgstr\[\d++\]{_TEXT})++|msgstr{_TEXT}))"
)
_FLAGS = re.compile(r"(?m)^[ \t]*#,(.*)\n(?![\s\S]*^#~)")
_CHARSET = re.compile(rb'(?m)^\s*"Content-Type:[^"]*charset=(?!CHARSET)([\w-]+)')
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=\s*([^;]+)")


@dataclass(frozen=True)
class _Entry:
    found: re.Match[str]
    line: int

    def text(self, part: str) -> str:
        return _joined(self.found[part] or "")

    @property
    def strings(self) -> list[str]:
        return list(map(_joined, re.findall(_TEXT, self.found["strings"])))

    @property
    def is_fuzzy(self) -> bool:
        return any("fuzzy" in flags for flags in _FLAGS.findall(self.found["comments"]))


class _Catalogue:
    def __init__(self, source: Source) -> None:
        content, encoding = source.bytes(), source.encoding
        if (declared := _CHARSET.search(content)) and encoding == "utf-8":
            encoding = declared[1].decode()
        self._source, self.template = (
            source,
            Template(source, decoded(content, source.path, encoding)),
        )
        entries = list(self._entries())
        self.header = next(
            (e for e in entries if not e.text("id") and not e.found["context"]), None
        )
        self.entries = [entry for entry in entries if entry.text("id")]
        fields = (
            line.partition(":")
            for line in (self.header.strings[0] if self.header else "").split("\n")
        )
        self.fields = {name.strip(): value.strip() for name, colon, value in fields if colon}

    def _entries(self) -> Iterator[_Entry]:
        text, at, line = self.template.text, 0, 1
        while found := _ENTRY.match(text, at):
            yield _Entry(found, line + text.count("\n", at, found.start("id")))
            at, line = found.end(), line + found[0].count("\n")
        if (rest := _COMMENTS.match(text, at)) and rest.end() < len(text):
            raise self._source.error(
                line + rest[0].count("\n"),
                'this is not a whole entry, such as msgid "a" and msgstr "b". Look for a missing '
                "line or quotation mark; `msgfmt -c` says more.",
            )

    def plural_forms(self, language: str | None) -> str:
        """The header's, or in a template the usual ones for the language."""
        if _PLURAL_FORMS.search(stated := self.fields.get("Plural-Forms", "")):
            return stated
        language = (self.fields.get("Language") or language or "").replace("-", "_")
        known = (code for code in (language, language.split("_")[0]) if code in PLURALS)
        return get_plural(next(known, "en")).plural_forms

    def sources(self, entry: _Entry, plural_forms: str) -> Iterator[tuple[str, str]]:
        """For each of the entry's strings, the text that it translates, and its context."""
        singular, plural, context = entry.text("id"), entry.text("plural"), entry.text("context")
        if not entry.found["plural"]:
            yield singular, context
            return
        for form, counts in enumerate(self._counts(plural_forms)):
            # A form that also serves 21 must show its number, and one that serves 2 is a plural.
            is_singular = 1 in counts and 2 not in counts
            is_singular &= max(counts, default=0) == 1 or has_placeholder(singular)
            yield singular if is_singular else plural, f"{context}\x04{form}"

    def _counts(self, plural_forms: str) -> list[list[int]]:
        """Some of the numbers that take each form."""
        found = _PLURAL_FORMS.search(plural_forms)
        assert found
        try:
            forms = list(map(gettext.c2py(found[2].strip()), range(32)))
        except (ValueError, ArithmeticError) as error:
            line = self.header.line if self.header else 1
            raise self._source.error(line, f"Plural-Forms is wrong: {error}. Correct it.") from None
        return [[n for n in range(32) if forms[n] == form] for form in range(int(found[1]))]


def read(source: Source) -> Document:
    catalogue = _Catalogue(source)
    plural_forms = catalogue.plural_forms(source.language)
    empty = [entry for entry in catalogue.entries if not any(entry.strings)]
    sources = [list(catalogue.sources(entry, plural_forms)) for entry in empty]

    def write(targets: Targets) -> bytes:
        rest = iter(targets)
        owns = ([next(rest) for _ in forms] for forms in sources)
        changes = [
            (e, _filled(e, [*filter(None, own)]))
            for e, own in zip(empty, owns, strict=True)
            if all(own)
        ]
        has_plurals = any(entry.found["plural"] for entry, _ in changes)
        header = _header(catalogue, source.language, plural_forms if has_plurals else None)
        text, pieces, done = catalogue.template.text, [], 0
        if header and catalogue.header:
            start = catalogue.header.found.start("strings")
            before = text[catalogue.header.found.start() : start]
            changes.append((catalogue.header, f"{before}msgstr {header}"))
        elif header:
            pieces.append(f'msgid ""\nmsgstr {header}\n\n')
        for entry, new in sorted(changes, key=lambda change: change[0].found.start()):
            pieces += text[done : entry.found.start()], new
            done = entry.found.end()
        return catalogue.template.encoded("".join([*pieces, text[done:]]))

    units = [
        Unit(parse_markup(text), entry.line, context)
        for entry, forms in zip(empty, sources, strict=True)
        for text, context in forms
    ]
    return Document(units, write)


def read_memory(source: Source, with_drafts: bool = False) -> Memory:
    """The translated entries. Fuzzy ones are drafts. gettext's source language is English."""
    catalogue, pairs = _Catalogue(source), []
    plural_forms = catalogue.plural_forms(source.language)
    for entry in catalogue.entries:
        if with_drafts or not entry.is_fuzzy:
            forms = zip(catalogue.sources(entry, plural_forms), entry.strings, strict=False)
            pairs += [Pair(text, target, context) for (text, context), target in forms if target]
    fields = catalogue.fields
    return Memory(pairs, (fields.get("X-Source-Language") or "en", fields.get("Language") or None))


def _filled(entry: _Entry, targets: Sequence[Target]) -> str:
    """The whole entry with these strings, marked fuzzy."""
    found, comments = entry.found, entry.found["comments"]
    # Notes go before the entry's own comments, and flags after them. Obsolete entries come first.
    start = [*re.finditer(r"\A\s*|(?m:^#~.*\s*)", comments)][-1].end()
    notes = dict.fromkeys(note for target in targets for note in target.notes)
    own = "".join(f"# chiasm: {' '.join(note.split())}\n" for note in notes) + comments[start:]
    if not entry.is_fuzzy:
        own = re.sub(
            r"(?m)^[ \t]*#,|(?=^#\|)|\Z", lambda m: "#, fuzzy" + ",\n"[not m[0]], own, count=1
        )
    names = [f"msgstr[{form}]" for form in range(len(targets))] if found["plural"] else ["msgstr"]
    strings = (
        f"{name} {normalize(t.text.written())}" for name, t in zip(names, targets, strict=True)
    )
    keys = found.string[found.end("comments") : found.start("strings")]
    return comments[:start] + own + keys + "\n".join(strings)


def _header(catalogue: _Catalogue, language: str | None, plural_forms: str | None) -> str | None:
    """The header with what a template lacks, or None if it needs no change. The output is UTF-8."""
    fields = dict(catalogue.fields)
    if "charset=utf-8" not in fields.get("Content-Type", "").lower():
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    if plural_forms or "INTEGER" in fields.get("Plural-Forms", ""):
        fields["Plural-Forms"] = catalogue.plural_forms(language)
    if fields != catalogue.fields and language and not fields.get("Language"):
        fields["Language"] = language
    text = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return normalize(text, width=0) if fields != catalogue.fields else None


def _joined(strings: str) -> str:
    return "".join(map(unescape, _STRING.findall(strings)))
