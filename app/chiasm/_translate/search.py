"""Other orders for a k-best list than the search's: a user's reranker, and minimum Bayes risk."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.search import mbr

Reranker = Callable[[Sequence[Translation]], Sequence[Mapping[str, float]]]

_RERANKED = 100


@dataclass(frozen=True)
class Ranking:
    reranker: Reranker | None = None
    mbr: bool = False

    def needs(self, k: int, unique: bool) -> tuple[int, bool]:
        """The list to rank for `k` results: its length, and whether its strings are distinct."""
        if self.reranker:
            return max(k, _RERANKED), True
        return (max(k, mbr.LIST_SIZE), True) if self.mbr else (k, unique)

    def rank(self, found: list[Translation], weights: Mapping[str, float]) -> list[Translation]:
        if found and self.reranker:
            answers = list(self.reranker(tuple(found)))
            if len(answers) != len(found) or not all(isinstance(a, Mapping) for a in answers):
                raise InputError(
                    f"The reranker must give a dict of features for each of {len(found)} "
                    "translations, such as [{'Length': 5}, ...]."
                )
            pairs = zip(found, answers, strict=True)
            found = sorted((_with(t, more, weights) for t, more in pairs), key=lambda t: -t.score)
        if found and self.mbr:
            gains = mbr.expected_bleu([t.target_words for t in found], [t.score for t in found])
            found = [found[n] for n in sorted(range(len(found)), key=lambda n: -gains[n])]
        return found


def _with(
    translation: Translation, more: Mapping[str, float], weights: Mapping[str, float]
) -> Translation:
    features, score = dict(translation.features), translation.score
    for name, value in more.items():
        if not math.isfinite(value):
            raise InputError(f"The reranker gave {name} the value {value}. Give finite numbers.")
        if value:
            features[name] = features.get(name, 0.0) + value
            score += weights.get(name, 0.0) * value
    return replace(translation, score=score, features=features)
