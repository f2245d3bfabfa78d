"""Minimum Bayes risk decoding over a k-best list.

DeNero, Chiang and Knight (2009), "Fast Consensus Decoding over Translation Forests": a candidate's
BLEU is taken once against the expected n-gram counts, not against each other candidate in turn.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

LIST_SIZE = 200

_ORDER = 4
# Tuning fixes the weights' ratios, not how sharp their distribution is. See bench/mbr.py.
_SHARPNESS = 1.0

_Ngrams = Counter[tuple[str, ...]]


def expected_bleu(
    candidates: Sequence[Sequence[str]], scores: Sequence[float], sharpness: float = _SHARPNESS
) -> list[float]:
    """Each candidate's gain, where its probability is in proportion to exp(sharpness × score)."""
    best = max(scores)
    weights = [math.exp(sharpness * (score - best)) for score in scores]
    total = sum(weights)
    counts = [_ngrams(words) for words in candidates]
    expected: dict[tuple[str, ...], float] = defaultdict(float)
    for ngrams, weight in zip(counts, weights, strict=True):
        for ngram, count in ngrams.items():
            expected[ngram] += count * weight / total
    length = sum(len(words) * w for words, w in zip(candidates, weights, strict=True)) / total

    def bleu(ngrams: _Ngrams, size: int) -> float:
        matches = [0.0] * _ORDER
        for ngram, count in ngrams.items():
            matches[len(ngram) - 1] += min(count, expected[ngram])
        # Add-one smoothing, as in Lin and Och (2004).
        precisions = ((m + 1) / (max(size - n, 0) + 1) for n, m in enumerate(matches))
        brevity = min(1 - length / size, 0) if size else -math.inf if length else 0
        return math.exp(brevity + sum(map(math.log, precisions)) / _ORDER)

    return [bleu(ngrams, len(words)) for ngrams, words in zip(counts, candidates, strict=True)]


def _ngrams(words: Sequence[str]) -> _Ngrams:
    return Counter(
        tuple(words[start : start + n])
        for n in range(1, _ORDER + 1)
        for start in range(len(words) - n + 1)
    )
