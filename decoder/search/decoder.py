"""The search: parse the input, unroll the chart, intersect it with the LMs, read off the best."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np

from chiasm import _native
from chiasm._native import Guide, Hypergraph
from chiasm.base.errors import InputError, TooLarge
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.rule_makers import RuleMaker, pinned_rules
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.rule import PlainRule, Rule
from chiasm.grammar.table import table_of_rules
from chiasm.text.sentence import Sentence

_CACHE_BYTES = 24 << 20
# Each set of conditions has a decoder, with caches of its own.
_MOST_VARIANTS = 8
_ANY_SPAN = 1 << 30
# Other rule makers write words or senses that the corpus lacks, so their links are trusted.
_JUDGED = "copy", "inflection"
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
        self._scorer = _native.Scorer(
            dict(system.weights), lms, dict(system.word_biases), system.faithfulness
        )
        self._grammars = [self._scored(grammar) for grammar in system.grammars]
        self._rule_makers: dict[str, RuleMaker] = {
            **({"copy": system.pass_through} if system.pass_through else {}),
            "constraint": partial(pinned_rules, system.word_labels),
            **system.rule_makers,
        }
        conditions = [g.condition for g in system.grammars] + [lm.condition for lm in system.lms]
        self._conditions = set(filter(None, conditions))
        self._without = lru_cache(_MOST_VARIANTS)(lambda unmet: Decoder(system.without(unmet)))

    def for_input(self, segment: Segment) -> "Decoder":
        """The decoder without the grammars and language models whose conditions are not met."""
        unmet = frozenset(
            condition for condition in self._conditions if not condition(segment.words)
        )
        return self._without(unmet) if unmet else self

    def parse(self, segment: Segment) -> Hypergraph:
        """The forest of every derivation, scored without the language models' probabilities."""
        chart = self.for_input(segment)._chart(segment)
        if segment.target is not None:
            chart = chart.parse_target(segment.target.native(), Guide())
        return chart.unroll(self.system.cycle_depth)

    def search(self, segment: Segment) -> Hypergraph:
        return self.for_input(segment).cube_pruned(self.parse(segment))

    def cube_pruned(self, forest: Hypergraph, best_only: bool = False) -> Hypergraph:
        """What the search keeps, with the LMs' scores. Call it on the decoder of `for_input`."""
        if not self.system.lms:
            return forest
        pop_limit = self.system.pop_limit or sys.maxsize
        is_small = pop_limit < _LEAST_POPS or forest.bundle_count < max(pop_limit, _LEAST_BUNDLES)
        # `bit_length` stands in for log2, which may round differently on another platform.
        beam = 0 if is_small else self.system.beam * pop_limit.bit_length()
        return forest.cube_prune(self._scorer, pop_limit, beam, best_only)

    def forced(
        self, segment: Segment, targets: Sequence[tuple[Sequence[str], Guide]]
    ) -> Iterator[tuple[int, Hypergraph]]:
        """The number and the forest of each target, but for any that is too ambiguous to parse."""
        chart = self._chart(segment)
        for number, (words, guide) in enumerate(targets):
            with suppress(TooLarge):
                pair = chart.parse_target(Lattice.of(words).native(), guide)
                yield number, pair.unroll(self.system.cycle_depth)

    def _chart(self, segment: Segment) -> Hypergraph:
        system, sentence = self.system, segment.sentence or Sentence.of(segment.words)
        grammars = [*segment.grammars, *self._made(sentence, segment.grammars)]
        numbers = {constraint.start: n for n, constraint in enumerate(sentence.constraints)}
        constraints = [
            _native.Constraint(
                start + system.markers,
                end + system.markers,
                [form.target.parts for form in constraint.forms],
                constraint.is_term,
                constraint.is_ordered,
                constraint.side,
                -1 if constraint.partner is None else numbers.get(constraint.partner, -1),
            )
            for constraint, (start, end) in sentence.constrained_parts()
        ]
        chart = _native.parse_source(
            segment.native(system.markers),
            system.goal or "",
            self._scorer,
            [*self._grammars, *map(self._scored, grammars)],
            constraints,
            [(word, [*segment.closers.get(word, "")]) for word in segment.reserved],
        )
        for feature in system.features:
            weight = system.weights.get(feature.name, 0.0)
            if weight and segment.sentence and (values := feature(sentence)) is not None:
                chart.add_span_feature(feature.name, weight, np.pad(values, int(system.markers)))
        return chart

    def _made(self, sentence: Sentence, more: Sequence[Grammar]) -> Iterator[Grammar]:
        def covers(words: Sequence[str]) -> bool:
            return self.system.covers(words) or any(g.rules.covers(words) for g in more)

        for origin, make in self._rule_makers.items():
            if rules := list(make(sentence, covers)):
                yield Grammar(
                    table_of_rules(rules), origin=origin, trusts_links=origin not in _JUDGED
                )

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
            grammar.origin,
            grammar.origin == "constraint",
            grammar.trusts_links,
        )
        return _native.ScoredGrammar(grammar.rules, self._scorer, settings)
