"""The candidate translations that tuning has seen, as features and a metric's statistics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Lists
from chiasm.eval.statistics import Rows

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Candidates:
    """One sentence's n-best list, best first, with a row of each kind for each of at least one."""

    names: Sequence[str]
    features: NDArray[np.floating]
    statistics: Rows

    @classmethod
    def of(cls, features: Sequence[Mapping[str, float]], statistics: Rows) -> "Candidates":
        zeros = dict.fromkeys(chain.from_iterable(features), 0.0)
        rows = [[*{**zeros, **own}.values()] for own in features]
        return cls(list(zeros), np.array(rows), statistics)

    def __add__(self, other: "Candidates") -> "Candidates":
        """Candidates that agree in features and statistics are the same to an optimiser."""
        columns = {name: at for at, name in enumerate(dict.fromkeys([*self.names, *other.names]))}
        statistics, own = np.vstack([self.statistics, other.statistics]), len(self.features)
        features = np.zeros((len(statistics), len(columns)), np.float32)
        features[:own, : len(self.names)] = self.features
        features[own:, [columns[name] for name in other.names]] = other.features
        rows = np.hstack([(features + 0.0).view(np.int32), statistics])  # -0.0 has other bytes.
        kept = np.sort(np.unique(rows.view(f"V{rows[0].nbytes}"), return_index=True)[1])
        return Candidates(list(columns), features[kept], statistics[kept])


class Pool:
    """The lists of all passes so far. A feature's place in a vector is its place in `names`."""

    def __init__(self, lists: Iterable[Candidates], names: Iterable[str]) -> None:
        self.candidates = list(lists)
        found = (name for candidates in self.candidates for name in candidates.names)
        columns = {name: at for at, name in enumerate(dict.fromkeys([*names, *found]))}
        self.names, blocks = list(columns), []
        # For each feature, in how many lists it varies, and its variance in those.
        self.varying, variances = np.zeros(len(columns)), np.zeros(len(columns))
        for candidates in self.candidates:
            features = (candidates.features - candidates.features[:1]).T.astype(np.float32)
            varies = features.any(axis=1)
            own = np.array([columns[name] for name in candidates.names], np.int64)[varies]
            self.varying[own] += 1
            variances[own] += features[varies].var(axis=1)
            statistics = np.ascontiguousarray(candidates.statistics, np.int32)
            blocks.append((own, np.ascontiguousarray(features[varies]), statistics))
        self.spreads = np.sqrt(variances / np.maximum(self.varying, 1))
        self._lists = Lists(blocks, self.candidates[0].statistics.shape[1])

    def __len__(self) -> int:
        return sum(len(candidates.features) for candidates in self.candidates)

    def best(self, weights: Vector) -> Vector:
        """The summed statistics of the candidates that these weights prefer."""
        return np.array(self._lists.best(weights.tolist()))

    def expected(self, weights: Vector) -> Vector:
        """The summed statistics, where a candidate's log odds are its score."""
        return np.array(self._lists.expect(weights.tolist()))

    def gradient(self, gains: Vector) -> Vector:
        """Of the gain at the last `expected`, given the gain from a unit of each statistic."""
        return np.array(self._lists.gradient(gains.tolist(), len(self.names)))
