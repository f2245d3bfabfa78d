"""Scores given translations with a Transformer, and searches for its own.

An n-best list and a beam share most of their prefixes, so the network reads each as a prefix tree.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from chiasm.learn.neural.transformer.network import Transformer
from chiasm.learn.neural.transformer.pieces import END, PAD, START, UNKNOWN, Sentences

# Attention is quadratic in a tree's size, so a list is scored in parts of about this many pieces.
_TREE_PIECES = 800


def log_probs(network: Transformer, encoded: Tensor, targets: Sentences) -> NDArray[np.float64]:
    """The natural logarithm of each target's probability, with its end."""
    order, scores = sorted(range(len(targets)), key=lambda n: [*targets[n]]), np.zeros(len(targets))
    step = _TREE_PIECES // (1 + max(map(len, targets))) + 1
    for part in (order[at : at + step] for at in range(0, len(order), step)):
        states, paths = _prefix_states(network, encoded, [targets[n] for n in part])
        table = network.logits(states).log_softmax(1).numpy()
        for number, path in zip(part, paths, strict=True):
            scores[number] = table[path, [*targets[number], END]].sum()
    return scores


def beam_search(network: Transformer, encoded: Tensor, width: int) -> list[list[int]]:
    """Up to `width` translations, best first by their mean log probability.

    A finished translation keeps its place in the beam, which so narrows to nothing (Sutskever et
    al. 2014). One that has not ended at twice the source's length is left out.
    """
    beam, finished = [(0.0, list[int]())], list[tuple[float, list[int]]]()
    for length in range(1, 2 * encoded.shape[1] + 5):
        states, paths = _prefix_states(network, encoded, [prefix for _, prefix in beam])
        table = network.logits(states[[path[-1] for path in paths]]).log_softmax(1).numpy()
        likeliest = np.argpartition(-table, min(width, table.shape[1] - 1))[:, :width].tolist()
        longer = [
            (score + float(row[piece]), [*prefix, piece])
            for (score, prefix), row, pieces in zip(beam, table, likeliest, strict=True)
            for piece in {*pieces} - {PAD, START, UNKNOWN}
        ]
        best = sorted(longer, reverse=True)[: width - len(finished)]
        finished += [(score / length, own[:-1]) for score, own in best if own[-1] == END]
        if not (beam := [(score, own) for score, own in best if own[-1] != END]):
            break
    return [target for _, target in sorted(finished, reverse=True)]


def _prefix_states(
    network: Transformer, encoded: Tensor, targets: Sentences
) -> tuple[Tensor, list[list[int]]]:
    """Returns a state for each distinct prefix, and each target's rows, shortest prefix first.

    Invariant: a node attends to its own path alone, and so has the state of that prefix.
    """
    nodes, paths = {(-1, START): 0}, [[0] for _ in targets]
    for target, path in zip(targets, paths, strict=True):
        for piece in target:
            path.append(nodes.setdefault((path[-1], piece), len(nodes)))
    attends = np.eye(len(nodes), dtype=bool)
    for (parent, _), node in list(nodes.items())[1:]:
        attends[node] |= attends[parent]
    pieces = torch.tensor([[piece for _, piece in nodes]])
    return network.decode(pieces, torch.from_numpy(attends), encoded)[0], paths
