"""Tells search errors, model errors and unreachable translations apart, by forced decoding.

Germann et al. (2001), "Fast Decoding and Optimal Decoding for Machine Translation", draw the line
between the first two; Auli et al. (2009), "A Systematic Analysis of Translation Model Search
Spaces", add the third. The best derivation of a pair is exact whatever the pop limit: each node's
words are fixed, so the language model has nothing to prune.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from chiasm._explain.explanation import MAX_POP_LIMIT, TIE, Explanation, Kind, Limit, differences
from chiasm._explain.obstacles import find_obstacles
from chiasm._explain.word_scores import sentences_in
from chiasm._native import Shortlist
from chiasm._translate.constrained_search import PINNED
from chiasm._translate.memory import CORRECTION
from chiasm._translate.pipeline import Engine, Source
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import System

# Parsing a pair with no span limit takes time in the fourth power of its length, or more.
MAX_WORDS = 100

_LIFTS: list[tuple[Limit, ...]] = [("table_limit",), ("max_span",), ("table_limit", "max_span")]


def explain(
    engine: Engine, source: Source, wanted: str, translate: Callable[[Source], Translation]
) -> Explanation:
    """What `translate` gives the user need not be what the search finds."""
    require_short(pair := engine.pair(source, wanted))
    output = translate(source)
    # Text that was detokenised need not give the same tokens again.
    if engine.target.tokens(output.text) == engine.target.tokens(wanted):
        pair = replace(pair, target=Lattice.of(output.target_words))
    return replace(_verdict(engine, pair, output), _caveat=_caveat(engine.system, output))


def _caveat(system: System, output: Translation) -> str:
    if CORRECTION in output.features:
        return "But the output has a stored correction, which overrules the search."
    if output.derivation and len(sentences_in(system, output.derivation)) > 1:
        return "But the output was made a sentence at a time, so explain each on its own."
    if PINNED in output.features:
        return "But the output has a term or a literal that was pinned, which this leaves aside."
    return ""


def _verdict(engine: Engine, pair: Segment, output: Translation) -> Explanation:
    source, words = replace(pair, target=None), pair.target.words if pair.target else []
    if output.target_words == words:
        return Explanation("produced", _parsed(output), words, output, output)
    if (wanted := _best(engine, pair)) is None:
        return _unreachable(engine.system, pair, words, output)
    best = _best(engine, source) or wanted
    if best.target_words == words:
        return Explanation("overruled", _parsed(wanted), words, output, wanted)

    def compared(kind: Kind, rival: Translation) -> Explanation:
        found = differences(wanted, rival, engine.system.weights)
        return Explanation(kind, _parsed(wanted), words, output, wanted, rival, found)

    if wanted.score <= best.score + TIE:
        return compared("model", best)
    for limit in _wider(engine.system.pop_limit):
        wider = engine.with_system(pop_limit=limit)
        found = _best(wider, source) or best
        if found.target_words == words:
            return replace(compared("search", best), pop_limit=limit)
        if found.score >= wanted.score - TIE:
            return replace(compared("model", found), pop_limit=limit)
        if _misses_shortlist(wider.decoder, pair):
            return replace(compared("search", best), limits=("shortlist",))
    return compared("search", best)


def require_short(pair: Segment) -> None:
    for side, lattice in ("source", pair.lattice), ("wanted", pair.target):
        if not 1 <= (length := lattice.longest_path() if lattice else 0) <= MAX_WORDS:
            raise InputError(
                f"The {side} sentence has {length} words. Give one of 1 to {MAX_WORDS}."
            )


def _best(engine: Engine, segment: Segment) -> Translation | None:
    return next(iter(engine.by_score(segment)), None)


def _parsed(translation: Translation) -> list[str]:
    return translation.derivation.words("source") if translation.derivation else []


def _wider(pop_limit: int) -> Iterator[int]:
    """A search that is exact already, or as wide as any tried, is only repeated."""
    if not 0 < pop_limit < MAX_POP_LIMIT:
        yield pop_limit
    while 0 < pop_limit < MAX_POP_LIMIT:
        yield (pop_limit := min(2 * pop_limit, MAX_POP_LIMIT))


def _misses_shortlist(decoder: Decoder, pair: Segment) -> bool:
    """Whether a whole shortlist beats the pair before rescoring, as it would if exact."""
    if not (rescoring := decoder.system.rescoring):
        return False
    others = Shortlist(decoder.search(replace(pair, target=None)), rescoring.size, True).scores
    [own] = Shortlist(decoder.search(pair), 1, False).scores
    return len(others) == rescoring.size and own < others[-1] - TIE


def _unreachable(
    system: System, pair: Segment, words: Sequence[str], output: Translation
) -> Explanation:
    def reaches(limits: Sequence[Limit]) -> bool:
        return bool(Decoder(_without(limits, system)).parse(pair))

    source_words, obstacles = find_obstacles(system, _without(_LIFTS[-1], system), pair, words)
    hopeless = any(o.side == "target" and o.cause in ("unknown", "no_rule") for o in obstacles)
    limits = () if hopeless or not reaches(_LIFTS[-1]) else next(filter(reaches, _LIFTS))
    return Explanation(
        "unreachable", source_words, words, output, limits=limits, obstacles=obstacles
    )


def _without(limits: Sequence[Limit], system: System) -> System:
    grammars = [
        replace(
            grammar,
            table_limit=None if "table_limit" in limits else grammar.table_limit,
            max_span=None if "max_span" in limits else grammar.max_span,
        )
        for grammar in system.grammars
    ]
    return replace(system, grammars=grammars)
