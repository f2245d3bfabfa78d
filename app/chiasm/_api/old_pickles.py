"""Opens the pickle that an earlier release made of a configuration's translator."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from chiasm._api.translator import Translator

# Such a pickle holds an object of this name, whose `open` opens the translator.
Once = SimpleNamespace


def open_config(path: str, weights: Any, lm_backend: Any) -> Translator:
    return Translator.from_config(path, weights, lm_backend=lm_backend)


def _reopened(origin: Once, options: dict[str, Any], glossary: Any) -> Translator:
    translator: Translator = origin.open().with_options(**options)
    return translator._with(replace(translator._pipeline, glossary=glossary))
