"""Learns a model's components from an aligned corpus, as the preset asks."""

import math
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chiasm._model.components import RESCORERS, TRANSFORMER, Components, StoredRescorer
from chiasm._model.corpora import Corpus
from chiasm._model.folder import Writer
from chiasm._train.inputs import Inputs
from chiasm._train.neural import trained_transformers
from chiasm._train.presets import Preset
from chiasm._train.run import Run
from chiasm._translate.proposals import PROPOSAL_WEIGHTS
from chiasm.base.errors import log
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.selection import select_in_domain
from chiasm.decoder.features.sequences import Units, text_of_units
from chiasm.grammar.extract.bitext import Limits
from chiasm.grammar.extract.index import Index
from chiasm.learn.induce.phrases import Usage
from chiasm.learn.induce.scoring import INDUCED_WEIGHTS, scored_table
from chiasm.learn.transliteration import TRANSLITERATION_WEIGHTS, learn_graphones
from chiasm.lm.classes import ClassModel
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, spellings

Rescorers = Mapping[str, StoredRescorer]
# True for each training pair to learn from. None means all, which avoids copying the corpus.
Chosen = NDArray[np.bool_] | None

_TABLE_LIMIT, _MOST_SYMBOLS = 20, 7
_LM_ORDER, _CHARACTER_LM_ORDER, _CLASS_ORDER = 4, 7, 6
# The class model learns from at most this many words, which bounds its size.
_CLASS_WORDS, _PRUNED_CLASS_WORDS = 3_000_000, 8_000_000
_NEAREST_SHARE = 0.4
# Beside a large corpus, one with fewer words keeps all its n-grams.
_LEAST_SAVING = 1_000_000


