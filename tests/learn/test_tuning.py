from itertools import product

import numpy as np
import pytest

from chiasm.base.errors import InputError
from chiasm.eval.statistics import metric_named
from chiasm.learn.tune import word_biases
from chiasm.learn.tune.pool import Candidates, Pool
from chiasm.learn.tune.risk import objective
from chiasm.learn.tune.tuning import tune, tune_rescoring

BLEU = metric_named("bleu", "none")


class Decoder:
    """Ranks fixed translations. `Errors` counts their wrong words, and the rest is mostly noise."""

    def __init__(self, metric=BLEU):
        rng = np.random.default_rng(0)
        is_wrong = rng.random((200, 40, 8)) < 0.3
        texts = [[*map(" ".join, words)] for words in np.where(is_wrong, "x", [*"abcdefgh"])]
        self.metric = metric
        self.statistics = [metric.statistics(own, ["a b c d e f g h"]) for own in texts]
        self.features = rng.normal(size=(200, 40, 4))
        self.features[..., 0] -= 0.3 * is_wrong.sum(axis=2)
        self.features[..., 1] = is_wrong.sum(axis=2)
        self.features[1:, :, 3] = 0

    def __call__(self, weights):
        names = ["LanguageModel", "Errors", "Noise", "PassThrough"]
        for statistics, features in zip(self.statistics, self.features, strict=True):
            best = np.argsort(-features @ [weights.get(name, 0) for name in names])[:10]
            yield Candidates(names, features[best], statistics[best])

    def score(self, weights):
        return self.metric.score(sum(found.statistics[0] for found in self(weights)))


@pytest.mark.parametrize("name", ["bleu", "chrf", "chrf++", "exact"])
def test_tuning_finds_the_telling_feature(name):
    decoder = Decoder(metric_named(name))
    start = {"LanguageModel": 1, "Noise": 1, "PassThrough": -2}
    tuned, _ = tune(decoder, decoder.metric, start)
    assert decoder.score(tuned) > decoder.score({"Errors": -1}) - 2
    assert tuned["PassThrough"] == -2
    assert tuned["LanguageModel"] == pytest.approx(1)
    assert tuned == tune(decoder, decoder.metric, start)[0]


def test_a_word_learns_its_bias_from_others_that_share_its_letters():
    """The references end words in -ki and never in -gi. No sentence has `mabo`."""
    stems = ["".join(letters) for letters in product("ptn", "aiu", "lrs", "ao")]
    biased = [stem + ending for stem in (*stems, "mabo") for ending in ("gi", "ki")]
    chrf = metric_named("chrf")

    def decode(weights):
        biases = word_biases.separated(weights)[1]
        for stem in stems:
            words = sorted([stem + "gi", stem + "ki"], key=biases.get, reverse=True)
            found = Candidates([], np.zeros((2, 0)), chrf.statistics(words, [stem + "ki"]))
            yield word_biases.with_word_counts(found, [[word] for word in words], biases)

    tuned, _ = tune(decode, chrf, word_biases.starting_weights(biased))
    weights, biases = word_biases.separated(tuned)
    assert weights == {"WordBias": 1}
    assert chrf.score(sum(own.statistics[0] for own in decode(tuned))) == 100
    assert biases["maboki"] > 0 > biases["mabogi"]


def test_no_gain_keeps_the_weights(caplog):
    rows = BLEU.statistics(["a b c x", "a b c y"], ["a b c d"])
    tuned, _ = tune(lambda _: [Candidates(["A", "B"], np.eye(2), rows)] * 2, BLEU, {"A": 0.5})
    assert tuned == {"A": 0.5}
    assert "no gain" in caplog.text


def test_lists_merge_by_name_and_lose_their_twins():
    first = Candidates(["A"], np.array([[1.0]]), np.array([[4, 4]], np.int32))
    rows = np.array([[4, 4], [1, 4]], np.int32)
    merged = first + Candidates(["B", "A"], np.array([[-0.0, 1], [2, 3]]), rows)
    assert (merged.names, merged.features.tolist()) == (["A", "B"], [[1, 0], [3, 2]])
    assert merged.statistics.tolist() == rows.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_sparse_lists_give_the_expectations_and_slopes_of_dense_ones(seed):
    rng, names, lists = np.random.default_rng(seed), [*"ABCDEF"], []
    for size in rng.integers(1, 6, 8):
        own = rng.permutation(names)[: rng.integers(4)].tolist()
        features = rng.normal(size=(size, len(own)))
        lists.append(Candidates(own, features, rng.integers(9, size=(size, 3))))

    def scores(found, weights):
        return found.features @ [weights[names.index(name)] for name in found.names]

    def expected(weights):
        odds = [np.exp(scores(found, weights)) for found in lists]
        return sum(o / o.sum() @ found.statistics for o, found in zip(odds, lists, strict=True))

    pool, weights, worth = Pool(lists, names), rng.normal(size=6), rng.normal(size=3)
    best = sum(found.statistics[scores(found, weights).argmax()] for found in lists)
    assert list(pool.best(weights)) == best.tolist()
    assert pool.expected(weights) == pytest.approx(expected(weights), rel=1e-4)
    slopes = [(expected(weights + h) - expected(weights)) @ worth / 1e-6 for h in 1e-6 * np.eye(6)]
    assert pool.gradient(worth) == pytest.approx(slopes, abs=1e-3)


def test_refuses_a_weight_that_is_not_finite():
    with pytest.raises(InputError, match="Glue is nan"):
        tune(lambda _: [], BLEU, {"Glue": float("nan")})


def test_rescoring_weighs_new_features_beside_the_search_score():
    decoder = Decoder()
    lists = [
        Candidates(["Noise", "Errors"], found.features[:, [2, 1]], found.statistics)
        for found in decoder({"Noise": 1})
    ]
    tuned = tune_rescoring(lists, BLEU, {"Noise": 1}, lambda name: name != "Noise")
    assert tuned.keys() == {"Noise", "Errors"} and tuned["Noise"] == 1
    assert tuned["Errors"] < 0 and decoder.score(tuned) > decoder.score({"Noise": 1}) + 20


def test_tuning_for_chrf_gains_nothing_by_padding():
    chrf = metric_named("chrf")
    rows = chrf.statistics(["the dog ran", "the dog ran far home a the"], ["the dog ran home"])
    assert (chrf.score(rows).argmax(), objective(chrf, rows).argmax()) == (1, 0)


@pytest.mark.parametrize(
    ("matches", "is_charged"), [(35, False), (55, True), (65, True), (90, False)]
)
def test_more_words_than_the_references_cost_only_at_middling_scores(matches, is_charged):
    totals = np.array([*[100] * 6, 105, 105, *[100] * 8, *[matches] * 8], float)
    metric = metric_named("chrf++")
    assert (objective(metric, totals) < metric.score(totals)) == is_charged
