"""Opens a model folder as a pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from chiasm._model.components import Component, SearchParts, components_in
from chiasm._model.corpora import Corpus, corpus_store
from chiasm._model.folder import Folder
from chiasm._model.updates import UpdateLayer, with_layers
from chiasm._translate.confidence import DEFAULTS
from chiasm._translate.memory.lookup import Layer, Memory
from chiasm._translate.memory.store import Store
from chiasm._translate.pipeline import Description, Pipeline
from chiasm._translate.rescorers import Features, label_features
from chiasm._translate.search import Search
from chiasm.base.errors import MALFORMED, InputError, damaged
from chiasm.base.output import MANIFEST
from chiasm.decoder.features.functions import TaggedConstituents
from chiasm.decoder.features.weights import read_weights
from chiasm.decoder.rule_makers import PassThrough, copy_features
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.system import MAX_NBEST, Grammar, System, glue, require_within
from chiasm.text.preprocessor import Preprocessor


def open_model(folder: Folder) -> Pipeline:
    corpora, components = Corpus.all_in(folder), components_in(folder)
    settings, weights = folder.settings, read_weights(folder.file("weights.txt"))
    text, store = folder.preprocessors(), corpus_store(folder)
    try:
        weights = {**settings.get("more_weights", {}), **weights}
        pipeline = assembled(corpora, components, weights, settings["search"], text, store)
        stored = settings.get("confidence") or DEFAULTS
        confidence = {name: float(stored[name]) for name in DEFAULTS if name in stored}
        pipeline = replace(pipeline, confidence=confidence, metric=settings["metric"])
    except MALFORMED as error:
        raise damaged(folder.path / MANIFEST, "a setting is missing or wrong") from error
    return with_updates(pipeline, folder)


def assembled(
    corpora: Sequence[Corpus],
    components: Iterable[Component[Any]],
    weights: Mapping[str, float],
    limits: Mapping[str, Any],
    text: tuple[Preprocessor, Preprocessor],
    store: Store | None,
) -> Pipeline:
    """`limits` are the manifest's settings of the search, and `store` has the corpora's pairs."""
    require_within("shortlist", limits["shortlist"], MAX_NBEST)
    parts = SearchParts(limits["shortlist"], [corpus.index for corpus in corpora], text)
    parts.lms += (lm for corpus in corpora for lm in corpus.lms)
    if any(index.labels for index in parts.indexes):
        parts.rescorers["labels"] = Features(label_features, parts.list_size)
    for component in components:
        component.add_to(parts)
    limited = partial(Grammar, max_span=limits["max_span"], table_limit=limits["table_limit"])
    # The costs of dropped words are mostly the largest corpus's, and must not overrule the others.
    largest = max(corpora, key=lambda corpus: len(corpus.index.arrays["target_words"]))
    extracted = [
        limited(c.index.rules, suffix=c.suffix, index=c.index, trusts_links=c is not largest)
        for c in corpora
    ]
    copying = PassThrough(more_features=copy_features)
    if parts.separators and all(side.is_prose for side in text):
        copying = replace(copying, respellings=parts.separators.in_words)
    system = System(
        [*(extracted if limits["extracts"] else []), *map(limited, parts.tables), glue()],
        {**parts.weights, **weights},
        parts.lms,
        pass_through=copying,
        rule_makers=parts.rule_makers,
        features=[TaggedConstituents()],
        word_biases=parts.word_biases,
        faithfulness=parts.faithfulness,
        unary_anywhere=False,
        pop_limit=limits["pop_limit"],
        beam=float(limits["beam"]),
    )
    trained = Layer(store, {c.index.name: c.index for c in corpora}) if store else None
    search = Search(Decoder(system), parts.rescorers)
    return Pipeline(search, *text, memory=Memory(*text, trained), separators=parts.separators)


def with_updates(pipeline: Pipeline, folder: Folder) -> Pipeline:
    """The pipeline with the folder's updates in place of any that it had."""
    assert pipeline.memory
    if layers := UpdateLayer.all_in(folder):
        search = replace(pipeline.search, decoder=Decoder(with_layers(pipeline.system, layers)))
        memory = replace(pipeline.memory, corrections=[layer.memory for layer in layers])
        target = folder.preprocessors()[1].having_seen(*(layer.inner_words for layer in layers))
        pipeline = replace(pipeline, search=search, memory=memory, target=target)

    def is_taught(word: str) -> bool:
        return any(layer.has(word) for layer in layers)

    if splitter := folder.splitter():
        parts_of = partial(splitter.guess, is_learned=is_taught)
        pipeline = replace(pipeline, parts_of=parts_of, forms_of=splitter.forms)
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
