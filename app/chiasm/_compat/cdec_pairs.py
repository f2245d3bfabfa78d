"""What cdec can print for `source ||| target` lines: word links, or the likelihood's gradient."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from chiasm._compat.peer import Listing
from chiasm._compat.settings import Setting, Settings
from chiasm._translate.line import Line
from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import InputError, log
from chiasm.base.work import Workers, map_in_order
from chiasm.corpus.links import Link, format_links
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.forest.forest import Forest
from chiasm.decoder.forest.pairs import Parse
from chiasm.decoder.segment import Segment

Task = Callable[[Pipeline, Iterable[Line], Workers], Iterator[str]]
# The negative log likelihood, and the likelihood's gradient.
_Loss = tuple[float, Mapping[str, float]]

_ROUNDING = 1e-9


def task_of(settings: Settings, listing: Listing) -> Task | None:
    aligns, by_viterbi = settings.switch("aligner"), settings.switch("aligner_use_viterbi")
    batch = settings.get("combine_size", partial(Setting.integer, least=1), 1)
    vector_format = settings.one("vector_format")
    gradient = settings.one("cll_gradient", Setting.boolean)
    if gradient and not (vector_format and vector_format.value == "text"):
        raise gradient.refused("Add vector_format=text")
    if gradient:
        return partial(_gradients, batch)
    return partial(_alignments, (listing.k or 1) if by_viterbi else 0) if aligns else None


def _alignments(
    k: int, pipeline: Pipeline, lines: Iterable[Line], workers: Workers
) -> Iterator[str]:
    """Prints the links of the `k` best derivations, or if `k` is 0 the likeliest links."""

    def aligned(line: Line) -> list[str]:
        if not (pair := _pair_on(line)):
            return []
        parse = Parse._of(pipeline.search.decoder.search(pair), pair, all_pairs=True)
        if not parse.best:
            log.warning(f"{line.where}: the grammar has no derivation for this pair.")
            return []
        if k or parse.link_posteriors is None:
            roots = [hypothesis.derivation for hypothesis in parse.forest.kbest(k or 1)]
            return [_alignment(root, _all_links(root)) for root in roots]
        totals = parse.link_posteriors
        highest = (totals > 0) & (totals >= totals.max(axis=0, initial=0) - _ROUNDING)
        return [_alignment(parse.best.derivation, ((i, j) for i, j in np.argwhere(highest)))]

    return chain.from_iterable(map_in_order(aligned, lines, workers))


def _all_links(root: Derivation) -> list[Link]:
    """Each rule links all its words, whatever its alignment field says."""
    return Derivation._of((replace(node.rule, links=()), node.span) for node in root.walk()).links()


def _alignment(root: Derivation, links: Iterable[Link]) -> str:
    source, target = " ".join(root.words("source")), " ".join(root.words("target"))
    return f"{source} ||| {target} ||| {format_links(links)}"


def _gradients(
    batch: int, pipeline: Pipeline, lines: Iterable[Line], workers: Workers
) -> Iterator[str]:
    def loss(line: Line) -> _Loss | None:
        if not (pair := _pair_on(line)):
            return None
        if not (forced := Forest._of(pipeline.search.decoder.search(pair).unroll(0))):
            log.warning(f"{line.where}: the grammar has no derivation for this pair.")
            return None
        free = Forest._of(pipeline.search.decoder.search(replace(pair, target=None)).unroll(0))
        gradient = defaultdict(float, forced.expected_features())
        for name, value in free.expected_features().items():
            gradient[name] -= value
        return free.log_z - forced.log_z, gradient

    losses = filter(None, map_in_order(loss, lines, workers))
    while group := list(islice(losses, batch)):
        total: dict[str, float] = defaultdict(float)
        for name, value in chain.from_iterable(gradient.items() for _, gradient in group):
            total[name] += value
        values = " ".join(f"{name}={_as_logarithm(value)}" for name, value in total.items())
        yield f"0\t**OBJ**={sum(value for value, _ in group):g};{values}"


def _as_logarithm(value: float) -> str:
    """cdec prints a value as its sign and the log of its magnitude."""
    if abs(value) < _ROUNDING:
        return "(-)-inf"
    return f"{'(-)' if value < 0 else ''}{math.log(abs(value)):g}"


def _pair_on(line: Line) -> Segment | None:
    if line.segment and not line.segment.is_empty and not line.segment.target:
        raise InputError(f"{line.where}: the configuration asks for 'source ||| target' lines.")
    return line.segment if line.segment and line.segment.target else None
