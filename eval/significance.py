"""Confidence intervals for scores, and significance tests between two systems.

This is the bootstrap of Koehn (2004), "Statistical Significance Tests for Machine Translation
Evaluation". Every system is scored on the same resampled test sets, which pairs them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from chiasm.eval.checks import bleu_tokenizer, check_shape, warn_of_unfair_scores
from chiasm.eval.metrics import (
    TITLES,
    Scores,
    metrics_for,
    signatures,
)
from chiasm.eval.references import References, by_sentence, warn_of_drifting_references
from chiasm.eval.statistics import Metric, Tokens

SAMPLES = 1000
LEVEL = 0.05
# The bootstrap is unreliable on fewer sentences: with one, any change has the least p-value.
LEAST_SENTENCES = 30


@dataclass(frozen=True)
class Comparison:
    """The scores of two systems, and a p-value for each metric by its name."""

    system: Scores
    baseline: Scores
    p_values: dict[str, float]


class Measure:
    """One metric of one system: a row of statistics for each sentence, and each sample's score."""

    def __init__(self, metric: Metric, statistics: NDArray[np.number], seed: int) -> None:
        self._metric, self._statistics, self._seed = metric, statistics, seed
        self.score = self.of(range(len(statistics)))

    @cached_property
    def samples(self) -> NDArray[np.float64]:
        random, size = np.random.default_rng(self._seed), len(self._statistics)
        totals = [self._statistics[random.choice(size, size)].sum(axis=0) for _ in range(SAMPLES)]
        return self._metric.score(totals)

    def of(self, sentences: Sequence[int] | NDArray[np.int64]) -> float:
        """The score of a part of the test set."""
        return float(self._metric.score(self._statistics[sentences].sum(axis=0)))


class Bootstrap:
    """A system, and perhaps a baseline, measured by every metric."""

    def __init__(
        self,
        systems: Sequence[Sequence[str]],
        references: References,
        tokenize: str | None,
        lowercase: bool,
        seed: int,
    ) -> None:
        for lines in systems:
            check_shape(lines, references)
        tokenize = bleu_tokenizer(references) if tokenize is None else tokenize
        self.lowercase, self._signatures = lowercase, signatures(references, tokenize, lowercase)
        self._tokenize = Tokens(tokenize)
        warn_of_unfair_scores(systems[0], references, tokenize)
        fold = str.lower if lowercase else str
        wanted = [[*map(fold, lines)] or [""] for lines in by_sentence(references)]

        def measure(metric: Metric, lines: Sequence[str]) -> Measure:
            pairs = zip(lines, wanted, strict=True)
            rows = [metric.statistics([fold(line)], own) for line, own in pairs]
            return Measure(metric, np.vstack(rows), seed)

        # For each metric, the system's measure and then the baseline's.
        self.measures = {
            name: [measure(metric, lines) for lines in systems]
            for name, metric in metrics_for(tokenize).items()
        }

    def words(self, line: str) -> list[str]:
        """Splits the line as BLEU does."""
        return self._tokenize(line.lower() if self.lowercase else line).split()

    def scores(self, system: int = 0) -> Scores:
        bleu, chrf, ter, *more = (measures[system].score for measures in self.measures.values())
        return Scores(bleu, chrf, ter, self._signatures, *more)

    def comparison(self) -> Comparison:
        p_values = {name: p_value(*self.measures[name]) for name in TITLES}
        return Comparison(self.scores(0), self.scores(1), p_values)


def evaluate(
    hypotheses: Sequence[str],
    references: References,
    *,
    tokenize: str | None = None,
    lowercase: bool = False,
) -> Scores:
    """Scores translations against one or more sets of references, each as long as `hypotheses`.

    `tokenize` names BLEU's tokeniser: by default 13a, or zh or char for a script without spaces.
    `lowercase` ignores case, which TER always does. A reference that is blank or None is left out.
    """
    bootstrap = Bootstrap([hypotheses], references, tokenize, lowercase, seed=0)
    warn_of_drifting_references(hypotheses, "the hypotheses", references)
    return bootstrap.scores()


def compare(
    hypotheses: Sequence[str],
    baseline: Sequence[str],
    references: References,
    *,
    tokenize: str | None = None,
    lowercase: bool = False,
    seed: int = 0,
) -> Comparison:
    """Scores two systems as `evaluate` does, and tests each difference by the paired bootstrap."""
    bootstrap = Bootstrap([hypotheses, baseline], references, tokenize, lowercase, seed)
    for name, lines in ("the hypotheses", hypotheses), ("the baseline", baseline):
        warn_of_drifting_references(lines, name, references)
    return bootstrap.comparison()


def interval(samples: NDArray[np.float64]) -> tuple[float, float]:
    """The interval that holds the middle 95% of the samples."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def p_value(ours: Measure, theirs: Measure) -> float:
    """The share of resampled score differences, centred on zero, that exceed the observed one.

    This is sacreBLEU's test, except that equal scores get 1 and not 0.001. sacreBLEU's own code
    can be seeded only through the environment.
    """
    gap, sampled_gaps = abs(ours.score - theirs.score), abs(ours.samples - theirs.samples)
    larger = int(np.count_nonzero(sampled_gaps - sampled_gaps.mean() > gap))
    return (larger + 1) / (len(sampled_gaps) + 1) if gap else 1.0


def verdicts(comparison: Comparison, sentences: int) -> dict[str, str]:
    """For each metric, whether the system is significantly better or worse than the baseline."""

    def verdict(name: str) -> str:
        if sentences < LEAST_SENTENCES:
            return "too few lines"
        if comparison.p_values[name] >= LEVEL:
            return "not significant"
        is_higher = getattr(comparison.system, name) > getattr(comparison.baseline, name)
        return "better" if is_higher != (name == "ter") else "worse"

    return {name: verdict(name) for name in comparison.p_values}


def conclusion(comparison: Comparison, sentences: int) -> str:
    """The verdicts in one sentence."""
    if sentences < LEAST_SENTENCES:
        return (
            f"The test set is too small to compare systems. It needs {LEAST_SENTENCES} lines for "
            f"a p-value to mean anything, and has {sentences}."
        )
    found = verdicts(comparison, sentences)
    findings = [
        f"{verdict} than the baseline by {', '.join(titles)}"
        for verdict in ("better", "worse")
        if (titles := [TITLES[name] for name in TITLES if found.get(name) == verdict])
    ]
    finding = ", but ".join(findings) or "not significantly different from the baseline"
    return f"At p < {LEVEL}, the system is {finding}."
