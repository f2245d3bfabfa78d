"""Tells search errors, model errors and unreachable translations apart, by forced decoding.

Germann et al. (2001), "Fast Decoding and Optimal Decoding for Machine Translation", draw the line
between the first two; Auli et al. (2009), "A Systematic Analysis of Translation Model Search
Spaces", add the third. The best derivation of a pair is exact whatever the pop limit: each node's
words are fixed, so the language model has nothing to prune.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from unicodedata import normalize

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
from chiasm._translate.rescorers import first_pass, list_size
from chiasm._translate.search import Search
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.rule_makers import pinned_rules
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.table import table_of_rules
from chiasm.text.glossary import has_form
from chiasm.text.placeholders import is_placeholder
from chiasm.text.sentence import PLACEHOLDER, Sentence

# Parsing a pair with no span limit takes time in the fourth power of its length, or more.
MAX_EXPLAINED_WORDS = 100

_LIFTS: list[tuple[Limit, ...]] = [("table_limit",), ("max_span",), ("table_limit", "max_span")]
_COPIED = "It differs only in placeholders or layout, which are copied from the source."
_RECASED = "It differs only in capitals, which follow the source's and the corpus's."
_MOVED = "Each of its derivations moves or adds a term, a placeholder, a number or a mark."
_RESCORED = "It scores more than the output, but {} chose that."


def explain(pipeline: Pipeline, source: Source, wanted: str) -> Explanation:
    """The output and the wanted translation both come from `Pipeline.nbest`, and so compare."""
    pair = pipeline.prepare(wanting(pipeline, source, wanted))
    if pipeline.is_message(replace(pair, wanted=None)):
        raise InputError("This message has several forms. Explain one of its sentences at a time.")
    why, given = _diagnosed(pipeline, pair, wanted), pair.sentence.words if pair.sentence else []
    sides = {
        "source": unmasked(why.source_words, given),
        "target": unmasked(why.wanted_words, pipeline.target.words(wanted)),
    }
    obstacles = [replace(o, words=(*sides[o.side][slice(*o.span)],)) for o in why.obstacles]
    return replace(
        why, source_words=sides["source"], wanted_words=sides["target"], obstacles=obstacles
    )


def is_wanted(pipeline: Pipeline, found: Translation, wanted: str) -> bool:
    """Whether the translation has the wanted text's tokens, and its capitals."""
    ours, theirs = (
        [
            letter
            for letter in normalize("NFC", pipeline.target.markup(text).text)
            if letter.isupper()
        ]
        for text in (found.text, wanted)
    )
    return ours == theirs and pipeline.gives(found, wanted)


def unmasked(words: Sequence[str], written: Iterable[str]) -> list[str]:
    """The grammar's words, with the placeholders of the same text as it is written."""
    is_masked = {*filter(is_placeholder, words)} == {PLACEHOLDER}
    own = filter(is_placeholder, written if is_masked else ())
    return [next(own, word) if word == PLACEHOLDER else word for word in words]


def _diagnosed(pipeline: Pipeline, pair: Segment, wanted: str) -> Explanation:
    sentences = [pipeline.constrained(sentence) for sentence in pipeline.sentences(pair)]
    output = pipeline.translate(free := replace(pair, wanted=None))
    if is_wanted(pipeline, output, wanted):
        return Explanation("produced", _parsed(output), output.target_words, output, output)
    if pipeline.gives(output, wanted):
        sides = _parsed(output), pipeline.target.analyse(wanted).written
        return Explanation("overruled", *sides, output, _reason=_RECASED)
    words = [word for sentence in sentences for word in _wanted_words(sentence)]
    best = next(iter(pipeline.nbest(pair, 1)), None)
    source_words = _parsed(best) if best else [w for own in sentences for w in own.words]
    verdict = partial(Explanation, source_words=source_words, wanted_words=words, output=output)
    if reason := _stored_reason(pipeline, [pair, *sentences]):
        return verdict("overruled", wanted=best, _reason=reason)
    if reason := next(filter(None, map(_broken_constraint, sentences)), None):
        return verdict("overruled", _reason=reason)
    if not best and all(map(pipeline.search.decoder.parse, map(_unconstrained, sentences))):
        return verdict("overruled", _reason=_MOVED)
    if not best:
        return _unreachable(pipeline.system, sentences, output)
    if _grammar_words(output) == words:
        return verdict("overruled", wanted=best, _reason=_COPIED)

    def compared(kind: Kind, rival: Translation, **more: Any) -> Explanation:
        found = differences(best, rival, pipeline.system.weights)
        return verdict(kind, wanted=best, rival=rival, differences=found, **more)

    if best.score <= output.score + TIE:
        return compared("model", output)
    if name := _overruling(pipeline, free, output):
        return verdict("overruled", wanted=best, _reason=_RESCORED.format(name))
    for limit in _wider(pipeline.system.pop_limit):
        found = (wider := pipeline.with_options(pop_limit=limit)).translate(free)
        if _grammar_words(found) == words:
            return compared("search", output, pop_limit=limit)
        if found.score >= best.score - TIE:
            return compared("model", found, pop_limit=limit)
        if any(_misses_nbest_list(wider.search, sentence) for sentence in sentences):
            return compared("search", output, limits=("shortlist",))
    return compared("search", output)


