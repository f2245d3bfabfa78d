"""The stored form of a preprocessor, of whichever kind."""

from collections.abc import Mapping, Set
from copy import deepcopy
from typing import Any

from chiasm.text.preprocessor import Characters, Preprocessor
from chiasm.text.prose import Prose


def with_only_words(stored: Mapping[str, Any], kept: Set[str]) -> dict[str, Any]:
    """A stored preprocessor without what it has learned of any other word."""
    if "forms" not in stored:
        return dict(stored)
    new, gone = deepcopy(dict(stored)), {*stored["forms"]} - kept
    for name in {"forms", "openers"} & {*stored}:
        new[name] = [word for word in stored[name] if word in kept]
    # Other cases of an abbreviation are listed too.
    folded, rules = {*map(str.lower, gone)} - {*map(str.lower, kept)}, new.get("orthography", new)
    rules["abbreviations"] = [a for a in rules["abbreviations"] if f"{a.lower()}." not in folded]
    if "gaps" in stored:  # A symbol is its own shape.
        symbols = {word for word in gone if not any(map(str.isalnum, word))}
        new["gaps"] = {
            k: gaps for k, gaps in stored["gaps"].items() if symbols.isdisjoint(k.split())
        }
    return new


def preprocessor_from_json(stored: Mapping[str, Any]) -> Preprocessor:
    if stored.get("verbatim"):
        return Preprocessor()
    if stored.get("characters"):
        return Characters(stored["reads_tags"])
    if "orthography" in stored:
        return Prose.from_json(stored)
    from chiasm.text.moses.prose import MosesProse  # Its patterns are slow to compile.

    return MosesProse.from_json(stored)
