"""Finds the plurals and selections that a string spells itself: in ICU's way, or with bars."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from chiasm.base.errors import InputError
from chiasm.formats.messages import icu
from chiasm.formats.messages.choices import Choice, Message, Parts, forms_in, plural
from chiasm.formats.parallel_text import Pair

# Symfony and Laravel start a case with its numbers: {0} None|]0,Inf[ Some.
_INTERVAL = (
    r"\s*+(?:\{[\d, .-]++\}|[\[\]]\s*+-?(?:\d++|Inf|\*)\s*+,\s*+\+?(?:\d++|Inf|\*)\s*+[\[\]])\s*+"
)
_INTERVAL_CASE = re.compile(rf"((?:^|\|){_INTERVAL}|\s*+\|\s*+)")
_COUNT = re.compile(r"%count%|(?<!\w):count\b|\{(?:n|count)\}")
_ALIKE = 0.8


class Spelled(NamedTuple):
    """A string's parts, and how to write its rebuilt ones."""

    parts: Parts
    written: Callable[[Parts], str]


def spelled(text: str) -> Spelled | None:
    """None if the string has no choice. A malformed one is an `InputError`."""
    if icu.CHOICE.search(text):
        parts = icu.parse(text)
        has_choice = any(isinstance(part, Choice) for part in parts)
        return Spelled(parts, partial(icu.written, source=text)) if has_choice else None
    if "|" not in text or "||" in text or "\n" in text:
        return None
    cases = text.split("|")
    if re.match(_INTERVAL, text) or (" | " in text and _COUNT.search(text)):
        # vue-i18n's cases are by position in any language, unless an app has its own rule.
        pieces = _INTERVAL_CASE.split(text)
        keys, texts = ["", *pieces[1::2]][not pieces[0] :], pieces[::2][not pieces[0] :]
        numbered = {f"{n} {key}": own for n, (key, own) in enumerate(zip(keys, texts, strict=True))}
        return Spelled([plural(numbered, "intervals")], _barred)
    if len(cases) == 2 and (_COUNT.search(cases[1]) or _are_forms(*cases)):
        return Spelled([plural({"one": cases[0], "other": cases[1]}, "positional")], _barred)
    return None


def _are_forms(first: str, second: str) -> bool:
    return "{{ " in second and SequenceMatcher(None, first[:500], second[:500]).ratio() >= _ALIKE


def _barred(parts: Parts) -> str:
    [choice] = parts
    assert isinstance(choice, Choice)
    texts = {key: str(text) for key, [text] in choice.cases.items()}
    if any("|" in text for text in texts.values()):
        raise InputError("a | in its translation would start another case.")
    if choice.kind == "positional":
        return "|".join(texts.values())
    return "".join(key.partition(" ")[2] + text for key, text in texts.items())


def variant_pairs(pairs: Iterable[Pair], language: str | None) -> Iterator[Pair]:
    """The whole sentences of the pairs that spell choices on both sides, matched by their cases."""
    for pair in pairs:
        try:
            if not ((source := spelled(pair.source)) and (target := spelled(pair.target))):
                continue
            forms = partial(forms_in, language)
            ours = Message(source.parts, forms, pair.context.name).variants
            theirs = {
                frozenset(v.path): v.text for v in Message(target.parts, lambda _: {}).variants
            }
        except InputError:
            continue
        for variant in ours:
            if text := theirs.get(frozenset(variant.path)):
                yield Pair(variant.text, text, variant.context, pair.origin)
