"""Tunes a translator's weights on text, with any reranker's features among them."""

from collections.abc import Sequence
from dataclasses import replace

from chiasm._translate.pipeline import Engine, Source
from chiasm.base.errors import log
from chiasm.base.portable import Portable
from chiasm.base.work import Workers
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.eval.references import (
    References,
    by_sentence,
    require_references,
    warn_of_drifting_references,
)
from chiasm.learn.tune.tuning import Candidates
from chiasm.learn.tune.weights import LIST_SIZE, tune_decoder

__all__ = ["require_references", "tuned_weights"]


def tuned_weights(
    engine: Portable[Engine],
    sources: Sequence[Source],
    references: References,
    seed: int,
    workers: Workers,
) -> dict[str, float]:
    def reranked(decoder: Decoder, segment: Segment) -> Candidates:
        found = replace(engine.value, decoder=decoder).by_score(segment, LIST_SIZE, unique=True)
        found = replace(engine.value.ranking, mbr=False).rank(found, decoder.system.weights)
        return Candidates.of([t.target_words for t in found], [t.features for t in found])

    segments, tokens = list(map(engine.value.segment, sources)), engine.value.target.tokens
    if all(segment.words is not None for segment in segments):  # A lattice has no one length.
        lines = [segment.line or " ".join(segment.words or ()) for segment in segments]
        warn_of_drifting_references(lines, "the sources", references)
    pairs = zip(segments, by_sentence(references), strict=True)
    # An empty source is kept for `tune_decoder` to skip and count.
    kept = [(segment, lines) for segment, lines in pairs if lines or not segment.lattice.nodes]
    if skipped := len(segments) - len(kept):
        log.warning(f"Tuning skips {skipped:,} lines that have no reference.")
    segments = [segment for segment, _ in kept]
    wanted = [list(map(tokens, lines)) for _, lines in kept]
    lister = reranked if engine.value.ranking.reranker else None
    system = Portable(lambda: engine.value.system)
    return dict(tune_decoder(system, segments, wanted, seed, workers, lister).weights)
