"""Random systems, with every derivation of an input enumerated by brute force."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import pytest

from chiasm import Lattice, Translator

from support import brute_force
from support.random_lms import WORDS, arpa, expected_scores, random_model

LM_NAMES = ["LanguageModel", "LanguageModel_1"]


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


def scores(results):
    return [result.score for result in results]


def assert_same(results, expected):
    assert scores(results) == pytest.approx(scores(expected), abs=1e-6)
    assert Counter(Found.of(r).key for r in results) == Counter(e.key for e in expected)
