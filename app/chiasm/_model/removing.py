"""Removes pairs from a model: corrections, and pairs of its training corpora.

A training pair stays in the index, but is hidden from extraction and from exact matches. It keeps
its small share of the language models and lexical weights until it is taken out of the corpus.
"""

from collections.abc import Iterable, Sequence

from chiasm._model.corpora import Removed, removed_pairs, with_removed
from chiasm._model.folder import Folder
from chiasm._model.training_pairs import TrainingPairs
from chiasm._model.updates import Layer
from chiasm._model.updating import with_layer
from chiasm._translate.memory.entries import Entry
from chiasm.base.errors import InputError


def corrections_in(folder: Folder) -> list[Entry]:
    """The latest pair for each source, in the order of the sources."""
    latest = {pair.key: pair for layer in Layer.all_in(folder) for pair in layer.pairs}
    return sorted(latest.values(), key=lambda pair: pair.line or pair.source.text)


def correction_of(folder: Folder, line: str) -> Entry | None:
    key = folder.entry_maker()(line.strip(), "").key
    return next((pair for pair in corrections_in(folder) if pair.key == key), None)


def without_pairs(folder: Folder, pairs: Iterable[tuple[str, str | None]]) -> tuple[Folder, int]:
    """Also says how many it removed. A source alone means its correction, or else all its pairs."""
    training = TrainingPairs(folder)
    corrections = {pair.key: pair for pair in corrections_in(folder)}
    keys, removed = set(), set[Removed]()
    for line, text in pairs:
        wanted = training.entry_of(line.strip(), (text or "").strip())
        correction = corrections.get(wanted.key)
        if correction and (not text or [*correction.target] == wanted.target):
            keys.add(wanted.key)
        elif found := training.matching(wanted):
            removed.update(found)
        else:
            raise InputError(
                f"The model has no pair with the source {line!r}{' and that target' * bool(text)}. "
                "Nothing was removed. `chiasm pairs` and `chiasm lookup` show what it has."
            )
    folder = with_layer(folder, {}, keys) if keys else folder
    return with_removed(folder, [*removed_pairs(folder), *removed]), len(keys) + len(removed)


def without_lines(folder: Folder, places: Sequence[tuple[str, int]]) -> tuple[Folder, int]:
    """A place is a corpus and a line, as examples show it. Equal pairs elsewhere go too."""
    training = TrainingPairs(folder)
    removed = {pair for place in places for pair in training.at(*place)}
    return with_removed(folder, [*removed_pairs(folder), *removed]), len(removed)
