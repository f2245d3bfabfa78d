"""Tunes a pipeline's weights: first the search's, and then those of its rescorers."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

import numpy as np

from chiasm._translate.pipeline import Pipeline, Source
from chiasm._translate.search import LIST_SIZE
from chiasm.base.errors import log
from chiasm.base.work import Workers, map_in_order, progress
from chiasm.decoder.segment import PIECE_WORDS, Segment
from chiasm.eval.references import References, by_sentence, warn_of_drifting_references
from chiasm.learn.tune.pool import Candidates
from chiasm.learn.tune.tuning import BASE, PASSES, Tuned, tune, tune_rescoring

# A worker takes this many sentences at a time, and a rescorer gets them as one batch.
_BATCH_SIZE = 8

_Lister = Callable[[Pipeline, Sequence[Segment]], list[Candidates]]


def tune_on_text(
    pipeline: Pipeline,
    sources: Sequence[Source],
    references: References,
    seed: int,
    workers: Workers,
) -> Tuned:
    segments = list(map(pipeline.analyse, sources))
    lines = [segment.sentence.text for segment in segments if segment.sentence]
    if len(lines) == len(segments):  # A lattice has no one length.
        warn_of_drifting_references(lines, "the sources", references)
    pairs = zip(segments, by_sentence(references), strict=True)
    # An empty source is kept, for `tune_pipeline` to skip and count.
    kept = [(segment, lines) for segment, lines in pairs if lines or segment.is_empty]
    if skipped := len(segments) - len(kept):
        log.warning(f"Tuning skips {skipped:,} lines that have no reference.")
    wanted = [list(map(pipeline.target.units, lines)) for _, lines in kept]
    return tune_pipeline(pipeline, [segment for segment, _ in kept], wanted, seed, workers)


def tune_pipeline(
    pipeline: Pipeline,
    segments: Sequence[Segment],
    references: Sequence[Sequence[Sequence[str]]],
    seed: int,
    workers: Workers,
    passes: int = PASSES,
) -> Tuned:
    """`references` has each segment's references, in words."""
    kept = [number for number, s in enumerate(segments) if not (s.is_empty or s.is_long)]
    if skipped := len(segments) - len(kept):
        log.warning(f"Tuning skips {skipped:,} lines that are empty or over {PIECE_WORDS} words.")
    segments, references = [segments[n] for n in kept], [references[n] for n in kept]
    batches = [segments[at : at + _BATCH_SIZE] for at in range(0, len(segments), _BATCH_SIZE)]

    def decode(lister: _Lister, weights: dict[str, float]) -> Iterable[Candidates]:
        lists = map_in_order(
            partial(lister, pipeline.with_options(weights=weights)), batches, workers
        )
        return progress(chain.from_iterable(lists), "Translating", len(segments))

    weights = pipeline.system.weights
    tuned = tune(partial(decode, _searched), references, weights, seed=seed, passes=passes)
    if not pipeline.search.rescorers:
        return tuned
    # The search's weights are settled first, since it must find a good n-best list on its own.
    return tune_rescoring(decode(_rescored, tuned.weights), references, tuned, seed)


def _searched(pipeline: Pipeline, batch: Sequence[Segment]) -> list[Candidates]:
    lists = (pipeline.search.decoder.nbest(segment, LIST_SIZE, True) for segment in batch)
    return [Candidates(nbest.words(), *nbest.search_features()) for nbest in lists]


def _rescored(pipeline: Pipeline, batch: Sequence[Segment]) -> list[Candidates]:
    """The rescorers' features beside the search's whole score, in the search's order."""
    search, found = pipeline.search, []
    for nbest in search.lists(batch, LIST_SIZE if search.reranker else search.list_size):
        nbest = nbest.select(np.argsort(nbest.ranks).tolist())
        columns = {BASE: np.array(nbest.kbest.scores)[list(nbest.ranks)], **nbest.columns}
        found.append(Candidates(nbest.words(), list(columns), np.column_stack([*columns.values()])))
    return found
