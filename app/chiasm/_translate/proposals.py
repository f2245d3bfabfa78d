"""Adds a network's own translations to an n-best list, each with a derivation.

The derivation comes from parsing the pair. Where the grammar cannot reach, a marked rule replaces
or adds one word. No marked rule drops a word, and a proposal that needs many is left out: those
are the ones in which the network omits or invents something.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol

from chiasm.decoder.derivation import Derivation
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar
from chiasm.grammar.rule import NETWORK_WORD, UPDATE_RULE, Nonterminal, Rule
from chiasm.grammar.table import table_of_rules

# A marked rule costs far more than any of the grammar's, so it is a last resort.
PROPOSAL_WEIGHTS = {NETWORK_WORD: -15.0}

_MOST_MARKED = 1
# Parsing a pair takes time in a high power of its length.
_MOST_WORDS = 40


class Proposer(Protocol):
    def propose(self, source: Sequence[str]) -> list[list[str]]: ...


def with_proposals(nbest: NBest, segment: Segment, decoder: Decoder, proposer: Proposer) -> NBest:
    """The network has not seen the updates, so every entry keeps the words that those gave."""
    taught = taught_words(nbest)
    nbest = sum(_parsed(segment, decoder, proposer, nbest.words()), nbest)
    return nbest.select([at for at, words in enumerate(nbest.words()) if taught.issubset(words)])


def taught_words(nbest: NBest) -> set[str]:
    """The words that the rules of updates wrote in the search's best translation."""
    best = nbest.top(1).hypotheses()
    return {word for own in best for word in words_written_by(UPDATE_RULE, own.derivation)}


def _parsed(
    segment: Segment, decoder: Decoder, proposer: Proposer, listed: Sequence[Sequence[str]]
) -> Iterator[NBest]:
    """The network knows nothing of masks, and a pair or a lattice is the grammar's alone."""
    source = segment.sentence.parts if segment.sentence else []
    if segment.target or segment.uncopied or not 0 < len(source) <= _MOST_WORDS:
        return
    proposed = dict.fromkeys(map(tuple, proposer.propose(source)))
    if not (new := [words for words in proposed if list(words) not in listed]):
        return
    marked = Grammar(table_of_rules(_marked_rules(source, [*dict.fromkeys(chain(*new))])))
    for found in decoder.forced(replace(segment, grammars=[*segment.grammars, marked]), new):
        names, rows = found.search_features()
        if found and dict(zip(names, rows[0], strict=True)).get(NETWORK_WORD, 0) <= _MOST_MARKED:
            yield found


def _marked_rules(source: Sequence[str], words: Sequence[str]) -> Iterator[Rule]:
    features, start = {NETWORK_WORD: 1}, Nonterminal("S", 0)
    for new in words:
        yield from (Rule("X", (old,), (new,), features, ((0, 0),)) for old in dict.fromkeys(source))
        yield Rule("S", (start,), (start, new), features)
        yield Rule("S", (start,), (new, start), features)


def words_written_by(feature: str, root: Derivation) -> list[str]:
    """The target words of the rules that have this feature."""
    leaves = ((node.rule, place) for node, place in root._leaves("target"))
    return [str(rule.target[place]) for rule, place in leaves if feature in rule.features]
