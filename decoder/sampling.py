"""Ancestral sampling from a grammar: from the root down, a rule is drawn for each nonterminal."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from random import Random

import numpy as np

from chiasm._native import RuleTable
from chiasm.base.errors import InputError, log
from chiasm.decoder.derivation import Derivation
from chiasm.grammar.queries import left_sides, rule_at, rule_scores
from chiasm.grammar.rule import Nonterminal, Rule, child_labels, is_word

MAX_RULES = 1000

_FAILURES_IN_A_ROW = 200


class Sampler:
    """Draws each of a label's rules with a probability in proportion to exp(its own score)."""

    def __init__(self, tables: Sequence[RuleTable], weights: Mapping[str, float]) -> None:
        self._rule_at = cache(lambda number, place: rule_at(tables[number], place))
        self._places: dict[str, list[tuple[int, int]]] = {}
        scores: dict[str, list[float]] = {}
        for number, table in enumerate(tables):
            table.ranks()  # Refuses a damaged table.
            own = rule_scores(table, weights).tolist()
            for place, lhs in enumerate(left_sides(table).tolist()):
                label = table.names.labels[lhs]
                self._places.setdefault(label, []).append((number, place))
                scores.setdefault(label, []).append(own[place])
        # For each label, the cumulative sum of its rules' unnormalised probabilities.
        self._bounds = {k: np.cumsum(np.exp(np.subtract(v, max(v)))) for k, v in scores.items()}

    def draws(self, goal: str, count: int, seed: int, max_rules: int) -> Iterator[Derivation]:
        """Rejects a draw of over `max_rules` rules, so the samples are conditioned on that."""
        random, abandoned = Random(seed), 0
        for _ in range(count):
            for _ in range(_FAILURES_IN_A_ROW):
                if rules := self._draw(goal, random, max_rules):
                    yield _with_spans(rules)
                    break
                abandoned += 1
            else:
                raise InputError(
                    f"{_FAILURES_IN_A_ROW} derivations in a row passed {max_rules:,} rules, so "
                    "they may never end. Give rules with no nonterminal more weight, or raise "
                    "--max-rules."
                )
        if abandoned:
            log.warning(
                f"{abandoned:,} of {count + abandoned:,} derivations passed {max_rules:,} rules "
                "and were drawn again. They may never end; --max-rules sets the limit."
            )

    def _draw(self, goal: str, random: Random, max_rules: int) -> list[Rule] | None:
        rules, frontier = list[Rule](), [goal]
        while frontier:
            if (label := frontier.pop()) not in self._bounds:
                user = next(rule for rule in rules if label in child_labels(rule))
                raise InputError(f"No rule rewrites [{label}], which {user} needs. Add one.")
            bounds = self._bounds[label]
            choice = bisect(bounds, random.random() * bounds[-1], hi=len(bounds) - 1)
            rules.append(self._rule_at(*self._places[label][choice]))
            frontier += reversed(child_labels(rules[-1]))
            if len(rules) + len(frontier) > max_rules:
                return None
        return rules


def _with_spans(rules: list[Rule]) -> Derivation:
    """Builds the derivation from its rules in pre-order, and works out their spans."""
    spans, position = [[0, 0] for _ in rules], 0
    numbers = iter(range(len(rules)))
    path = [(next(numbers), iter(rules[0].source))]
    while path:
        symbol = next(path[-1][1], None)
        if symbol is None:
            spans[path.pop()[0]][1] = position
        elif isinstance(symbol, Nonterminal):
            spans[child := next(numbers)][0] = position
            path.append((child, iter(rules[child].source)))
        else:
            position += is_word(symbol)
    return Derivation._of((rule, (i, j)) for rule, (i, j) in zip(rules, spans, strict=True))
