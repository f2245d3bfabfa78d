"""The search: parse the input, unroll the chart, intersect it with the LMs, read off the best."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from chiasm import _native
from chiasm._native import Hypergraph
from chiasm.base.errors import InputError
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, PassThrough, System
from chiasm.grammar.rule import PlainRule, Rule

_CACHE_BYTES = 12 << 20
# Each set of conditions has a decoder, with caches of its own.
_MOST_VARIANTS = 8
_ANY_SPAN = 1 << 30
# With fewer bundles or pops, beams would save little, and an n-best list is more often exact.
_LEAST_BUNDLES, _LEAST_POPS = 100, 30


class Decoder:
    """A system, ready to search. It may be shared between threads."""

    def __init__(self, system: System) -> None:
        self.system = system
        lms = [
            _native.LmFeature(
                lm.model, lm.name, lm.unknown_name or "", lm.scale, _native.Units[lm.units]
            )
            for lm in system.lms
        ]
        self._scorer = _native.Scorer(dict(system.weights), lms, dict(system.word_biases))
        self._grammars = [self._scored(grammar) for grammar in system.grammars]
        conditions = [g.condition for g in system.grammars] + [lm.condition for lm in system.lms]
        self._conditions = set(filter(None, conditions))
        self._without = lru_cache(_MOST_VARIANTS)(lambda unmet: Decoder(system.without(unmet)))

    def nbest(self, segment: Segment, k: int, unique: bool) -> NBest:
        return NBest.of(self.search(segment, best_only=k == 1), k, unique)

    def search(self, segment: Segment, best_only: bool = False) -> Hypergraph:
        """The part of the forest that cube pruning keeps, with the language models' scores."""
        if (decoder := self._for(segment)) is not self:
            return decoder.search(segment, best_only)
        forest = self.parse(segment)
        if not self.system.lms:
            return forest
        pop_limit = self.system.pop_limit or sys.maxsize
        is_small = pop_limit < _LEAST_POPS or forest.bundle_count < max(pop_limit, _LEAST_BUNDLES)
        # `bit_length` stands in for log2, which may round differently on another platform.
        beam = 0 if is_small else self.system.beam * pop_limit.bit_length()
        return forest.cube_prune(self._scorer, pop_limit, beam, best_only)

    def forced(self, segment: Segment, targets: Iterable[Sequence[str]]) -> Iterator[NBest]:
        """A derivation of each target, if it has one. The words are fixed, so one pop will do."""
        chart = (decoder := self._for(segment))._chart(segment)
        for words in targets:
            forest = chart.parse_target(Lattice.of(words).native()).unroll(self.system.cycle_depth)
            yield NBest.of(forest.cube_prune(decoder._scorer, 1, 0, True))

    def parse(self, segment: Segment) -> Hypergraph:
        """The forest of every derivation, scored without the language models' probabilities."""
        chart = self._for(segment)._chart(segment)
        if segment.target is not None:
            chart = chart.parse_target(segment.target.native())
        return chart.unroll(self.system.cycle_depth)

    def _for(self, segment: Segment) -> "Decoder":
        """The decoder without the grammars and language models whose conditions are not met."""
        words = segment.lattice.words if self._conditions else []
        unmet = frozenset(condition for condition in self._conditions if not condition(words))
        return self._without(unmet) if unmet else self

    def _chart(self, segment: Segment) -> Hypergraph:
        system, source, grammars = self.system, segment.lattice, segment.grammars
        if system.pass_through:
            words = [word for word in source.words if word not in segment.uncopied]
            grammars = [*grammars, self._copying(words, system.pass_through, grammars)]
        chart = _native.parse_source(
            source.native(system.markers),
            system.goal or "",
            self._scorer,
            [*self._grammars, *map(self._scored, grammars)],
        )
        for feature in *system.features, *segment.features:
            weight = system.weights.get(feature.name, feature.default_weight)
            if weight and segment.sentence and (values := feature(segment.sentence)) is not None:
                chart.add_span_feature(feature.name, weight, np.pad(values, int(system.markers)))
        return chart

    def _scored(self, grammar: Grammar) -> _native.ScoredGrammar:
        function = self.system.rule_features

        def more_features(plain: PlainRule) -> list[tuple[str, float]]:
            features = dict(function(Rule._of(plain))) if function else {}
            if not all(map(math.isfinite, features.values())):
                raise InputError(f"rule_features gave {features}. Give finite numbers.")
            return [(name, float(value)) for name, value in features.items()]

        counts = *self.system.counts, *grammar.counts
        settings = _native.GrammarSettings(
            grammar.max_span or _ANY_SPAN,
            grammar.anchored,
            self.system.unary_anywhere,
            grammar.table_limit or sys.maxsize,
            [_native.CountFeature(*vars(count).values()) for count in counts],
            more_features if function else None,
            _CACHE_BYTES,
            grammar.suffix,
        )
        return _native.ScoredGrammar(grammar.rules, self._scorer, settings)

    def _copying(self, words: list[str], how: PassThrough, more: Sequence[Grammar]) -> Grammar:
        def is_uncovered(word: str) -> bool:
            return not any(g.rules.covers([word]) for g in (*self.system.grammars, *more))

        def outputs(word: str) -> Iterator[tuple[str, list[tuple[str, float]]]]:
            shape = [_shape(word)] if how.by_shape else []
            yield word + how.suffix, shape
            if how.transliterate and (found := how.transliterate(word)) and is_uncovered(word):
                for new, odds in found.items():
                    yield new, [*shape, ("Transliterated", 1), ("Transliteration", odds)]

        words = [word for word in dict.fromkeys(words) if not how.is_exempt(word)]
        rules: list[PlainRule] = [
            (label, (), [word], [new], [(how.feature, value), *features], [(0, 0)])
            for word in (filter(is_uncovered, words) if how.only_uncovered else words)
            for new, features in outputs(word)
            for label, value in how.labels.items()
        ]
        return Grammar(_native.rule_table(rules), counts=how.counts)


def _shape(word: str) -> tuple[str, float]:
    return ("CopiedLetters", len(word)) if word.isalpha() and word.islower() else ("CopiedName", 1)
