import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm import _native
from chiasm._model.components import Networks
from chiasm._native import SENTENCE_END, SENTENCE_START
from chiasm._train import presets
from chiasm.base.errors import InputError
from chiasm.learn.neural.contexts import VIEWS, Pairs
from chiasm.learn.neural.network import Examples, Network

from support.paths import EXAMPLES


def small_network(seed):
    rng = np.random.default_rng(seed)
    network = Network(*(rng.normal(size=shape) for shape in [(4, 2), (7, 5), (6, 5)]))
    return network, Examples(
        rng.integers(0, 4, (30, 3), np.int32), rng.integers(0, 6, 30, np.int32)
    )


def score(network, context, word):
    inputs = [*(x for known in context for x in network.vectors[known]), 1]
    return np.append(np.maximum(inputs @ network.hidden, 0)[:-1], 1) @ network.outputs[word]


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_the_formula(seed):
    network, examples = small_network(seed)
    expected = [score(network, *example) for example in zip(*examples, strict=True)]
    assert network.log_probs(examples) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="damaged"):
        replace(network, outputs=network.outputs[:1]).log_probs(examples)


def test_gradients_match_finite_differences():
    network, examples = small_network(0)
    noise, offsets = np.array([0, 2, 2], np.int32), np.linspace(-1, 1, 6)

    def loss():
        return sum(
            np.logaddexp(0, sign * (score(network, context, word) - offsets[word]))
            for context, right in zip(*examples, strict=True)
            for sign, word in [(-1, right), *((1, wrong) for wrong in noise)]
        )

    gradients, before = network.gradients(examples, noise, offsets), loss()
    for matrix, (rows, values) in zip(vars(network).values(), gradients, strict=True):
        for row, column in np.ndindex(matrix.shape):
            matrix[row, column] += 1e-6
            slope = (loss() - before) / 1e-6
            matrix[row, column] -= 1e-6
            assert values[rows == row, column].sum() == pytest.approx(slope, abs=1e-2)


def test_a_step_adds_up_repeated_rows():
    matrix, squares = np.zeros((2, 2), "f"), np.array([5, 11], "f")
    _native.descend(matrix, squares, np.array([1, 1], "i"), np.array([[1, 1], [2, 0]], "f"), 2)
    assert matrix.tolist() == [[0, 0], [-1.5, -0.5]] and squares.tolist() == [5, 16]


def test_a_network_learns_probabilities_that_need_no_normalising():
    rng = np.random.default_rng(0)
    contexts = rng.integers(1, 5, (5000, 2), np.int32)
    words = contexts[:, 0] + 4 * (rng.random(5000) < 0.2).astype(np.int32)
    network = Network.fit(Examples(contexts, words), 5, 9, 40_000, rng)
    asked = Examples(np.array([[2, 3]] * 3, np.int32), np.array([2, 6, 3], np.int32))
    assert np.exp(network.log_probs(asked)) == pytest.approx([0.8, 0.2, 0], abs=0.08)