class Builder:
    """`corpora` has the same pairs with each of their alignments, the main one first."""

    def __init__(
        self,
        run: Run,
        preset: Preset,
        inputs: Inputs,
        corpora: Sequence[AlignedCorpus],
        usage: Usage | None,
    ) -> None:
        self.run, self.preset, self._inputs, self._usage = run, preset, inputs, usage
        self._corpus, self._alignments = corpora[0], [corpus.links for corpus in corpora[1:]]
        has_words = not any(run.options.characters)
        self._graphones = learn_graphones(self._corpus) if has_words else None
        self.metric = run.options.metric or preset.metric

    def settings(self, components: Components) -> dict[str, Any]:
        """A model keeps the settings that it was tuned with."""
        search = {
            "max_span": self.preset.max_span,
            "table_limit": _TABLE_LIMIT,
            "pop_limit": self.preset.pop_limit,
            "beam": self.preset.beam,
            "shortlist": self.preset.list_size,
            "extracts": self.run.options.rules != "induced",
        }
        corpora, rescorers = self._inputs.corpora, list(components.rescorers)
        return {"search": search, "metric": self.metric, "corpora": corpora, "rescorers": rescorers}

    def biased_words(self) -> list[str]:
        """Biases learn how a given development set differs from the corpus.

        They would fit only chance on held-out pairs, or on BLEU, which one word changes too much.
        """
        has_biases = self.preset.biases_words and self.metric in ("chrf", "chrf++")
        return spellings(self._corpus.target.vocabulary) if has_biases and self._inputs.dev else []

    def starting_weights(self, rescorers: Rescorers) -> dict[str, float]:
        names = [name for name, _ in self._inputs.corpora]
        weights = self.preset.starting_weights(names[1:], has_lms=not self._inputs.lm)
        for rescorer in rescorers.values():
            weights |= rescorer.starting_weights()
        weights |= PROPOSAL_WEIGHTS if TRANSFORMER in rescorers else {}
        weights |= TRANSLITERATION_WEIGHTS if self._graphones else {}
        return weights | (INDUCED_WEIGHTS if self._usage else {})

    def writers(self, components: Components) -> dict[str, Writer]:
        """A KenLM model is copied from its file."""
        copy = partial(shutil.copyfile, self.run.options.files.lm or "")
        return {"lm": copy, **components.writers()}

    def rescorers(self, chosen: Chosen, dev_sentences: int) -> Rescorers:
        run, corpus, learned = self.run, self._selected(chosen), dict[str, StoredRescorer]()
        if self.preset.is_neural:
            learned[TRANSFORMER] = trained_transformers(run, corpus, dev_sentences)
        for kind, settings in self.preset.rescorers.items():
            learn = partial(RESCORERS[kind].learn, corpus, settings, run.options.seed, run.threads)
            learned[kind] = run.stage(kind, RESCORERS[kind], learn)
        return learned

    def components(self, rescorers: Rescorers, chosen: Chosen = None) -> Components:
        log.info("Building the language models and the index")
        corpus, inputs = self._selected(chosen), self._inputs
        corpora = [self._own(number, chosen) for number in range(len(inputs.corpora))]
        classes = self._classes(corpus.target + inputs.mono) if self.preset.classes else None
        usage = self._usage if chosen is None else self._usage and self._usage.select(chosen)
        induced = scored_table(usage, corpus.source, corpus.target) if usage else None
        sequences = {units: self._sequence_model(units, corpus) for units in self.preset.sequences}
        return Components(corpora, classes, rescorers, induced, sequences, self._graphones)

    def _own(self, number: int, chosen: Chosen) -> Corpus:
        """One corpus's index and language model. `--mono` and `--lm` are for the first's."""
        inputs = self._inputs
        if inputs.corpora[1:]:
            chosen = (inputs.owners == number) & (True if chosen is None else chosen)
        corpus, lm = self._selected(chosen), None if number else inputs.lm
        corpus = corpus.compacted() if inputs.corpora[1:] else corpus
        preset, run = self.preset, self.run
        is_frugal = preset.saves_space and len(corpus.target.words) > _LEAST_SAVING
        if not inputs.lm:
            order = _CHARACTER_LM_ORDER if run.options.characters[1] else _LM_ORDER
            text = corpus.target if number else corpus.target + inputs.mono
            lm = estimate(text, order, threads=run.workers, prunes=is_frugal)
        # Compound splitting lengthens the source, so the limit on a rule's symbols grows too.
        growth = len(self._corpus.source.words) / len(inputs.texts[0].words)
        symbols = min(round(preset.max_symbols * growth), _MOST_SYMBOLS)
        limits = Limits(preset.max_span, symbols, tight=preset.tight, shapes=True)
        name, lines = inputs.corpora[number][0], inputs.lines[... if chosen is None else chosen]
        more = [links if chosen is None else links.select(chosen) for links in self._alignments]
        index = Index.of(corpus, limits, preset.sampling, name, lines, more, is_frugal, run.workers)
        return Corpus(number, index, lm)

    def _sequence_model(self, units: Units, corpus: AlignedCorpus) -> NgramTable:
        """A corpus may mix spellings or dialects. The development set shows which is wanted."""
        if units == "characters" and (dev := self._inputs.dev):
            words = chain.from_iterable(map(self._inputs.preprocessors[1].words, dev[1]))
            corpus = corpus.select(select_in_domain(corpus.target, words, _NEAREST_SHARE))
        text, order = text_of_units(units, corpus), self.preset.sequences[units]
        return estimate(text, order, threads=self.run.workers)

    def _selected(self, chosen: Chosen) -> AlignedCorpus:
        return self._corpus if chosen is None else self._corpus.select(chosen)

    def _classes(self, text: Text) -> ClassModel:
        prunes = self.preset.saves_space
        text = text.select(text.even_sample(_PRUNED_CLASS_WORDS if prunes else _CLASS_WORDS))
        vocabulary = np.count_nonzero(np.bincount(text.words))
        return ClassModel.of(text, math.isqrt(vocabulary), _CLASS_ORDER, self.run.workers, prunes)
