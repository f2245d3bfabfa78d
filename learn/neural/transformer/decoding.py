"""Scores given translations with a Transformer, and searches for its own."""

from collections.abc import Sequence

import torch
from torch import Tensor

from chiasm.learn.neural.transformer.network import Transformer
from chiasm.learn.neural.transformer.pieces import END, PAD, START, UNKNOWN

# Attention is quadratic in a prefix tree's size, so a longer list is scored in parts.
_TREE_PIECES = 2_000


def log_probs(network: Transformer, memory: Tensor, targets: Sequence[list[int]]) -> list[float]:
    """The natural logarithm of each target's probability, with its end."""
    step = _TREE_PIECES // (1 + max(map(len, targets))) + 1
    parts = (targets[at : at + step] for at in range(0, len(targets), step))
    return [score for part in parts for score in _tree_log_probs(network, memory, part)]


def _tree_log_probs(
    network: Transformer, memory: Tensor, targets: Sequence[list[int]]
) -> list[float]:
    """An n-best list shares most prefixes, so the network reads it as one prefix tree.

    Invariant: a node attends to its own path alone, and so has the state of that prefix.
    """
    nodes, paths = {(-1, START): 0}, [[0] for _ in targets]
    for target, path in zip(targets, paths, strict=True):
        for piece in target:
            path.append(nodes.setdefault((path[-1], piece), len(nodes)))
    sees = torch.eye(len(nodes), dtype=torch.bool).numpy()
    for (parent, _), node in list(nodes.items())[1:]:
        sees[node] |= sees[parent]
    pieces = torch.tensor([[piece for _, piece in nodes]])
    [states] = network.decode(pieces, torch.from_numpy(sees), memory)
    table = network.logits(states).log_softmax(1).numpy()
    return [float(table[p, [*t, END]].sum()) for t, p in zip(targets, paths, strict=True)]


def beam_search(network: Transformer, memory: Tensor, width: int) -> list[list[int]]:
    """Up to `width` translations, best first by log probability for each piece.

    A finished translation keeps its place in the beam, which so narrows to nothing (Sutskever et
    al. 2014). One that has not ended at twice the source's length is left out.
    """
    prefixes, scores = torch.tensor([[START]]), torch.zeros(1)
    finished: list[tuple[float, list[int]]] = []
    for length in range(1, 2 * memory.shape[1] + 10):
        sees = torch.ones(length, length, dtype=torch.bool).tril()
        states = network.decode(prefixes, sees, memory.expand(len(prefixes), -1, -1))
        totals = scores[:, None] + network.logits(states[:, -1]).log_softmax(1)
        totals[:, [PAD, START, UNKNOWN]] = -torch.inf
        scores, best = totals.flatten().topk(min(width - len(finished), totals.isfinite().sum()))
        parents, pieces = best // totals.shape[1], best % totals.shape[1]
        prefixes, ends = torch.column_stack([prefixes[parents], pieces]), pieces == END
        finished += zip(
            (scores[ends] / length).tolist(), prefixes[ends, 1:-1].tolist(), strict=True
        )
        prefixes, scores = prefixes[~ends], scores[~ends]
        if not len(prefixes):
            break
    return [target for _, target in sorted(finished, reverse=True)]
