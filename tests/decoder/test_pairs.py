"""Drawing sentence pairs from a grammar, and parsing them."""

import json
import math
from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm import InputError, Lattice, Translator

from support import brute_force
from support.random_lms import arpa, expected_scores, random_model

WEIGHTS = {"F": 1, "G": -0.5, "WordPenalty": 0.25}

# A normalised inversion transduction grammar, with ε on either side.
CHANCES = {
    "[S,1] [S,2] ||| [1] [2]": 0.15,
    "[S,1] [S,2] ||| [2] [1]": 0.1,
    "a ||| x": 0.3,
    "b ||| y": 0.25,
    "a |||": 0.1,
    "||| y": 0.1,
}
ITG = "".join(f"[S] ||| {rule} ||| LogProb={math.log(p)}\n" for rule, p in CHANCES.items())


def random_pair(rng):
    """A grammar whose insertions may cycle, and the trees of a pair that has several."""
    while True:
        rules = brute_force.any_grammar(rng, insertion_cycles=True)
        for tree in filter(None, (brute_force.random_tree(rng, rules, "S") for _ in range(8))):
            source, target = tree.words("source"), tree.words("target")
            if len(source) + len(target) < 9:
                with suppress(brute_force.TooMany):
                    if len(trees := brute_force.derivations(rules, source, target)) > 1:
                        return rules, source, target, trees


def score(tree):
    return sum(WEIGHTS[name] * value for name, value in tree.features().items())


def spelled(result):
    return [str(node.rule) for node in result.derivation.walk()]


@pytest.mark.parametrize("seed", range(60))
def test_parsing_agrees_with_enumeration(seed, write):
    rng = Random(seed)
    rules, source, target, trees = random_pair(rng)
    translator = Translator.from_grammar(write("g", brute_force.grammar_text(rules)), WEIGHTS)
    parse = translator.with_options(cycle_depth=0).parse(" ".join(source), " ".join(target))
    scores = np.array([score(tree) for tree in trees])
    assert (parse.reachable, parse.derivations) == (True, len(trees))
    assert not parse.forest.truncated
    assert parse.log_z == pytest.approx(np.logaddexp.reduce(scores))
    expected = [list(map(str, tree.rules())) for tree in trees]
    assert sorted(map(spelled, parse.forest.kbest(1000))) == sorted(expected)
    assert parse.best.score == pytest.approx(scores.max())
    assert parse.links == trees[expected.index(spelled(parse.best))].links()

    posteriors = np.zeros((len(source), len(target)))
    for tree, chance in zip(trees, np.exp(scores - parse.log_z), strict=True):
        for link in tree.links():
            posteriors[link] += chance
    assert parse.link_posteriors == pytest.approx(posteriors)
    assert parse.posterior_links(0.3) == list(map(tuple, np.argwhere(posteriors >= 0.3)))

    other = rng.sample(target, len(target))
    count = len(brute_force.derivations(rules, source, other))
    assert translator.parse(" ".join(source), " ".join(other)).derivations == count


@pytest.mark.parametrize("seed", range(10))
def test_the_lm_adds_the_same_score_to_every_derivation(seed, write):
    rng = Random(seed)
    (rules, source, target, trees), lm = random_pair(rng), random_model(rng, 3)
    grammar, weights = write("g", brute_force.grammar_text(rules)), {**WEIGHTS, "LanguageModel": 1}
    translator = Translator.from_grammar(grammar, weights, write("lm", arpa(lm, 3)))
    sides, exact = (" ".join(source), " ".join(target)), translator.with_options(pop_limit=0)
    before, after = exact.parse(*sides), exact.parse(*sides, with_lm=True)
    assert after.derivations == len(trees)
    assert after.log_z == pytest.approx(before.log_z + sum(expected_scores(lm, target)))
    assert after.link_posteriors == pytest.approx(before.link_posteriors)


@pytest.fixture
def itg(write):
    return write("itg", ITG)


def test_lattices_on_both_sides_sum_over_their_paths(itg):
    translator = Translator.from_grammar(itg)
    source = Lattice.from_plf("((('a',-1,1),('b',-2,2)),(('b',0,1),))")
    target = Lattice.from_plf("((('y',0,1),('y',0,2)),(('x',0,1),))")
    parts = [
        (translator.parse(words, wanted), cost)
        for words, cost in [("a b", -1), ("b", -2)]
        for wanted in ["y x", "y"]
    ]
    whole = translator.parse(source, target)
    assert whole.derivations == sum(part.derivations for part, _ in parts)
    assert whole.log_z == pytest.approx(np.logaddexp.reduce([p.log_z + cost for p, cost in parts]))


