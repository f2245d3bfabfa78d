"""The candidate translations that tuning has seen, reduced to features and BLEU statistics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chiasm.eval.bleu import bleu, bleu_statistics

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Candidates:
    """One sentence's k-best list, best first. `features` is k by `len(names)`."""

    translations: list[list[str]]
    names: list[str]
    features: NDArray[np.float64]


@dataclass(frozen=True)
class Lists:
    """A row for each candidate; sentence s has those from `starts[s]` to `starts[s + 1]`."""

    starts: NDArray[np.int64]
    statistics: NDArray[np.int32]
    features: NDArray[np.float32]

    def scores(self, weights: Vector) -> NDArray[np.float32]:
        # Not BLAS, whose rounding depends on the number of threads.
        scores: NDArray[np.float32] = np.einsum("cf,f->c", self.features, weights.astype("f"))
        return scores

    def bleu(self, weights: Vector) -> float:
        """The corpus BLEU of the candidates that these weights prefer."""
        scores = self.scores(weights)
        spans = pairwise(self.starts.tolist())
        return bleu(self.statistics[[start + scores[start:end].argmax() for start, end in spans]])


class Pool:
    """Gathers k-best lists over passes. A feature's column is its place in `names`."""

    def __init__(self, references: Sequence[Sequence[Sequence[str]]], names: Iterable[str]) -> None:
        self._references = references
        self._columns = {name: column for column, name in enumerate(names)}
        self._statistics = [bleu_statistics([], sentence) for sentence in references]
        self._features = [np.zeros((0, 0), np.float32) for _ in references]

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def __len__(self) -> int:
        return sum(map(len, self._features))

    def add(self, lists: Iterable[Candidates]) -> float:
        """Takes a list for each sentence, and returns the BLEU of their first translations."""
        firsts = []
        for sentence, (references, new) in enumerate(zip(self._references, lists, strict=True)):
            statistics = bleu_statistics(new.translations or [[]], references)
            firsts.append(statistics[0].copy())
            if new.translations:
                self._merge(sentence, statistics, new)
        return bleu(np.array(firsts))

    def _merge(self, sentence: int, statistics: NDArray[np.int32], new: Candidates) -> None:
        columns = [self._columns.setdefault(name, len(self._columns)) for name in new.names]
        old = self._features[sentence]
        features = np.zeros((len(old) + len(statistics), len(self._columns)), np.float32)
        features[: len(old), : old.shape[1]] = old
        features[len(old) :, columns] = new.features + 0.0  # -0.0 would differ in its bytes.
        statistics = np.vstack([self._statistics[sentence], statistics])
        # Candidates that agree in features and statistics are one and the same to an optimiser.
        rows = np.hstack([features.view(np.int32), statistics])
        kept = np.sort(np.unique(rows.view(f"V{rows[0].nbytes}"), return_index=True)[1])
        self._features[sentence], self._statistics[sentence] = features[kept], statistics[kept]

    def varying_share(self) -> Vector:
        """For each feature, the share of sentences whose candidates differ in it."""
        counts = np.zeros(len(self._columns))
        for features in self._features:
            counts[: features.shape[1]] += (features != features[:1]).any(axis=0)
        return counts / len(self._features)

    def lists(self) -> Lists:
        """A sentence that has no candidate gets the empty translation."""
        statistics = [
            rows if len(rows) else bleu_statistics([[]], references)
            for rows, references in zip(self._statistics, self._references, strict=True)
        ]
        starts = np.cumsum([0, *map(len, statistics)], dtype=np.int64)
        features = np.zeros((starts[-1], len(self._columns)), np.float32)
        for start, rows in zip(starts[:-1], self._features, strict=True):
            features[start : start + len(rows), : rows.shape[1]] = rows
        return Lists(starts, np.vstack(statistics), features)
