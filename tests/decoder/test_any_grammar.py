"""Cycles, rules of high rank, and grammars that are refused."""

import json
import math
import re
import sys
from collections import Counter
from itertools import product
from random import Random

import pytest

from chiasm import InputError, Translator

from support.random_lms import arpa, expected_scores, random_model

INSERTING = "[S] ||| a ||| x\n[S] ||| [S,1] ||| [1] y ||| LogProb=-1\n"
BRANCHING = "[S] ||| [S,1] [S,2] ||| [1] [2] ||| LogProb=-1\n[S] ||| a ||| x\n[S] ||| ||| y\n"


@pytest.mark.parametrize("depth", [0, 1, 2, 7])
def test_a_cycle_is_unrolled_as_often_as_asked(depth, run, write):
    options = "--grammar", write("g", INSERTING), "--cycle-depth", depth, "--format", "json"
    rows = run("translate", *options, "--nbest", 100, input="a").stdout.splitlines()
    found = [(row["translation"], row["truncated"]) for row in map(json.loads, rows)]
    assert found == [("x" + " y" * n, True) for n in range(depth + 1)]


def test_only_a_cycle_that_the_input_uses_truncates(write):
    rules = "[S] ||| [A,1] ||| [1]\n[S] ||| b ||| z\n[B] ||| b ||| z\n[B] ||| [B,1] ||| [1]\n"
    translator = Translator.from_grammar(write("g", rules + INSERTING.replace("S", "A")))
    assert translator.translate("a").truncated
    assert not translator.translate("b").truncated


@pytest.mark.parametrize("seed", range(30))
def test_unary_cycles_keep_every_chain_within_the_depth_once(seed, write):
    rng = Random(seed)
    steps, depth = rng.sample(list(product("SAB", repeat=2)), 5), rng.randint(0, 2)
    rules = "".join(f"[{a}] ||| [{b},1] ||| [1]\n" for a, b in steps)
    rules += "[S] ||| a ||| x\n[B] ||| a ||| x\n"

    def chains(chain, depth):
        if max(Counter(chain).values()) <= depth + 1:
            yield from [chain] * (chain[-1] != "A")
            yield from (c for a, b in steps if a == chain[-1] for c in chains(chain + b, depth))

    translator = Translator.from_grammar(write("g", rules)).with_options(cycle_depth=depth)
    for forest in translator.forest("a"), translator.parse("a", "x").forest:
        found = ["".join(n.label for n in h.derivation.walk()) for h in forest.kbest(10_000)]
        assert len(set(found)) == len(found) == forest.count()
        assert set(found) >= set(chains("S", depth))
        assert forest.truncated == (set(chains("S", 1)) != set(chains("S", 0)))


def test_a_pair_needs_no_bound_on_insertions(write):
    parse = Translator.from_grammar(write("g", INSERTING)).parse("a", "x" + " y" * 30)
    assert (parse.derivations, parse.log_z, parse.forest.truncated) == (1, -30, False)


def test_a_count_too_large_to_write_is_left_out(run, write):
    grammar = write("g", BRANCHING)
    row = json.loads(run("forest", "--grammar", grammar, "--cycle-depth", 40, input="a").stdout)
    assert (row["derivations"], row["translation"], row["truncated"]) == (None, "x", True)
    forest = Translator.from_grammar(grammar).with_options(cycle_depth=40).forest("a")
    with pytest.raises(InputError, match="4,000 digits"):
        forest.count()


def test_a_cycle_that_pays_to_branch_is_refused(run, write):
    options = "--grammar", write("g", BRANCHING), "--weights", write("w", "LogProb -1")
    result = run("translate", *options, "--cycle-depth", 40, input="a", status=2)
    assert "--cycle-depth" in result.stderr


def reversing(rank):
    source = " ".join(f"[A,{n}]" for n in range(1, rank + 1))
    target = " ".join(f"[A,{n}]" for n in range(rank, 0, -1))
    words = (f"[A] ||| {w} ||| {w}\n[A] ||| {w} [A,1] ||| {w} [1]\n" for w in "abc")
    return f"[S] ||| {source} ||| {target}", "".join(words)