def test_a_rules_own_links_are_used(write):
    rules = "[S] ||| ne [V,1] pas ||| do not [1] ||| ||| 0-1 2-1\n[V] ||| veux ||| want to\n"
    parse = Translator.from_grammar(write("g", rules)).parse("ne veux pas", "do not want to")
    assert parse.links == parse.posterior_links() == [(0, 1), (1, 2), (1, 3), (2, 1)]


@pytest.mark.parametrize("seed", range(15))
def test_every_sampled_pair_parses(seed, write):
    rules, *_ = random_pair(Random(seed))
    # A word for each label, so that no draw comes to a dead end.
    grammar = write(
        "g", brute_force.grammar_text(rules) + "".join(f"[{x}] ||| p ||| a\n" for x in "ABCS")
    )
    translator = Translator.from_grammar(grammar, WEIGHTS)
    for root in chiasm.sample(grammar, 8, weights=WEIGHTS, max_rules=5, seed=seed):
        parse = translator.parse(*(" ".join(root.words(side)) for side in ("source", "target")))
        found = [
            [(str(n.rule), n.span) for n in h.derivation.walk()] for h in parse.forest.kbest(500)
        ]
        assert [(str(node.rule), node.span) for node in root.walk()] in found


def test_frequencies_match_inside_probabilities(itg):
    draws, translator = 10_000, Translator.from_grammar(itg)
    sides = ((root.words("source"), root.words("target")) for root in chiasm.sample(itg, draws))
    counts = Counter((" ".join(source), " ".join(target)) for source, target in sides)
    for pair, count in counts.most_common(25):
        expected = draws * math.exp(translator.parse(*pair).log_z)
        assert abs(count - expected) < 4 * math.sqrt(expected), pair


def test_the_commands_agree(itg, run, write):
    drawn = run("sample", "--grammar", itg, "-n", 20, "--seed", 3).stdout
    assert drawn != run("sample", "--grammar", itg, "-n", 20).stdout
    rows = run("sample", "--grammar", itg, "-n", 20, "--seed", 3, "--format", "json").stdout
    rows = list(map(json.loads, rows.splitlines()))
    assert drawn == "".join(f"{row['source']} ||| {row['target']}\n" for row in rows)
    rows.append({"source": "a", "target": "z"})
    files = [
        write(side, "".join(f"{row[side]}\n" for row in rows)) for side in ("source", "target")
    ]
    *parsed, last = map(json.loads, run("parse", *files, "--grammar", itg).stdout.splitlines())
    assert [row["reachable"] for row in parsed] == [True] * 20
    assert (last["reachable"], last["derivations"], last["tree"]) == (False, 0, None)


def test_either_side_may_be_a_lattice_on_the_command_line(itg, run, write):
    files = write("source", "( ( ('b', 0, 1), ), )\n()\n"), write("target", "y\n((('y',0,1),),)\n")
    rows = run("parse", *files, "--grammar", itg, "--input-format", "plf").stdout.splitlines()
    assert [json.loads(row)["derivations"] for row in rows] == [1, 1]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("[S] ||| a [S,1] ||| [1]\n", "may never end"),
        ("[S] ||| a [B,1] ||| [1]\n", r"No rule rewrites \[B\], which \[S\] \|\|\| a"),
        ("[X] ||| a ||| x\n", r"grammar: no rule rewrites the goal \[S\]. The labels are: X"),
    ],
)
def test_a_grammar_that_gives_no_pair_is_refused(rules, message, write):
    with pytest.raises(InputError, match=message):
        list(chiasm.sample(write("grammar", rules), 1))


def test_draws_past_the_size_limit_are_counted(run, write):
    grammar = write("g", "[S] ||| [S,1] [S,2] [S,3] ||| [1] [2] [3]\n[S] ||| a ||| x\n")
    result = run("sample", "--grammar", grammar, "-n", 200, "--max-rules", 4)
    assert set(result.stdout.splitlines()) == {"a ||| x", "a a a ||| x x x"}
    assert "passed 4 rules" in result.stderr
