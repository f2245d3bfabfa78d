"""Fits the coefficients of confidence to a development set."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from chiasm._translate.confidence import DEFAULTS, logistic
from chiasm._translate.pipeline import Pipeline, Source
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.eval.statistics import sentence_chrf

# A translation is usable if it has this chrF against its references.
USABLE_CHRF = 50
# So few coefficients need no more sentences, and each costs a search.
_MOST_SENTENCES = 400
# The precision of the Gaussian prior that holds the coefficients near the defaults.
_PRIOR = 2.0

Example = tuple[Mapping[str, float], bool]


def fit_confidence(
    pipeline: Pipeline,
    sources: Sequence[Source],
    references: Sequence[Sequence[str]],
    workers: Workers,
) -> dict[str, float]:
    """`references` has each source's references, as text."""
    pairs = [pair for pair in zip(sources, references, strict=True) if pair[1]]
    pairs = pairs[:: len(pairs) // (_MOST_SENTENCES + 1) + 1]
    examples = map_in_order(partial(_example, pipeline), pairs, workers)
    return regression(list(filter(None, progress(examples, "Fitting confidence", len(pairs)))))


def _example(pipeline: Pipeline, pair: tuple[Source, Sequence[str]]) -> Example | None:
    found = pipeline.translate(pair[0])
    if not found.derivation or found.matches:
        return None
    return pipeline.assessor.features(found), sentence_chrf(found.text, pair[1]) >= USABLE_CHRF


def regression(examples: Sequence[Example]) -> dict[str, float]:
    """The most probable coefficients, by Newton's method. A step is halved while that helps."""
    rows = np.array([[features[name] for name in DEFAULTS] for features, _ in examples])
    rows, labels = rows.reshape(-1, len(DEFAULTS)), np.array([label for _, label in examples])
    found = defaults = np.array([*DEFAULTS.values()])

    def loss(point: np.ndarray) -> float:
        misfit = np.logaddexp(0, (1 - 2 * labels) * (rows @ point)).sum()
        return float(misfit + _PRIOR / 2 * np.square(point - defaults).sum())

    for _ in range(20):
        chances = logistic(rows @ found)
        slope = rows.T @ (chances - labels) + _PRIOR * (found - defaults)
        curvature = (rows.T * chances * (1 - chances)) @ rows + _PRIOR * np.eye(len(found))
        step = np.linalg.solve(curvature, slope)
        found = min((found - step / 2**halvings for halvings in range(8)), key=loss)
    return dict(zip(DEFAULTS, np.round(found, 3).tolist(), strict=True))
