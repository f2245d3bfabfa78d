"""A feed-forward network that predicts a word from a fixed number of others.

It has one hidden layer, and learns by noise-contrastive estimation (Mnih and Teh 2012, "A Fast and
Simple Algorithm for Training Neural Probabilistic Language Models"). It thus self-normalises,
so a word's log probability is one dot product, whatever the size of the vocabulary.
"""

from __future__ import annotations  # So that translating does not import numpy.random.

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chiasm import _native
from chiasm._native import UNKNOWN

Floats = NDArray[np.float32]
Ids = NDArray[np.int32]

_VECTOR_SIZE, _UNITS = 48, 192
_BATCH, _NOISE_WORDS = 256, 128
# The learning rates of the vectors, the hidden layer and the outputs.
_RATES = 0.3, 0.015, 0.04
# The share of context words that training replaces by UNKNOWN, to cope with unknown words later.
_WORD_DROPOUT = 0.05


class Examples(NamedTuple):
    """Words to predict, each with its row of context."""

    contexts: Ids
    words: Ids


class Gradient(NamedTuple):
    """The gradient of the loss for some rows of one matrix. A row may repeat."""

    rows: Ids
    values: Floats


@dataclass(frozen=True)
class Network:
    """The last row of `hidden` is its bias. Its last unit is always 1, as the outputs' bias."""

    vectors: Floats
    hidden: Floats
    outputs: Floats

    @classmethod
    def fit(
        cls,
        examples: Examples,
        inputs: int,
        outputs: int,
        draws: int,
        random: np.random.Generator,
        width: float = 1,
    ) -> Self:
        """Learns from `draws` examples. Ids are below `inputs` in contexts, else `outputs`."""

        def normal(scale: float, *shape: int) -> Floats:
            return np.float32(scale) * random.standard_normal(shape, np.float32)

        vector_size, units = round(width * _VECTOR_SIZE), round(width * _UNITS)
        joined = examples.contexts.shape[1] * vector_size
        matrices = (
            normal(0.1, inputs, vector_size),
            normal(joined**-0.5, joined + 1, units),
            normal(0.01, outputs, units),
        )
        network = cls(*matrices)
        counts = np.bincount(examples.words, minlength=outputs) + 0.1
        network.outputs[:, -1] = np.log(counts / counts.sum())
        expected = _NOISE_WORDS * counts**0.75 / np.sum(counts**0.75)
        bounds, log_expected = np.cumsum(expected)[:-1], np.log(expected, dtype=np.float32)

        squares = [np.full(len(matrix), 0.01, np.float32) for matrix in matrices]
        steps = draws // _BATCH
        for step, batch in enumerate(islice(_batches(examples, random), steps)):
            noise = np.searchsorted(bounds, np.arange(_NOISE_WORDS) + random.random())
            gradients = network.gradients(batch, noise.astype(np.int32), log_expected)
            decay = min(1, 2 * (1 - step / steps))
            for matrix, sums, gradient, rate in zip(
                matrices, squares, gradients, _RATES, strict=True
            ):
                _native.descend(matrix, sums, *gradient, decay * rate)
        return network

    def log_probs(self, examples: Examples) -> Floats:
        return _native.log_probs(self.vectors, self.hidden, self.outputs, *examples)

    def gradients(self, batch: Examples, noise: Ids, log_expected: Floats) -> list[Gradient]:
        """Differentiates the logistic loss of telling each word from the batch's shared noise.

        `log_expected` is the log of how often each word is expected in the noise.
        """
        contexts, words = batch
        inputs = self.vectors[contexts].reshape(len(words), -1)
        units = np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0)
        units[:, -1] = 1
        right, wrong = self.outputs[words], self.outputs[noise]
        d_right = _sigmoid(np.einsum("nu,nu->n", units, right) - log_expected[words])[:, None] - 1
        d_wrong = _sigmoid(units @ wrong.T - log_expected[noise])
        d_units = (d_right * right + d_wrong @ wrong) * (units > 0)
        d_units[:, -1] = 0
        return [
            Gradient(contexts.ravel(), (d_units @ self.hidden[:-1].T).reshape(contexts.size, -1)),
            Gradient(
                np.arange(len(self.hidden), dtype=np.int32),
                np.vstack([inputs.T @ d_units, d_units.sum(axis=0)]),
            ),
            Gradient(np.append(words, noise), np.vstack([d_right * units, d_wrong.T @ units])),
        ]


def _batches(examples: Examples, random: np.random.Generator) -> Iterator[Examples]:
    while True:
        order = random.permutation(len(examples.words))
        for start in range(0, len(order), _BATCH):
            chosen = order[start : start + _BATCH]
            contexts = examples.contexts[chosen]
            contexts[random.random(contexts.shape) < _WORD_DROPOUT] = UNKNOWN
            yield Examples(contexts, examples.words[chosen])


def _sigmoid(x: Floats) -> Floats:
    """The tanh form has no exponential that could overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))
