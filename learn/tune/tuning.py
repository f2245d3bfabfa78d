"""Tuning: decode, add the k-best lists to a pool, fit the weights to the pool, and repeat."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import compress
from operator import add

import numpy as np

from chiasm.base.errors import log
from chiasm.decoder.features.weights import require_finite
from chiasm.eval.statistics import Metric
from chiasm.learn.tune.pool import Candidates, Pool, Vector
from chiasm.learn.tune.risk import Fit, fitted, objective, score

PASSES = 8
# In a list to rescore, the feature that holds the search's whole score.
_BASE = "SearchScore"

# In the metric's points. A smaller promise on the pool is not worth decoding again.
_LEAST_GAIN = 0.02
_PASSES_WITHOUT_GAIN = 3
# Rescorers may outweigh the search's score, but cannot turn its sign.
_LEAST_BASE_WEIGHT = 0.001
_SEARCH_FIT = Fit(sharpness=5, price=150)
# Fixed lists cannot collapse, so the rescorers' weights may move further.
_RESCORING_FIT, _RESCORING_ROUNDS = Fit(sharpness=2, price=15), 2
_WEAKER, _LEAST_WEAKENING_GAIN, _LARGE = (1 / 2, 1 / 4, 1 / 8, 1 / 16), 0.3, 4


def tune(
    decode: Callable[[dict[str, float]], Iterable[Candidates]],
    metric: Metric,
    weights: Mapping[str, float],
    passes: int = PASSES,
) -> tuple[dict[str, float], set[str]]:
    """The best weights in at most `passes` calls of `decode`, and the features that it gave."""
    require_finite(weights)
    tried, scores, pool = [dict(weights)], list[float](), None
    while True:
        lists, known = list(decode(tried[-1])), len(pool or ())
        totals = np.sum([own.statistics[0] for own in lists], axis=0)
        scores.append(float(objective(metric, totals)))
        pool = Pool(map(add, pool.candidates, lists) if pool else lists, weights)
        shown = f"{metric} {metric.score(totals):.2f}"
        log.info(f"Tuning pass {len(scores)}: {shown}, {len(pool):,} candidates")
        best = int(np.argmax(scores))
        has_stalled = len(pool) == known or len(scores) - 1 - best >= _PASSES_WITHOUT_GAIN
        if len(scores) >= passes or has_stalled:
            break
        # After a pass that fell, its bad candidates in the pool steer the best weights away.
        old = np.array([tried[best].get(name, 0.0) for name in pool.names], np.float64)
        new = fitted(pool, metric, old, _SEARCH_FIT)
        if score(pool, metric, new) < score(pool, metric, old) + _LEAST_GAIN:
            break
        has_moved = new != old
        new[has_moved] *= _rescaling(new * has_moved, old * has_moved, pool.names)
        tried.append(dict(zip(pool.names, new.tolist(), strict=True)))
    if best == 0:
        log.warning(f"Tuning found no gain in {metric}, so the search's weights are unchanged.")
    return tried[best], {name for own in pool.candidates for name in own.names}


def tune_rescoring(
    lists: Iterable[Candidates],
    metric: Metric,
    start: Mapping[str, float],
    is_tuned: Callable[[str], bool],
) -> dict[str, float]:
    """Fits some features of fixed lists. The others keep their weights, and count as one."""

    def collapsed(own: Candidates) -> Candidates:
        is_base = np.array([not is_tuned(name) for name in own.names], bool)
        base = own.features @ (is_base * [start.get(name, 0.0) for name in own.names])
        names = [_BASE, *compress(own.names, ~is_base)]
        return Candidates(names, np.column_stack([base, own.features[:, ~is_base]]), own.statistics)

    pool = Pool(map(collapsed, lists), [_BASE])
    weights = np.array([1.0, *(start.get(name, 0.0) for name in pool.names[1:])])
    # A network that does not know the language must count for far less than it starts with.
    for weaker in [np.append(1, scale * weights[1:]) for scale in _WEAKER]:
        if score(pool, metric, weaker) > score(pool, metric, weights) + _LEAST_WEAKENING_GAIN:
            weights = weaker
    # Large weights would make the scores too sure to have a slope.
    fit = replace(_RESCORING_FIT, sharpness=_RESCORING_FIT.sharpness / max(1, *weights / _LARGE))
    for _ in range(_RESCORING_ROUNDS):
        weights = fitted(pool, metric, weights, fit)
        weights = np.append(1, weights[1:] / max(weights[0], _LEAST_BASE_WEIGHT))
    return {**start, **dict(zip(pool.names[1:], weights[1:].tolist(), strict=True))}


def _rescaling(new: Vector, old: Vector, names: list[str]) -> float:
    """The factor that gives the language model its old weight, or else the weights their old size.

    Scale changes no ranking, but the weights that were held back are relative to it.
    """
    if "LanguageModel" in names:
        column = names.index("LanguageModel")
        if old[column] > 0 and new[column] > 0:
            return float(old[column] / new[column])
    return float(np.abs(old).sum() / np.abs(new).sum()) if old.any() and new.any() else 1.0
