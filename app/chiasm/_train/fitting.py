"""Builds a model's components, and tunes their weights."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._model.components import Components
from chiasm._train.building import Builder, Corpus
from chiasm._train.stages import Stages
from chiasm._translate.pipeline import Description, Pipeline
from chiasm._translate.tuning import tune_pipeline
from chiasm.base.errors import log
from chiasm.base.work import is_cluster
from chiasm.decoder.segment import Segment
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.learn.tune.tuning import Tuned
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.encoded import Text
from chiasm.text.preprocessor import Preprocessor, unsplit

_MOST_HELD_OUT = 1000
# With fewer sentences, tuning fits their accidents and does worse than the default weights.
_LEAST_HELD_OUT = 50


@dataclass(frozen=True)
class Dev:
    """`held_out` is true for the training pairs that these are, if they are."""

    segments: Sequence[Segment]
    references: Sequence[Sequence[Sequence[str]]]
    held_out: NDArray[np.bool_] | None = None

    @classmethod
    def of(cls, source: Text, target: Text, splitter: CompoundSplitter | None) -> Self:
        parts_of = splitter.guess if splitter else unsplit
        lines = (" ".join(words) for words in source.sentences())
        segments = [Segment(Preprocessor().analyse(line, parts_of)) for line in lines]
        return cls(segments, [[words] for words in target.sentences()])

    @classmethod
    def drawn(
        cls, source: Text, target: Text, splitter: CompoundSplitter | None, seed: int
    ) -> Self | None:
        count = min(len(source) // 10, _MOST_HELD_OUT)
        if count < _LEAST_HELD_OUT:
            log.warning(
                f"{len(source)} pairs are too few to hold some out for tuning, so the weights are "
                "the defaults. To tune, give --dev."
            )
            return None
        chosen = np.random.default_rng(seed).permutation(len(source)) < count
        dev = cls.of(source.select(chosen), target.select(chosen), splitter)
        return replace(dev, held_out=chosen)


def fit(
    builder: Builder, corpus: Corpus, dev: Dev | None, stages: Stages
) -> tuple[Components, dict[str, float], dict[str, object]]:
    """The components, their weights, and what there is to say of the tuning.

    Held-out pairs are put back afterwards, except into the networks, which take long to train.
    """
    seen = corpus if dev is None or dev.held_out is None else corpus.select(~dev.held_out)
    neural = None
    if builder.preset.networks:
        learn = partial(builder.neural, seen)
        neural = stages.run("networks", learn, NeuralFeatures.save, NeuralFeatures.load)
    if not dev:
        return builder.components(corpus, neural), builder.starting_weights(), {}
    final = builder.components(corpus, neural) if seen is corpus else None

    def tune() -> Tuned:
        pipeline = _pipeline(final or builder.components(seen, neural), builder, stages)
        log.info(f"Tuning on {len(dev.segments):,} sentences")
        return tune_pipeline(
            pipeline,
            dev.segments,
            dev.references,
            builder.seed,
            builder.workers,
            passes=builder.preset.tuning_passes,
        )

    tuned = stages.run("weights.json", tune, _save_tuned, _load_tuned)
    record = {"dev_sentences": len(dev.segments), "dev_bleu": round(tuned.bleu_after, 2)}
    return final or builder.components(corpus, neural), tuned.weights, {**record}


def _pipeline(components: Components, builder: Builder, stages: Stages) -> Pipeline:
    """A cluster's workers find the components among the stages."""
    settings = builder.starting_weights(), builder.search
    pipeline = Pipeline(components.search(*settings))
    if not is_cluster(builder.workers):
        return pipeline
    folder = stages.keep(builder.writers(components))
    folder = replace(folder, path=folder.path.absolute())
    description = Description(lambda: Pipeline(Components.load(folder).search(*settings)))
    return replace(pipeline, description=description)


def _save_tuned(tuned: Tuned, path: Path) -> None:
    path.write_text(json.dumps(asdict(tuned)), "utf-8")


def _load_tuned(path: Path) -> Tuned:
    return Tuned(**json.loads(path.read_bytes()))
