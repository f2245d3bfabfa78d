"""What a forest computes, against sums over the list of its derivations."""

import json
import math
from collections import Counter
from itertools import product

import numpy as np
import pytest

from chiasm import COUNTING, LOG, VITERBI, Forest, InputError, Semiring, Translator

from support.random_systems import Case, Found, assert_same

AMBIGUOUS = """\
[S] ||| [S,1] [S,2] ||| [1] [2] ||| LogProb=-1
[S] ||| a ||| x ||| LogProb=-2
"""


@pytest.fixture(params=range(24))
def pair(request, write):
    """A forest, before or after the language model, and the list of its derivations."""
    seed, with_lm = request.param, request.param % 4 < 2
    case = Case(["hiero", "any"][seed % 2], 100 + seed, write, 1, is_lattice=seed % 3 == 0)
    translator = case.translator.with_options(pop_limit=0)
    return translator.forest(case.source, with_lm=with_lm), case.expected(with_lm)


def chances(derivations):
    scores = np.array([one.score for one in derivations])
    return np.exp(scores - np.logaddexp.reduce(scores))


def edge_lists(forest, node=None):
    """Each derivation as its edges, read from the public arrays."""
    if node == -1:
        return [()]
    return [
        (edge, *left, *right)
        for edge in np.flatnonzero(forest.heads == (forest.heads[-1] if node is None else node))
        for left, right in product(*(edge_lists(forest, tail) for tail in forest.tails[edge]))
    ]


def test_totals_and_expectations(pair):
    forest, expected = pair
    p = chances(expected)
    assert forest.count() == len(expected)
    assert forest.log_z == pytest.approx(np.logaddexp.reduce([one.score for one in expected]))
    assert forest.entropy() == pytest.approx(-sum(q * math.log(q) for q in p if q), abs=1e-6)
    assert forest.viterbi().score == pytest.approx(expected[0].score)
    assert forest.inside(VITERBI)[-1] == pytest.approx(expected[0].score)
    found = forest.expected_features()
    for name in found.keys() | expected[0].features.keys():
        mean = p @ [one.features.get(name, 0) for one in expected]
        assert found.get(name, 0) == pytest.approx(mean, abs=1e-4), name
        assert forest.posteriors() @ forest.feature(name) == pytest.approx(mean, abs=1e-4), name


def test_posteriors_inside_and_outside(pair):
    forest, expected = pair
    derivations, heads, scores = edge_lists(forest), forest.heads, forest.scores
    totals = [scores[list(edges)].sum() for edges in derivations]
    assert sorted(totals) == pytest.approx(sorted(one.score for one in expected))
    uses = np.array([np.bincount(edges, minlength=len(heads)) for edges in derivations])
    posteriors = np.exp(np.array(totals) - forest.log_z) @ uses
    assert forest.posteriors() == pytest.approx(posteriors)
    through_nodes = forest.inside(COUNTING) * forest.outside(COUNTING)
    assert through_nodes.tolist() == np.bincount(heads, uses.sum(axis=0)).tolist()
    through_nodes = np.exp(forest.inside() + forest.outside() - forest.log_z)
    assert through_nodes == pytest.approx(np.bincount(heads, posteriors))


def test_pruning_keeps_the_likely_edges_and_the_best_derivation(pair):
    forest, expected = pair
    posteriors, best = forest.posteriors(), expected[0].score
    likely = [edges for edges in edge_lists(forest) if posteriors[list(edges)].min() >= 0.07]
    pruned = forest.prune(0.07)
    kept = pruned.kbest(1000)
    assert kept[0].score == pytest.approx(best)
    assert Counter(Found.of(one).key for one in kept) <= Counter(one.key for one in expected)
    assert len(kept) == pruned.count() >= len(likely)
    if any(forest.scores[list(edges)].sum() > expected[1].score + 1e-6 for edges in likely):
        assert len(kept) == len(likely)  # The one best derivation adds no edge.
    assert forest.prune(0).count() == len(expected)


def test_draws_follow_the_probabilities(pair):
    forest, expected = pair
    wanted = Counter()
    for one, chance in zip(expected, chances(expected), strict=True):
        wanted[one.key] += chance
    drawn = Counter(Found.of(one).key for one in forest.sample(100, seed=1))
    assert drawn.keys() <= wanted.keys()
    for key, p in wanted.items():
        assert abs(drawn[key] - 100 * p) <= 4 * math.sqrt(100 * p * abs(1 - p)) + 2
    assert forest.sample(2, seed=2) == forest.sample(2, seed=2)


