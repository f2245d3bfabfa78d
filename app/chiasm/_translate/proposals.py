"""Adds a network's own translations to an n-best list, each with a derivation.

The derivation comes from parsing the pair (Dyer 2010). Where the grammar cannot reach, a marked
rule replaces, drops or adds one word. Invariant: those rules reach any pair, and they are a last
resort, so a word that one of them writes has no support in the grammar at that place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from chiasm.decoder.derivation import Derivation
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.rule import NETWORK_RULES, NETWORK_WORDS, Nonterminal, Rule
from chiasm.grammar.table import table_of_rules

# The weights with which a proposal is parsed, and those from which tuning starts.
_LAST_RESORT = {NETWORK_RULES: -10.0, NETWORK_WORDS: -5.0}
PROPOSAL_WEIGHTS = {NETWORK_RULES: -1.0, NETWORK_WORDS: -1.0}
# Parsing a pair takes time in a high power of its length.
_MOST_WORDS = 40


class Proposer(Protocol):
    def propose(self, source: Sequence[str]) -> list[list[str]]: ...


class Proposals:
    def __init__(self, proposer: Proposer, system: System) -> None:
        self._proposer, self._weights = proposer, system.weights
        # The target's words are fixed, so the language models have nothing to prune.
        self._parser = Decoder(
            replace(system, weights={**system.weights, **_LAST_RESORT}, pop_limit=1)
        )

    def added_to(self, nbest: NBest, segment: Segment) -> NBest:
        """The network knows nothing of masks, and a pair or a lattice is the grammar's alone."""
        source = segment.sentence.parts if segment.sentence else []
        if segment.target or segment.uncopied or not 0 < len(source) <= _MOST_WORDS:
            return nbest
        listed = {(), *map(tuple, nbest.words())}
        for words in dict.fromkeys(map(tuple, self._proposer.propose(source))):
            if words not in listed:
                nbest += self._parsed(segment, source, words)
        return nbest

    def _parsed(self, segment: Segment, source: Sequence[str], words: Sequence[str]) -> NBest:
        marked = Grammar(table_of_rules(_marked_rules(source, words)))
        pair = replace(segment, target=Lattice.of(words), grammars=[*segment.grammars, marked])
        found = self._parser.nbest(pair, 1, False)
        names, rows = found.search_features()
        return replace(found, scores=(rows @ [self._weights.get(n, 0.0) for n in names]).tolist())


def _marked_rules(source: Sequence[str], target: Sequence[str]) -> Iterator[Rule]:
    dropping, writing = {NETWORK_RULES: 1}, {NETWORK_RULES: 1, NETWORK_WORDS: 1}
    start = Nonterminal("S", 0)
    for old in dict.fromkeys(source):
        yield Rule("X", (old,), (), dropping)
        yield from (Rule("X", (old,), (new,), writing, ((0, 0),)) for new in dict.fromkeys(target))
    for new in dict.fromkeys(target):
        yield from (Rule("S", (start,), side, writing) for side in [(start, new), (new, start)])


def unsupported_words(root: Derivation) -> list[str]:
    """The target words that only the network supports."""
    leaves = ((node.rule, place) for node, place in root._leaves("target"))
    return [str(rule.target[place]) for rule, place in leaves if NETWORK_RULES in rule.features]
