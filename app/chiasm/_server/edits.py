"""Changes to the served model. Each is one commit of its folder.

An edit returns the edit that undoes it, so the server keeps no history, and an undo outlives a
restart.
"""

from functools import partial

from chiasm._api.model import Model
from chiasm._model.corpora import removed_pairs, with_removed
from chiasm._model.folder import Folder
from chiasm._model.removing import correction_of, without_lines, without_pairs
from chiasm._model.updates import trained_part
from chiasm._model.updating import with_pairs
from chiasm._server import requests
from chiasm._server.shapes import Json
from chiasm._translate.memory.entries import Entry
from chiasm.base.errors import InputError
from chiasm.decoder.features.weights import read_weights, write_weights


def edit(model: Model, asked: requests.Edit) -> Json:
    with Folder.editing(model.path) as folder:
        if trained_part(folder) != trained_part(model._folder):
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


def _corrected(folder: Folder, pair: requests.Pair) -> tuple[Folder, Json]:
    entry, old = _entry(folder, pair), correction_of(folder, pair.source)
    undo = _restoring(old, pair) if old else {"forget": pair.model_dump()}
    return with_pairs(folder, [entry], "the correction", None), undo


def _forgotten(folder: Folder, pair: requests.Pair) -> tuple[Folder, Json]:
    entry, old = _entry(folder, pair), correction_of(folder, pair.source)
    if not old or old.text != entry.text:
        raise InputError("The model no longer has this correction. Nothing was changed.")
    return without_pairs(folder, [(pair.source, pair.target)])[0], _restoring(old, pair)


def _entry(folder: Folder, pair: requests.Pair) -> Entry:
    entry = folder.entry_maker()(pair.source.strip(), pair.target.strip())
    if not (entry.source.tokens and entry.target):
        raise InputError("A correction needs words on both sides.")
    return entry


def _restoring(old: Entry, pair: requests.Pair) -> Json:
    return {"correct": {"source": old.line or pair.source, "target": old.text}}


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
    before, shown = removed_pairs(folder), {(place.corpus, place.line) for place in restore}
    if remove:
        folder, _ = without_lines(folder, [(place.corpus, place.line) for place in remove])
    else:
        folder = with_removed(folder, [p for p in before if (p.corpus, p.line) not in shown])
    if not (moved := sorted({*before} ^ {*removed_pairs(folder)})):
        raise InputError(f"These pairs are {'removed' if remove else 'in the model'} already.")
    places = [{"corpus": pair.corpus, "line": pair.line} for pair in moved]
    return folder, {"restore" if remove else "remove": places}
