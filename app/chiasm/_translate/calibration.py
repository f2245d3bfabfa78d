"""Fits the coefficients of confidence to a development set."""

from collections.abc import Mapping, Sequence

import numpy as np

from chiasm._translate.confidence import DEFAULTS, logistic

# A translation is usable if it has this chrF against its references.
USABLE_CHRF = 50
# The precision of the Gaussian prior that holds the coefficients near the defaults.
_PRIOR = 2.0

# A translation's features, and whether it is usable.
Example = tuple[Mapping[str, float], bool]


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
