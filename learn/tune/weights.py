"""Tunes a decoder's weights on a development set."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from chiasm._native import Shortlist
from chiasm.base.errors import log
from chiasm.base.portable import Portable
from chiasm.base.work import Workers, map_in_order, progress
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import Rescoring, feature_rows
from chiasm.decoder.segment import PIECE_WORDS, Segment
from chiasm.decoder.system import System
from chiasm.learn.tune.tuning import BASE, PASSES, Candidates, Tuned, tune, tune_rescoring

LIST_SIZE = 100

Lister = Callable[[Decoder, Segment], Candidates]


def _best_candidates(decoder: Decoder, segment: Segment) -> Candidates:
    shortlist = Shortlist(decoder.search(segment), LIST_SIZE, True)
    return Candidates(_strings(shortlist), *feature_rows(shortlist, range(len(shortlist.scores))))


def _rescored_candidates(decoder: Decoder, segment: Segment) -> Candidates:
    rescoring = cast(Rescoring, decoder.system.rescoring)
    shortlist = Shortlist(decoder.search(segment), rescoring.size, True)
    columns = {BASE: np.array(shortlist.scores)}
    if shortlist.scores:
        columns |= rescoring.features(shortlist)
    return Candidates(_strings(shortlist), list(columns), np.column_stack([*columns.values()]))


def _strings(shortlist: Shortlist) -> list[list[str]]:
    return list(map(shortlist.words, range(len(shortlist.scores))))


def tune_decoder(
    system: Portable[System],
    segments: Sequence[Segment],
    references: Sequence[Sequence[Sequence[str]]],
    seed: int,
    workers: Workers,
    candidates: Lister | None = None,
    passes: int = PASSES,
) -> Tuned:
    """The rule sources are shared between passes, so what an index has cached is kept."""
    kept = [number for number, s in enumerate(segments) if s.lattice.nodes and not s.is_long]
    if skipped := len(segments) - len(kept):
        log.warning(f"Tuning skips {skipped:,} lines that are empty or over {PIECE_WORDS} words.")

    def decode(lister: Lister, weights: dict[str, float]) -> Iterable[Candidates]:
        decoder = Portable(lambda: Decoder(replace(system.value, weights=weights)))
        chosen = (segments[number] for number in kept)
        lists = map_in_order(lambda segment: lister(decoder.value, segment), chosen, workers)
        return progress(lists, "Translating", len(kept))

    wanted = [references[number] for number in kept]
    search = partial(decode, candidates or _best_candidates)
    tuned = tune(search, wanted, system.value.weights, seed=seed, passes=passes)
    if candidates or not system.value.rescoring:
        return tuned
    # The search's weights are settled first: it must find a good shortlist on its own.
    lists = decode(_rescored_candidates, tuned.weights)
    return tune_rescoring(lists, wanted, tuned, seed)
