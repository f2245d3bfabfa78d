"""Learns a model's components from an aligned corpus, as the preset asks."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chiasm._model.components import (
    SEQUENCE_MODELS,
    Component,
    InducedRules,
    Inflection,
    Networks,
    NumberFormat,
    Transliteration,
    WordClasses,
    WordCosts,
)
from chiasm._model.corpora import Corpus, writers_of
from chiasm._model.folder import Writer
from chiasm._train.inputs import Inputs
from chiasm._train.presets import LABEL_WEIGHTS, preset_for, starting_weights
from chiasm._train.run import Run
from chiasm._translate.tuning import Effort
from chiasm.base.errors import log
from chiasm.corpus.align.aligner import realigned
from chiasm.corpus.align.placeholders import with_tied_placeholders
from chiasm.corpus.align.triggers import relinked
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.selection import select_in_domain
from chiasm.decoder.features.faithfulness import Faithfulness
from chiasm.decoder.features.sequences import Units, text_of_units
from chiasm.grammar.extract.bitext import Limits
from chiasm.grammar.extract.index import Index
from chiasm.learn.induce.labels import induced_labels
from chiasm.learn.induce.phrases import Usage
from chiasm.learn.induce.scoring import scored_table
from chiasm.learn.inflection import Inflections
from chiasm.learn.neural.rescorer import NeuralFeatures
from chiasm.learn.transliteration import learn_graphones
from chiasm.lm.classes import ClassModel
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, spellings
from chiasm.text.separators import Separators

# True for each training pair to learn from. None means all, which avoids copying the corpus.
Chosen = NDArray[np.bool_] | None

_TABLE_LIMIT, _MOST_SYMBOLS = 20, 7
_LM_ORDER, _CHARACTER_LM_ORDER = 4, 7
# The class model's order and the most words that it learns from, which bound its size.
_CLASSES, _PRUNED_CLASSES = (6, 3_000_000), (5, 7_000_000)
_NEAREST_SHARE = 0.4
# Beside a large corpus, one with fewer words keeps all its n-grams.
_LEAST_PRUNED = 1_000_000


class Built(NamedTuple):
    corpora: Sequence[Corpus]
    components: Sequence[Component[Any]]


class Builder:
    def __init__(
        self, run: Run, inputs: Inputs, corpus: AlignedCorpus, usage: Usage | None
    ) -> None:
        self.run, self._inputs, self._usage, options = run, inputs, usage, run.options
        text = corpus.select(~np.isin(inputs.owners, inputs.word_lists))
        self.preset = preset_for(options.preset, text.sides, options.characters)
        if options.rules == "induced":  # The starting weights suit extracted rules.
            self.preset = replace(self.preset, tuning=Effort())
        self._has_words = not any(options.characters)
        may_relink = not (inputs.links or options.induce)
        corpus = relinked(corpus) if self._has_words and may_relink else corpus
        is_realigned = self.preset.realigns and may_relink
        corpora = [corpus, *(realigned(corpus, run.threads) if is_realigned else [])]
        if inputs.preprocessors[0].masks_placeholders:
            corpora = [with_tied_placeholders(own, inputs.texts) for own in corpora]
        self.corpus, self._alignments = corpora[0], [own.links for own in corpora[1:]]
        self._graphones = learn_graphones(self.corpus) if self._has_words else None
        self._labels = inputs.labels
        if options.labels:
            log.info(f"Inducing {options.labels} labels")
            sizes = options.labels, self.preset.max_span
            self._labels = induced_labels(corpus.target, *sizes, options.seed)
        self.metric = options.metric or "chrf++"

    @property
    def settings(self) -> dict[str, Any]:
        """A model keeps the settings that it was tuned with."""
        search = {
            "max_span": self.preset.max_span,
            "table_limit": _TABLE_LIMIT,
            "pop_limit": self.preset.pop_limit,
            "beam": self.preset.beam,
            "shortlist": self.preset.list_size,
            "extracts": self.run.options.rules != "induced",
        }
        return {"search": search, "metric": self.metric, "corpora": self._inputs.corpora}

    def biased_words(self) -> list[str]:
        """Biases learn how a given development set differs from the corpus.

        They would fit only chance on held-out pairs, or on BLEU, which one word changes too much.
        Where the set is like a corpus of some size they lose too, so there they must be asked for.
        """
        is_wanted = self.run.options.metric or not self.preset.classes
        has_biases = self.preset.biases_words and self.metric in ("chrf", "chrf++") and is_wanted
        return spellings(self.corpus.target.vocabulary) if has_biases and self._inputs.dev else []

    def starting_weights(self, built: Built) -> dict[str, float]:
        names = [name for name, _ in self._inputs.corpora]
        weights = partial(starting_weights, built.components, has_lms=not self._inputs.lm)
        own = weights(names[1:]) | weights([own.name for own in built.corpora[1:] if own.lm])
        own |= {name: weight for name, weight in self.preset.weights.items() if name in own}
        return own | (LABEL_WEIGHTS if self._labels else {})

    def writers(self, built: Built) -> dict[str, Writer]:
        """A KenLM model is copied from its file."""
        copy = partial(shutil.copyfile, self.run.options.files.lm or "")
        return {"lm": copy, **writers_of(*built)}

    def networks(self, chosen: Chosen) -> list[Component[Any]]:
        run, corpus, schedule = self.run, self._selected(chosen), self.preset.networks
        if not schedule:
            return []
        learn = partial(NeuralFeatures.learn, corpus, schedule, run.options.seed, run.threads)
        return [Networks(run.stage(Networks.role, NeuralFeatures, learn))]

    def built(self, networks: Sequence[Component[Any]], chosen: Chosen = None) -> Built:
        """The components are in the order of `COMPONENTS`."""
        log.info("Building the language models and the index")
        corpus, inputs = self._selected(chosen), self._inputs
        corpora = [self._own(number, chosen) for number in range(len(inputs.corpora))]
        kinds = (kind for kind in SEQUENCE_MODELS if kind.units in self.preset.sequences)
        found: list[Component[Any]] = [k(self._sequence_model(k.units, corpus)) for k in kinds]
        if self.preset.classes:
            found.append(WordClasses(self._classes(corpus.target + inputs.mono)))
        if self._has_words:
            found += WordCosts(Faithfulness.learn(corpus)), Inflection(Inflections.learn(corpus))
        if self._graphones:
            found.append(Transliteration(self._graphones))
        if separators := Separators.learn(*corpus.sides, inputs.languages):
            found.append(NumberFormat(separators))
        if usage := self._usage if chosen is None else self._usage and self._usage.select(chosen):
            found.append(InducedRules(scored_table(usage, corpus.source, corpus.target)))
        return Built(corpora, [*found, *networks])

    def _own(self, number: int, chosen: Chosen) -> Corpus:
        """One corpus's index and language model. `--mono` and `--lm` are for the first's."""
        inputs = self._inputs
        if inputs.corpora[1:]:
            chosen = (inputs.owners == number) & (True if chosen is None else chosen)
        corpus, lm = self._selected(chosen), None if number else inputs.lm
        corpus = corpus.compacted() if inputs.corpora[1:] else corpus
        preset, run = self.preset, self.run
        prunes = preset.prunes and len(corpus.target.words) > _LEAST_PRUNED
        if not (inputs.lm or number in inputs.word_lists):
            order = _CHARACTER_LM_ORDER if run.options.characters[1] else _LM_ORDER
            text = corpus.target if number else corpus.target + inputs.mono
            lm = estimate(text, order, threads=run.workers, prunes=prunes).quantised()
        # Compound splitting lengthens the source, so the limit on a rule's symbols grows too.
        growth = len(self.corpus.source.words) / len(inputs.texts[0].words)
        symbols = min(round(preset.max_symbols * growth), _MOST_SYMBOLS)
        limits = Limits(
            preset.max_span,
            symbols,
            tight=preset.tight,
            shapes=True,
            max_binary_symbols=preset.max_binary_symbols,
        )
        name, lines = inputs.corpora[number][0], inputs.lines[... if chosen is None else chosen]
        more = [links if chosen is None else links.select(chosen) for links in self._alignments]
        labels = self._labels
        labels = (
            labels.select(self.corpus.target, chosen) if labels and chosen is not None else labels
        )
        index = Index.of(
            corpus,
            limits,
            preset.sampling,
            name,
            lines,
            more,
            is_compact=True,
            threads=run.workers,
            labels=labels,
            corpora=len(inputs.corpora),
        )
        return Corpus(number, index, lm)

    def _sequence_model(self, units: Units, corpus: AlignedCorpus) -> NgramTable:
        """A corpus may mix spellings or dialects. The development set shows which is wanted."""
        if units == "characters" and (dev := self._inputs.dev):
            words = chain.from_iterable(map(self._inputs.preprocessors[1].words, dev[1]))
            corpus = corpus.select(select_in_domain(corpus.target, words, _NEAREST_SHARE))
        text, order = text_of_units(units, corpus), self.preset.sequences[units]
        return estimate(text, order, threads=self.run.workers).quantised()

    def _selected(self, chosen: Chosen) -> AlignedCorpus:
        return self.corpus if chosen is None else self.corpus.select(chosen)

    def _classes(self, text: Text) -> ClassModel:
        prunes = self.preset.prunes
        order, words = _PRUNED_CLASSES if prunes else _CLASSES
        text = text.select(text.even_sample(words))
        vocabulary = np.count_nonzero(np.bincount(text.words))
        return ClassModel.of(text, math.isqrt(vocabulary), order, self.run.workers, prunes)
