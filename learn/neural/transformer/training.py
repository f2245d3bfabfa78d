"""Trains the Transformers for as long as a budget of time allows."""

import math
import time
from array import array
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from chiasm.base.errors import log
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.learn.neural.transformer.learner import BATCH_PIECES, Learner
from chiasm.learn.neural.transformer.pieces import Sentences
from chiasm.learn.neural.transformer.rescorer import DIRECTIONS, Transformers

# More epochs would only overfit.
_MOST_EPOCHS = 80
# A CPU could not train on more words than this, and the limit bounds the RAM used.
_MOST_WORDS = 10_000_000
_WARM_UP_STEPS, _DECAYING_SHARE = 60, 0.8
# Dropout grows with each doubling of the epochs, since overfitting needs repeated text.
_DROPOUT_GROWTH = 0.045
_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class TimeBudget:
    """The time for training, which ends early enough to leave the time of `spare_pairs` pairs."""

    seconds: float
    spare_pairs: int

    def share(self, seconds: float, pairs: float) -> float:
        """The share of the time that is spent. However slow the machine, half is for training."""
        spare = min(self.spare_pairs * seconds / pairs, self.seconds / 2)
        return seconds / (self.seconds - spare)


def train(
    model: Transformers, corpus: AlignedCorpus, budget: TimeBudget, seed: int, threads: int
) -> Iterator[None]:
    """Resumes from the model's progress, and yields whenever it is time to save the model.

    Both networks take the same batch at once. The learning rate falls to 0 as the budget runs out.
    """
    corpus = corpus.select(corpus.target.even_sample(_MOST_WORDS))
    sources = [array("i", model.source.of(words)) for words in corpus.source.sentences()]
    targets = [array("i", model.target.of(words)) for words in corpus.target.sentences()]
    device, done = "cuda" if torch.cuda.is_available() else "cpu", model.progress
    learners = {name: Learner(network.to(device)) for name, network in model.networks.items()}

    def step(name: str, batch: NDArray[np.int64], number: int) -> float:
        rate = min(number / _WARM_UP_STEPS, 1, (1 - done.share) / _DECAYING_SHARE)
        sides = [sources[n] for n in batch], [targets[n][:: DIRECTIONS[name]] for n in batch]
        return learners[name].step(*sides, rate, _DROPOUT_GROWTH * math.log2(1 + done.epochs))

    random = np.random.default_rng([seed, int(done.epochs * len(sources))])
    start, saved, losses = time.monotonic() - done.seconds, done.seconds, []
    each = max(threads // len(learners), 1)
    with ThreadPoolExecutor(threads, initializer=_set_up_thread, initargs=(each,)) as pool:
        for number, batch in enumerate(_batches(sources, targets, random), 1):
            steps = [pool.submit(step, name, batch, number) for name in learners]
            losses += [own.result() for own in steps]
            done.seconds = time.monotonic() - start
            done.epochs += len(batch) / len(sources)
            spent = budget.share(done.seconds, done.epochs * len(sources))
            done.share = min(max(spent, done.epochs / _MOST_EPOCHS), 1)
            if done.share == 1:
                break
            if done.seconds - saved >= _CHECKPOINT_SECONDS:
                yield
                end = time.localtime(time.time() + done.seconds * (1 / done.share - 1))
                log.info(
                    f"Transformer: {done.share:.0%}, epoch {done.epochs:.1f}, "
                    f"loss {np.mean(losses):.2f}; expected to end at {time.strftime('%H:%M', end)}"
                )
                saved, losses = done.seconds, []
    yield


def _set_up_thread(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Tiny gradients would slow a CPU down many times.


def _batches(
    sources: Sentences, targets: Sentences, random: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    """Yields batches without end. A batch's pairs are alike in length, to reduce padding."""
    lengths = 1 + np.array([[*map(len, sources)], [*map(len, targets)]])
    longer = lengths.max(axis=0)
    while True:
        order = np.lexsort((lengths[1] + 4 * random.random(len(longer)), longer))
        cuts = np.flatnonzero(np.diff(longer[order].cumsum() // BATCH_PIECES)) + 1
        batches = np.split(order, cuts)
        yield from (batches[number] for number in random.permutation(len(batches)))
