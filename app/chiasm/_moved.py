"""A pickle names the module of each class in it, so the names that were released must resolve."""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType

# Each old module, the names that pickles take from it, and where those are now.
_MOVED = {
    "_translation": ("Translation", "_translate.translation"),
    "_steps.induction": ("Induction", "_api.induction"),
    "corpus.glossary": ("Glossary Term", "text.glossary"),
    "decoder.obstacles": ("Obstacle", "_explain.obstacles"),
    "decoder.semirings": ("Semiring", "decoder.forest.semirings"),
    "grammar.examples": ("Example Match", "grammar.extract.examples"),
    "_translator": ("_reopened", "_api.old_pickles"),
    "_peers.config": ("open_config", "_api.old_pickles"),
    "corpus.portable": ("Once", "_api.old_pickles"),
}


def keep_old_names() -> None:
    for old, (names, new) in _MOVED.items():
        module = sys.modules[f"chiasm.{old}"] = ModuleType(f"chiasm.{old}")
        vars(module)["__getattr__"] = partial(_find, names.split(), new)


def _find(names: list[str], module: str, name: str) -> object:
    if name not in names:
        raise AttributeError(name)
    return resolve_name(f"chiasm.{module}:{name}")
