"""Re-estimating a grammar that the user gives, with the decoder's pair parser."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from chiasm._native import RuleTable
from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, name_of
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order
from chiasm.corpus.links import Link
from chiasm.decoder.forest.arrays import ForestArrays
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.forest.pairs import Parse
from chiasm.decoder.from_files import default_weights, no_goal
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System, glue
from chiasm.grammar.queries import rewrites, rule_at, rule_scores, uses_markers
from chiasm.grammar.rule import Rule
from chiasm.grammar.table import load_grammar, table_of_rules
from chiasm.learn.induce.dirichlet import Floats, Prior
from chiasm.learn.induce.estimation import Estimation, Expectation
from chiasm.learn.induce.rules import normalized
from chiasm.text.encoded import Text, spellings

# The Dirichlet pseudo-count of each rule in variational Bayes. Below 1, it favours few rules.
PSEUDO_COUNT = 0.1


class GivenGrammar:
    """A grammar to re-estimate. Its rules are the events, grouped by label, glue rules included.

    Nothing is pruned. A rule starts with the probability that `sample` would give it.
    """

    def __init__(self, path: StrPath, source: Text, target: Text, threads: int | None) -> None:
        self._name, self._threads = name_of(path), threads
        self._source, self._target = source, target
        tables = _tables(path)
        features = (name for table in tables for name in spellings(table.names.features))
        weights = default_weights(features, [], "To start from given chances, write LogProb.")
        self.rules = [rule_at(table, place) for table in tables for place in range(len(table))]
        self._markers = any(map(uses_markers, tables))

        _, groups = np.unique([rule.lhs for rule in self.rules], return_inverse=True)
        sizes = np.bincount(groups).astype(np.float64)
        self._prior = Prior(groups.astype(np.int32), 1 / sizes[groups], PSEUDO_COUNT * sizes)
        scores = np.concatenate([rule_scores(table, weights) for table in tables])
        best = np.full(len(sizes), -np.inf)
        np.maximum.at(best, groups, scores)
        self._initial = np.exp(scores - best[groups])
        # A feature carries each rule's number through the parser. An edge with no rule has 0.
        numbered = (replace(rule, features={"Number": n}) for n, rule in enumerate(self.rules, 1))
        self._decoder = self._decoder_of(numbered)

    def estimation(self, variational: bool) -> Estimation:
        return Estimation(self._prior, self._initial, self._expect, variational)

    def reestimated(self, counts: Floats, variational: bool) -> list[Rule]:
        """The maximum-likelihood rules, or the posterior's mean."""
        counts = counts + variational * self._prior.pseudo_counts
        return normalized(zip(self.rules, counts.tolist(), strict=True))

    def links(self, rules: list[Rule]) -> list[list[Link] | None]:
        """For each pair, the links that are likelier than not, or None if it has no derivation."""
        decoder = self._decoder_of(rules)

        def link(number: int) -> list[Link] | None:
            pair = self._pair(number)
            parse = Parse._of(decoder.parse(pair), pair)
            return parse.posterior_links() if parse.reachable else None

        return list(map_in_order(link, range(len(self._source)), self._threads))

    def _expect(self, logs: Floats) -> Expectation:
        scores = np.append(0, logs)

        def count(number: int) -> tuple[float, NDArray[np.int64], Floats] | None:
            arrays = ForestArrays.of(self._decoder.parse(self._pair(number)))
            rules = Forest(arrays).feature("Number").astype(np.int64)
            forest = Forest(replace(arrays, scores=scores[rules]))
            return (forest.log_z, rules, forest.posteriors()) if forest else None

        counts, log_total = np.zeros(len(scores)), 0.0
        parsed = map_in_order(count, range(len(self._source)), self._threads)
        shown = progress(parsed, "Parsing", len(self._source))
        for log_z, rules, posteriors in filter(None, shown):
            log_total += log_z
            np.add.at(counts, rules, posteriors)
        if not counts.any():
            raise InputError(
                f"{self._name}: the grammar derives none of the pairs. Check that the source file "
                "comes first, and that the text is tokenised as the grammar's words are."
            )
        return Expectation(log_total, counts[1:], np.zeros(0, np.float32))

    def _pair(self, number: int) -> Segment:
        target = Lattice.of(self._target.sentence(number))
        return replace(Segment.of(self._source.sentence(number)), target=target)

    def _decoder_of(self, rules: Iterable[Rule]) -> Decoder:
        grammar = Grammar(table_of_rules(rules))
        return Decoder(System([grammar], {"LogProb": 1}, counts=(), markers=self._markers))


def _tables(path: StrPath) -> list[RuleTable]:
    """Loads the grammar, and adds glue if it has no rule for the goal."""
    table = load_grammar(path)
    if rewrites(table, "S"):
        return [table]
    if not rewrites(table, "X"):
        raise no_goal("S", [path], [table], "Add rules for [S], or for [X], which glue joins.")
    return [table, cast(RuleTable, glue().rules)]
