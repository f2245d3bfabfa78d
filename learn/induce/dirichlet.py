"""A set of categorical distributions, each with a Dirichlet process prior."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The prior of a concentration: its log is normal about 0, with this deviation.
LOG_DEVIATION = 5.0

_SLICE_WIDTH = 8.0


@dataclass(frozen=True)
class Prior:
    """Event n belongs to the distribution `groups[n]`, whose base gives it `base[n]`.

    A group's base may sum to less than 1. The rest is for events that cannot occur in the corpus.
    """

    groups: NDArray[np.int32]
    base: Floats
    concentrations: Floats

    @property
    def pseudo_counts(self) -> Floats:
        return self.concentrations[self.groups] * self.base

    def totals(self, counts: Floats) -> Floats:
        return np.bincount(self.groups, counts, len(self.concentrations)).astype(np.float64)

    def normalized(self, counts: Floats) -> Floats:
        """Each count as a share of its group's. An empty group stays empty."""
        totals = self.totals(counts)
        return counts / np.where(totals > 0, totals, 1)[self.groups]

    def expected_logs(self, counts: Floats) -> Floats:
        """E[log θ] under the posterior."""
        totals = self.totals(counts) + self.concentrations
        return digamma(counts + self.pseudo_counts) - digamma(totals)[self.groups]

    def log_marginal(self, counts: Floats) -> float:
        """The log probability of a sequence with these counts, with θ integrated out."""
        parts = zip(self._by_group(counts), self.concentrations.tolist(), strict=True)
        return sum(_log_marginal(*group, concentration) for group, concentration in parts)

    def resampled(self, counts: Floats, random: np.random.Generator) -> Self:
        """Resamples the concentrations, by a move that leaves their posterior invariant."""

        def log_posterior(counts: Floats, base: Floats, x: float) -> float:
            return _log_marginal(counts, base, math.exp(x)) - (x / LOG_DEVIATION) ** 2 / 2

        parts = zip(self._by_group(counts), np.log(self.concentrations).tolist(), strict=True)
        logs = [_slice_sample(partial(log_posterior, *group), x, random) for group, x in parts]
        return replace(self, concentrations=np.exp(logs))

    def _by_group(self, counts: Floats) -> list[tuple[Floats, Floats]]:
        seen = np.flatnonzero(counts)
        members = (seen[self.groups[seen] == group] for group in range(len(self.concentrations)))
        return [(counts[events], self.base[events]) for events in members]


def _log_marginal(counts: Floats, base: Floats, concentration: float) -> float:
    start = concentration * base
    total = math.lgamma(concentration + counts.sum()) - math.lgamma(concentration)
    return float(np.sum(_lgamma(start + counts) - _lgamma(start))) - total


def _slice_sample(
    density: Callable[[float], float], x: float, random: np.random.Generator
) -> float:
    """Neal (2003), "Slice Sampling", with shrinkage alone. `density` is a log."""
    level = density(x) - random.exponential()
    low = x - _SLICE_WIDTH * random.random()
    high = low + _SLICE_WIDTH
    while density(new := random.uniform(low, high)) < level:
        low, high = (new, high) if new < x else (low, new)
    return new


def _lgamma(values: Floats) -> Floats:
    return np.fromiter(map(math.lgamma, values.tolist()), np.float64, len(values))


def digamma(values: Floats) -> Floats:
    """Applies the recurrence ψ(x) = ψ(x + 1) − 1/x until the asymptotic series is accurate."""
    shift = 10
    x = values + shift
    r = 1 / x**2
    series = np.log(x) - 0.5 / x - r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240)))
    return np.asarray(series - sum(1 / (values + step) for step in range(shift)))
