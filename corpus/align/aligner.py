"""Word alignment by expectation maximisation."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from chiasm._native import AlignmentModel, Heuristic, Vocabulary
from chiasm.base.errors import InputError, log
from chiasm.base.files import require_parallel
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order
from chiasm.corpus.align.characters import link_every_character
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.align.model import STEM_LENGTH, Counts, Language, estimate, expect
from chiasm.corpus.align.monotone import align_monotone, looks_like_spellings
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text

R = TypeVar("R")
WordIds = NDArray[np.int32]

HEURISTICS = {heuristic.name.lower().replace("_", "-"): heuristic for heuristic in Heuristic}
DEFAULT_HEURISTIC = "grow-diag-final-and"
# The HMM's time is cubic in a pair's length.
MAX_ALIGNED_WORDS = 500

# The EM passes of the diagonal model and of the HMM. Adapting to new pairs needs fewer.
_PASSES, _ADAPTING_PASSES = (4, 2), (3, 1)
# All passes but the last read a sample of this many words.
_EARLY_WORDS = 3_000_000
# Counts are summed within a batch and then in the batches' order, whatever the number of threads.
_BATCH_PAIRS = 1000


def align(
    source: Text,
    target: Text,
    *,
    heuristic: str = DEFAULT_HEURISTIC,
    threads: Workers = None,
    known: Lexicon | None = None,
    characters: tuple[bool, bool] = (False, False),
) -> Links:
    """Aligns every pair. One with an empty side, or longer than `MAX_ALIGNED_WORDS`, gets no links.

    `known` has the counts of earlier text. `characters` says which sides' tokens are characters.
    """
    if heuristic not in HEURISTICS:
        raise InputError(f"{heuristic!r} is not a heuristic. Choose from {', '.join(HEURISTICS)}.")
    require_parallel(("the source text", source), ("the target text", target))
    usable = alignable(source, target)
    _warn_of_skipped(usable)
    if not usable.any():
        return Links.of([()] * len(usable))
    source, target = source.select(usable), target.select(usable)
    if characters[0] and not known and looks_like_spellings(source, target):
        links = align_monotone(source, target)
        return link_every_character(links, source, target, characters).spread(usable)
    if known:
        known, source, target = known.for_new_pairs(source, target)
    model = train_model(source, target, threads, known)
    links = link_pairs(model, source, target, heuristic=heuristic, threads=threads)
    return link_every_character(links, source, target, characters).spread(usable)


def realigned(corpus: AlignedCorpus, threads: Workers) -> Iterator[AlignedCorpus]:
    """Yields the corpus with two more alignments: by intersection, and of the words' stems.

    A small corpus's links are often wrong, and rules that several alignments agree on are safer.
    """
    source, target = corpus.source, corpus.target
    yield replace(corpus, links=align(source, target, heuristic="intersection", threads=threads))
    yield replace(
        corpus, links=align(source.compacted(_prefix), target.compacted(_prefix), threads=threads)
    )


def link_pairs(
    model: AlignmentModel,
    source: Text,
    target: Text,
    *,
    heuristic: str = DEFAULT_HEURISTIC,
    threads: Workers = None,
) -> Links:
    """The model's links for text in its own vocabularies, with no empty sentence."""
    decode = partial(_links, model, HEURISTICS[heuristic])
    return Links.of_blocks(_map_batches(decode, source, target, "Aligning", threads))


def _links(
    model: AlignmentModel, heuristic: Heuristic, source: WordIds, target: WordIds
) -> tuple[WordIds, NDArray[np.int64]]:
    """This is a function because a cluster cannot pickle a compiled method."""
    return model.align(source, target, heuristic)


def _prefix(word: str) -> str:
    return word[:STEM_LENGTH]


def alignable(source: Text, target: Text) -> NDArray[np.bool_]:
    """True for each pair with 1 to `MAX_ALIGNED_WORDS` words on both sides."""
    lengths = np.stack([source.lengths, target.lengths])
    return np.asarray(np.all((lengths > 0) & (lengths <= MAX_ALIGNED_WORDS), axis=0))


def _warn_of_skipped(usable: NDArray[np.bool_]) -> None:
    if (skipped := np.flatnonzero(~usable)).size:
        log.warning(
            f"Left {len(skipped):,} of {len(usable):,} pairs unaligned, the first on line "
            f"{skipped[0] + 1}: a side is empty or has more than {MAX_ALIGNED_WORDS} words."
        )


def train_model(
    source: Text, target: Text, threads: Workers, known: Lexicon | None = None
) -> AlignmentModel:
    """Trains the diagonal model, which has fewer local optima, and then the HMM from it.

    The `known` counts are kept, as in incremental EM (Neal and Hinton 1998). The first pass starts
    from no counts, so that an unseen word pair can be linked too.
    """
    if known:
        languages = known.source.language, known.target.language
    else:
        languages = Language.of(source, stems := Vocabulary()), Language.of(target, stems)
    model = estimate(Counts(), *languages, hmm=False)
    diagonal, hmm = _ADAPTING_PASSES if known else _PASSES
    chosen = source.even_sample(_EARLY_WORDS)
    sample = source.select(chosen), target.select(chosen)
    for number in range(1, diagonal + hmm + 1):
        texts = (source, target) if number == diagonal + hmm else sample
        task = f"Learning links, pass {number} of {diagonal + hmm}"
        counts = known.counts() if known else Counts()
        for expected in _map_batches(partial(expect, model), *texts, task, threads):
            counts.add(*expected)
        model = estimate(counts, *languages, hmm=number >= diagonal)
    return model


def _map_batches(
    work: Callable[[WordIds, WordIds], R], source: Text, target: Text, task: str, threads: Workers
) -> Iterable[R]:
    batches = list(zip(_batches(source), _batches(target), strict=True))
    results = map_in_order(lambda batch: work(*batch), batches, threads if batches[1:] else 1)
    return progress(results, task, len(batches), unit="batch")


def _batches(text: Text) -> list[WordIds]:
    return np.split(text.words, text.starts[_BATCH_PAIRS:-1:_BATCH_PAIRS])
