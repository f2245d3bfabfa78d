"""Tells search errors, model errors and unreachable translations apart, by forced decoding.

Germann et al. (2001), "Fast Decoding and Optimal Decoding for Machine Translation", draw the line
between the first two; Auli et al. (2009), "A Systematic Analysis of Translation Model Search
Spaces", add the third. The best derivation of a pair is exact whatever the pop limit: each node's
words are fixed, so the language model has nothing to prune.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chiasm._explain.explanation import (
    TIE,
    WIDEST_TRIED_POP_LIMIT,
    Explanation,
    Kind,
    Limit,
    differences,
)
from chiasm._explain.obstacles import find_obstacles
from chiasm._translate.pipeline import Pipeline, Source
from chiasm._translate.proposals import taught_words
from chiasm._translate.search import Search
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import System

# Parsing a pair with no span limit takes time in the fourth power of its length, or more.
MAX_EXPLAINED_WORDS = 100

_LIFTS: list[tuple[Limit, ...]] = [("table_limit",), ("max_span",), ("table_limit", "max_span")]


def explain(pipeline: Pipeline, source: Source, wanted: str) -> Explanation:
    """The output need not be what the search finds, since later steps can overrule that."""
    require_short(pair := pipeline.pair(source, wanted))
    output = pipeline.translate(
        source if isinstance(source, Segment) else replace(pair, target=None)
    )
    # Text that was detokenised need not give the same tokens again.
    if pipeline.target.words(output.text) == pipeline.target.words(wanted):
        pair = replace(pair, target=Lattice.of(_grammar_words(output)))
    search = replace(pipeline.search, reranker=None, mbr=False)
    verdict = _verdict(replace(pipeline, search=search), pair, output)
    return replace(verdict, _caveat=_caveat(output.derivation) if output.derivation else "")


def _caveat(output: Derivation) -> str:
    origins = {node.rule._origin for node in output.walk()}
    if "memory" in origins:
        return "But the output has a stored correction, which overrules the search."
    if "join" in origins:
        return "But the output was made a sentence at a time, so explain each on its own."
    if "constraint" in origins:
        return "But the output has a term or a literal that was pinned, which this leaves aside."
    return ""


def _verdict(pipeline: Pipeline, pair: Segment, output: Translation) -> Explanation:
    source, words = replace(pair, target=None), pair.target.words if pair.target else []
    if _grammar_words(output) == words:
        return Explanation("produced", _parsed(output), words, output, output)
    if (wanted := _best(pipeline, pair)) is None:
        return _unreachable(pipeline.system, pair, words, output)
    best = _best(pipeline, source) or wanted
    if _grammar_words(best) == words:
        return Explanation("overruled", _parsed(wanted), words, output, wanted)

    def compared(kind: Kind, rival: Translation) -> Explanation:
        found = differences(wanted, rival, pipeline.system.weights)
        gap = _listed_gap(pipeline.search, source, words)
        sides = _parsed(wanted), words
        return Explanation(kind, *sides, output, wanted, rival, found, _listed_gap=gap)

    if wanted.score <= best.score + TIE:
        return compared("model", best)
    if _lacks_taught_word(pipeline.search, source, words):
        return Explanation("overruled", _parsed(wanted), words, output, wanted)
    for limit in _wider(pipeline.system.pop_limit):
        wider = pipeline.with_options(pop_limit=limit)
        found = _best(wider, source) or best
        if _grammar_words(found) == words:
            return replace(compared("search", best), pop_limit=limit)
        if found.score >= wanted.score - TIE:
            return replace(compared("model", found), pop_limit=limit)
        if _misses_nbest_list(wider.search, pair):
            return replace(compared("search", best), limits=("shortlist",))
    return compared("search", best)


def require_short(pair: Segment) -> None:
    for side, lattice in ("source", pair.lattice), ("wanted", pair.target):
        if not 1 <= (length := lattice.longest_path() if lattice else 0) <= MAX_EXPLAINED_WORDS:
            raise InputError(
                f"The {side} sentence has {length} words. Give one of 1 to {MAX_EXPLAINED_WORDS}."
            )


def _best(pipeline: Pipeline, segment: Segment) -> Translation | None:
    return next((found.render(pipeline.target) for found in pipeline.search.best(segment)), None)


def _grammar_words(translation: Translation) -> list[str]:
    root = translation.derivation
    return root._as_stored().words("target") if root else translation.target_words


def _parsed(translation: Translation) -> list[str]:
    return translation.derivation.words("source") if translation.derivation else []


def _listed_gap(search: Search, source: Segment, words: Sequence[str]) -> float | None:
    """Pruning may have dropped the best derivation of the words, and kept another."""
    [nbest] = search.lists([source], search.list_size, True)
    listed = zip(nbest.words(), nbest.scores, strict=True)
    return next((nbest.scores[0] - score for own, score in listed if own == words), None)


def _lacks_taught_word(search: Search, source: Segment, words: Sequence[str]) -> bool:
    """A Transformer may choose only among translations that keep the words of the updates."""
    if not search.proposer:
        return False
    return not taught_words(search.decoder.nbest(source, search.list_size, True)).issubset(words)


def _wider(pop_limit: int) -> Iterator[int]:
    """Yields doubling pop limits. One that is exact or already the widest is yielded once."""
    if not 0 < pop_limit < WIDEST_TRIED_POP_LIMIT:
        yield pop_limit
    while 0 < pop_limit < WIDEST_TRIED_POP_LIMIT:
        yield (pop_limit := min(2 * pop_limit, WIDEST_TRIED_POP_LIMIT))


def _misses_nbest_list(search: Search, pair: Segment) -> bool:
    """Whether the pair would miss the n-best list before rescoring, even in an exact search."""
    if not search.model_rescorers:
        return False
    others = search.decoder.nbest(replace(pair, target=None), search.list_size, True).scores
    [own] = search.decoder.nbest(pair, 1, False).scores
    return len(others) == search.list_size and own < others[-1] - TIE


def _unreachable(
    system: System, pair: Segment, words: Sequence[str], output: Translation
) -> Explanation:
    def reaches(limits: Sequence[Limit]) -> bool:
        return bool(Decoder(without_limits(limits, system)).parse(pair))

    source_words, obstacles = find_obstacles(
        system, without_limits(_LIFTS[-1], system), pair, words
    )
    hopeless = any(o.side == "target" and o.cause in ("unknown", "no_rule") for o in obstacles)
    limits = () if hopeless or not reaches(_LIFTS[-1]) else next(filter(reaches, _LIFTS))
    return Explanation(
        "unreachable", source_words, words, output, limits=limits, obstacles=obstacles
    )


def without_limits(limits: Sequence[Limit], system: System) -> System:
    grammars = [
        replace(
            grammar,
            table_limit=None if "table_limit" in limits else grammar.table_limit,
            max_span=None if "max_span" in limits else grammar.max_span,
        )
        for grammar in system.grammars
    ]
    return replace(system, grammars=grammars)
