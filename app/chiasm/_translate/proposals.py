"""A generator of a network's own translations, each with a derivation.

The derivation comes from parsing the pair. Where the grammar cannot reach, a marked rule replaces
or adds one word. No marked rule drops a word, and a proposal that needs many is left out: those
are the ones in which the network omits or invents something.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from chiasm._translate.search import Ranking, Request
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.system import Grammar
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.grammar.table import table_of_rules

# Gives translations of these source words.
Proposer = Callable[[Sequence[str]], list[list[str]]]

# A marked rule costs far more than any of the grammar's, so it is a last resort.
PROPOSAL_WEIGHTS = {"NetworkWord": -15.0}

_MOST_MARKED = 1
# Parsing a pair takes time in a high power of its length.
_MOST_WORDS = 40


def proposals(propose: Proposer, request: Request, earlier: Sequence[NBest]) -> Iterator[NBest]:
    """A pair or a lattice is the grammar's alone."""
    segment, listed = request.segment, [words for own in earlier for words in own.words()]
    source = segment.sentence.parts if segment.sentence else []
    if segment.target or not 0 < len(source) <= _MOST_WORDS:
        return
    if not (new := [*dict.fromkeys((*words,) for words in propose(source) if words not in listed)]):
        return
    rules = table_of_rules(_marked_rules(source, [*dict.fromkeys(chain(*new))]))
    marked = replace(segment, grammars=[*segment.grammars, Grammar(rules, origin="network")])
    for found in filter(None, request.decoder.forced(marked, new)):
        if len(found.hypotheses()[0].derivation._words_from("network")) <= _MOST_MARKED:
            yield found


def with_taught_words(ranking: Ranking, request: Request) -> NBest:
    """The network has not seen the updates, so it must keep the words that they gave the best."""
    nbest = ranking(request)
    taught = {
        w for best in nbest.top(1).hypotheses() for w in best.derivation._words_from("update")
    }
    return nbest.select([at for at, words in enumerate(nbest.words()) if taught.issubset(words)])


def _marked_rules(source: Sequence[str], words: Sequence[str]) -> Iterator[Rule]:
    features, start = dict.fromkeys(PROPOSAL_WEIGHTS, 1), Nonterminal("S", 0)
    for new in words:
        yield from (Rule("X", (old,), (new,), features, ((0, 0),)) for old in dict.fromkeys(source))
        yield Rule("S", (start,), (start, new), features)
        yield Rule("S", (start,), (new, start), features)
