"""Batch k-best MIRA."""

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Mira
from chiasm.learn.tune.pool import Lists, Vector

_EPOCHS = 30


def mira(
    lists: Lists,
    weights: Vector,
    free: NDArray[np.bool_],
    random: np.random.Generator,
    max_step: float = 0.01,
) -> Vector:
    """The averaged weights, after whichever epoch they score best on the lists.

    Cherry and Foster (2012), "Batch Tuning Strategies for Statistical Machine Translation".
    """
    learner = Mira(lists.starts, lists.statistics, lists.features, weights.tolist(), max_step)
    orders = (random.permutation(len(lists.starts) - 1) for _ in range(_EPOCHS))
    averages = [np.where(free, learner.epoch(order), weights) for order in orders]
    return max([weights, *averages], key=lists.bleu)
