"""The prefix parser against the enumeration of a small grammar's derivations."""

import math
from collections import Counter
from functools import cache
from random import Random

import pytest

from chiasm._native import TYPED_EDITS, PrefixParser
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System, glue
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.grammar.table import table_of_rules

FIRST, SECOND = Nonterminal("X", 0), Nonterminal("X", 1)
NEVER = 200


def random_forest(rng):
    def target(*slots):
        symbols = [*slots, *rng.choices("xyz", k=rng.randint(0, 2))]
        return (*rng.sample(symbols, len(symbols)),)

    sides = [((word,), target()) for word in "aabb"]
    sides += [(("a", FIRST), target(FIRST)), ((FIRST, "b", SECOND), target(FIRST, SECOND))]
    rules = [Rule("X", *own, {"Score": rng.uniform(-2, 0)}) for own in sides]
    system = System([Grammar(table_of_rules(rules)), glue()], {"Score": 1, "Glue": -0.3})
    return Decoder(system).parse(Segment.of(rng.choices("ab", k=rng.randint(1, 4))))


def every(forest):
    return NBest.of(forest, 100_000).hypotheses()


@pytest.mark.parametrize("seed", range(60))
def test_a_next_word_has_the_total_probability_of_its_derivations(seed):
    found = every(forest := random_forest(rng := Random(seed)))
    parser, total = (
        PrefixParser(forest, 1, NEVER, NEVER, 50, {}),
        sum(math.exp(h.score) for h in found),
    )
    for words in (rng.choice(found).words for _ in range(2)):
        parser.truncate(0)
        for size in range(len(words) + 1):
            expected = Counter()
            for own in (own for own in found if own.words[:size] == words[:size]):
                expected[(*own.words, "")[size]] += math.exp(own.score) / total
            given = {word: math.exp(own) for word, own in parser.next_words().items()}
            assert given == pytest.approx(expected, rel=1e-3)
            for word in words[size : size + 1]:
                parser.push(word, NEVER)


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_the_best_derivation_has_the_best_score_less_its_edits(seed, is_whole):
    found = every(forest := random_forest(rng := Random(seed)))
    typed, (deletion, substitution, insertion) = (
        rng.choices("xyzw", k=rng.randint(1, 4)),
        (1, 1.5, 1.2),
    )

    @cache
    def cost(words, at):
        """Of making the words start with, or be, what is typed from `at` on."""
        if at == len(typed):
            return deletion * len(words) * is_whole
        ways = [insertion + cost(words, at + 1)]
        if words:
            ways.append(deletion + cost(words[1:], at))
            ways.append(substitution * (words[0] != typed[at]) + cost(words[1:], at + 1))
        return min(ways)

    parser = PrefixParser(forest, 1, deletion, substitution, 100, {})
    for word in typed:
        parser.push(word, insertion)
    [best] = NBest.of(parser.intersected(is_whole)).hypotheses()
    assert best.score == pytest.approx(max(h.score - cost(h.words, 0) for h in found), abs=1e-4)
    assert best.features.get(TYPED_EDITS, 0) == pytest.approx(cost(best.words, 0), abs=1e-4)
