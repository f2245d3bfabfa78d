"""Tuning: decode, add the k-best lists to a pool, fit the weights to the pool, and repeat."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from chiasm.base.errors import InputError, log
from chiasm.decoder.features.weights import require_finite
from chiasm.learn.tune.mira import mira
from chiasm.learn.tune.pool import Candidates, Pool, Vector

PASSES = 8
# In a list to rescore, the feature that holds the search's whole score.
BASE = "SearchScore"

# A feature that varies in a smaller share of the sentences keeps its weight: too little bounds it.
_LEAST_VARYING_SHARE = 0.02
# In BLEU points. A smaller promise on the pool is not worth decoding again.
_LEAST_GAIN = 0.02
_PASSES_WITHOUT_GAIN = 3
# Rescorers may outweigh the search's score, but cannot turn its sign.
_LEAST_BASE_WEIGHT = 0.001
# Short steps generalise best. Longer ones are for a start that those cannot improve on at all.
_STEPS = 0.01, 0.1, 1.0


@dataclass(frozen=True)
class Tuned:
    weights: dict[str, float]
    score: float
    # The coefficients of confidence, if they have been fitted with these weights.
    confidence: dict[str, float] | None = None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), "utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))


def tune(
    decode: Callable[[dict[str, float]], Iterable[Candidates]],
    references: Sequence[Sequence[Sequence[str]]],
    weights: Mapping[str, float],
    *,
    seed: int = 0,
    passes: int = PASSES,
) -> Tuned:
    """The weights that decoded to the best BLEU, in at most `passes` calls of `decode`.

    `decode` gives a k-best list for each sentence, and `references` its tokenised references.
    """
    if not references:
        raise InputError("There are no sentences to tune on. Give at least one, with a reference.")
    require_finite(weights)
    random = np.random.default_rng(seed)
    pool = Pool(references, weights)
    tried, bleus = [dict(weights)], []
    while True:
        known = len(pool)
        bleus.append(pool.add(decode(tried[-1])))
        log.info(f"Tuning pass {len(bleus)}: BLEU {bleus[-1]:.2f}, {len(pool):,} candidates")
        best = int(np.argmax(bleus))
        free = pool.varying_share() >= _LEAST_VARYING_SHARE
        has_stalled = len(pool) == known or len(bleus) - 1 - best >= _PASSES_WITHOUT_GAIN
        if len(bleus) >= passes or has_stalled or not free.any():
            break
        lists = pool.lists()
        old = np.array([tried[-1].get(name, 0.0) for name in pool.names], np.float64)
        enough = lists.bleu(old) + _LEAST_GAIN
        steps = _STEPS if len(bleus) == 1 else _STEPS[:1]
        fits = (mira(lists, old, free, random, step) for step in steps)
        scaled = (
            np.where(free, v * _rescaling(v * free, old * free, pool.names), old) for v in fits
        )
        if (new := next((v for v in scaled if lists.bleu(v) >= enough), None)) is None:
            break
        tried.append(dict(zip(pool.names, new.tolist(), strict=True)))
    if best == 0:
        log.warning(f"Tuning found no gain on BLEU {bleus[0]:.2f}, so the weights are unchanged.")
    return Tuned(tried[best], bleus[best])


def tune_rescoring(
    nbest_lists: Iterable[Candidates],
    references: Sequence[Sequence[Sequence[str]]],
    tuned: Tuned,
    seed: int,
) -> Tuned:
    """Adds weights for the features of fixed lists, beside which `BASE` weighs 1."""
    pool = Pool(references, [BASE])
    pool.add(nbest_lists)
    lists, free = pool.lists(), np.ones(len(pool.names), np.bool_)
    old = np.array([1.0, *(tuned.weights.get(name, 0.0) for name in pool.names[1:])])
    fits = (mira(lists, old, free, np.random.default_rng(seed), step) for step in _STEPS)
    scaled = (np.append(1, new[1:] / max(new[0], _LEAST_BASE_WEIGHT)) for new in fits)
    first, enough = max(next(scaled), old, key=lists.bleu), lists.bleu(old) + _LEAST_GAIN
    best = next((new for new in chain([first], scaled) if lists.bleu(new) >= enough), first)
    log.info(f"Rescoring: BLEU {lists.bleu(best):.2f}")
    weights = dict(zip(pool.names[1:], best[1:].tolist(), strict=True))
    return Tuned(tuned.weights | weights, lists.bleu(best))


def _rescaling(new: Vector, old: Vector, names: list[str]) -> float:
    """The factor that gives the language model its old weight, or else the weights their old size.

    Scale changes no ranking, but the weights that were held back are relative to it.
    """
    if "LanguageModel" in names:
        column = names.index("LanguageModel")
        if old[column] > 0 and new[column] > 0:
            return float(old[column] / new[column])
    return float(np.abs(old).sum() / np.abs(new).sum()) if old.any() and new.any() else 1.0
