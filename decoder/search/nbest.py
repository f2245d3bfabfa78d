"""N-best lists, and the interface of whatever rescores them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chiasm._native import Hypergraph, KBestList
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.text.sentence import Sentence

# For each feature, a value for each entry of an n-best list.
Columns = Mapping[str, ArrayLike]
# Each list has at least one entry. Its sentence is None if the input was a lattice.
Batch = Sequence[tuple[Sentence | None, "NBest"]]


class Rescorer(Protocol):
    """Gives whole translations more features. Threads share it, and it must be deterministic."""

    def __call__(self, batch: Batch) -> Sequence[Columns]: ...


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
        """The entries of two lists that have not been rescored, in that order."""
        ranks = [*self.ranks, *(len(self.kbest.scores) + rank for rank in other.ranks)]
        kbest = KBestList(self.kbest, other.kbest)
        return replace(self, kbest=kbest, ranks=ranks, scores=[*self.scores, *other.scores])

    def words(self) -> list[list[str]]:
        """Each entry's target words."""
        return list(map(self.kbest.words, self.ranks))

    def search_features(self) -> tuple[list[str], NDArray[np.float64]]:
        """The names of the search's features, and a row of their values for each entry."""
        names, values = self.kbest.features(self.ranks)
        return names, values.reshape(len(self), len(names))

    def select(self, entries: Sequence[int]) -> Self:
        return replace(
            self,
            ranks=[self.ranks[entry] for entry in entries],
            scores=[self.scores[entry] for entry in entries],
            columns={name: column[entries] for name, column in self.columns.items()},
        )

    def top(self, k: int) -> Self:
        return self.select(range(k)) if k < len(self) else self

    def rescored(self, columns: Columns, weights: Mapping[str, float], one_by_one: bool) -> Self:
        """The list with these features added, in its new order. Ties keep their old order.

        The terms join a score `one_by_one` or as one sum. That changes only the rounding, but
        rounding breaks ties, and stored models must keep their output.
        """
        new = {name: np.asarray(column, np.float64) for name, column in columns.items()}
        for name, column in new.items():
            if column.shape != (len(self),) or not np.isfinite(column).all():
                raise InputError(f"{name} needs a finite number for each of {len(self)} entries.")
        old, terms = np.array(self.scores), (weights.get(name, 0.0) * new[name] for name in new)
        scores = sum(terms, old) if one_by_one else old + sum(terms)
        sums = {name: self.columns.get(name, 0.0) + column for name, column in new.items()}
        rescored = replace(self, scores=scores.tolist(), columns={**self.columns, **sums})
        return rescored.select(np.argsort(-scores, kind="stable").tolist())

    def hypotheses(self) -> list[Hypothesis]:
        """A rescorer's features belong to no one rule, so the root of a derivation carries them."""
        (names, rows), found = self.search_features(), []
        for entry, (rank, row) in enumerate(zip(self.ranks, rows.tolist(), strict=True)):
            features = {name: value for name, value in zip(names, row, strict=True) if value}
            more = [(name, float(own[entry])) for name, own in self.columns.items() if own[entry]]
            features |= {name: features.get(name, 0.0) + value for name, value in more}
            steps, words = self.kbest.steps(rank), tuple(self.kbest.words(rank))
            (*_, root_values, _), _, _ = steps[0]
            root_values.extend(more)
            found.append(
                Hypothesis(words, self.scores[entry], features, Derivation._deferred(steps))
            )
        return found