def test_saving_and_reweighting(pair, tmp_path):
    forest, expected = pair
    forest.save(tmp_path / "forest")
    loaded = Forest.load(tmp_path / "forest")
    assert_same(loaded.kbest(1000), expected)
    for one in expected:
        one.score = one.features.get("F", 0) - 2 * one.features["LanguageModel"]
    expected.sort(key=lambda one: -one.score)
    assert_same(loaded.reweighted({"F": 1, "LanguageModel": -2, "Absent": 3}).kbest(1000), expected)


@pytest.fixture
def ambiguous(write):
    return Translator.from_grammar(write("grammar", AMBIGUOUS))


def test_nodes_edges_and_rules(ambiguous):
    forest = ambiguous.forest("a a")
    assert forest.labels == ["S", "S", "S", None]
    assert sorted(forest.spans.tolist()) == [[0, 1], [0, 2], [0, 2], [1, 2]]
    assert (forest.node_count, forest.edge_count) == (4, 4)
    assert str(forest.rule(2)) == "[S] ||| [S,1] [S,2] ||| [S,1] [S,2]"
    assert forest.rule(3) is None
    assert forest.feature("LogProb").tolist() == [-2, -2, -1, 0]


def test_counts_are_exact_beyond_64_bits(ambiguous):
    forest, catalan = ambiguous.forest("a " * 41), math.comb(80, 40) // 41
    ones = np.ones(len(forest.scores), int)
    assert forest.count() == forest.inside(COUNTING, ones)[-1] == catalan
    assert forest.inside(LOG, 0 * ones)[-1] == pytest.approx(math.log(catalan))


def test_a_semiring_of_ones_own(ambiguous):
    forest = ambiguous.forest("a a a")
    sums = np.frompyfunc(lambda left, right: {x + y for x in left for y in right}, 2, 1)
    sizes = Semiring(np.frompyfunc(set.union, 2, 1), sums, set(), {0})
    one_each = [{1} if forest.rule(edge) else {0} for edge in range(len(forest.scores))]
    assert forest.inside(sizes, one_each)[-1] == {5}
    assert forest.outside(sizes, one_each)[0] == {4}


def test_a_forest_with_no_derivation(ambiguous, tmp_path):
    ambiguous.forest("b").prune(0.5).reweighted({}).save(tmp_path / "forest")
    forest = Forest.load(tmp_path / "forest")
    assert not forest
    assert (forest.count(), forest.log_z, forest.entropy()) == (0, -math.inf, 0)
    assert (forest.viterbi(), forest.kbest(3), forest.expected_features()) == (None, [], {})
    assert len(forest.inside()) == len(forest.outside()) == len(forest.posteriors()) == 0
    with pytest.raises(InputError, match="no derivation"):
        forest.sample(1)


def test_bad_calls_are_refused(ambiguous):
    forest = ambiguous.forest("a a")
    with pytest.raises(InputError, match="each of 4 edges, not 2"):
        forest.inside(LOG, [0.0, 0.0])
    with pytest.raises(InputError, match="LogProb is nan"):
        forest.reweighted({"LogProb": math.nan})
    with pytest.raises(InputError, match="pruning is nan"):
        forest.prune(math.nan)


def test_a_cut_file_is_refused(ambiguous, write, tmp_path):
    ambiguous.forest("a a a").save(tmp_path / "whole")
    content = (tmp_path / "whole").read_bytes()
    for size in range(0, len(content) - 64, 97):
        with pytest.raises(InputError, match=f"cut{size}: not a whole forest"):
            Forest.load(write(f"cut{size}", content[:size]))


def test_the_command_refuses_a_threshold_that_is_no_number(run, write):
    result = run("forest", "--grammar", write("g", AMBIGUOUS), "--prune=nan", input="a", status=2)
    assert "pruning is nan" in result.stderr


def test_the_command(run, write, tmp_path):
    text = "a a a a\nb\n\n" + "a " * 401
    result = run("forest", "--grammar", write("g", AMBIGUOUS), "-o", tmp_path / "out", input=text)
    first, unparsed, empty, long = map(json.loads, result.stdout.splitlines())
    assert (first["nodes"], first["edges"], first["derivations"]) == (11, 15, 5)
    assert (first["log_z"], first["entropy"]) == pytest.approx((math.log(5) - 11, math.log(5)))
    assert (unparsed["derivations"], unparsed["log_z"], empty["derivations"]) == (0, None, 0)
    assert "400 words" in long["error"]
    assert ":4:" in result.stderr
    assert Forest.load(tmp_path / "out" / "0.forest").count() == 5
    pruned = run("forest", "--grammar", tmp_path / "g", "--prune", 0.9, input=text).stdout
    assert json.loads(pruned.splitlines()[0])["derivations"] == 1