def joint_examples(source, target, links):
    """Of one pair, as in Devlin et al."""

    def at(words, i):
        return SENTENCE_START if i < 0 else words[i] if i < len(words) else SENTENCE_END

    def centre(j):
        own = sorted(i for i, linked in links if linked == j)
        return (
            len(source) if j == len(target) else own[(len(own) - 1) // 2] if own else centre(j + 1)
        )

    return [
        (
            [2 * at(target, j + d) for d in (-3, -2, -1)]
            + [2 * at(source, centre(j) + d) + 1 for d in range(-3, 4)],
            at(target, j),
        )
        for j in range(len(target) + 1)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_contexts_match_their_definition(seed):
    rng = Random(seed)
    sources, targets, all_links = [], [], []
    expected = {"NeuralForward": [], "NeuralBackward": [], "NeuralInverse": []}
    for _ in range(4):
        f, e = (rng.choices(range(3, 30), k=rng.randint(0, 6)) for _ in "fe")
        links = [(i, j) for i in range(len(f)) for j in range(len(e)) if rng.random() < 0.3]
        mirrored = [(len(f) - 1 - i, len(e) - 1 - j) for i, j in links]
        expected["NeuralForward"] += joint_examples(f, e, links)
        expected["NeuralBackward"] += joint_examples(f[::-1], e[::-1], mirrored)
        expected["NeuralInverse"] += joint_examples(e, f, [(j, i) for i, j in links])
        all_links += [(i + len(sources), j + len(targets)) for i, j in links]
        sources += [*f, SENTENCE_END]
        targets += [*e, SENTENCE_END]
    pairs = Pairs(np.int32(sources), np.int32(targets), np.int32(all_links).reshape(-1, 2))
    for name, wanted in expected.items():
        contexts, words = VIEWS[name].examples(pairs)
        assert list(zip(contexts.tolist(), words.tolist(), strict=True)) == wanted


def train(folder, threads):
    """With classes and networks, for which the example corpus would be too small."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(presets, "_TINY_WORDS", 0)
        source, target, *dev = (
            EXAMPLES / f"{s}.{x}" for s in ("train", "dev") for x in ("fr", "en")
        )
        return chiasm.train(source, target, folder, dev=dev, threads=threads)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(tmp_path_factory.mktemp("neural"), 1)


def test_training_does_not_depend_on_threads(model, tmp_path):
    assert {"networks", "classes"} <= model._folder.files.keys()
    assert train(tmp_path, 3)._folder.files == model._folder.files


def test_rescored_lists_are_in_order_and_add_up(model):
    for line in (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:5]:
        found = model.nbest(f"xyzzy {line}", 20)
        assert found[0] == model.translate(f"xyzzy {line}")
        assert [t.score for t in found] == sorted((t.score for t in found), reverse=True)
        for t in found[::5]:
            assert t.score == pytest.approx(
                sum(model.weights[n] * v for n, v in t.features.items())
            )
            traced = sum(
                step.features.get("NeuralInverse", 0) for step in model.trace(t.derivation)
            )
            assert traced == t.features["NeuralInverse"] < 0


def test_a_translation_is_scored_by_its_own_words_and_links(model):
    neural = Networks.load(model._folder).value
    for t in model.nbest((EXAMPLES / "test.fr").read_text("utf-8").splitlines()[0], 30):
        source, target = (
            list(map(getattr(neural, side).find, t.derivation.words(side)))
            for side in ("source", "target")
        )
        examples = joint_examples(target, source, [(j, i) for i, j in t.derivation.links()])
        total = sum(score(neural.networks["NeuralInverse"], *example) for example in examples)
        assert t.features["NeuralInverse"] == pytest.approx(total / math.log(10), abs=1e-3)
        assert t.features["NeuralLength"] == len(target)


def test_the_fast_preset_and_small_corpora_go_without(tmp_path, monkeypatch):
    def roles(**options):
        corpus = EXAMPLES / "train.fr", EXAMPLES / "train.en"
        return chiasm.train(*corpus, tmp_path, tune=False, **options)._folder.files.keys()

    assert not {"networks", "classes"} & roles()
    monkeypatch.setattr(presets, "_TINY_WORDS", 0)
    assert {"networks", "classes"} & roles(preset="fast") == {"classes"}
    with pytest.raises(InputError, match="fast, default, best"):
        roles(preset="quick")


def test_the_best_preset_scores_with_every_view(tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "_TINY_WORDS", 0)
    corpus = EXAMPLES / "train.fr", EXAMPLES / "train.en"
    best = chiasm.train(*corpus, tmp_path, tune=False, preset="best").translate("Je vois le chat.")
    assert best.text == "I see the cat." and all(best.features[name] < 0 for name in VIEWS)


def test_the_lexical_view_marks_a_word_with_no_translation():
    source, target = np.int32([5, 6, SENTENCE_END]), np.int32([7, SENTENCE_END])
    contexts, words = VIEWS["NeuralLexical"].examples(Pairs(source, target, np.int32([[1, 0]])))
    assert words.tolist() == [SENTENCE_START, 7, SENTENCE_START]
    assert contexts[1].tolist() == [*[SENTENCE_START] * 2, 5, 6, *[SENTENCE_END] * 3]
