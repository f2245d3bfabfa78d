"""Reads a file of keys in any format, and finds its language, its strings and its plurals."""

import codecs
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from babel import localedata

from chiasm.base.errors import InputError
from chiasm.formats.documents.document import Source, Unsuited
from chiasm.formats.documents.keys.tree import Keys, Malformed, Node, OtherFormat, root_of
from chiasm.formats.documents.paths import language_in
from chiasm.formats.documents.template import Template
from chiasm.formats.kinds import Format
from chiasm.formats.messages.choices import CATEGORIES, Kind, Message, forms_in, plural
from chiasm.formats.messages.strings import spelled
from chiasm.text.placeholders import has_placeholder

_FORM = re.compile(rf"(|.+_)({'|'.join(CATEGORIES)})", re.DOTALL)
# i18next up to version 20 numbers a language's forms. Where they are not CLDR's, in its order,
# these are a number for each.
_NUMBERED_FORMS = {
    **{"cy": (1, 2, 3, 8), "he": (1, 2, 20, 21), "lv": (1, 2, 0), "mt": (1, 3, 11, 20)},
    **{"sl": (5, 1, 2, 3), "br": (1, 5), "fa": (2,), "ka": (2,), "ky": (2,), "ug": (2,)},
}


class Entry(NamedTuple):
    """A string or a plural. `nodes` are its forms in `group`, whose keys are `stem` + category."""

    keys: Keys
    group: Node
    stem: str
    nodes: dict[str, Node]
    # A positional plural is i18next's `key` and `key_plural`.
    kind: Kind = "plural"

    def message(self, language: str | None) -> tuple[Message, list[str]]:
        """Also gives the key of each variant."""
        texts = {form: node.text or "" for form, node in self.nodes.items()}
        parts = [texts[""]] if "" in texts else [plural(texts, self.kind)]
        name = ".".join(filter(None, (*self.keys, self.stem.rstrip("_"))))
        message = Message(parts, lambda kind: forms_in(language, kind), name)
        if self.kind != "positional":
            return message, [self.stem + "".join(k for *_, k in v.path) for v in message.variants]
        if numbers := _NUMBERED_FORMS.get(re.split("[-_]", language or "")[0]):
            by_number = {n: own for own in message.variants for n in own.context.numbers}
            message.variants = [by_number[n] for n in numbers]
        if len(message.variants) == 2:
            return message, [node.key for node in self.nodes.values()]
        return message, [f"{self.stem}{n}" for n in range(len(message.variants))]

    @property
    def last(self) -> Node:
        """The string, or the plural's `other`."""
        return self.nodes.get("other") or self.nodes[""]


class KeyedFile:
    def __init__(self, source: Source, format: Format) -> None:
        content, self._parser = source.bytes(), import_module(f"{__package__}.{format.parser}")
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # As Xcode saves them.
            source = replace(source, encoding="utf-16")
        elif encoding_of := getattr(self._parser, "encoding_of", None):
            source = source.declaring(encoding_of(content), content)
        self.source, self.template = source, Template(source, source.text(content))
        self.text = self.template.text
        try:
            self.root = self.parsed(self.text)
        except Malformed as error:
            kind = Unsuited if isinstance(error, OtherFormat) else InputError
            raise source.error(self.line(error.args[0]), error.args[1], kind) from None
        if (top := self.root.language) and top.key and self.root.children:
            if top.key == source.language or localedata.exists(re.split("[-_]", top.key)[0]):
                self.root.children[0].key = ""
            else:
                self.root.language = None

    def parsed(self, text: str) -> Node:
        return self._parser.parse(text) if text.strip() else root_of(text, [])

    def line(self, offset: int) -> int:
        return bisect(self._line_ends, offset - 1) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer("\n", self.text)]

    @property
    def language(self) -> str | None:
        return self.root.language.text if self.root.language else language_in(self.source.path)

    def entries(self) -> Iterator[Entry]:
        """Its strings and plurals, whose ICU messages are checked."""
        for entry in _entries(self.root, ()):
            for node in entry.nodes.values():
                try:
                    if own := spelled(node.text or ""):
                        Message(own.parts, lambda kind: forms_in(self.source.language, kind))
                except InputError as error:
                    raise self.source.error(self.line(node.value[0]), str(error)) from None
            yield entry


def _entries(group: Node, keys: Keys) -> Iterator[Entry]:
    plurals = dict[str, dict[str, Node]]()
    for child in group.children or ():
        if child.text and (form := _FORM.fullmatch(child.key)):
            plurals.setdefault(form[1], {})[form[2]] = child
    plurals = {stem: forms for stem, forms in plurals.items() if _is_plural(group, stem, forms)}
    for child in group.children or ():
        if child.children is not None:
            yield from _entries(child, (*keys, child.key))
        elif pair := _with_plural_key(group, stem := child.key.removesuffix("_plural")):
            if stem == child.key:
                yield Entry(keys, group, f"{stem}_", pair, "positional")
        elif child.text and not ((form := _FORM.fullmatch(child.key)) and form[1] in plurals):
            yield Entry(keys, group, child.key, {"": child})
        elif child.text and form and form[2] == "other":
            kind: Kind = "selectordinal" if form[1].endswith("_ordinal_") else "plural"
            yield Entry(keys, group, form[1], plurals[form[1]], kind)


def _with_plural_key(group: Node, key: str) -> dict[str, Node]:
    """Without a count, `user` and `user_plural` may be two labels."""
    one, other = group.child(key), group.child(f"{key}_plural")
    if one and one.text and other and re.search(r"\{\{\s*count\b", other.text or ""):
        return {"one": one, "other": other}
    return {}


def _is_plural(group: Node, stem: str, forms: dict[str, Node]) -> bool:
    """`{"one": "Step one", "two": "Step two", "other": "More"}` is not, and must lose no key."""
    if "other" not in forms or not (
        stem or group.is_plural or len(forms) == len(group.children or ())
    ):
        return False
    one, other = (forms.get(form, forms["other"]).text or "" for form in ("one", "other"))
    if group.is_plural or (has_placeholder(other) and (len(forms) > 1 or "count" in other)):
        return True
    is_alike = SequenceMatcher(None, one[:200], other[:200]).ratio() > 0.5
    return forms.keys() - {"zero"} == {"one", "other"} and (is_alike or not stem)
