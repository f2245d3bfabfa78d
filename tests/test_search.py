"""Parsing, k-best lists and cube pruning against the enumeration of every derivation."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

import brute_force
import pytest
from test_lm_queries import WORDS, arpa, expected_scores, random_model

from chiasm import Lattice, Translator
from chiasm.decoder.search.decoder import Decoder

LM_NAMES = ["LanguageModel", "LanguageModel_1"]
SEEDS = range(30)


@dataclass
class Found:
    """What the tests compare of a derivation."""

    rules: list
    source: tuple
    target: tuple
    features: dict
    score: float

    @classmethod
    def of(cls, result):
        root = result.derivation
        rules = [str(node.rule) for node in root.walk()]
        sides = tuple(root.words("source")), tuple(root.words("target"))
        return cls(rules, *sides, dict(result.features), result.score)

    @property
    def key(self):
        values = sorted((name, round(value, 3)) for name, value in self.features.items())
        return *self.rules, self.source, self.target, *((n, v) for n, v in values if v)


class Case:
    """A random system and an input with at least four derivations."""

    def __init__(self, kind, seed, write, lm_count, is_lattice):
        rng = Random(f"{kind} {seed}")
        self.max_span = rng.choice([2, 3, 10]) if kind == "hiero" and not is_lattice else None
        self.trees = []
        while not 4 <= len(self.trees) <= brute_force.MOST_TREES:
            with suppress(brute_force.TooMany):
                self.draw(rng, kind, is_lattice)
        orders = [rng.randint(1, 4) for _ in range(lm_count)]
        self.lms = [random_model(rng, order, "kenlm") for order in orders]
        self.arpas = [
            write(f"{n}.arpa", arpa(lm, order))
            for n, (lm, order) in enumerate(zip(self.lms, orders, strict=True))
        ]
        self.orders = orders
        names = ["F", "G", "Glue", "PassThrough", "WordPenalty", "LatticeCost_0"]
        names += [name + suffix for name in LM_NAMES for suffix in ("", "_OOV")]
        self.weights = {name: rng.randint(-4, 8) / 4 for name in names}
        grammar = write("grammar", brute_force.grammar_text(self.rules))
        self.translator = Translator.from_grammar(
            grammar, self.weights, self.arpas, max_span=self.max_span
        )

    def draw(self, rng, kind, is_lattice):
        self.trees = []
        self.rules = {"hiero": brute_force.hiero_grammar, "any": brute_force.any_grammar}[kind](rng)
        rules = self.rules + (brute_force.glue_and_copying() if kind == "hiero" else [])
        tree = brute_force.random_tree(rng, rules, "S")
        words = tree.words("source") if tree else ()
        if not 2 <= len(words) <= 5:
            return
        self.source, paths = " ".join(words), [(words, 0)]
        if is_lattice:
            nodes = brute_force.random_lattice(rng, words)
            self.source, paths = Lattice.from_plf(brute_force.plf(nodes)), brute_force.paths(nodes)
        self.trees = [
            (tree, cost)
            for words, cost in paths
            if words
            for tree in brute_force.derivations(rules, words, max_span=self.max_span or math.inf)
        ]

    def expected(self, with_lm=True):
        """Every derivation, best first."""
        found = []
        for tree, cost in self.trees:
            target, features = tree.words("target"), {**tree.features(), "LatticeCost_0": cost}
            for name, lm in zip(LM_NAMES, self.lms, strict=False):
                features[name] = sum(expected_scores(lm, target)) if with_lm else 0
                features[f"{name}_OOV"] = sum(word not in WORDS for word in target)
            rules = list(map(str, tree.rules()))
            found.append(Found(rules, tree.words("source"), target, features, self.dot(features)))
        return sorted(found, key=lambda one: -one.score)

    def dot(self, features):
        return sum(self.weights[name] * value for name, value in features.items())


@pytest.fixture(params=["hiero", "any"])
def kind(request):
    return request.param


@pytest.fixture(params=SEEDS)
def case(request, kind, write):
    seed = request.param
    return Case(kind, seed, write, lm_count=[1, 1, 2, 0, 1][seed % 5], is_lattice=seed % 3 == 0)


def scores(results):
    return [result.score for result in results]


def assert_same(results, expected):
    assert scores(results) == pytest.approx(scores(expected), abs=1e-6)
    assert Counter(Found.of(r).key for r in results) == Counter(e.key for e in expected)


def assert_best_strings(results, expected, k):
    best = {one.target: one for one in reversed(expected)}
    assert scores(results) == pytest.approx(sorted(scores(best.values()))[::-1][:k], abs=1e-6)
    found = list(map(Found.of, results))
    assert len({one.target for one in found}) == len(found)
    assert scores(found) == pytest.approx([best[one.target].score for one in found], abs=1e-6)
    assert {one.key for one in found} <= {one.key for one in expected}


def test_the_forest_holds_every_derivation_once(case):
    forest, expected = case.translator.forest(case.source), case.expected(with_lm=False)
    assert forest.count() == len(expected)
    assert not forest.truncated
    assert_same(forest.kbest(1000), expected)
    assert_best_strings(forest.kbest(1000, unique=True), expected, 1000)


def test_search_without_a_pop_limit_is_exact(case):
    translator, expected = case.translator.with_options(pop_limit=0), case.expected()
    assert_same(translator.nbest(case.source, 1000), expected)
    assert_same(translator.forest(case.source, with_lm=True).kbest(1000), expected)
    assert translator.translate(case.source).score == pytest.approx(expected[0].score, abs=1e-6)
    three = translator.nbest(case.source, 3)
    assert scores(three) == pytest.approx(scores(expected[:3]), abs=1e-6)
    for k in 1, 3, 1000:
        assert_best_strings(translator.nbest(case.source, k, unique=True), expected, k)


def test_beams_keep_true_derivations_and_when_wide_change_nothing(case, monkeypatch):
    monkeypatch.setattr("chiasm.decoder.search.decoder._LEAST_BUNDLES", 0)
    monkeypatch.setattr("chiasm.decoder.search.decoder._LEAST_POPS", 0)
    system = case.translator._pipeline.system
    segment, expected = case.translator._pipeline.analyse(case.source), case.expected()

    def found(beam):
        decoder = Decoder(replace(system, beam=beam, pop_limit=3))
        return [Found.of(one) for one in decoder.nbest(segment, 1000, False).hypotheses()]

    narrow = found(1e-6)
    assert narrow and Counter(one.key for one in narrow) <= Counter(one.key for one in expected)
    assert found(1e6) == found(0)


def test_a_beam_drops_a_hopeless_rule_unless_the_search_is_small(write):
    rules = "[X] ||| f ||| a ||| F=0\n[X] ||| f ||| b ||| F=-50\n[X] ||| f ||| c ||| F=-99\n"
    lm = write("lm.arpa", arpa(random_model(Random(0), 1, "kenlm"), 1))
    system = Translator.from_grammar(
        write("grammar", rules), {"F": 1, "LanguageModel": 1}, lm, pass_through=False
    )
    for pop_limit, words, lists_it in (30, 2, True), (29, 60, True), (30, 60, False):
        found = system.with_options(pop_limit=pop_limit).nbest("f " * words, 1000)
        assert found[0].text.split() == ["a"] * words
        assert any("c" in one.text for one in found) == lists_it


def test_pruned_search_gives_true_derivations_with_true_scores(case):
    expected = Counter(one.key for one in case.expected())
    for pop_limit in 1, 2, 5:
        translator = case.translator.with_options(pop_limit=pop_limit)
        results, best = translator.nbest(case.source, 20), translator.translate(case.source)
        assert Counter(Found.of(result).key for result in results) <= expected
        assert Found.of(best).key in expected
        assert best.score == pytest.approx(results[0].score)
        assert scores(results) == pytest.approx(sorted(scores(results), reverse=True))
        for result in best, *results:
            assert result.score == pytest.approx(case.dot(result.features), abs=1e-6)
            assert result.text.split() == result.derivation.words("target")


@pytest.mark.parametrize("seed", range(10))
def test_the_lm_feature_is_kenlms_score(kind, seed, write):
    kenlm = pytest.importorskip("kenlm")
    case = Case(kind, seed, write, lm_count=2, is_lattice=False)
    results = case.translator.with_options(pop_limit=3).nbest(case.source, 20)
    assert results
    for name, path, order in zip(LM_NAMES, case.arpas, case.orders, strict=True):
        if order > 1:  # KenLM has no unigram models.
            model = kenlm.Model(str(path))
            found = [result.features.get(name, 0) for result in results]
            assert found == pytest.approx([model.score(result.text) for result in results])
