import math
from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from chiasm._native import FIRST_WORD
from chiasm.lm.classes import ClassModel, induce_classes
from chiasm.lm.models import word_scores
from chiasm.text.encoded import Text


def random_text(seed):
    rng = Random(seed)
    return Text.of(rng.choices("abcdefgh", range(1, 9), k=rng.randint(1, 6)) for _ in range(25))


def log_likelihood(words, class_of):
    """Of a class bigram model with relative frequencies."""
    bigrams = list(pairwise([words[-1], *words]))
    pairs = Counter((class_of[a], class_of[b]) for a, b in bigrams)
    classes, counts = Counter(class_of[word] for word in words), Counter(words)
    return sum(
        math.log(pairs[class_of[a], class_of[b]] / classes[class_of[a]])
        + math.log(counts[b] / classes[class_of[b]])
        for a, b in bigrams
    )


@pytest.mark.parametrize("seed", range(20))
def test_no_move_of_one_word_improves_the_classes(seed):
    text = random_text(seed)
    words, class_of = text.words.tolist(), induce_classes(text, 3).tolist()
    reached = log_likelihood(words, class_of)
    for word in range(FIRST_WORD, len(class_of)):
        for other in range(FIRST_WORD, FIRST_WORD + 3):
            moved = [*class_of[:word], other, *class_of[word + 1 :]]
            assert log_likelihood(words, moved) <= reached + 1e-9


def test_the_model_is_a_distribution_and_survives_saving(tmp_path):
    text = random_text(0)
    made = ClassModel.of(text, 3, 3)
    made.save_classes(tmp_path / "classes")
    made.ngrams.save(tmp_path / "ngrams")
    model = ClassModel.load(tmp_path / "classes", tmp_path / "ngrams")
    assert word_scores(model, "abxh") == word_scores(made, "abxh")
    class_of = induce_classes(text, 3)
    for history in "", "h", "gh", "bha":
        following = [word_scores(model, [*history, word])[-2] for word in "abcdefgh"]
        total = sum(10**score for score in [*following, word_scores(model, history)[-1]])
        # The rest is what the n-grams keep for a class that they have never seen.
        classes = [str(class_of[text.vocabulary.find(word)]) for word in history]
        unseen = word_scores(made.ngrams, [*classes, "none"])[-2]
        assert total + 10**unseen == pytest.approx(1, abs=0.01)  # The scores are quantised.


def test_an_unknown_word_scores_as_one_seen_once():
    text = Text.of([["a", "dog", "runs"], ["a", "cat", "runs"], ["a", "hen", "runs"]])
    model = ClassModel.of(text, 3, 3)
    assert word_scores(model, ["a", "yak", "runs"]) == word_scores(model, ["a", "hen", "runs"])
