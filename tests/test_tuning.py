import numpy as np
import pytest

from chiasm.base.errors import InputError
from chiasm.learn.tune.pool import Candidates, Pool
from chiasm.learn.tune.tuning import BASE, Tuned, tune, tune_rescoring


class Decoder:
    """Ranks fixed translations. `Errors` counts their wrong words, and the rest is mostly noise."""

    def __init__(self):
        rng = np.random.default_rng(0)
        self.references = [[[*"abcdefgh"]]] * 60
        self.is_wrong = rng.random((60, 40, 8)) < 0.4
        self.features = rng.normal(size=(60, 40, 4))
        self.features[..., 0] -= 0.3 * self.is_wrong.sum(axis=2)
        self.features[..., 1] = self.is_wrong.sum(axis=2)
        self.features[1:, :, 3] = 0

    def __call__(self, weights):
        names = ["LanguageModel", "Errors", "Noise", "PassThrough"]
        for is_wrong, features in zip(self.is_wrong, self.features, strict=True):
            best = np.argsort(-features @ [weights.get(name, 0) for name in names])[:10]
            yield Candidates(
                np.where(is_wrong[best], "x", [*"abcdefgh"]).tolist(), names, features[best]
            )

    def bleu(self, weights):
        return Pool(self.references, []).add(self(weights))


def test_tuning_finds_the_telling_feature():
    decoder, start = Decoder(), {"LanguageModel": 1, "Noise": 1, "PassThrough": -2}
    tuned = tune(decoder, decoder.references, start, seed=1)
    assert tuned.score == decoder.bleu(tuned.weights) > decoder.bleu({"Errors": -1}) - 2
    assert tuned.weights["PassThrough"] == -2
    assert tuned.weights["LanguageModel"] == pytest.approx(1)
    assert tuned == tune(decoder, decoder.references, start, seed=1)


def test_no_gain_keeps_the_weights(caplog):
    lists = [Candidates([[*"abcx"], [*"abcy"]], ["A", "B"], np.eye(2))] * 2
    tuned = tune(lambda _: lists, [[[*"abcd"]]] * 2, {"A": 0.5})
    assert tuned.weights == {"A": 0.5}
    assert "no gain" in caplog.text


def test_pool_merges_by_name_and_allows_empty_lists():
    pool, nothing = Pool([[[*"abcd"]]] * 2, ["A"]), Candidates([], [], np.zeros((0, 0)))
    pool.add([Candidates([[*"abcd"]], ["A"], np.array([[1.0]])), nothing])
    again = Candidates([[*"abcd"], ["a"]], ["B", "A"], np.array([[-0.0, 1], [2, 3]]))
    assert pool.add([again, nothing]) == pytest.approx(100 / np.e)
    assert pool.names == ["A", "B"]
    assert pool.lists().features.tolist() == [[1, 0], [3, 2], [0, 0]]


def test_refuses_a_weight_that_is_not_finite():
    with pytest.raises(InputError, match="Glue is nan"):
        tune(lambda _: [], [[["a"]]], {"Glue": float("nan")})


def test_rescoring_weighs_new_features_beside_the_search_score():
    decoder = Decoder()
    lists = [
        Candidates(found.translations, [BASE, "Errors"], found.features[:, [2, 1]])
        for found in decoder({"Noise": 1})
    ]
    tuned = tune_rescoring(lists, decoder.references, Tuned({"Noise": 1}, 0), seed=0)
    assert tuned.weights.keys() == {"Noise", "Errors"} and tuned.weights["Noise"] == 1
    assert tuned.weights["Errors"] < 0 and tuned.score > decoder.bleu({"Noise": 1}) + 20
