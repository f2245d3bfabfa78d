"""The rules with one source side.

They are found by parsing that side, with a made-up word for each nonterminal. So they come from
all the system's grammars, with the features and within the limits that the search would see.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from chiasm.base.errors import InputError
from chiasm.decoder.forest.arrays import ForestArrays
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.queries import rule_at
from chiasm.grammar.rule import Nonterminal, Rule, Symbol
from chiasm.grammar.table import table_of_rules

MAX_SYMBOLS = 30

_GAP = re.compile(r"(?<!\\)\[([^\s,\[\]]+)(?:,\d+)?\]")
_ESCAPE = re.compile(r"\\(?=\\*\[)")


def parse_phrase(phrase: str, tokenize: Callable[[str], list[str]]) -> list[Symbol]:
    """`[X]` or `[X,1]` is a nonterminal. After a backslash it is text, as in a grammar."""
    symbols: list[Symbol] = []
    for number, part in enumerate(_GAP.split(phrase)):
        is_label = number % 2
        symbols += [Nonterminal(part, number // 2)] if is_label else tokenize(_ESCAPE.sub("", part))
    if not 1 <= len(symbols) <= MAX_SYMBOLS:
        raise InputError(f"The phrase has {len(symbols)} words. Give one of 1 to {MAX_SYMBOLS}.")
    return symbols


def rules_for(system: System, source: Sequence[Symbol]) -> list[Rule]:
    stand_ins = {s: f"<gap:{s.index}>" for s in source if isinstance(s, Nonterminal)}
    gaps = table_of_rules(Rule(gap.label, (word,), (word,)) for gap, word in stand_ins.items())
    words = [stand_ins[s] if isinstance(s, Nonterminal) else s for s in source]
    segment = replace(Segment.of(words), grammars=[Grammar(gaps)])
    decoder = Decoder(replace(system, goal=None, markers=False, pass_through=None))
    table = ForestArrays.of(decoder.parse(segment)).table
    rules = (rule_at(table, place) for place in range(len(table)))
    return [rule for rule in rules if rule.source == tuple(source)]
