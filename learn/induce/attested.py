"""Keeps the induced rules that a corpus still supports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from chiasm._native import RuleTable
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.grammar.queries import rule_at
from chiasm.grammar.table import table_of_rules
from chiasm.text.encoded import Text


def attested(table: RuleTable, corpus: AlignedCorpus) -> RuleTable:
    """The induced rules whose two phrases still stand in one pair."""
    rules = [rule_at(table, place) for place in range(len(table))]
    longest = max(len(side) for rule in rules for side in (rule.source, rule.target))
    sources, targets = (_pairs_by_phrase(side, longest) for side in corpus.sides)
    return table_of_rules(
        rule
        for rule in rules
        if not any(isinstance(symbol, str) for symbol in rule.source)
        or not sources[rule.source].isdisjoint(targets[rule.target])
    )


def _pairs_by_phrase(text: Text, longest: int) -> dict[Sequence[object], set[int]]:
    found: dict[Sequence[object], set[int]] = defaultdict(set)
    for number, words in enumerate(text.sentences()):
        for phrase in _phrases(words, longest):
            found[phrase].add(number)
    return found


def _phrases(words: Sequence[str], longest: int) -> Iterator[tuple[str, ...]]:
    return ((*words[at : at + size],) for at in range(len(words)) for size in range(longest + 1))
