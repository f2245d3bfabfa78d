"""Changes to the served model. Each is one commit of its folder, together with its history.

An undo names the edit that it `undoes`. It goes ahead only if that edit would in turn undo it,
which proves that the model still has what the edit left.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from chiasm._api.model import Model
from chiasm._model.folder import Folder
from chiasm._model.history import history_of, with_history
from chiasm._model.removals import Removals
from chiasm._model.removing import corrections_of, places_at, with_hidden
from chiasm._model.updates import trained_identity
from chiasm._model.updating import with_pairs, without_corrections
from chiasm._server import requests
from chiasm._server.shapes import Json
from chiasm._translate.memory.entries import Entry
from chiasm.base.errors import InputError
from chiasm.decoder.features.weights import read_weights, write_weights
from chiasm.formats.parallel_text import NO_CONTEXT, Pair


class _Plan(NamedTuple):
    """An edit as it will be made, the edit that takes it back, and a function that makes it."""

    change: Json
    inverse: Json
    make: Callable[[], Folder]


def edit(model: Model, asked: requests.Edit) -> Json:
    """Returns the edit that undoes it."""
    with Folder.editing(model.path, model._folder) as folder:
        if trained_identity(folder) != trained_identity(model._folder):
            raise InputError("The model has just been trained again. Nothing was changed.")
        change, inverse, make = _planned(folder, model, asked)
        if asked.undoes not in (None, inverse):
            raise InputError(
                "The model no longer has what that edit left, so an undo would overwrite a later "
                "change. Nothing was changed."
            )
        undo, history = (
            inverse if asked.undoes else inverse | {"undoes": change},
            history_of(folder),
        )
        if (listed := change | {"undoes": inverse}) in history:
            del history[-1 - history[::-1].index(listed)]
        elif not asked.undoes and change != inverse:
            history.append(undo)
        with_history(make(), history).commit()
    return undo


def listed_edits(model: Model) -> list[Json]:
    """The latest first. An edit `stands` if it can be undone now."""

    def stands(undo: Json) -> bool:
        try:
            asked = requests.Edit(**undo)
            return _planned(model._folder, model, asked).inverse == asked.undoes
        except InputError:
            return False

    return [{"undo": undo, "stands": stands(undo)} for undo in history_of(model._folder)[::-1]]


def _planned(folder: Folder, model: Model, asked: requests.Edit) -> _Plan:
    if asked.correct:
        return _correcting(folder, asked.correct)
    if asked.forget:
        return _forgetting(folder, asked.forget)
    if asked.weights:
        return _reweighting(folder, model, asked.weights)
    return _hiding(folder, asked.remove, asked.restore)


def _correcting(folder: Folder, asked: requests.Correction) -> _Plan:
    pair = Pair(asked.source.strip(), asked.target.strip(), asked.context)
    if not (pair.source and pair.target):
        raise InputError("A correction needs words on both sides.")
    identity = Entry.of(pair, folder.preprocessors()[0]).identity
    olds = [e for e in corrections_of(folder, pair._replace(target="")) if e.identity == identity]
    return _Plan(
        {"correct": _shown(pair)},
        {"correct": _shown(olds[0].pair)} if olds else {"forget": _shown(pair)},
        lambda: with_pairs(folder, [pair], "the correction", None)[0],
    )


def _forgetting(folder: Folder, asked: requests.Correction) -> _Plan:
    """It takes one correction, so that one edit undoes it. One that was replaced does not count."""
    found = corrections_of(folder, Pair(asked.source.strip(), ""))
    if not (found := [entry for entry in found if entry.target.strip() == asked.target.strip()]):
        raise InputError("The model no longer has this correction. Nothing was changed.")
    old = min(found, key=lambda entry: entry.context != asked.context)
    make = partial(without_corrections, folder, [old])
    return _Plan({"forget": _shown(old.pair)}, {"correct": _shown(old.pair)}, make)


def _shown(pair: Pair) -> Json:
    """It has lists for tuples, so that it equals its own JSON."""
    name, form, numbers, singular = pair.context
    context = {"context": [name, form, [*numbers], singular]} if pair.context != NO_CONTEXT else {}
    return {"source": pair.source.strip(), "target": pair.target.strip(), **context}


def _reweighting(folder: Folder, model: Model, new: dict[str, float]) -> _Plan:
    requests.require_known(new, model.weights)
    if given := [name for name in new if model.weights[name] != model._saved_weights.get(name)]:
        raise InputError(f"--weights overrules the model's {given[0]}. Change it in that file.")
    stored = read_weights(folder.file("weights.txt"))
    old = {name: (model.weights | stored)[name] for name in new}
    make = partial(folder.with_files, {"weights.txt": partial(write_weights, stored | new)})
    return _Plan({"weights": new}, {"weights": old}, make)


def _hiding(folder: Folder, remove: list[requests.Place], restore: list[requests.Place]) -> _Plan:
    before, lines = {*Removals.of(folder).hidden}, [(p.corpus, p.line) for p in remove or restore]
    if remove:
        after = before | places_at(folder, lines)
    else:
        after = {place for place in before if place[:2] not in lines}
    if not (moved := sorted(before ^ after)):
        state = "hidden already" if remove else "not hidden: the model has them, or has erased them"
        raise InputError(f"These pairs are {state}.")
    places = [{"corpus": place.corpus, "line": place.line} for place in moved]
    done, undone = ("remove", "restore") if remove else ("restore", "remove")
    return _Plan({done: places}, {undone: places}, partial(with_hidden, folder, after))
