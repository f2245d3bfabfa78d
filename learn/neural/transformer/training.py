"""Trains the Transformers, from a pretrained start or a random one, for as long as time allows."""

import math
import os
import time
from array import array
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from chiasm.base.arrays import ArrayFormat, Arrays
from chiasm.base.errors import log
from chiasm.learn.neural.transformer.adapters import adapt, merge_adapters, set_share
from chiasm.learn.neural.transformer.ensemble import Transformers
from chiasm.learn.neural.transformer.export import exported
from chiasm.learn.neural.transformer.features import BACKWARD, FORWARD
from chiasm.learn.neural.transformer.learner import Learner, Pair, Recipe, precision
from chiasm.learn.neural.transformer.module import Module, Shape
from chiasm.learn.neural.transformer.network import Network
from chiasm.learn.neural.transformer.pieces import Pieces

_FROM_RANDOM = Recipe(
    1500, adam_rate=0.01, muon_rate=0.02, warm_up_steps=60, most_epochs=80, dropout_growth=0.045
)
_FINE_TUNING = Recipe(
    500, adam_rate=0.01, muon_rate=0, warm_up_steps=10, most_epochs=6, dropout_growth=0.045
)
# A corpus of fewer pieces gets a lower rate, since the network could learn it by heart.
_AMPLE_PIECES = 400_000
# The rate falls during this share of training.
_DECAYING = 0.8
# Each step takes this many batches, each on its own threads: one for each network, or all for one.
_JOBS = 2
_CHECKPOINT_SECONDS = 60
# These keep a kernel for each shape of batch. At their default size they take 2 GB, for no gain.
_KERNEL_CACHES = "LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"
_FORMAT = ArrayFormat("checkpoint of a Transformer", version=1)


@dataclass
class Checkpoint:
    """How far training has come. `share` goes from 0 to 1."""

    share: float = 0
    seconds: float = 0
    epochs: float = 0
    weights: Arrays = field(default_factory=dict)

    def save(self, path: Path) -> None:
        _FORMAT.save(path, self.weights, {"done": [self.share, self.seconds, self.epochs]})

    @classmethod
    def load(cls, path: Path) -> Self:
        weights, meta = _FORMAT.load(path)
        share, seconds, epochs = meta["done"]
        return cls(share, seconds, epochs, weights)

    def __str__(self) -> str:
        end = time.localtime(time.time() + self.seconds * (1 / self.share - 1))
        clock = time.strftime("%H:%M", end)
        return f"{self.share:.0%}, epoch {self.epochs:.1f}, expected to end at {clock}"


@dataclass(frozen=True)
class TimeBudget:
    """The time for training, which ends early enough to leave the time of `spare_pairs` pairs."""

    seconds: float
    spare_pairs: int

    def share(self, seconds: float, pairs: float) -> float:
        """The share of the time that is spent. However slow the machine, half is for training."""
        spare = min(self.spare_pairs * seconds / pairs, self.seconds / 2)
        return seconds / (self.seconds - spare)


