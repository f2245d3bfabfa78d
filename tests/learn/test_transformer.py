"""The Transformer's own algorithms, against plain ways to compute the same."""

from collections import Counter
from functools import partial
from itertools import product
from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from chiasm.learn.neural.transformer import advice, decoding, learner, training  # noqa: E402
from chiasm.learn.neural.transformer.module import Module, Shape  # noqa: E402
from chiasm.learn.neural.transformer.network import Step  # noqa: E402
from chiasm.learn.neural.transformer.pieces import END, START, UNKNOWN, Pieces  # noqa: E402
from chiasm.learn.neural.transformer.wording import VERBATIM, Wording  # noqa: E402

PIECES = Pieces(b"", ["", "", "", "", "a", "b"], UNKNOWN, [START], [END])


def log_probs_after(prefix):
    """Any function of the whole prefix will do."""
    return np.log(np.random.default_rng(prefix).dirichlet(np.ones(len(PIECES))))


def log_prob(target):
    return sum(log_probs_after([START, *target[:at]])[own] for at, own in enumerate(target))


class Table:
    """A network whose past is the prefix itself."""

    def encoded(self, source):
        return np.zeros((1, 1, 1, 1, 1), int)

    def step(self, encoded, past, pieces):
        past = np.concatenate([past, np.reshape(pieces, (-1, 1, 1, 1, 1))], axis=3)
        log_probs = np.array([log_probs_after(own.ravel().tolist()) for own in past])
        return Step(log_probs, np.argsort(-log_probs), past)


def random_targets(rng, count):
    return [(*rng.choices([4, 5], k=rng.randint(0, 6)), END) for _ in range(count)]


def random_advice(rng):
    targets, chances = random_targets(rng, 3), [0.5, 0.3, 0.2]
    copied, required = set(rng.sample([5, 9], 1)), rng.sample([[4, 4], [9]], 1)
    return advice.Advice(targets, chances, copied, required), targets, chances


@pytest.mark.parametrize("seed", range(10))
def test_shared_prefixes_score_as_each_target_alone(seed, monkeypatch):
    monkeypatch.setattr(decoding, "_MOST_TARGETS", [64, 3][seed % 2])
    targets = random_targets(Random(seed), 12)
    found = decoding.decoded(Table(), [], PIECES, targets, decoding.Beam(2, 0, lambda prefix: {}))
    assert {*targets} <= {*found}
    assert found == pytest.approx({target: log_prob(target) for target in found})


@pytest.mark.parametrize("seed", range(30))
def test_advice_is_the_expected_number_of_clipped_matches(seed):
    def grams(own):
        return Counter(own[i:j] for j in range(len(own) + 1) for i in range(max(j - 4, 0), j))

    own, targets, chances = random_advice(rng := Random(seed))
    [target], weights = random_targets(rng, 1), {name: rng.random() for name in advice.FEATURES}
    matches = [(grams(target) & grams(other)).total() for other in targets]
    assert sum(own.features(target).values()) == pytest.approx(np.dot(matches, chances))
    gains = [own.gains(target[:at], weights).get(piece, 0) for at, piece in enumerate(target)]
    assert sum(gains) == pytest.approx(sum(weights[n] * v for n, v in own.features(target).items()))


def test_copied_and_required_pieces_have_features_of_their_own():
    own = advice.Advice([(4, 5, 6, END)], [1], copied={4}, required=[[5, 6]])
    expected = {advice.COPY: 4, advice.REQUIRED: 3, advice.PIECE: 1, advice.PHRASE: 2}
    assert own.features((4, 5, 6, END)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_translation_under_advice(seed, monkeypatch):
    monkeypatch.setattr(decoding, "_MARGIN", 99)
    own, weights = random_advice(Random(seed))[0], dict.fromkeys(advice.FEATURES, 0.7)

    def score(target):
        return log_prob(target) + 0.5 * len(target) + 0.7 * sum(own.features(target).values())

    beam = decoding.Beam(20, 0.5, partial(own.gains, weights=weights))
    every = [(*pieces, END) for length in range(5) for pieces in product([4, 5], repeat=length)]
    found = decoding.decoded(Table(), [], PIECES, [], beam)
    assert {*found} <= {*every} and max(found, key=score) == max(every, key=score)


def test_the_loss_of_a_padded_batch_is_torchs_with_label_smoothing(monkeypatch):
    monkeypatch.setattr(learner, "precision", lambda: torch.float32)
    torch.manual_seed(0)
    own = Module.untrained(Shape(6, 8, width=8, hidden=8, heads=2, encoder_layers=1))
    pairs, written = (
        [([4], [START, 7, 6, 5, 4, END]), ([5, 4, 4], [START, 7, 5, END])],
        [2, 4, 5, 6],
    )

    def loss(source, target):
        states = own.states(torch.tensor([source]), torch.tensor([target[:-1]]))[0, 1:]
        wanted = torch.tensor([*map(written.index, target[2:])])
        logits = states @ own.output[written].T
        return torch.nn.functional.cross_entropy(
            logits, wanted, reduction="sum", label_smoothing=0.1
        )

    found = learner.Learner(own, written, 2, training._FROM_RANDOM).add_gradient(pairs, 1)
    assert found == pytest.approx(sum(loss(*pair).item() for pair in pairs) / 6, 1e-5)


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_orthogonalising_keeps_the_singular_vectors(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ learner.orthogonalised(matrix) @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=1e-4)
    assert 0.6 < values.diag().min() <= values.diag().max() < 1.25


def test_an_epoch_has_each_pair_once_in_batches_of_bounded_size():
    rng = Random(0)
    pairs = [([n] * rng.randint(1, 30), [n] * rng.randint(1, 30)) for n in range(500)]
    batches = list(training._batches(pairs, 200, np.random.default_rng(0)))
    assert sorted(pair for batch in batches for pair in batch) == pairs
    assert max(sum(len(f) + len(e) for f, e in batch) for batch in batches) < 2 * (200 + 30)


def test_pieces_give_back_words_as_they_are_spelled():
    words = ["ﬁn", "Ａ", "{}", "<s>", "<unk>", "²", "ne+'a", "é", "e\u0301", "猫", "▁l’", "{▁a▁}"]
    pieces = Pieces.learn([text := " ".join(words), " ".join(words[::-1])], [])
    assert pieces.text(pieces.of(text)) == text


@pytest.mark.parametrize(
    ("stand_in", "text", "reordered"),
    [
        ("X{}", "X1 X2 a X3 X4 X2", ["%(a)s", "猫", "%s", "%(a)s", "X1"]),
        ("{{}}", "X1 {} a {} {} {}", ["%(a)s", "%s", "猫", "猫", "X1"]),
    ],
)
def test_placeholders_and_unknown_characters_have_stand_ins(stand_in, text, reordered):
    words, pieces = ["X1", "%(a)s", "a", "%s", "猫", "%(a)s"], Pieces.learn(["a X1 {}"], [])
    assert (wording := Wording(words, stand_in)).text(words, VERBATIM, pieces) == text
    assert wording.words(" ".join(text.replace(" a", "").split()[::-1]), VERBATIM) == reordered


def test_a_budget_leaves_time_for_tuning_but_at_least_half_for_training():
    assert training.TimeBudget(100, spare_pairs=200).share(40, pairs=400) == 0.5
    assert training.TimeBudget(100, spare_pairs=10**6).share(25, pairs=400) == 0.5
