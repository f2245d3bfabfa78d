"""The Transformer's own algorithms, against plain ways to compute the same."""

from itertools import product
from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from chiasm.learn.neural.transformer import decoding, learner, training  # noqa: E402
from chiasm.learn.neural.transformer.network import Shape, Transformer  # noqa: E402
from chiasm.learn.neural.transformer.pieces import END, START, Pieces  # noqa: E402
from chiasm.learn.neural.transformer.rescorer import DIRECTIONS, Progress, Transformers  # noqa: E402
from chiasm.text.encoded import Text  # noqa: E402

SOURCE = [4, 5, 5]


def network(seed, pieces=7):
    torch.manual_seed(seed)
    return Transformer(Shape(6, pieces, width=8, hidden=8, heads=2, encoder_layers=1)).eval()


def memory(own, source=SOURCE):
    return own.encode(torch.tensor([[*source, END]]))


def logits(own, target, source=SOURCE):
    """A piece at a time, each from a pass over its own prefix alone."""
    rows = []
    for length in range(1, len(target) + 2):
        prefix, sees = torch.tensor([[START, *target][:length]]), torch.ones(length, length).tril()
        rows.append(own.logits(own.decode(prefix, sees.bool(), memory(own, source))[0, -1]))
    return torch.stack(rows)


def log_prob(own, target):
    return logits(own, target).log_softmax(1)[range(len(target) + 1), [*target, END]].sum().item()


@pytest.mark.parametrize("seed", range(6))
@torch.no_grad()
def test_a_prefix_tree_scores_as_each_sentence_alone(seed, monkeypatch):
    monkeypatch.setattr(decoding, "_TREE_PIECES", [2000, 12][seed % 2])
    rng, own = Random(seed), network(seed)
    targets = [rng.choices([4, 5, 6], k=rng.randint(0, 4)) for _ in range(12)]
    expected = [log_prob(own, target) for target in targets]
    assert decoding.log_probs(own, memory(own), targets) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_a_wide_beam_ranks_every_translation_by_its_mean_log_probability(seed):
    own = network(seed, pieces=6)
    found = decoding.beam_search(own, memory(own, []), 5000)
    short = [[*pieces] for length in range(4) for pieces in product([4, 5], repeat=length)]
    short.sort(
        key=lambda target: (
            -decoding.log_probs(own, memory(own, []), [target])[0] / (len(target) + 1)
        )
    )
    assert [target for target in found if len(target) < 4] == short


def test_the_loss_of_a_padded_batch_is_torchs_with_label_smoothing():
    own, sources, targets = network(0), [[4], [5, 4, 4]], [[6, 5, 4], [5]]
    expected = sum(
        torch.nn.functional.cross_entropy(
            logits(own, e, f), torch.tensor([*e, END]), reduction="sum", label_smoothing=0.1
        )
        for f, e in zip(sources, targets, strict=True)
    )
    assert learner.Learner(own)._loss(sources, targets).item() == pytest.approx(
        expected.item(), 1e-5
    )


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_orthogonalising_keeps_the_singular_vectors(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ learner.orthogonalised(matrix) @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=1e-4)
    assert 0.6 < values.diag().min() <= values.diag().max() < 1.25


def test_an_epoch_has_each_pair_once_in_batches_of_bounded_size():
    rng = Random(0)
    sources, targets = ([[4] * rng.randint(1, 30) for _ in range(500)] for _ in "fe")
    batches, seen = training._batches(sources, targets, np.random.default_rng(0)), []
    while len(seen) < 500:
        seen += (batch := next(batches).tolist())
        assert sum(len(targets[n]) for n in batch) < learner.BATCH_PIECES + 30
    assert sorted(seen) == list(range(500))


def test_pieces_give_back_words_as_they_are_spelled():
    words = ["ﬁn", "Ａ", "{}", "<s>", "<unk>", "²", "ne+'a", "é", "e\u0301", "猫", "▁l’", "{▁a▁}"]
    pieces = Pieces.learn(Text.of([words, words[::-1]]))
    assert pieces.words(pieces.of(words)) == words


def test_a_very_long_word_gets_no_proposals_and_is_scored_by_its_start():
    pieces = Pieces.learn(Text.of([["a", "b"]]))
    own = Transformer(Shape(len(pieces), len(pieces), width=8, hidden=8)).eval()
    model = Transformers(pieces, pieces, dict.fromkeys(DIRECTIONS, own), Progress())
    assert model.propose(["ab" * 100]) == []
    short, long = model.scores(["ab" * 500], [["ab" * 500], ["ab" * 600]])["TransformerForward"]
    assert short == long < 0


def test_a_budget_leaves_time_for_tuning_but_at_least_half_for_training():
    assert training.TimeBudget(100, spare_pairs=200).share(40, pairs=400) == 0.5
    assert training.TimeBudget(100, spare_pairs=10**6).share(25, pairs=400) == 0.5
