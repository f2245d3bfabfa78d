"""Tunes a pipeline's weights: first the search's, and then those of its rescorers."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from chiasm._translate.pipeline import Pipeline, Source
from chiasm._translate.proposals import PROPOSAL_WEIGHTS
from chiasm._translate.search import LIST_SIZE
from chiasm.base.errors import InputError, log
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.decoder.search.nbest import Columns, NBest
from chiasm.decoder.segment import PIECE_WORDS, Segment
from chiasm.eval.references import References, by_sentence
from chiasm.eval.statistics import Metric, MetricName, Rows, metric_named
from chiasm.learn.tune.pool import Candidates
from chiasm.learn.tune.tuning import BASE, PASSES, Tuned, tune, tune_rescoring
from chiasm.learn.tune.word_biases import separated, starting_weights, with_word_counts
from chiasm.text.placeholders import masked
from chiasm.text.style import Style, starts_in_lower_case

# A worker takes this many sentences at a time, and a rescorer gets them as one batch.
_BATCH_SIZE = 8

# Sentences, each with its references.
_Batch = Sequence[tuple[Segment, Sequence[str]]]
_Lister = Callable[[Pipeline, Metric, _Batch], list[Candidates]]


def tune_pipeline(
    pipeline: Pipeline,
    sources: Sequence[Source],
    references: References,
    metric_name: MetricName,
    workers: Workers,
    passes: int = PASSES,
    biased: Collection[str] = (),
) -> Tuned:
    """The `biased` words get weights of their own, which `with_weights` makes their biases."""
    pairs = _usable(pipeline, sources, references)
    batches = [pairs[at : at + _BATCH_SIZE] for at in range(0, len(pairs), _BATCH_SIZE)]
    metric = metric_named(metric_name, pipeline.target.bleu_tokenizer)

    def decode(lister: _Lister, weights: dict[str, float]) -> Iterable[Candidates]:
        work = partial(lister, with_weights(pipeline, weights), metric)
        lists = chain.from_iterable(map_in_order(work, batches, workers))
        return progress(lists, "Translating", len(pairs))

    start = {**pipeline.system.weights, **(starting_weights(biased) if biased else {})}
    tuned = tune(partial(decode, partial(_searched, bool(biased))), metric, start, passes)
    if not pipeline.search.rescorers:
        return tuned
    # The search's weights are settled first, since it must find a good n-best list on its own.
    return tune_rescoring(decode(_rescored, tuned.weights), metric, tuned)


def with_weights(pipeline: Pipeline, tuned: Mapping[str, float]) -> Pipeline:
    weights, biases = separated(tuned)
    return pipeline.with_options(weights=weights, **({"word_biases": biases} if biases else {}))


def _usable(pipeline: Pipeline, sources: Sequence[Source], references: References) -> _Batch:
    pairs = list(zip(map(pipeline.analyse, sources), by_sentence(references), strict=True))
    if skipped := sum(not (lines or segment.is_empty) for segment, lines in pairs):
        log.warning(f"Tuning skips {skipped:,} lines that have no reference.")
    if skipped := sum(segment.is_empty or segment.is_long for segment, _ in pairs):
        log.warning(f"Tuning skips {skipped:,} lines that are empty or over {PIECE_WORDS} words.")
    if not (pairs := [(s, lines) for s, lines in pairs if lines and not (s.is_empty or s.is_long)]):
        raise InputError("There are no sentences to tune on. Give at least one, with a reference.")
    # Markup and placeholders are copied whatever the weights, so the metric leaves them aside.
    mask, markup = masked if pipeline.target.masks_placeholders else str, pipeline.target.markup
    return [(segment, [mask(markup(line).text) for line in lines]) for segment, lines in pairs]


def _searched(
    counts_words: bool, pipeline: Pipeline, metric: Metric, batch: _Batch
) -> list[Candidates]:
    found = []
    for segment, references in batch:
        nbest = pipeline.search.decoder.nbest(segment, LIST_SIZE, True)
        names, features = nbest.search_features() if nbest else ([], np.zeros((1, 0)))
        statistics = _statistics(pipeline, metric, segment, nbest, references)
        candidates = Candidates(names, features, statistics)
        if counts_words:
            candidates = with_word_counts(candidates, nbest.words(), pipeline.system.word_biases)
        found.append(candidates)
    return found


def _rescored(pipeline: Pipeline, metric: Metric, batch: _Batch) -> list[Candidates]:
    """The rescorers' features beside the search's whole score."""
    search, found = pipeline.search, []
    size = LIST_SIZE if search.reranker else search.list_size
    for (segment, references), nbest in zip(
        batch, search.lists([s for s, _ in batch], size), strict=True
    ):
        columns = _rescoring_features(nbest, pipeline.system.weights) if nbest else {BASE: [0]}
        statistics = _statistics(pipeline, metric, segment, nbest, references)
        found.append(Candidates(list(columns), np.column_stack([*columns.values()]), statistics))
    return found


def _rescoring_features(nbest: NBest, weights: Mapping[str, float]) -> Columns:
    """Only proposals have the marked rules, so the search's tuning never saw their features."""
    names, rows = nbest.search_features()
    marked = {name: rows[:, at] for at, name in enumerate(names) if name in PROPOSAL_WEIGHTS}
    columns = {**nbest.columns, **marked}
    added = sum(weights.get(name, 0.0) * column for name, column in columns.items())
    return {BASE: np.array(nbest.scores) - added, **columns}


def _statistics(
    pipeline: Pipeline, metric: Metric, segment: Segment, nbest: NBest, references: Sequence[str]
) -> Rows:
    """Scores the text as the user will get it. A sentence with no derivation gets an empty one."""
    is_lower = segment.sentence and starts_in_lower_case(segment.sentence)
    style = Style(starts_with_capital=not is_lower)
    texts = [pipeline.target.text_of(words, style) for words in nbest.words()]
    return metric.statistics(texts or [""], references)
