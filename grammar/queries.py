"""Queries on a rule table, answered from its arrays."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, SENTENCE_START, RuleTable
from chiasm.grammar.rule import Rule
from chiasm.text.encoded import spellings

_HEAD_FIELDS, _NODE_FIELDS = 5, 3


def rule_at(table: RuleTable, index: int) -> Rule:
    return Rule._of(table[index])


def left_sides(table: RuleTable) -> NDArray[np.int32]:
    return _heads(table)[:-1, 0]


def feature_entries(
    table: RuleTable,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]:
    """Every feature value of the table: its rule's place, its feature's id, and the value.

    A table from a file must have passed `ranks`.
    """
    _, layout, _, first, _ = _heads(table).T
    *_, layouts, values, _ = table.arrays()
    rules = np.repeat(np.arange(len(table)), np.diff(first))
    return rules, layouts[(layout - first)[rules] + np.arange(len(rules))], values


def weights_by_id(table: RuleTable, weights: Mapping[str, float]) -> NDArray[np.float64]:
    """The weight of each feature id. A feature that has none weighs 0."""
    names = spellings(table.names.features)
    return np.array([0.0] * FIRST_WORD + [weights.get(name, 0.0) for name in names])


def rule_scores(table: RuleTable, weights: Mapping[str, float]) -> NDArray[np.float64]:
    """Each rule's own features times the weights."""
    rules, features, values = feature_entries(table)
    terms = weights_by_id(table, weights)[features] * values
    return np.bincount(rules, terms, len(table)).astype(np.float64)


def _heads(table: RuleTable) -> NDArray[np.int32]:
    """The fields of rule.hpp's RuleHead, a row for each rule and one more."""
    return table.arrays()[1].reshape(-1, _HEAD_FIELDS)


def rewrites(table: RuleTable, label: str) -> bool:
    """Whether the label is some rule's left-hand side."""
    number = table.names.labels.find(label)
    # A label that the grammar lacks is settled without reading the whole file.
    return number >= FIRST_WORD and bool(np.any(left_sides(table) == number))


def has_insertions(table: RuleTable) -> bool:
    """Whether some source side is empty: the trie's root holds rules."""
    _, _, first_rules = _trie(table).T
    return bool(first_rules[0] < first_rules[1])


def has_unary_rules(table: RuleTable) -> bool:
    """Whether some source side is one nonterminal."""
    symbols, first_children, first_rules = _trie(table).T
    start, end = first_children[:2]
    return bool(np.any(np.diff(first_rules[start : end + 1])[symbols[start:end] < 0]))


def _trie(table: RuleTable) -> NDArray[np.int32]:
    """The fields of rule_table.hpp's TrieNode, a row for each node."""
    return table.arrays()[0].reshape(-1, _NODE_FIELDS)


def uses_markers(table: RuleTable) -> bool:
    """Whether some source side starts with <s>, as in the glue of Joshua and Moses."""
    return table.starts_with(SENTENCE_START)
