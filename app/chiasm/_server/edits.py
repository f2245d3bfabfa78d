"""Changes to the served model. Each is one commit of its folder.

An edit returns the edit that undoes it, so the server keeps no history, and an undo outlives a
restart.
"""

from functools import partial

from chiasm._api.model import Model
from chiasm._model.folder import Folder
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


def edit(model: Model, asked: requests.Edit) -> Json:
    with Folder.editing(model.path, model._folder) as folder:
        if trained_identity(folder) != trained_identity(model._folder):
            raise InputError("The model has just been trained again. Nothing was changed.")
        if asked.correct:
            changed, undo = _corrected(folder, asked.correct)
        elif asked.forget:
            changed, undo = _forgotten(folder, asked.forget)
        elif asked.weights:
            changed, undo = _reweighted(folder, model, asked.weights)
        else:
            changed, undo = _hidden(folder, asked.remove, asked.restore)
        changed.commit()
    return undo


def _corrected(folder: Folder, asked: requests.Correction) -> tuple[Folder, Json]:
    pair = Pair(asked.source.strip(), asked.target.strip(), asked.context)
    if not (pair.source and pair.target):
        raise InputError("A correction needs words on both sides.")
    identity = Entry.of(pair, folder.preprocessors()[0]).identity
    olds = [e for e in corrections_of(folder, pair._replace(target="")) if e.identity == identity]
    undo = {"correct": _shown(olds[0].pair)} if olds else {"forget": _shown(pair)}
    return with_pairs(folder, [pair], "the correction", None)[0], undo


def _forgotten(folder: Folder, asked: requests.Correction) -> tuple[Folder, Json]:
    """It takes one correction, so that one edit undoes it."""
    found = corrections_of(folder, Pair(asked.source.strip(), asked.target.strip()))
    if not (found := [entry for entry in found if entry.target.strip() == asked.target.strip()]):
        raise InputError("The model no longer has this correction. Nothing was changed.")
    old = min(found, key=lambda entry: entry.context != asked.context)
    return without_corrections(folder, [old]), {"correct": _shown(old.pair)}


def _shown(pair: Pair) -> Json:
    context = {"context": pair.context} if pair.context != NO_CONTEXT else {}
    return {"source": pair.source, "target": pair.target, **context}


def _reweighted(folder: Folder, model: Model, new: dict[str, float]) -> tuple[Folder, Json]:
    requests.require_known(new, model.weights)
    if given := [name for name in new if model.weights[name] != model._saved_weights.get(name)]:
        raise InputError(f"--weights overrules the model's {given[0]}. Change it in that file.")
    stored = read_weights(folder.file("weights.txt"))
    changed = folder.with_files({"weights.txt": partial(write_weights, stored | new)})
    return changed, {"weights": {name: (model.weights | stored)[name] for name in new}}


def _hidden(
    folder: Folder, remove: list[requests.Place], restore: list[requests.Place]
) -> tuple[Folder, Json]:
    before, lines = {*Removals.of(folder).hidden}, [(p.corpus, p.line) for p in remove or restore]
    if remove:
        after = before | places_at(folder, lines)
    else:
        after = {place for place in before if place[:2] not in lines}
    if not (moved := sorted(before ^ after)):
        state = "hidden already" if remove else "not hidden: the model has them, or has erased them"
        raise InputError(f"These pairs are {state}.")
    places = [{"corpus": place.corpus, "line": place.line} for place in moved]
    return with_hidden(folder, after), {"restore" if remove else "remove": places}
