"""N-best lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chiasm._native import Hypergraph, KBestList
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.grammar.rule import Rule

# For each feature, a value for each entry of an n-best list.
Columns = Mapping[str, ArrayLike]


@dataclass(frozen=True)
class NBest:
    """A forest's best derivations, best first. They stay in C++ until they are asked for."""

    kbest: KBestList
    # Each entry's place in `kbest`, which is in the search's order.
    ranks: Sequence[int]
    scores: Sequence[float]
    # Whether the bound on cycles of rules cut derivations off.
    truncated: bool
    # The rescorers' features.
    columns: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)

    @classmethod
    def of(cls, forest: Hypergraph, k: int = 1, unique: bool = False) -> Self:
        """With `unique`, the list has only the best derivation of each string."""
        kbest = KBestList(forest, k, unique and k > 1)
        return cls(kbest, range(len(kbest.scores)), kbest.scores, forest.truncated)

    def __len__(self) -> int:
        return len(self.ranks)

    def __add__(self, other: Self) -> Self:
        """The entries of two lists that have the same columns, in that order."""
        ranks = [*self.ranks, *(len(self.kbest.scores) + rank for rank in other.ranks)]
        kbest = KBestList(self.kbest, other.kbest)
        columns = {name: np.append(own, other.columns[name]) for name, own in self.columns.items()}
        scores = [*self.scores, *other.scores]
        return replace(self, kbest=kbest, ranks=ranks, scores=scores, columns=columns)

    def words(self) -> list[list[str]]:
        """Each entry's target words."""
        return list(map(self.kbest.words, self.ranks))

    def select(self, entries: Sequence[int]) -> Self:
        return replace(
            self,
            ranks=[self.ranks[entry] for entry in entries],
            scores=[self.scores[entry] for entry in entries],
            columns={name: column[entries] for name, column in self.columns.items()},
        )

    def top(self, k: int) -> Self:
        return self.select(range(k)) if k < len(self) else self

    def rescored(self, columns: Columns, weights: Mapping[str, float]) -> Self:
        """The list with these features added, in its new order. Ties keep their old order."""
        new = {name: np.asarray(column, np.float64) for name, column in columns.items()}
        for name, column in new.items():
            if column.shape != (len(self),) or not np.isfinite(column).all():
                raise InputError(f"{name} needs a finite number for each of {len(self)} entries.")
        scores = np.array(self.scores) + sum(weights.get(name, 0.0) * new[name] for name in new)
        sums = {name: self.columns.get(name, 0.0) + column for name, column in new.items()}
        rescored = replace(self, scores=scores.tolist(), columns={**self.columns, **sums})
        return rescored.select(np.argsort(-scores, kind="stable").tolist())

    def hypotheses(self) -> list[Hypothesis]:
        (names, values), found = self.kbest.features(self.ranks), []
        rows = values.reshape(len(self), len(names)).tolist()
        for entry, (rank, row) in enumerate(zip(self.ranks, rows, strict=True)):
            features = {name: value for name, value in zip(names, row, strict=True) if value}
            more = [(name, float(own[entry])) for name, own in self.columns.items() if own[entry]]
            for name, value in more:
                features[name] = features.get(name, 0.0) + value
            root = Derivation._deferred(partial(self._derivation, rank, more))
            found.append(Hypothesis((*self.kbest.words(rank),), self.scores[entry], features, root))
        return found

    def _derivation(self, rank: int, rescored: Sequence[tuple[str, float]]) -> Derivation:
        """A rescorer's features belong to no one rule, so the root carries them."""
        steps = self.kbest.steps(rank)
        (*_, root_values, _), *_ = steps[0]
        root_values.extend(rescored)
        root = Derivation._of((Rule._of(rule, origin), (i, j)) for rule, origin, i, j in steps)
        return root._relabelled(self.kbest.labels(rank))