def test_high_rank_is_polynomial_and_trees_show_the_rule(write):
    rule, others = reversing(20)
    lm, words = random_model(Random(0), 3), Random(0).choices("abc", k=60)
    translator = Translator.from_grammar(
        write("g", f"{rule}\n{others}"), lm=write("lm", arpa(lm, 3))
    )
    forest = translator.forest(" ".join(words))
    assert forest.count() == math.comb(59, 19)
    assert len(forest.scores) < 20 * 60**2
    best = translator.with_options(pop_limit=10).translate(" ".join(words))
    assert str(best.derivation.rule) == rule
    spans = [child.span for child in best.derivation.children]
    assert best.text.split() == [word for i, j in reversed(spans) for word in words[i:j]]
    assert best.features["LanguageModel"] == sum(expected_scores(lm, best.text.split()))


def test_pairs_are_parsed_up_to_rank_six(write):
    six, seven = (Translator.from_grammar(write("g", "\n".join(reversing(n)))) for n in (6, 7))
    assert six.parse("a b c a b c", "c b a c b a").links == [(n, 5 - n) for n in range(6)]
    with pytest.raises(InputError, match="up to 6 nonterminals"):
        seven.parse("a " * 7, "a " * 7)


def test_a_pair_that_is_refused_is_named(run, write):
    grammar, text = write("g", "\n".join(reversing(7))), write("text", "a\n" + "a " * 7)
    assert "text:2: " in run("parse", text, text, "--grammar", grammar, status=2).stderr


def test_a_tree_may_be_deeper_than_pythons_stack(write):
    depth = sys.getrecursionlimit() + 1
    rules = "".join(f"[A{n}] ||| [A{n + 1},1] ||| [1]\n" for n in range(depth))
    grammar = write("g", f"{rules}[A{depth}] ||| a ||| x\n")
    node = Translator.from_grammar(grammar, goal="A0").translate("a").derivation.to_json()
    for _ in range(depth):
        (node,) = node["children"]
    assert node["target"] == ["x"]


def test_a_rule_that_no_binary_rules_can_replace(write):
    rules = "[S] ||| [A,1] [A,2] [A,3] [A,4] ||| [2] [4] [1] [3]\n"
    rules += "".join(f"[A] ||| {word} ||| {word.upper()}\n" for word in "abcd")
    translator = Translator.from_grammar(write("g", rules))
    assert translator.translate("a b c d").text == "B D A C"
    assert translator.parse("a b c d", "B D A C").links == [(0, 2), (1, 0), (2, 3), (3, 1)]
    assert not translator.parse("a b c d", "B D C A").reachable


def test_any_label_can_be_the_goal(run, write):
    grammar = write("g", "[NP\\DT+A] ||| a ||| x\n[S] ||| a ||| y\n")
    assert run("translate", "--grammar", grammar, "--goal", "NP\\DT+A", input="a").stdout == "x\n"


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ("[S] ||| ||| ||| F=1", [], "g:2: both sides"),
        ("[S] ||| a [S,1] ||| x", [], "g:2: .*not paired"),
        ("[S] ||| a ||| x [S,1]", [], "g:2: .*not paired"),
        ("[S] ||| a [S,1] ||| [1] [1]", [], "g:2: .*not paired"),
        ("[S] ||| a [S,1] ||| [A,1]", [], "g:2: .*another label"),
        ("[S] ||| a", [], "g:2: too few fields"),
        ("[S] ||| a ||| x ||| F=nan", [], "g:2: .*not a finite number"),
        ("", ["--goal", "Top"], r"g: no rule rewrites the goal \[Top\]"),
        ("a [X] ||| x [X] ||| 0.5", [], "g:2: .*--grammar-format moses"),
        ("", ["--grammar-format", "moses"], "g:1: .*--grammar-format"),
        ("[S] ||| a [S,1] ||| [1]", ["--grammar-format", "joshua"], "g:2: .*--grammar-format cdec"),
    ],
)
def test_a_faulty_grammar_is_refused_by_every_command(rule, options, message, run, write):
    grammar, text = write("g", f"[S] ||| a ||| x ||| LogProb=0\n{rule}\n"), write("text", "a\n")
    for command in ["translate", text], ["forest", text], ["parse", text, text], ["sample"]:
        result = run(*command, "--grammar", grammar, *options, status=2)
        assert re.search(message, result.stderr)
        assert not result.stdout
