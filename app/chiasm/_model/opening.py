"""Opens a model folder as a pipeline."""

from dataclasses import replace
from functools import partial

from chiasm._model.components import Components
from chiasm._model.folder import Folder
from chiasm._model.migration import corpus_store
from chiasm._model.updates import UpdateLayer, with_layers
from chiasm._translate.confidence import DEFAULTS
from chiasm._translate.memory.lookup import Layer, Memory
from chiasm._translate.pipeline import Description, Pipeline
from chiasm.base.errors import MALFORMED, InputError, damaged
from chiasm.base.output import MANIFEST
from chiasm.decoder.features.weights import read_weights
from chiasm.decoder.search.decoder import Decoder


def open_model(folder: Folder) -> Pipeline:
    components, weights = Components.load(folder), read_weights(folder.file("weights.txt"))
    try:
        search = components.search(weights, folder.settings["search"])
        stored = folder.settings.get("confidence") or DEFAULTS
        confidence = {name: float(stored[name]) for name in DEFAULTS if name in stored}
    except MALFORMED as error:
        raise damaged(folder.path / MANIFEST, "a setting is missing or wrong") from error
    source, target = folder.preprocessors()
    memory, metric = Memory(source, target), folder.settings.get("metric", "bleu")
    if store := corpus_store(folder):
        indexes = {corpus.index.name: corpus.index for corpus in components.corpora}
        memory = replace(memory, trained=Layer(store, indexes))
    pipeline = Pipeline(search, source, target, memory=memory, confidence=confidence, metric=metric)
    return with_updates(pipeline, folder)


def with_updates(pipeline: Pipeline, folder: Folder) -> Pipeline:
    """The pipeline with the folder's updates in place of any that it had."""
    assert pipeline.memory
    if layers := UpdateLayer.all_in(folder):
        system = pipeline.system
        if "corpora" not in folder.settings:  # A model of format 1 keeps its scores.
            system = replace(system, weights={"UpdateLM": 0.5, **system.weights})
        search = replace(pipeline.search, decoder=Decoder(with_layers(system, layers)))
        memory = replace(pipeline.memory, corrections=[layer.memory for layer in layers])
        target = folder.preprocessors()[1].having_seen(*(layer.inner_words for layer in layers))
        pipeline = replace(pipeline, search=search, memory=memory, target=target)

    def is_taught(word: str) -> bool:
        return any(layer.has(word) for layer in layers)

    if splitter := folder.splitter():
        pipeline = replace(pipeline, parts_of=partial(splitter.guess, is_learned=is_taught))
    opener = partial(_reopen, replace(folder, path=folder.path.absolute()))
    return replace(pipeline, description=Description(opener))


def _reopen(original: Folder) -> Pipeline:
    """The weights may have changed since, because a description brings its own."""

    def opened(folder: Folder) -> Pipeline:
        if folder.without({"weights.txt"}).names != original.without({"weights.txt"}).names:
            raise InputError(
                f"{folder.path} has been updated or trained since it was opened. Load it again."
            )
        return open_model(folder)

    return Folder.read(original.path, opened)
