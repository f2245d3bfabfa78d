"""Parsing, k-best lists and cube pruning against the enumeration of every derivation."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from chiasm import Translator
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest

from support.random_lms import arpa, random_model
from support.random_systems import LM_NAMES, Case, Found, assert_same, scores

SEEDS = range(30)


@pytest.fixture(params=["hiero", "any"])
def kind(request):
    return request.param


@pytest.fixture(params=SEEDS)
def case(request, kind, write):
    seed = request.param
    return Case(kind, seed, write, lm_count=[1, 1, 2, 0, 1][seed % 5], is_lattice=seed % 3 == 0)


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
        return [Found.of(one) for one in NBest.of(decoder.search(segment), 1000).hypotheses()]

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
