"""Finds the least change of one weight that makes the wanted translation win.

Along one weight each score is a line, as in Och (2003), "Minimum Error Rate Training in Statistical
Machine Translation". The wanted line must top those of the n-best list. If decoding then finds a
new winner, that joins the list. Invariant: the weight lies where the wanted line tops all others.
"""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import pstdev

from chiasm._explain.remedies.goal import Goal
from chiasm._explain.remedy import Remedy
from chiasm._translate.translation import Translation
from chiasm.decoder.features.weights import weighted

_LIST_SIZE, _MOST_DECODINGS = 50, 8
# The wanted translation must win by this, so that rounding cannot undo it.
_MARGIN = 0.01
# A larger step would make another system.
_LONGEST_STEP = 3


def weight_change(goal: Goal, wanted: Translation) -> Remedy | None:
    weights = goal.pipeline.system.weights
    listed = goal.pipeline.nbest(goal.source, _LIST_SIZE, True)
    others, failed = [t.features for t in listed if not goal.is_met(t)], set[str]()
    for _ in range(_MOST_DECODINGS):
        if not (step := _least_step(weights, wanted.features, others, failed)):
            break
        name, weight = step
        changed = goal.pipeline.with_options(weights={**weights, name: weight})
        if goal.is_met(found := changed.translate(goal.source)):
            advice = f"Change the weight of {name} from {weights[name]:.3f} to {weight:.3f}."
            return Remedy("weight", advice, {"weights": {name: weight}})
        if found.features in others:  # The lines were right, so the search loses the wanted one.
            failed.add(name)
        others.append(found.features)
    return None


def _least_step(
    weights: Mapping[str, float],
    wanted: Mapping[str, float],
    others: Sequence[Mapping[str, float]],
    failed: set[str],
) -> tuple[str, float] | None:
    """A step is measured by how far it spreads the scores, since features differ in scale."""
    score = partial(weighted, weights)
    gaps, steps = [score(other) + _MARGIN - score(wanted) for other in others], []
    for name in sorted(weights.keys() - failed):
        slopes = [wanted.get(name, 0.0) - other.get(name, 0.0) for other in others]
        if step := _crossing(gaps, slopes):
            outwards = math.ceil if step > 0 else math.floor
            weight = outwards((weights[name] + step) * 1000) / 1000
            steps.append((abs(step) * pstdev([0.0, *slopes]), name, weight))
    return min(steps)[1:] if steps else None


def _crossing(gaps: Sequence[float], slopes: Sequence[float]) -> float | None:
    """The step nearest to 0 for which step × slope closes every gap."""
    lines = list(zip(gaps, slopes, strict=True))
    low = max([-_LONGEST_STEP, *(gap / slope for gap, slope in lines if slope > 0)])
    high = min([_LONGEST_STEP, *(gap / slope for gap, slope in lines if slope < 0)])
    is_blocked = low > high or any(gap > 0 for gap, slope in lines if not slope)
    return None if is_blocked else min(max(0, low), high)
