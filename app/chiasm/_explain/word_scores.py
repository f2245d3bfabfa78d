"""A language model's score for each word of an output."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from chiasm.decoder.derivation import Derivation
from chiasm.decoder.features.sequences import units_of_words
from chiasm.decoder.system import Lm
from chiasm.lm import models


class WordScore(NamedTuple):
    """`node` wrote the word. `score` is its term in the model's feature."""

    word: str
    node: Derivation
    score: float


def word_scores(lm: Lm, root: Derivation) -> Iterator[WordScore]:
    """Scores each word given those before it. A sentence's end, </s>, belongs to its root."""
    for sentence in sentences_in(root):
        stored = sentence._as_stored()
        words = stored.words("target")
        units = units_of_words(lm.units, stored.words("source"), words, stored.links())
        writers = [*(node for node, _ in sentence._leaves("target")), sentence]
        rest = iter(models.word_scores(lm.model, chain.from_iterable(units)))
        scores = [*(sum(islice(rest, len(own))) for own in units), *rest]
        scale = lm.scale if not lm.condition or lm.condition(stored.words("source")) else 0
        written = [*sentence.words("target"), "</s>"]
        for word, node, score in zip(written, writers, scores, strict=True):
            yield WordScore(word, node, scale * score)


def sentences_in(root: Derivation) -> list[Derivation]:
    """The parts that were each searched on their own. A stored pair was not searched."""
    if root.rule._origin not in ("join", "memory"):
        return [root]
    return [sentence for child in root.children for sentence in sentences_in(child)]
