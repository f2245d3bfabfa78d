"""Sweeps of the collapsed sampler in sampler.hpp."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from chiasm._native import DerivationSampler, Proposal
from chiasm.base.arrays import Arrays
from chiasm.base.work import map_in_order
from chiasm.learn.induce.iteration import Record
from chiasm.learn.induce.space import Space

# A batch's proposals ignore its own counts, so it must be a small part of the corpus.
_LEAST_BATCHES = 64
_LARGEST_BATCH = 512
_TASK_PAIRS = 16


@dataclass(frozen=True)
class MetropolisHastings:
    """The sampler. Its state is the derivations, as `steps` and `starts`, and the concentrations.

    It also has the means, over the second half of the sweeps, of each event's count and each leaf's
    use. A sweep's random numbers depend only on the seed and its number.
    """

    space: Space
    sweeps: int
    seed: int
    threads: int | None
    objective = "log probability of the derivations"

    def start(self) -> Arrays:
        return {
            "steps": np.zeros((0, 2), np.int32),
            "starts": np.zeros(len(self.space) + 1, np.int64),
            "concentrations": self.space.prior.concentrations,
            "counts": np.zeros(len(self.space.prior.base)),
            "uses": np.zeros(len(self.space.leaf_phrases), np.float32),
        }

    def step(self, state: Arrays, number: int) -> tuple[Arrays, Record]:
        space, random = self.space, np.random.default_rng([self.seed, number])
        prior = replace(space.prior, concentrations=state["concentrations"])
        # The first sweep draws from the base alone. Later ones find a long phrase pair far more
        # slowly than they drop one, so it is best to start with many.
        concentrations = prior.concentrations if number > 1 else prior.concentrations * 1e12
        sampler = DerivationSampler(
            space.native, prior.groups, prior.base, concentrations, state["steps"], state["starts"]
        )
        size = min(len(space) // _LEAST_BATCHES + 1, _LARGEST_BATCH)
        accepted = sweep(sampler, len(space), size, random, self.threads)
        steps, starts = sampler.derivations()
        cells, events = steps.reshape(-1, 2).T
        counts = np.bincount(events, minlength=len(prior.base)).astype(np.float64)
        prior = prior.resampled(counts, random)
        state = {**state, "steps": steps, "starts": starts, "concentrations": prior.concentrations}

        if number > self.sweeps // 2:
            share = 1 / (self.sweeps - self.sweeps // 2)
            leaves = np.repeat(space.leaf_starts[:-1], np.diff(starts)) + cells
            uses = state["uses"].copy()
            uses[leaves[events >= space.first_phrase * space.categories]] += share
            state = {**state, "uses": uses, "counts": state["counts"] + share * counts}
        return state, {
            "objective": prior.log_marginal(counts),
            "accepted": accepted / len(space),
            "rules": int(np.count_nonzero(counts)),
            "concentration": float(prior.concentrations[-space.categories :].sum()),
        }


def sweep(
    sampler: DerivationSampler,
    pairs: int,
    batch_size: int,
    random: np.random.Generator,
    threads: int | None,
) -> int:
    """Proposes a new derivation for every pair, in random order, and counts those accepted."""

    def propose(seed: int, task: list[int]) -> list[Proposal]:
        return [sampler.propose(pair, seed) for pair in task]

    work, accepted = partial(propose, int(random.integers(2**63))), 0
    for batch in _pieces(random.permutation(pairs).tolist(), batch_size):
        sampler.withdraw(batch)
        tasks = _pieces(batch, _TASK_PAIRS)
        proposals = map_in_order(work, tasks, threads if len(tasks) > 1 else 1)
        accepted += sampler.settle(list(chain.from_iterable(proposals)))
    return accepted


def _pieces(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
