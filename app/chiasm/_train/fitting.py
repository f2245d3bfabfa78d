"""Builds a model's components, and tunes their weights on a development set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chiasm._model.components import Components
from chiasm._train.building import Builder, Chosen
from chiasm._train.inputs import Inputs
from chiasm._train.options import Options
from chiasm._translate.calibration import fit_confidence
from chiasm._translate.pipeline import Description, Pipeline
from chiasm._translate.tuning import tune_pipeline
from chiasm.base.errors import log
from chiasm.base.work import Workers, is_cluster, map_in_order
from chiasm.eval.statistics import metric_named
from chiasm.learn.tune.tuning import Tuned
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


def fit(
    builder: Builder, dev: Dev | None, text: TextSteps
) -> tuple[Components, dict[str, float], dict[str, Any]]:
    """Returns the components, their weights, and a record of the tuning.

    Held-out pairs are put back afterwards, except into the rescorers, which take long to train.
    """
    run = builder.run
    rescorers = (
        builder.rescorers(dev.others, len(dev.sources)) if dev else builder.rescorers(None, 0)
    )
    weights, metric = builder.starting_weights(rescorers), builder.settings["metric"]
    if not dev:
        return builder.components(rescorers), weights, {}
    final = builder.components(rescorers) if dev.others is None else None

    def tune() -> Tuned:
        components = final or builder.components(rescorers, dev.others)
        pipeline, passes = _pipeline(components, weights, builder, text), builder.preset.passes
        log.info(f"Tuning on {len(dev.sources):,} sentences")
        tuned = tune_pipeline(pipeline, dev.sources, [dev.references], metric, run.workers, passes)
        pipeline, references = pipeline.with_options(weights=tuned.weights), [*zip(dev.references)]
        confidence = fit_confidence(pipeline, dev.sources, references, run.workers)
        bleu = tuned.score if metric == "bleu" else _bleu(pipeline, dev, run.workers)
        return replace(tuned, confidence=confidence, bleu=bleu)

    tuned = run.stage("weights.json", Tuned, tune)
    builder.settings["confidence"] = tuned.confidence
    scores = {"dev_bleu": round(tuned.bleu, 2), f"dev_{metric}": round(tuned.score, 2)}
    record = {"dev_sentences": len(dev.sources), **scores}
    return final or builder.components(rescorers), tuned.weights, record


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
    pipeline = Pipeline(components.search(weights, search := builder.settings["search"]), *text)
    if not is_cluster(builder.run.workers):
        return pipeline
    folder = replace(builder.run.keep(builder.writers(components)), settings=builder.settings)

    def reopen() -> Pipeline:
        return Pipeline(Components.load(folder).search(weights, search), *text)

    return replace(pipeline, description=Description(reopen))
