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
from chiasm.base.work import is_cluster
from chiasm.decoder.segment import Segment
from chiasm.learn.tune.tuning import Tuned
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.preprocessor import Preprocessor, unsplit

_MOST_HELD_OUT = 1000
# With fewer sentences, tuning overfits and does worse than the default weights.
_LEAST_HELD_OUT = 50


@dataclass(frozen=True)
class Dev:
    """If the set was held out of the corpus, `others` marks the pairs that are not in it."""

    segments: Sequence[Segment]
    references: Sequence[Sequence[Sequence[str]]]
    others: Chosen


def development_set(
    inputs: Inputs, splitter: CompoundSplitter | None, options: Options
) -> Dev | None:
    if not options.tune:
        return None
    texts, others = inputs.dev, None
    if not texts:
        # Among several corpora, a small one is most likely to be the user's own kind of text.
        sizes = np.bincount(inputs.owners)
        smallest = min(range(len(sizes)), key=lambda n: (sizes[n] < 10 * _LEAST_HELD_OUT, sizes[n]))
        is_own, size = inputs.owners == smallest, sizes[smallest]
        if (count := min(size // 10, _MOST_HELD_OUT)) < _LEAST_HELD_OUT:
            log.warning(
                f"{size} pairs are too few to hold some out for tuning, so the weights are the "
                "defaults. To tune, give --dev."
            )
            return None
        others = ~is_own
        others[is_own] = np.random.default_rng(options.seed).permutation(size) >= count
        sides = zip(inputs.texts, inputs.preprocessors, strict=True)
        source, target = (text.select(~others).respelled(steps.unit) for text, steps in sides)
        texts = source, target
    parts_of, lines = splitter.guess if splitter else unsplit, map(" ".join, texts[0].sentences())
    segments = [Segment(Preprocessor().analyse(line, parts_of)) for line in lines]
    return Dev(segments, [[words] for words in texts[1].sentences()], others)


def fit(builder: Builder, dev: Dev | None) -> tuple[Components, dict[str, float], dict[str, Any]]:
    """Returns the components, their weights, and a record of the tuning.

    Held-out pairs are put back afterwards, except into the rescorers, which take long to train.
    """
    run, rescorers = builder.run, builder.rescorers(dev.others if dev else None)
    weights = builder.starting_weights(rescorers)
    if not dev:
        return builder.components(rescorers), weights, {}
    final = builder.components(rescorers) if dev.others is None else None

    def tune() -> Tuned:
        pipeline = _pipeline(final or builder.components(rescorers, dev.others), weights, builder)
        log.info(f"Tuning on {len(dev.segments):,} sentences")
        seed, passes = run.options.seed, builder.preset.tuning_passes
        tuned = tune_pipeline(pipeline, dev.segments, dev.references, seed, run.workers, passes)
        texts = [list(map(" ".join, references)) for references in dev.references]
        pipeline = pipeline.with_options(weights=tuned.weights)
        return replace(tuned, confidence=fit_confidence(pipeline, dev.segments, texts, run.workers))

    tuned = run.stage("weights.json", Tuned, tune)
    builder.settings["confidence"] = tuned.confidence
    record = {"dev_sentences": len(dev.segments), "dev_bleu": round(tuned.score, 2)}
    return final or builder.components(rescorers), tuned.weights, record


def _pipeline(components: Components, weights: dict[str, float], builder: Builder) -> Pipeline:
    """A cluster's workers open the components from the run's stages."""
    pipeline = Pipeline(components.search(weights, search := builder.settings["search"]))
    if not is_cluster(builder.run.workers):
        return pipeline
    folder = replace(builder.run.keep(builder.writers(components)), settings=builder.settings)
    description = Description(lambda: Pipeline(Components.load(folder).search(weights, search)))
    return replace(pipeline, description=description)
