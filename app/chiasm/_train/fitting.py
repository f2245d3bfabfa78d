"""Builds a model's components, and tunes their weights on a development set."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from chiasm._model.components import Component, WordBiases, components_in
from chiasm._model.corpora import Corpus
from chiasm._model.opening import assembled
from chiasm._train.building import Builder, Built, Chosen
from chiasm._train.inputs import Inputs
from chiasm._train.options import Options
from chiasm._translate.memory.store import Store
from chiasm._translate.pipeline import Description, Pipeline
from chiasm._translate.tuning import Effort, tuned
from chiasm.base.errors import log
from chiasm.base.work import is_cluster
from chiasm.corpus.selection import strangest_runs
from chiasm.text.preprocessor import PartsOf, Preprocessor

if TYPE_CHECKING:
    from chiasm._train.neural import NeuralStage

Sides = tuple[Preprocessor, Preprocessor]

MOST_HELD_OUT = 1000
# With fewer sentences, tuning overfits and does worse than the default weights.
_LEAST_HELD_OUT = 50


@dataclass(frozen=True)
class Dev:
    """If the set was held out of the corpus, `others` marks the pairs that are not in it."""

    sources: Sequence[str]
    references: Sequence[str]
    others: Chosen = None

    def sample(self, most: int) -> Self:
        kept = np.linspace(0, len(self.sources) - 1, min(most, len(self.sources)), dtype=int)
        sources, references = ([own[n] for n in kept] for own in (self.sources, self.references))
        return replace(self, sources=sources, references=references)


@dataclass(frozen=True)
class Fitted:
    """The results of tuning. `record` has the development set's size and scores."""

    weights: dict[str, float]
    word_biases: dict[str, float] = field(default_factory=dict)
    confidence: dict[str, float] | None = None
    record: dict[str, float] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), "utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))


def development_set(inputs: Inputs, options: Options) -> Dev | None:
    if not options.tune or inputs.dev:
        return Dev(*inputs.dev) if inputs.dev else None
    # Among several corpora, a small one is most likely to be the user's own kind of text.
    sizes = np.bincount(inputs.owners)
    running = (number for number in range(len(sizes)) if number not in inputs.word_lists)
    own = min(running, key=lambda n: (sizes[n] < 10 * _LEAST_HELD_OUT, sizes[n]))
    if (count := min(sizes[own] // 10, MOST_HELD_OUT)) < _LEAST_HELD_OUT:
        log.warning(
            f"{sizes[own]} pairs are too few to hold some out for tuning, so the weights are the "
            "defaults. To tune, give --dev."
        )
        return None
    # Pairs with the same source get the same lot, so that no held-out pair has a twin in training.
    source = inputs.texts[0]
    words = np.random.default_rng(0).integers(1 << 32, size=len(source.vocabulary))
    lots = source.sums(words.astype(np.uint32))
    _, firsts = np.unique(np.where(inputs.owners == own, lots, np.inf), return_index=True)
    firsts = np.sort(firsts[inputs.owners[firsts] == own])
    held_out = strangest_runs(source, firsts, min(count, max(len(firsts) // 10, 1)))
    sources, references = (
        [preprocessor.render(text.sentence(number)).text for number in held_out]
        for text, preprocessor in zip(inputs.texts, inputs.preprocessors, strict=True)
    )
    return Dev(sources, references, ~np.isin(lots, lots[held_out]))


def fit(
    builder: Builder, dev: Dev | None, text: Sides, parts_of: PartsOf, neural: "NeuralStage | None"
) -> tuple[Built, Fitted]:
    """Held-out pairs are put back afterwards, except into the networks, which train slowly.

    The grammar is tuned first, so that a Transformer can have all the time that is left.
    """
    run, others = builder.run, dev.others if dev else None
    networks = builder.networks(others)
    building = cache(lambda: builder.built(networks, others))

    def tune(dev: Dev | None, more: Sequence[Component[Any]], earlier: Fitted | None) -> Fitted:
        built = Built(building().corpora, [*building().components, *more])
        weights = builder.starting_weights(built) | (earlier.weights if earlier else {})
        if not dev:
            return Fitted(weights)
        # The memory would hold the held-out pairs themselves.
        has_memory = run.options.keeps_memory and others is None
        pipeline = _pipeline(built, builder, weights, text, parts_of, has_memory)
        return _tuned(pipeline, builder, dev, earlier)

    fitted = run.stage("weights.json", Fitted, partial(tune, dev, [], None))
    more: list[Component[Any]] = [WordBiases(fitted.word_biases)] if fitted.word_biases else []
    if neural:
        dev = dev.sample(max(neural.most_dev_sentences, _LEAST_HELD_OUT)) if dev else None
        pairs = list(zip(dev.sources, dev.references, strict=True)) if dev else []
        more.append(neural.trained(others, pairs, parts_of))
        fitted = run.stage("neural_weights.json", Fitted, partial(tune, dev, more, fitted))
    if others is not None:
        building.cache_clear()
    corpora, components = building() if others is None else builder.built(networks)
    return Built(corpora, [*components, *more]), fitted


def _tuned(pipeline: Pipeline, builder: Builder, dev: Dev, earlier: Fitted | None) -> Fitted:
    """After an `earlier` tuning, only the last rescorer is new."""
    size = sum(
        bool(f.strip() and e.strip()) for f, e in zip(dev.sources, dev.references, strict=True)
    )
    log.info(f"Tuning on {size:,} sentences")
    sources, options = [*map(pipeline.read, dev.sources)], (builder.metric, builder.run.workers)
    search = (Effort(0), []) if earlier else (builder.preset.tuning, builder.biased_words())
    pipeline, scores = tuned(pipeline, sources, [dev.references], *options, *search)
    record = {f"dev_{name}": round(score, 2) for name, score in scores.items()}
    biases = {word: bias for word, bias in pipeline.system.word_biases.items() if bias}
    learned = dict(pipeline.system.weights), biases, dict(pipeline.confidence)
    return Fitted(*learned, {"dev_sentences": size, **record})


def _pipeline(
    built: Built,
    builder: Builder,
    weights: Mapping[str, float],
    text: Sides,
    parts_of: PartsOf,
    has_memory: bool,
) -> Pipeline:
    """A cluster's workers open the components from the run's stages."""
    run, settings = builder.run, builder.settings
    is_remote = is_cluster(run.workers)
    folder = replace(run.keep(builder.writers(built) if is_remote else {}), settings=settings)

    def opened(corpora: Sequence[Corpus], components: Sequence[Component[Any]]) -> Pipeline:
        store = Store.load(folder.file("memory")) if has_memory else None
        pipeline = assembled(corpora, components, weights, settings["search"], text, store)
        return replace(pipeline, parts_of=parts_of)

    description = Description(lambda: opened(Corpus.all_in(folder), components_in(folder)))
    return replace(opened(*built), description=description)
