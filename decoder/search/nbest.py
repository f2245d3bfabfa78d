"""The best derivations of a forest, and their new order under features of whole translations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from chiasm._native import Hypergraph, Shortlist
from chiasm.decoder.derivation import Derivation, Hypothesis
from chiasm.grammar.rule import Rule


@dataclass(frozen=True)
class Rescoring:
    """`features` gives each of its features a value for each of the `size` best strings."""

    features: Callable[[Shortlist], Mapping[str, NDArray[np.float64]]]
    size: int

    def best(
        self, forest: Hypergraph, count: int, weights: Mapping[str, float]
    ) -> list[Hypothesis]:
        """The new features belong to no one rule, so a derivation's root carries them."""
        shortlist = Shortlist(forest, max(count, self.size), True)
        if not shortlist.scores:
            return []
        more = self.features(shortlist)
        scores = np.array(shortlist.scores) + sum(weights.get(n, 0.0) * more[n] for n in more)
        order = np.argsort(-scores, kind="stable")[:count].tolist()
        rescored = []
        for number, found in zip(order, _hypotheses(shortlist, order), strict=True):
            own = {name: float(values[number]) for name, values in more.items() if values[number]}
            root = found.derivation
            root = replace(root, rule=replace(root.rule, features={**root.rule.features, **own}))
            features = {**found.features, **own}
            rescored.append(Hypothesis(found.words, float(scores[number]), features, root))
        return rescored


def best_hypotheses(forest: Hypergraph, count: int = 1, unique: bool = False) -> list[Hypothesis]:
    """The best derivations, or with `unique` the best derivation of each of the best strings."""
    shortlist = Shortlist(forest, count, unique and count > 1)
    return _hypotheses(shortlist, range(len(shortlist.scores)))


def feature_rows(
    shortlist: Shortlist, numbers: Sequence[int]
) -> tuple[list[str], NDArray[np.float64]]:
    """The features' names, and a row of their values for each of these derivations."""
    names, values = shortlist.features(numbers)
    return names, values.reshape(len(numbers), len(names))


def _hypotheses(shortlist: Shortlist, numbers: Sequence[int]) -> list[Hypothesis]:
    scores, (names, rows) = shortlist.scores, feature_rows(shortlist, numbers)
    return [
        Hypothesis(
            tuple(shortlist.words(n)),
            scores[n],
            {name: value for name, value in zip(names, row, strict=True) if value},
            Derivation._of(
                (Rule._of(rule), (start, end)) for rule, start, end in shortlist.steps(n)
            ),
        )
        for n, row in zip(numbers, rows.tolist(), strict=True)
    ]
