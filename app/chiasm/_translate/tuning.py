"""Tunes a pipeline on its own n-best lists: its weights, and then its confidence."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from chiasm._translate.calibration import USABLE_CHRF, Example, regression
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.proposals import Proposals
from chiasm._translate.rescorers import LIST_SIZE, first_pass, list_size
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError, log
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.decoder.segment import Segment
from chiasm.eval.checks import bleu_tokenizer
from chiasm.eval.references import References, by_sentence
from chiasm.eval.statistics import Metric, MetricName, metric_named, sentence_chrf
from chiasm.learn.tune.pool import Candidates
from chiasm.learn.tune.tuning import PASSES, tune, tune_rescoring
from chiasm.learn.tune.word_biases import separated, starting_weights, with_word_counts

R = TypeVar("R")
# A line with its references.
_Line = tuple[Segment, Sequence[str]]


class Effort(NamedTuple):
    """For the search's weights: the most passes, the size of a list, and the most lines."""

    passes: int = PASSES
    k: int = LIST_SIZE
    lines: int | None = None


_FULL_EFFORT = Effort()


def tuned(
    pipeline: Pipeline,
    sources: Sequence[Segment],
    references: References,
    name: MetricName,
    workers: Workers,
    effort: Effort = _FULL_EFFORT,
    biased: Collection[str] = (),
) -> tuple[Pipeline, dict[MetricName, float]]:
    """Also gives BLEU and the named metric, as `evaluate` does. The `biased` words get biases.

    With no passes, only a Transformer's weights are tuned.
    """
    every = list(zip(sources, by_sentence(references), strict=True))
    # A line with no reference would tune the system to say less.
    if not (lines := [(line, wanted) for line, wanted in every if wanted and not line.is_empty]):
        raise InputError("There are no sentences to tune on. Give at least one, with a reference.")
    if skipped := [n for n, (line, own) in enumerate(every, 1) if bool(own) == line.is_empty]:
        log.warning(
            f"Tuning skips {len(skipped):,} lines that are empty or have no reference "
            f"(first at line {skipped[0]})."
        )
    tokenizer = bleu_tokenizer(references, pipeline.target.language)
    metrics = {own: metric_named(own, tokenizer) for own in ("bleu", name)}

    def over(lines: Sequence[_Line], work: Callable[[_Line], R]) -> Iterator[R]:
        return iter(progress(map_in_order(work, lines, workers), "Translating", len(lines)))

    def lists(
        own: Pipeline, k: int, weights: Mapping[str, float], step: int = 1
    ) -> Iterator[Candidates]:
        return over(
            lines[::step],
            partial(_listed, _with_weights(own, weights), metrics[name], k, bool(biased)),
        )

    # The search's weights come first, since it must find a good n-best list on its own.
    weights, search = {**pipeline.system.weights}, pipeline.search
    proposing = {name: own for name, own in search.rescorers.items() if isinstance(own, Proposals)}
    if effort.passes:
        step = math.ceil(len(lines) / (effort.lines or len(lines)))
        start = weights | (starting_weights(biased) if biased else {})
        searching = partial(
            lists, replace(pipeline, search=first_pass(search)), effort.k, step=step
        )
        weights, searched = tune(searching, metrics[name], start, effort.passes)
        if size := list_size(plain := search.with_rescorers(dict.fromkeys(proposing))):
            found = lists(replace(pipeline, search=plain), size, weights)
            weights = tune_rescoring(found, metrics[name], weights, lambda own: own not in searched)
    for key, rescorer in proposing.items():
        rivals = replace(
            search, rescorers={**search.rescorers, key: replace(rescorer, fills=False)}
        )
        found = lists(replace(pipeline, search=rivals), LIST_SIZE // 2, weights)
        weights = tune_rescoring(found, metrics[name], weights, rescorer.is_tuned)

    pipeline = _with_weights(pipeline, weights)
    texts, examples = zip(*over(every, partial(_outcome, pipeline)), strict=True)
    scores = {}
    for own, metric in metrics.items():
        rows = (metric.statistics([t], r or [""]) for t, (_, r) in zip(texts, every, strict=True))
        scores[own] = float(metric.score(sum(rows))[0])
    log.info(f"Tuned: {metrics[name]} {scores[name]:.2f} on the development set")
    return replace(pipeline, confidence=regression([*filter(None, examples)])), scores


def _with_weights(pipeline: Pipeline, tuned: Mapping[str, float]) -> Pipeline:
    weights, biases = separated(tuned)
    return pipeline.with_options(weights=weights, **({"word_biases": biases} if biases else {}))


def _listed(pipeline: Pipeline, metric: Metric, k: int, biased: bool, line: _Line) -> Candidates:
    """No weights could displace a stored translation, so the entries without it are left out."""
    found = pipeline.nbest(line[0], k, unique=True) or [Translation("")]
    found = [own for own in found if own.matches == found[0].matches]
    statistics = metric.statistics([own.text for own in found], line[1])
    candidates = Candidates.of([own.features for own in found], statistics)
    if not biased:
        return candidates
    words = [own._target.parts if own._target else [] for own in found]
    return with_word_counts(candidates, words, pipeline.system.word_biases)


def _outcome(pipeline: Pipeline, line: _Line) -> tuple[str, Example | None]:
    found = pipeline.translate(line[0])
    if found.matches or not (found.derivation and line[1]):
        return found.text, None
    is_usable = sentence_chrf(found.text, line[1]) >= USABLE_CHRF
    return found.text, (pipeline.assessor.features(found), is_usable)