def wanting(pipeline: Pipeline, source: Source, wanted: str) -> Segment:
    """The line, to be translated as `wanted`."""
    line = pipeline.analyse(source)
    lengths = line.lattice.longest_path(), len(pipeline.target.words(wanted))
    for side, length in zip(("source", "wanted"), lengths, strict=True):
        if not 1 <= length <= MAX_EXPLAINED_WORDS:
            raise InputError(
                f"The {side} sentence has {length} words. Give one of 1 to {MAX_EXPLAINED_WORDS}."
            )
    return replace(line, target=None, wanted=wanted)


def _wanted_words(sentence: Segment) -> list[str]:
    return sentence.target.words if sentence.target else []


def _grammar_words(translation: Translation) -> list[str]:
    root = translation.derivation
    return root._as_stored().words("target") if root else translation.target_words


def _parsed(translation: Translation) -> list[str]:
    return translation.derivation.words("source") if translation.derivation else []


def _stored_reason(pipeline: Pipeline, parts: Sequence[Segment]) -> str | None:
    for part in parts:
        if (found := pipeline.stored(replace(part, wanted=None))) and not pipeline.stored(part):
            [match] = found.matches
            what = f"pair at {match.corpus}:{match.line}" if match.corpus else "correction"
            return f"The stored {what} gives {found.text!r}, so there is no search."
    return None


def _broken_constraint(sentence: Segment) -> str | None:
    source, wanted = sentence.sentence or Sentence("", ()), sentence.wanted or ""
    for constraint in source.constraints:
        own = source.text[constraint.start : constraint.end]
        forms = [form.target.text for form in constraint.forms]
        if constraint.is_term and not has_form(wanted, forms):
            return f"The glossary gives {' or '.join(map(repr, forms))} for {own!r}."
        if not constraint.is_term and forms[0] not in wanted:
            return f"{own!r} must be " + ("copied." if own == forms[0] else f"{forms[0]!r}.")
    return None


def _unconstrained(sentence: Segment, labels: Sequence[str] = ()) -> Segment:
    """With `labels`, the constraints' own rules stay."""
    if not (source := sentence.sentence):
        return sentence
    pinned = Grammar(table_of_rules(pinned_rules(labels, source, any)))
    grammars = [*sentence.grammars, pinned]
    return replace(sentence, source=replace(source, constraints=()), reserved=(), grammars=grammars)


def _overruling(pipeline: Pipeline, line: Segment, output: Translation) -> str | None:
    """The rescorer that chose the output against the scores, if one did."""
    for name in first_pass(pipeline.search).rescorers:
        without = replace(pipeline, search=pipeline.search.with_rescorers({name: None}))
        if without.translate(line).text != output.text:
            return name
    return None


def _wider(pop_limit: int) -> Iterator[int]:
    """Yields doubling pop limits. One that is exact or already the widest is yielded once."""
    if not 0 < pop_limit < WIDEST_TRIED_POP_LIMIT:
        yield pop_limit
    while 0 < pop_limit < WIDEST_TRIED_POP_LIMIT:
        yield (pop_limit := min(2 * pop_limit, WIDEST_TRIED_POP_LIMIT))


def _misses_nbest_list(search: Search, pair: Segment) -> bool:
    """Whether the pair would miss the n-best list before rescoring, even in an exact search."""
    if not (size := list_size(search)):
        return False
    others = NBest.of(search.decoder.search(replace(pair, target=None)), size, True).scores
    own = NBest.of(search.decoder.search(pair)).scores
    return len(others) == size and any(score < others[-1] - TIE for score in own)


def _unreachable(system: System, sentences: Sequence[Segment], output: Translation) -> Explanation:
    def reaches(limits: Sequence[Limit]) -> bool:
        return all(map(Decoder(without_limits(limits, system)).parse, sentences))

    sides, obstacles = {"source": list[str](), "target": list[str]()}, []
    for sentence in sentences:
        free, wanted = _unconstrained(sentence, system.word_labels), _wanted_words(sentence)
        words, found = find_obstacles(system, without_limits(_LIFTS[-1], system), free, wanted)
        for obstacle in found:
            start, end = (at + len(sides[obstacle.side]) for at in obstacle.span)
            obstacles.append(replace(obstacle, span=(start, end)))
        sides = {"source": sides["source"] + words, "target": sides["target"] + wanted}
    hopeless = any(o.side == "target" and o.cause in ("unknown", "no_rule") for o in obstacles)
    limits = () if hopeless or not reaches(_LIFTS[-1]) else next(filter(reaches, _LIFTS))
    blamed = sides["source"], sides["target"], output
    return Explanation("unreachable", *blamed, limits=limits, obstacles=obstacles)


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
