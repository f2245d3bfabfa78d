"""Inside-outside re-estimation of any set of distributions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm.base.arrays import Arrays
from chiasm.base.work import map_in_order
from chiasm.learn.induce.dirichlet import Floats, Prior
from chiasm.learn.induce.iteration import Record
from chiasm.learn.induce.space import Space

# A floor on log probabilities, so that a pair that had a derivation keeps one.
_LEAST_LOG = -200.0


@dataclass(frozen=True)
class Expectation:
    """An E step's result: the log partition function, and expected counts of events and leaves."""

    log_total: float
    counts: Floats
    uses: NDArray[np.float32]


@dataclass(frozen=True)
class Estimation:
    """EM (Lari and Young 1990), or mean-field variational Bayes (Kurihara and Sato 2006).

    Invariant: the objective never falls. For EM it is the likelihood of the weights that a step
    starts from. For variational Bayes it is the bound for the step's distribution over derivations:
    their entropy, plus the log marginal probability of the expected counts.
    """

    prior: Prior
    initial: Floats
    expect: Callable[[Floats], Expectation]  # From the events' log weights.
    variational: bool

    @property
    def objective(self) -> str:
        return "variational lower bound" if self.variational else "log likelihood"

    def start(self) -> Arrays:
        return {"concentrations": self.prior.concentrations}

    def step(self, state: Arrays, number: int) -> tuple[Arrays, Record]:
        if number > 1 and self.variational:
            logs = self.prior.expected_logs(state["counts"])
        else:
            with np.errstate(divide="ignore"):
                logs = np.log(self.prior.normalized(state.get("counts", self.initial)))
        logs = np.maximum(logs, _LEAST_LOG)
        expected = self.expect(logs)
        objective = expected.log_total
        if self.variational:
            objective += self.prior.log_marginal(expected.counts) - np.sum(expected.counts * logs)
        record = {"objective": float(objective), "rules": int(np.sum(expected.counts >= 0.5))}
        return {**state, "counts": expected.counts, "uses": expected.uses}, record


def from_scratch(space: Space, variational: bool, seed: int, threads: int | None) -> Estimation:
    """Starts from the base distribution. Noise breaks the symmetry between labels."""

    def expect(logs: Floats) -> Expectation:
        weights = np.exp(logs)
        parts = map_in_order(
            lambda pairs: space.native.expect(weights, pairs.start, pairs.stop),
            space.batches(),
            threads,
        )
        log_totals, rules, by_leaf = zip(*parts, strict=True)
        leaves = np.concatenate(by_leaf).reshape(-1, space.categories)
        phrases = np.column_stack([np.bincount(space.leaf_phrases, label) for label in leaves.T])
        counts = np.concatenate([np.sum(rules, axis=0), phrases.ravel()], dtype=np.float64)
        uses = leaves.sum(axis=1).astype(np.float32)
        return Expectation(float(np.concatenate(log_totals).sum()), counts, uses)

    initial = space.prior.base
    if space.categories > 1:
        initial = initial * np.random.default_rng(seed).lognormal(size=len(initial))
    return Estimation(space.prior, initial, expect, variational)
