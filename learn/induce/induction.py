"""Induces a grammar and word links from parallel text, by any of the methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chiasm._native import AlignmentModel
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath
from chiasm.corpus.align.aligner import MAX_ALIGNED_WORDS, alignable, link_pairs, train_model
from chiasm.corpus.links import Link, Links
from chiasm.grammar.rule import Rule
from chiasm.learn.induce.estimation import from_scratch
from chiasm.learn.induce.given import GivenGrammar
from chiasm.learn.induce.iteration import Checkpoint, Learner, Record, iterate
from chiasm.learn.induce.phrases import Usage
from chiasm.learn.induce.rules import induced_rules, normalized
from chiasm.learn.induce.sampling import MetropolisHastings
from chiasm.learn.induce.settings import Settings
from chiasm.learn.induce.space import Space
from chiasm.text.encoded import Text

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Learned:
    """An induced grammar, and links for all pairs. Those not `parsed` have the word aligner's."""

    rules: list[Rule]
    links: Links
    parsed: Mask
    objective: str
    trace: list[Record]
    usage: Usage | None = None  # A given grammar has none.


def learn(
    source: Text,
    target: Text,
    settings: Settings,
    checkpoint: Checkpoint | None = None,
    threads: int | None = None,
) -> Learned:
    """Learns a grammar from scratch."""
    parsed = _within_limit(source, target, settings.length_limit, least=1)
    aligner = _train_aligner(source, target, threads)
    space = Space(source.select(parsed), target.select(parsed), aligner, settings, threads)
    learner: Learner = (
        MetropolisHastings(space, settings.iterations, settings.seed, threads)
        if settings.method == "sample"
        else from_scratch(space, settings.method == "vb", settings.seed, threads)
    )
    state, trace = iterate(learner, settings.iterations, checkpoint)
    usage = Usage.of(space, state["uses"], threads)
    rules = normalized(induced_rules(space, state["counts"], usage))
    links = _completed(usage.links(len(space)), parsed, source, target, aligner, threads)
    return Learned(rules, links, parsed, learner.objective, trace, usage.spread(parsed))


def reestimate(
    grammar: StrPath,
    source: Text,
    target: Text,
    settings: Settings,
    checkpoint: Checkpoint | None = None,
    threads: int | None = None,
) -> Learned:
    """Learns new probabilities for a grammar's rules."""
    short = _within_limit(source, target, settings.max_length, least=0)
    given = GivenGrammar(grammar, source.select(short), target.select(short), threads)
    estimation = given.estimation(settings.method == "vb")
    state, trace = iterate(estimation, settings.iterations, checkpoint)
    rules = given.reestimated(state["counts"], estimation.variational)
    found = given.links(rules)
    parsed = short.copy()
    parsed[short] = [links is not None for links in found]
    _report(short & ~parsed, "have no derivation in the grammar", "the ordinary aligner's links")
    links = [pair for pair in found if pair is not None]
    aligner = None if parsed.all() else _train_aligner(source, target, threads)
    whole = _completed(links, parsed, source, target, aligner, threads)
    return Learned(rules, whole, parsed, estimation.objective, trace)


def _within_limit(source: Text, target: Text, limit: int, least: int) -> Mask:
    """The pairs to learn from, which have `least` words on each side. Warnings count the others."""
    shorter = np.minimum(source.lengths, target.lengths)
    longer = np.maximum(source.lengths, target.lengths)
    empty = (shorter < least) | (longer == 0)
    within: Mask = ~empty & (longer <= limit)
    if not within.any():
        raise InputError(
            f"No pair has 1 to {limit} words on each side, so there is nothing to learn from. "
            "Give one tokenised sentence a line, or raise `induce`'s --max-length."
        )
    _report(empty, "have an empty side", "no links")
    too_long = ~empty & (longer > MAX_ALIGNED_WORDS)
    _report(too_long, f"are longer than {MAX_ALIGNED_WORDS} words", "no links")
    _report(
        ~(empty | within | too_long),
        f"are longer than {limit} words",
        "the ordinary aligner's links",
    )
    return within


def _report(left_out: Mask, cause: str, links: str) -> None:
    if left_out.any():
        log.warning(
            f"{left_out.sum():,} of {len(left_out):,} pairs {cause}, the first on line "
            f"{left_out.argmax() + 1}. They add nothing to the grammar, and get {links}."
        )


def _train_aligner(source: Text, target: Text, threads: int | None) -> AlignmentModel:
    usable = alignable(source, target)
    return train_model(source.select(usable), target.select(usable), threads)


def _completed(
    found: Sequence[list[Link]],
    parsed: Mask,
    source: Text,
    target: Text,
    aligner: AlignmentModel | None,
    threads: int | None,
) -> Links:
    """Combines the parsed pairs' links with the aligner's links for the other pairs."""
    rest = ~parsed & alignable(source, target)
    links = Links.of(found).spread(parsed)
    if aligner is None or not rest.any():
        return links
    more = link_pairs(aligner, source.select(rest), target.select(rest), threads=threads)
    return links.replaced(np.flatnonzero(rest), more)