class Trainer:
    def __init__(
        self,
        sides: Sequence[Pieces],
        texts: Iterable[Sequence[str]],
        start: Module | None,
        seed: int,
        threads: int,
    ) -> None:
        """`texts` are the pairs to learn from. Without a pretrained `start`, two networks do."""
        torch.manual_seed(seed)
        torch.set_num_threads(threads)
        for name in _KERNEL_CACHES:
            os.environ.setdefault(name, "128")
        self._threads = threads
        self._sides, self._seed, self._is_pretrained = sides, seed, start is not None
        self._pairs, self._recipe = self._pairs_of(texts), _FINE_TUNING if start else _FROM_RANDOM
        if start:
            adapt(start, precision())
            share = min(sum(len(own) for _, own in self._pairs) / _AMPLE_PIECES, 1) ** 0.5
            self._recipe = replace(self._recipe, adam_rate=share * self._recipe.adam_rate)
            modules, written = {FORWARD: start}, sorted({p for _, own in self._pairs for p in own})
        else:
            shape = Shape(*map(len, sides))
            modules = {name: Module.untrained(shape) for name in (FORWARD, BACKWARD)}
            written = list(range(len(sides[1])))
        self._learners = {
            n: Learner(own, written, len(sides[1].prefix), self._recipe)
            for n, own in modules.items()
        }

    def _pairs_of(self, texts: Iterable[Sequence[str]]) -> list[Pair]:
        source, target = self._sides
        return [(array("i", source.framed(f)), array("i", target.framed(e))) for f, e in texts]

    def accuracy(self, texts: Iterable[Sequence[str]]) -> float:
        """The share of these pairs' target pieces that the forward network foretells."""
        pairs, foretold = self._pairs_of(texts), self._learners[FORWARD].foretold
        batches = _batches(pairs, self._recipe.batch_pieces, np.random.default_rng(0))
        return float(np.mean([right for own in batches for right in foretold(own)]))

    def resumed(self, earlier: Checkpoint) -> Checkpoint:
        """Takes over its weights, and returns the rest."""
        weights = self._weights()
        for name, values in earlier.weights.items():
            weights[name].copy_(torch.tensor(values))
        return replace(earlier, weights={})

    def train(self, done: Checkpoint, budget: TimeBudget) -> Iterator[Checkpoint]:
        """Yields a checkpoint each minute and at the end.

        The learning rate falls to 0 as the time or the epochs run out.
        """
        recipe, pairs, threads = self._recipe, self._pairs, self._threads
        random = np.random.default_rng([self._seed, int(done.epochs * len(pairs))])
        batches = (own for _ in count() for own in _batches(pairs, recipe.batch_pieces, random))
        start, saved, losses = time.monotonic() - done.seconds, done.seconds, list[float]()
        each, steps = max(threads // _JOBS, 1), count(1)
        with ThreadPoolExecutor(min(threads, _JOBS), initializer=_set_up, initargs=(each,)) as pool:
            while done.share < 1:
                taken = list(islice(batches, _JOBS // len(self._learners)))
                rising, falling = next(steps) / recipe.warm_up_steps, 1 - done.share
                dropout = recipe.dropout_growth * math.log2(1 + done.epochs)
                losses += self._step(pool, taken, min(rising, 1, falling / _DECAYING), dropout)
                done.seconds = time.monotonic() - start
                done.epochs += sum(map(len, taken)) / len(pairs)
                spent = budget.share(done.seconds, done.epochs * len(pairs))
                done.share = min(max(spent, done.epochs / recipe.most_epochs), 1)
                if done.seconds - saved >= _CHECKPOINT_SECONDS or done.share == 1:
                    weights = {name: own.cpu().numpy() for name, own in self._weights().items()}
                    yield replace(done, weights=weights)
                    log.info(f"Transformer: loss {np.mean(losses):.2f}, {done}")
                    saved, losses = done.seconds, []

    def _step(
        self, pool: ThreadPoolExecutor, batches: Sequence[list[Pair]], share: float, dropout: float
    ) -> list[float]:
        scale, jobs = 1 / self._recipe.batch_pieces, []
        for name, learner in self._learners.items():
            learner.module.set_dropout(dropout)
            own = batches if name == FORWARD else map(_backwards, batches)
            jobs += [pool.submit(learner.add_gradient, batch, scale) for batch in own]
        losses = [job.result() for job in jobs]
        list(pool.map(lambda learner: learner.step(share), self._learners.values()))
        return losses

    def _weights(self) -> dict[str, Tensor]:
        modules = torch.nn.ModuleDict({name: own.module for name, own in self._learners.items()})
        return {name: own.data for name, own in modules.named_parameters() if own.requires_grad}

    def keep(self, share: float) -> None:
        """From here on, only this share of fine-tuning's changes counts."""
        set_share(self._learners[FORWARD].module, share)

    def finished(self, accuracy: float) -> Transformers:
        """This uses the trainer up."""
        networks = {}
        for name, learner in self._learners.items():
            merge_adapters(learner.module)
            networks[name] = Network(exported(learner.module))
        source, target = self._sides
        return Transformers(source, target, networks, self._is_pretrained, accuracy)


def _backwards(pairs: Iterable[Pair]) -> list[Pair]:
    return [(source, [target[0], *target[-2:0:-1], target[-1]]) for source, target in pairs]


def _set_up(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Tiny gradients would slow a CPU down many times.


def _batches(
    pairs: Sequence[Pair], pieces: int, random: np.random.Generator
) -> Iterator[list[Pair]]:
    """One epoch. A batch's pairs are alike in length, to reduce padding."""
    lengths = np.array([[*map(len, pair)] for pair in pairs]).T
    longer = (lengths - lengths.min(axis=1, keepdims=True)).max(axis=0)
    order = np.lexsort((lengths[1] + 4 * random.random(len(longer)), longer))
    cuts = np.flatnonzero(np.diff(lengths.sum(axis=0)[order].cumsum() // (2 * pieces))) + 1
    batches = np.split(order, cuts)
    yield from ([pairs[n] for n in batches[number]] for number in random.permutation(len(batches)))
