"""Removes pairs from a model: corrections, and pairs of its training corpora."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from chiasm._model.erasing import erased, without_unused_words
from chiasm._model.folder import Folder
from chiasm._model.history import history_of, listed_corrections, without_edits_of
from chiasm._model.removals import Place, Removals, hash_of, readings, squeezed
from chiasm._model.training_pairs import TrainingPairs
from chiasm._model.updates import UpdateLayer, corrections_with_key
from chiasm._model.updating import without_corrections
from chiasm._translate.memory.entries import Entry, unspaced
from chiasm.base.errors import InputError, log
from chiasm.formats.parallel_text import Pair


def without_pairs(folder: Folder, pairs: Sequence[Pair]) -> tuple[Folder, int, int]:
    """Also counts the corrections and the training pairs. A pair is the first, or else the second.

    A pair with no target means the source's corrections, or else all its training pairs. The pairs
    that it leaves are listed as `spared`, so that a repeated command cannot go on to erase them.
    """
    training = TrainingPairs(folder, [pair.source for pair in pairs])
    corrections, places = set[Entry](), set[Place]()
    corrected, shadowed = set[object](), set[Place]()
    listed, former = {*listed_corrections(history_of(folder))}, set[Pair]()
    spared = {*folder.settings.get("spared", ())}
    # Backwards, since `update` keeps the last of a file's translations of one source.
    for pair in reversed(pairs):
        # In a file a source alone is an unfinished row, and must not take all its pairs with it.
        if not pair.source or (pair.origin and not pair.target):
            continue
        identity = Entry.of(pair, folder.preprocessors()[0]).identity
        kept = {p for p in listed if p.source == pair.source and pair.target in ("", p.target)}
        if (found := corrections_of(folder, pair)) or identity in corrected:
            corrections.update(found)
            corrected.add(identity)
            shadowed |= training.matching(pair) if pair.target else set()
        elif (trained := training.matching(pair)) and (pair.target or not kept):
            if not (pair.target or spared.isdisjoint(_spared(pair, trained))):
                raise InputError(
                    f"{pair.source!r} has been removed already, so nothing was removed. To erase a "
                    "training pair that is left, give its translation too, as `lookup` shows it."
                )
            places |= trained
        elif kept:
            former |= kept  # Only an undo still has them.
        else:
            raise InputError(
                f"{pair.origin}{': ' * bool(pair.origin)}The model has no pair with the source "
                f"{pair.source!r}{' and that target' * bool(pair.target)}. Nothing was removed. "
                "`chiasm pairs` and `chiasm lookup` show what it has."
            )
    if staying := len(shadowed - places):
        log.warning(
            f"The training corpus has {staying:,} of these pairs too, and keeps them. To erase "
            "them there, remove them again."
        )
    for pair in (pair for pair in pairs if not (pair.target or pair.origin)):
        left = (training.matching(pair) | training.with_source(pair.source)) - places
        spared |= _spared(pair, left)
    if spared:
        folder = replace(folder, settings={**folder.settings, "spared": sorted(spared)})
    folder = without_corrections(folder, corrections) if corrections else folder
    if places:
        folder = erased(folder, places)
    elif (corrections or former) and Removals.of(folder).erased:
        folder = without_unused_words(folder)
    sources = [pair.source for pair in pairs if pair.target or not pair.origin]
    sources += (entry.source for entry in corrections)
    return without_edits_of(folder, sources, places), len(corrections) + len(former), len(places)


def _spared(pair: Pair, places: Iterable[Place]) -> set[str]:
    """A source in another case or spacing finds the same pairs, so it counts as a repeat."""
    return {hash_of(squeezed(pair.source), place.hash) for place in places}


def without_lines(folder: Folder, lines: Iterable[tuple[str, int]]) -> tuple[Folder, int, int]:
    """A line is a corpus and a number, as examples show it. Equal pairs elsewhere go too."""
    places = places_at(folder, lines)
    return without_edits_of(erased(folder, places), (), places), 0, len(places)


def places_at(folder: Folder, lines: Iterable[tuple[str, int]]) -> set[Place]:
    training = TrainingPairs(folder)
    return {place for line in lines for place in training.at(*line)}


def with_hidden(folder: Folder, hidden: Collection[Place]) -> Folder:
    """Hiding changes no file but the list, so it can be undone."""
    return replace(Removals.of(folder), hidden=sorted(hidden)).saved_in(folder)


def corrections_of(folder: Folder, wanted: Pair) -> list[Entry]:
    """The source's corrections, with this target if it has one. Only the closest count.

    A target also finds a replaced correction that is still in an older layer.
    """
    key, layers = Entry.of(wanted, folder.preprocessors()[0]).key, UpdateLayer.all_in(folder)
    found = corrections_with_key(layers, key)
    if wanted.target:
        stored = (entry for layer in layers for entry in layer.store.with_key(key))
        own = folder.preprocessors()[1].conventions
        found = [e for e in stored if readings(e.target, own)[0] == readings(wanted.target, own)[0]]
    closer: list[Callable[[Entry], bool]] = [
        lambda entry: unspaced(entry.source) == unspaced(wanted.source),
        # Only a file says that a pair has no context.
        lambda entry: bool(wanted.origin) and entry.context == wanted.context,
        lambda entry: bool(wanted.origin) and entry.source == wanted.source,
    ]
    for is_closer in closer:
        found = list(filter(is_closer, found)) or found
    return found
