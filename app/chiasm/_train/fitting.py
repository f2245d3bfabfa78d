"""Builds a model's components, and tunes their weights on a development set."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from chiasm._model.components import Components
from chiasm._train.building import Builder, Chosen
from chiasm._train.inputs import Inputs
from chiasm._train.options import Options
from chiasm._translate.calibration import fit_confidence
from chiasm._translate.pipeline import Description, Pipeline
from chiasm._translate.tuning import tune_pipeline, with_weights
from chiasm.base.errors import log
from chiasm.base.work import Workers, is_cluster, map_in_order
from chiasm.eval.statistics import metric_named
from chiasm.learn.tune.word_biases import separated
from chiasm.text.preprocessor import PartsOf, Preprocessor

TextSteps = tuple[Preprocessor, Preprocessor, PartsOf]

MOST_HELD_OUT = 1000
# With fewer sentences, tuning overfits and does worse than the default weights.
_LEAST_HELD_OUT = 50


@dataclass(frozen=True)
class Dev:
    """If the set was held out of the corpus, `others` marks the pairs that are not in it."""

    sources: Sequence[str]
    references: Sequence[str]
    others: Chosen = None


@dataclass(frozen=True)
class Fitted:
    """What the development set teaches. `record` has its size and its scores."""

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
    own = min(range(len(sizes)), key=lambda n: (sizes[n] < 10 * _LEAST_HELD_OUT, sizes[n]))
    if (count := min(sizes[own] // 10, MOST_HELD_OUT)) < _LEAST_HELD_OUT:
        log.warning(
            f"{sizes[own]} pairs are too few to hold some out for tuning, so the weights are the "
            "defaults. To tune, give --dev."
        )
        return None
    # Pairs with the same source get the same lot, so that no held-out pair has a twin in training.
    source = inputs.texts[0]
    words = np.random.default_rng(options.seed).integers(1 << 32, size=len(source.vocabulary))
    lots = source.sums(words.astype(np.uint32))
    drawn, places = np.unique(np.where(inputs.owners == own, lots, np.inf), return_index=True)
    count = min(count, max(len(drawn) // 10, 1))
    sources, references = (
        [preprocessor.render(text.sentence(number)).text for number in np.sort(places[:count])]
        for text, preprocessor in zip(inputs.texts, inputs.preprocessors, strict=True)
    )
    return Dev(sources, references, ~np.isin(lots, drawn[:count]))


def fit(builder: Builder, dev: Dev | None, text: TextSteps) -> tuple[Components, Fitted]:
    """Held-out pairs are put back afterwards, except into the rescorers, which train slowly."""
    rescorers = builder.rescorers(dev.others if dev else None, len(dev.sources) if dev else 0)
    weights = builder.starting_weights(rescorers)
    if not dev:
        return builder.components(rescorers), Fitted(weights)
    final = builder.components(rescorers) if dev.others is None else None

    def tune() -> Fitted:
        components = final or builder.components(rescorers, dev.others)
        return _tuned(_pipeline(components, weights, builder, text), builder, dev)

    fitted = builder.run.stage("weights.json", Fitted, tune)
    return replace(final or builder.components(rescorers), word_biases=fitted.word_biases), fitted


def _tuned(pipeline: Pipeline, builder: Builder, dev: Dev) -> Fitted:
    log.info(f"Tuning on {len(dev.sources):,} sentences")
    metric, workers, passes = builder.metric, builder.run.workers, builder.preset.passes
    biased = builder.biased_words()
    tuned = tune_pipeline(pipeline, dev.sources, [dev.references], metric, workers, passes, biased)
    pipeline = with_weights(pipeline, tuned.weights)
    confidence = fit_confidence(pipeline, dev.sources, [*zip(dev.references)], workers)
    bleu = tuned.score if metric == "bleu" else _bleu(pipeline, dev, workers)
    scores = {"dev_bleu": round(bleu, 2), f"dev_{metric}": round(tuned.score, 2)}
    weights, biases = separated(tuned.weights)
    biases = {word: bias for word, bias in biases.items() if bias}
    return Fitted(weights, biases, confidence, {"dev_sentences": len(dev.sources), **scores})


def _bleu(pipeline: Pipeline, dev: Dev, workers: Workers) -> float:
    """Every model records it, whatever it was tuned for."""
    metric = metric_named("bleu", pipeline.target.bleu_tokenizer)
    texts = map_in_order(lambda line: pipeline.translate(line).text, dev.sources, workers)
    rows = [metric.statistics([t], [r]) for t, r in zip(texts, dev.references, strict=True)]
    return float(metric.score(np.vstack(rows).sum(axis=0)))


def _pipeline(
    components: Components, weights: dict[str, float], builder: Builder, text: TextSteps
) -> Pipeline:
    """A cluster's workers open the components from the run's stages."""
    settings = builder.settings(components)
    pipeline = Pipeline(components.search(weights, search := settings["search"]), *text)
    if not is_cluster(builder.run.workers):
        return pipeline
    folder = replace(builder.run.keep(builder.writers(components)), settings=settings)

    def reopen() -> Pipeline:
        return Pipeline(Components.load(folder).search(weights, search), *text)

    return replace(pipeline, description=Description(reopen))
