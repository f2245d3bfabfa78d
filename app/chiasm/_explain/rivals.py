"""What else a span could have become, among the derivations that the search kept.

An edge's max-marginal, the product of its Viterbi inside and outside scores, is the score of the
best whole derivation that uses it. That derivation is found by making the edge irresistible.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from chiasm.decoder.derivation import Derivation
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.forest.semirings import VITERBI

# Many edges give the same words, so this many are read at most.
_TRIES = 60


@dataclass(frozen=True)
class Rival:
    """Another node for a span, the best translation with it, and how far that is from the best."""

    node: Derivation
    words: tuple[str, ...]
    loss: float


def rivals(forest: Forest, chosen: Derivation) -> Iterator[Rival]:
    """Best first, those with the label and span of `chosen` that give other words, each once."""
    if not forest:
        return
    arrays, scores = forest._arrays, forest.scores
    is_here = np.all(forest.spans == chosen.span, axis=1) & [
        label == chosen.label for label in forest.labels
    ]
    edges = np.flatnonzero(is_here[forest.heads])
    through = forest._passes.through_edges(VITERBI, scores)
    seen = {tuple(chosen.words("target"))}
    for edge in edges[np.argsort(-through[edges], kind="stable")][:_TRIES].tolist():
        loss, favoured = float(through.max() - through[edge]), scores.copy()
        favoured[edge] += loss + 1
        [whole] = Forest(replace(arrays, scores=favoured)).kbest(1)
        wanted = chosen.span, forest.rule(edge)
        node = next(node for node in whole.derivation.walk() if (node.span, node.rule) == wanted)
        if (words := tuple(node.words("target"))) not in seen:
            seen.add(words)
            yield Rival(node, whole.words, loss)
