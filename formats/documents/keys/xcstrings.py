"""Xcode's string catalogues, which hold all their languages. A new string needs review."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from chiasm.base.errors import MALFORMED, InputError
from chiasm.formats.documents.document import Document, Source, Targets, Unit, has_words
from chiasm.formats.documents.keys.file import KeyedFile
from chiasm.formats.kinds import DOCUMENTS
from chiasm.formats.messages.choices import Message, Variant, forms_in, plural
from chiasm.formats.parallel_text import Context, Pair, ParallelText, origin_at
from chiasm.text.language_tags import agree

# A localisation: a `stringUnit`, or `variations` of localisations, and perhaps `substitutions`.
Json = dict[str, Any]
# The keys that lead to a `stringUnit`.
Keys = tuple[str, ...]
_PLURAL = "variations", "plural"


class _Catalogue:
    def __init__(self, source: Source) -> None:
        self.file = KeyedFile(source, DOCUMENTS["json"])
        try:
            self.root = json.loads(self.file.text)
            self.language, self.strings = str(self.root["sourceLanguage"]), self.root["strings"]
            self.languages = [*{k: 0 for key, _ in self.strings.items() for k in self.of(key)}]
        except MALFORMED:
            raise self.error("") from None

    def of(self, key: str) -> Json:
        return {**self.strings[key].get("localizations", {})}

    def line(self, key: str) -> int:
        return self.file.line((self.file.root.find(("strings", key)) or self.file.root).at)

    def error(self, key: str) -> InputError:
        cause = "this is not a string catalogue as Xcode writes it. Save it from Xcode again."
        return self.file.source.error(self.line(key), cause)

    def expanded(self, language: str) -> Iterator[tuple[str, Json, list[tuple[Keys, Variant]]]]:
        """Each string's localisation with the language's forms, and the sentences that it needs."""
        for key in self.strings:
            try:
                if self.strings[key].get("shouldTranslate", True):
                    own = deepcopy(self.of(key).get(self.language) or _unit(key))
                    # A translator may make a plural of a plain string.
                    if [*own] == ["stringUnit"] and _at(self.of(key), (language, *_PLURAL)):
                        own = {"variations": {"plural": {"other": own}}}
                    yield key, own, [*_expanded(own, (), key, language)]
            except MALFORMED:
                raise self.error(key) from None


def read(source: Source) -> Document:
    ours = _Catalogue(source)
    if not source.language:
        raise source.error(1, "the model names no target language. Train it with --target-lang.")
    exists = source.output != "-" and Path(source.output).is_file()
    base = _Catalogue(replace(source, path=source.output)) if exists else ours
    alike = (
        own
        for own in (*base.languages, *ours.languages)
        if agree((None, own), (None, source.language))
    )
    language = min(alike, key=len, default=source.language)
    for key, entry in ours.strings.items():
        if base.strings.setdefault(key, entry) is not entry and ours.of(key):
            base.strings[key]["localizations"] = ours.of(key) | base.of(key)
    wanted = []
    for key, own, variants in ours.expanded(language):
        if _is_translated(old := base.of(key).get(language, {})):
            own, variants = deepcopy(old), [(k, v) for k, v in variants if _has_gap(old, k)]
        if any(has_words(v.text) for _, v in variants):
            wanted.append((key, own, variants))

    def write(targets: Targets) -> bytes:
        rest = iter(targets)
        for key, own, variants in wanted:
            if len(found := [*filter(None, islice(rest, len(variants)))]) == len(variants):
                for (keys, _), target in zip(variants, found, strict=True):
                    _put(own, keys, _unit(target.text.text))
                base.strings[key]["localizations"] = dict(
                    sorted((base.of(key) | {language: own}).items())
                )
        text = json.dumps(base.root, ensure_ascii=False, indent=2, separators=(",", " : "))
        text = re.sub(r"(?m)^( *)(.* : )\{\}(?=,?$)", r"\1\2{\n\n\1}", text)
        return base.file.template.encoded(text + "\n" * base.file.text.endswith("\n"))

    units = [Unit.of_string(v, ours.line(key), ("app",)) for key, _, own in wanted for _, v in own]
    return Document(units, write)


def translations(source: Source, with_drafts: bool = False) -> list[ParallelText]:
    catalogue = _Catalogue(source)

    def pairs(language: str) -> Iterator[Pair]:
        for key, _, variants in catalogue.expanded(language):
            for keys, variant in variants:
                unit = _at(catalogue.of(key), (language, *keys, "stringUnit"))
                if unit.get("value") and (with_drafts or unit.get("state") == "translated"):
                    origin = origin_at(source.path, catalogue.line(key))
                    yield Pair(variant.text, str(unit["value"]), variant.context, origin)

    others = [own for own in catalogue.languages if own != catalogue.language]
    texts = [ParallelText([*pairs(own)], (catalogue.language, own)) for own in others]
    return texts or [ParallelText([], (catalogue.language, None))]


def _expanded(own: Json, keys: Keys, name: str, language: str) -> Iterator[tuple[Keys, Variant]]:
    """Gives the localisation the language's forms, in place."""
    if "stringUnit" in own:
        yield keys, Variant("" + own["stringUnit"]["value"], Context(name))
    for argument, inner in own.get("substitutions", {}).items():
        yield from _expanded(inner, (*keys, "substitutions", argument), name, language)
    for kind, cases in own.get("variations", {}).items():
        if kind != "plural":
            for case, inner in cases.items():
                yield from _expanded(inner, (*keys, "variations", kind, case), name, language)
            continue
        texts = {case: inner["stringUnit"]["value"] for case, inner in cases.items()}
        variants = Message([plural(texts)], partial(forms_in, language), name).variants
        own["variations"][kind] = {case: {} for case in sorted(v.path[0][2] for v in variants)}
        yield from (((*keys, "variations", kind, v.path[0][2]), v) for v in variants)


def _unit(text: str) -> Json:
    return {"stringUnit": {"state": "needs_review", "value": text}}


def _at(tree: Json, keys: Keys) -> Json:
    for key in keys:
        tree = inner if isinstance(inner := tree.get(key), dict) else {}
    return tree


def _put(tree: Json, keys: Keys, unit: Json) -> None:
    """A form that its plural lacks goes in Xcode's order."""
    if keys and not _at(tree, keys):
        cases = _at(tree, keys[:-1])
        cases[keys[-1]] = unit
        cases |= {case: cases.pop(case) for case in sorted(cases)}
    _at(tree, keys).update(unit)


def _has_gap(old: Json, keys: Keys) -> bool:
    """Whether a translation has this string untranslated, or has its plural without it."""
    if own := _at(old, keys):
        return "stringUnit" in own and not _is_translated(own["stringUnit"])
    return keys[-3:-1] == _PLURAL and bool(_at(old, keys[:-1]))


def _is_translated(own: object) -> bool:
    """Xcode marks as new a string that it has added, which may copy the source."""
    if not isinstance(own, dict):
        return False
    is_done = bool(own.get("value")) and own.get("state") != "new"
    return is_done or "stringSet" in own or any(map(_is_translated, own.values()))
