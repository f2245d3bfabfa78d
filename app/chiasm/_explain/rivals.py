"""What else a span could have become, among the derivations that the search kept.

A wording's max-marginal is the score of the best whole derivation that gives the span those words.
The language model splits a span into many nodes, so they go under a new goal, each by an edge that
scores its Viterbi outside. Invariant: that forest's distinct k-best strings (Huang and Chiang 2005,
"Better k-best Parsing") are the span's wordings, and their scores are the max-marginals.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from chiasm.decoder.derivation import Derivation
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.forest.semirings import VITERBI
from chiasm.text.sentence import PLACEHOLDER


@dataclass(frozen=True)
class Rival:
    """Another node for a span, the best translation with it, and how far that is from the best."""

    node: Derivation
    words: tuple[str, ...]
    loss: float


def rivals(forest: Forest, chosen: Derivation, most: int) -> list[Rival]:
    """Best first, those with the label and span of `chosen` that give other words, each once."""
    has_label = np.array([label == chosen.label for label in forest.labels], bool)
    nodes = np.flatnonzero(np.all(forest.spans == chosen.span, axis=1) & has_label)
    found = _wordings(forest, nodes, most + 1) if len(nodes) else ()
    return [r for r in found if r.node.words("target") != chosen.words("target")][:most]


def listed_rivals(
    roots: Iterable[Derivation | None], chosen: Derivation, is_whole: bool
) -> dict[int, Derivation]:
    """The rivals in an n-best list, each by the first rank that has it.

    A node that `is_whole` stands for a sentence or a line, so any label will do.
    """

    def label(node: Derivation) -> str:
        return (node.rule._stored or node.rule).lhs

    firsts = dict[tuple[str, ...], tuple[int, Derivation]]()
    for rank, root in enumerate(roots):
        nodes = (node for node in (root.walk() if root else ()) if node.span == chosen.span)
        if node := next((node for node in nodes if is_whole or label(node) == label(chosen)), None):
            firsts.setdefault((*node.words("target"),), (rank, node))
    firsts.pop((*chosen.words("target"),), None)
    return dict(firsts.values())


def with_placeholders(node: Derivation, chosen: Derivation) -> Derivation:
    """A node of the forest with the placeholders of `chosen`, which has the same span."""
    source, origins = chosen.words("source"), {j: i for i, j in node.links()}
    words = enumerate(node.words("target"))
    target = [source[origins[j]] if w == PLACEHOLDER and j in origins else w for j, w in words]
    return node._respelled(source, target)


def _wordings(forest: Forest, nodes: NDArray[np.int64], k: int) -> Iterator[Rival]:
    arrays, outside = forest._arrays, forest.outside(VITERBI)[nodes]
    best, kept = float(forest.inside(VITERBI)[-1]), arrays.starts[-2]
    rooted = replace(
        arrays,
        starts=np.append(arrays.starts[:-1], [kept + len(nodes)]).astype(np.int32),
        tails=np.vstack([arrays.tails[:kept], [(node, -1) for node in nodes]]).astype(np.int32),
        scores=np.append(arrays.scores[:kept], outside),
        rules=np.append(arrays.rules[:kept], np.full(len(nodes), -1)).astype(np.int32),
    )
    for _, *edges in Forest(rooted)._best_edges(k, True):
        whole = forest._hypothesis(_in_best_context(forest, edges))
        yield Rival(forest._hypothesis(edges).derivation, whole.words, best - whole.score)


def _in_best_context(forest: Forest, edges: list[int]) -> list[int]:
    """Completes a node's derivation, in pre-order. A bonus leads the best one through that node."""
    arrays, is_own = forest._arrays, forest.heads == forest.heads[edges[0]]
    through = forest._passes.through_edges(VITERBI, arrays.scores)
    bonus = through.max() - through[is_own].max() + 1
    [whole] = Forest(replace(arrays, scores=arrays.scores + bonus * is_own))._best_edges(1, False)
    start = int(np.argmax(is_own[whole]))
    open_tails = np.cumsum(np.sum(arrays.tails[whole[start:]] >= 0, axis=1) - 1)
    return [*whole[:start], *edges, *whole[start + int(np.argmax(open_tails < 0)) + 1 :]]
