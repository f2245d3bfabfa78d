"""Opens a preprocessor of whichever kind a model has stored."""

from collections.abc import Mapping
from typing import Any

from chiasm.text.preprocessor import Characters, Preprocessor
from chiasm.text.prose import Prose


def preprocessor_from_json(stored: Mapping[str, Any]) -> Preprocessor:
    if stored.get("verbatim"):
        return Preprocessor()
    if stored.get("characters"):
        return Characters(stored.get("reads_tags", False))
    if "orthography" in stored:
        return Prose.from_json(stored)
    from chiasm.text.moses.prose import MosesProse  # Its patterns are slow to compile.

    return MosesProse.from_json(stored)
