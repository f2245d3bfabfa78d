"""Minimum risk training: weights that raise a metric of the expected statistics of n-best lists.

Smith and Eisner (2006), "Minimum Risk Annealing for Training Log-Linear Models"; the expectation is
inside the metric, as in Rosti et al. (2011), "Expected BLEU Training for Graphs". The objective is
smooth and nothing is random, so the result varies little with the lists.
"""

from dataclasses import dataclass, replace

import numpy as np

from chiasm.eval.statistics import Bleu, Chrf, Metric
from chiasm.learn.tune.directions import Directions
from chiasm.learn.tune.pool import Pool, Vector

_STEPS, _RATE = 80, 0.1
# Weights that are far wrong are too sure to have a slope, so blurred scores are tried too. They
# allow long moves, which must promise this many points more, since they fit chance as well.
_BLURRED, _LEAST_LEAP = 0.2, 5
# The next text's references will be a little longer or shorter than these. Output that is 1% too
# long loses three times the BLEU of output that is 1% too short, so tuning aims short, by
# about the standard error of a development set's length.
_BLEU_LENGTH = 0.995
# Tuning for chrF, and for chrF++, pays for more characters than this, against the references.
_MOST_CHARACTERS = 1.08, 1.03
# chrF++ pays for more words too: these ratios at these scores. A poor translation has short words
# where the right ones are long, but in a good one they are padding. One that lacks little has
# nothing to gain by padding, and a limit at its very length would push it short.
_MOST_WORDS = (40, 50, 70, 80), (1.3, 1.0, 1.0, 1.3)


@dataclass(frozen=True)
class Fit:
    """Only the weights' ratios matter to a ranking, so `sharpness` sets the scale of the scores.

    Moving by one standard deviation of a feature costs `price` points of one sentence's score.
    """

    sharpness: float
    price: float


def fitted(pool: Pool, metric: Metric, start: Vector, fit: Fit) -> Vector:
    step = _climbed(pool, metric, start, fit)
    leap = _climbed(pool, metric, start, replace(fit, sharpness=_BLURRED))
    return leap if score(pool, metric, leap) > score(pool, metric, step) + _LEAST_LEAP else step


def _climbed(pool: Pool, metric: Metric, start: Vector, fit: Fit) -> Vector:
    """Climbs from `start` by Adam (Kingma and Ba 2015), with a penalty for leaving it.

    The lists say little about weights far from those that found them, so the penalty is what keeps
    the next search from collapsing.
    """
    directions, sentences = Directions(pool), len(pool.candidates)
    prices = fit.price * directions.prices
    move, mean, square = np.zeros((3, len(prices)))
    for step in range(1, _STEPS + 1):
        totals = pool.expected(fit.sharpness * start + directions.change(move))
        gradient = pool.gradient(_derivatives(metric, totals))
        slope = sentences * directions.slopes(gradient) - prices * move
        mean, square = 0.8 * mean + 0.2 * slope, 0.95 * square + 0.05 * slope**2
        size = np.sqrt(square / (1 - 0.95**step)) + 1e-9
        move += _RATE * min(1, 2 - 2 * step / _STEPS) * mean / (1 - 0.8**step) / size
    return start + directions.change(move) / fit.sharpness


def score(pool: Pool, metric: Metric, weights: Vector) -> float:
    """The score of the candidates that these weights prefer."""
    return float(objective(metric, pool.best(weights)))


def objective(metric: Metric, totals: Vector) -> Vector:
    """chrF favours recall, so tuning for it alone pads the output to 1.5 times its right length."""
    if not isinstance(metric, Chrf):
        return metric.score(totals)
    ours, theirs, _ = np.split(totals, 3, axis=-1)
    ratios, score = ours / np.maximum(theirs, 1), metric.score(totals)
    excess = ratios[..., 0] - _MOST_CHARACTERS[bool(metric.word_order)]
    if metric.word_order:
        excess = np.maximum(
            excess, ratios[..., -metric.word_order] - np.interp(score, *_MOST_WORDS)
        )
    return np.asarray(score * np.exp(-2 * np.maximum(excess, 0)))


def _derivatives(metric: Metric, totals: Vector) -> Vector:
    """By finite differences. A count starts a little above 0, where every metric has a slope."""
    totals = totals + 0.1
    if isinstance(metric, Bleu):
        totals[1] *= _BLEU_LENGTH
    steps = 1e-6 * totals
    return (objective(metric, totals + np.diag(steps)) - objective(metric, totals)) / steps
