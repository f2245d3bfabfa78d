"""The rules with one source side.

They are found by parsing that side, with a made-up word for each nonterminal. So they come from
all the system's grammars, with the features and within the limits that the search would see.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import InputError
from chiasm.decoder.forest.arrays import ForestArrays
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.queries import rule_at
from chiasm.grammar.rule import Nonterminal, Rule, Symbol
from chiasm.grammar.table import table_of_rules
from chiasm.text.encoded import spellings

MAX_SYMBOLS = 30

_ESCAPE = re.compile(r"\\(?=\\*\[)")


@dataclass(frozen=True)
class Reading:
    """A phrase as a rule's source side. It `is_recased` if its case is not the one typed.

    `others` are the same words in the other cases that have rules.
    """

    symbols: Sequence[Symbol]
    is_recased: bool
    others: Sequence["Reading"] = ()

    def __str__(self) -> str:
        return " ".join(f"[{s.label}]" if isinstance(s, Nonterminal) else s for s in self.symbols)


def read_phrase(pipeline: Pipeline, phrase: str) -> Reading:
    """The first reading that has rules: the words as typed, tokenised, or in another case."""
    source, system = pipeline.source, pipeline.system

    def tokenized(piece: str) -> list[str]:
        written = (piece[start:end] for start, end in source.tokenize(piece))
        # After another word, a token is not truecased as the start of a sentence.
        words = (source.truecase(["a", token])[1] for token in written)
        return [part for word in words for part in pipeline.parts_of(source.unit(word))]

    def lowered(piece: str) -> list[str]:
        return tokenized(piece.lower())

    # An index's labels are only preferences, so a gap with any of them is an X.
    labels = {
        label: "X" if grammar.index else label
        for grammar in system.grammars[::-1]
        for label in spellings(grammar.rules.names.labels)
    }
    usual = _symbols(phrase, labels, tokenized)
    if not 1 <= len(usual) <= MAX_SYMBOLS:
        raise InputError(f"The phrase has {len(usual)} words. Give one of 1 to {MAX_SYMBOLS}.")
    typed, *recased = (_symbols(phrase, labels, f) for f in (str.split, pipeline.parts, lowered))
    readings = [usual, typed, *recased] if source.has_characters else [typed, usual, *recased]
    known = [own for own in dict.fromkeys(map(tuple, readings)) if own and rules_for(system, own)]
    symbols, *others = known or [(*usual,)]
    words = [symbol for symbol in symbols if isinstance(symbol, str)]
    is_recased = any(word not in phrase and word.lower() in phrase.lower() for word in words)
    folded = str(Reading(symbols, False)).lower()
    cases = [own for own in (Reading(s, True) for s in others) if str(own).lower() == folded]
    return Reading(symbols, is_recased, cases)


def _symbols(
    phrase: str, labels: dict[str, str], tokenize: Callable[[str], list[str]]
) -> list[Symbol]:
    """A nonterminal is `[X]`, `[X,1]`, or `X₁` as pictures have it. `\\[X]` is text."""
    names = "|".join(map(re.escape, labels))
    gap = re.compile(rf"(?<!\\)\[([^\s,\[\]]+)(?:,\d+)?\]|(?<!\S)({names})[₀-₉]+(?!\S)")
    by_case = {name.lower(): label for name, label in labels.items()} | labels
    symbols, done = list[Symbol](), 0
    for index, found in enumerate(gap.finditer(phrase)):
        label = found[1] or found[2]
        symbols += tokenize(_ESCAPE.sub("", phrase[done : found.start()]))
        symbols.append(Nonterminal(by_case.get(label, label), index))
        done = found.end()
    return [*symbols, *tokenize(_ESCAPE.sub("", phrase[done:]))]


def rules_for(system: System, source: Sequence[Symbol]) -> list[Rule]:
    stand_ins = {s: f"<gap:{s.index}>" for s in source if isinstance(s, Nonterminal)}
    gaps = table_of_rules(Rule(gap.label, (word,), (word,)) for gap, word in stand_ins.items())
    words = [stand_ins[s] if isinstance(s, Nonterminal) else s for s in source]
    segment = replace(Segment.of(words), grammars=[Grammar(gaps)])
    system = replace(system.without(()), pass_through=None, rule_makers={})
    decoder = Decoder(replace(system, goal=None, markers=False))
    table = ForestArrays.of(decoder.parse(segment)).table
    rules = (rule_at(table, place) for place in range(len(table)))
    return [rule for rule in rules if rule.source == tuple(source)]
