"""Learns a model's components from an aligned corpus, as a preset asks."""

import math
import shutil
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chiasm._model.components import Components
from chiasm._model.folder import Writer
from chiasm._native import LanguageModel
from chiasm._train.induced import Rules
from chiasm._train.presets import Preset
from chiasm.base.errors import log
from chiasm.base.files import StrPath
from chiasm.base.work import Workers, thread_count
from chiasm.corpus.links import Links
from chiasm.grammar.extract.bitext import Limits
from chiasm.grammar.extract.index import Index, Sampling
from chiasm.learn.induce.phrases import Usage
from chiasm.learn.induce.scoring import INDUCED_WEIGHTS, scored_table
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.lm.classes import ClassModel
from chiasm.lm.kneser_ney import estimate
from chiasm.text.encoded import Text

MAX_SPAN, TABLE_LIMIT = 15, 20

_CLASS_ORDER = 6
# The class model and the networks learn from at most this many words, which bounds their memory.
_CLASS_WORDS, _NEURAL_WORDS = 3_000_000, 5_000_000


@dataclass(frozen=True)
class Corpus:
    source: Text
    target: Text
    links: Links
    usage: Usage | None = None  # Of induced phrase pairs, if the model is to have them as rules.

    def select(self, chosen: NDArray[np.bool_]) -> Self:
        source, target = self.source.select(chosen), self.target.select(chosen)
        usage = self.usage and self.usage.select(chosen)
        return type(self)(source, target, self.links.select(chosen), usage)


@dataclass(frozen=True)
class Builder:
    preset: Preset
    rules: Rules
    max_symbols: int
    lm_order: int
    given_lm: LanguageModel | None
    given_lm_file: StrPath | None
    more_target: Text
    seed: int
    workers: Workers

    @property
    def search(self) -> dict[str, int]:
        """A model keeps the settings that it was tuned with."""
        return {
            "max_span": MAX_SPAN,
            "table_limit": TABLE_LIMIT,
            "pop_limit": self.preset.pop_limit,
            "shortlist": self.preset.shortlist,
            "extracts": self.rules != "induced",
        }

    def starting_weights(self) -> dict[str, float]:
        return self.preset.starting_weights() | (
            {} if self.rules == "extracted" else INDUCED_WEIGHTS
        )

    def writers(self, components: Components) -> dict[str, Writer]:
        """A language model that KenLM holds is copied from its file."""
        return {"lm": partial(shutil.copyfile, self.given_lm_file or ""), **components.writers()}

    def components(self, corpus: Corpus, neural: NeuralFeatures | None) -> Components:
        log.info("Building the language models and the index")
        text = corpus.target + self.more_target
        lm = self.given_lm or estimate(text, self.lm_order, threads=self.workers)
        classes = self._classes(text) if self.preset.classes else None
        limits = Limits(MAX_SPAN, self.max_symbols, tight=self.preset.tight, shapes=True)
        sampling = Sampling.for_corpus(len(corpus.source.words))
        index = Index.of(corpus.source, corpus.target, corpus.links, limits, sampling)
        induced = scored_table(corpus.usage, corpus.source, corpus.target) if corpus.usage else None
        return Components(index, lm, classes, {"networks": neural} if neural else {}, induced)

    def neural(self, corpus: Corpus) -> NeuralFeatures:
        preset = self.preset
        log.info(f"Training {len(preset.networks)} networks")
        corpus = corpus.select(_spread(corpus.target, min(preset.draws, _NEURAL_WORDS)))
        draws = min(preset.epochs * len(corpus.target.words), preset.draws)
        return NeuralFeatures.learn(
            corpus.source,
            corpus.target,
            corpus.links,
            preset.networks,
            draws,
            self.seed,
            thread_count(self.workers),
        )

    def _classes(self, text: Text) -> ClassModel:
        text = text.select(_spread(text, _CLASS_WORDS))
        vocabulary = np.count_nonzero(np.bincount(text.words))
        return ClassModel.of(text, math.isqrt(vocabulary), _CLASS_ORDER, thread_count(self.workers))


def _spread(text: Text, words: int) -> NDArray[np.bool_]:
    """Evenly spaced sentences that have about this many words, or else all."""
    share = min(1, words / len(text.words))
    return np.asarray(np.diff(np.ceil(share * np.arange(len(text) + 1))) > 0)
