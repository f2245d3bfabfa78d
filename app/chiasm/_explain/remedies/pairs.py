"""Finds a few training pairs without which the wanted translation wins.

The pairs behind the winner's rarest rule are hidden, and so on for each new winner. Invariant: the
result gives the wanted translation, and would not with any one rule's pairs put back.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from chiasm._explain.provenance import provenance
from chiasm._explain.remedies.goal import Goal
from chiasm._explain.remedy import Remedy, TrainingPair
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Derivation
from chiasm.grammar.extract.index import Index

# A rule that more pairs teach is no accident.
_MOST_PAIRS = 4
_MOST_DECODINGS = 10

_Pairs = tuple[TrainingPair, ...]
_Words = tuple[list[str], list[str]]


def removal(goal: Goal, output: Translation, wanted: Derivation) -> Remedy | None:
    # Each path is the pairs of some rules. The one with the fewest pairs is tried first.
    paths: list[list[_Pairs]] = [[pairs] for pairs in _suspects(goal.pipeline, output, wanted)]
    for _ in range(_MOST_DECODINGS):
        paths = sorted((p for p in paths if _size(p) <= _MOST_PAIRS), key=_size)
        if not paths:
            break
        changed = without(goal.pipeline, chain(*(path := paths.pop(0))))
        if goal.is_met(output := changed.translate(goal.source)):
            return _remedy(sorted(chain(*_needed(goal, path))))
        paths += ([*path, pairs] for pairs in _suspects(changed, output, wanted))
    return None


def without(pipeline: Pipeline, pairs: Iterable[TrainingPair]) -> Pipeline:
    """Hides these pairs, and their copies in any corpus."""
    named = [(pair.corpus, pair.line) for pair in pairs]
    sides = [_words_at(pipeline, *place) for place in named]

    @cache
    def reduced(old: Index) -> Index:
        lines = {line for words in sides for line in _copies(old, words)}
        lines |= {line for corpus, line in named if corpus == old.name}
        if not (old.name and lines):  # An update's index has no name.
            return old
        return Index(
            old.arrays, old.limits, old.sampling, old.name, {*old.hidden, *lines}, old.widths
        )

    grammars = [
        replace(g, rules=reduced(g.index).rules, index=reduced(g.index)) if g.index else g
        for g in pipeline.system.grammars
    ]
    if (memory := pipeline.memory) and (trained := memory.trained):
        indexes = {name: reduced(index) for name, index in trained.indexes.items()}
        memory = replace(memory, trained=trained._replace(indexes=indexes))
    return replace(pipeline, search=pipeline.search.with_system(grammars=grammars), memory=memory)


def pairs_behind(pipeline: Pipeline, node: Derivation, most: int) -> _Pairs:
    """All the training pairs that teach the node's rule, or none if there are more than `most`."""
    found = provenance(pipeline.system, node.rule, {}, most)
    places = {(e.corpus, e.line) for e in found.examples if e.corpus and e.line}
    pairs = (_pair_at(pipeline, *place, str(node.rule)) for place in sorted(places))
    return (*pairs,) if found.count <= most else ()


def _suspects(pipeline: Pipeline, output: Translation, wanted: Derivation) -> list[_Pairs]:
    """The pairs behind each stored sentence, and each rule that the wanted translation lacks."""
    stored = ((match.corpus, match.line) for match in output.matches)
    found: list[_Pairs] = [
        (_pair_at(pipeline, corpus, line, "an exact match"),)
        for corpus, line in stored
        if corpus and line
    ]
    shared = {str(node.rule) for node in wanted.walk()}
    nodes = output.derivation.walk() if output.derivation else ()
    found += (pairs_behind(pipeline, n, _MOST_PAIRS) for n in nodes if str(n.rule) not in shared)
    return list(
        {(*((p.corpus, p.line) for p in pairs),): pairs for pairs in found if pairs}.values()
    )


def _needed(goal: Goal, path: list[_Pairs]) -> list[_Pairs]:
    for pairs in path[:-1]:
        if goal.is_met_by(
            without(goal.pipeline, chain(*(rest := [p for p in path if p != pairs])))
        ):
            return _needed(goal, rest)
    return path


def _size(path: Sequence[_Pairs]) -> int:
    return sum(map(len, path))


def _copies(index: Index, words: _Words) -> list[int]:
    lines = index.lines_with(words[0])
    return [line for line in lines if (pair := index.pair(line)) and pair[:2] == words]


def _words_at(pipeline: Pipeline, corpus: str, line: int) -> _Words:
    indexes = (g.index for g in pipeline.system.grammars if g.index and g.index.name == corpus)
    return next(filter(None, (index.pair(line) for index in indexes)), ([], [], []))[:2]


def _pair_at(pipeline: Pipeline, corpus: str, line: int, rule: str) -> TrainingPair:
    source, target = _words_at(pipeline, corpus, line)
    texts = pipeline.source.render(source).text, pipeline.target.render(target).text
    return TrainingPair(corpus, line, *texts, rule)


def _remedy(pairs: Sequence[TrainingPair]) -> Remedy:
    which = f"these {len(pairs)} training pairs" if pairs[1:] else "this training pair"
    places = [{"corpus": pair.corpus, "line": pair.line} for pair in pairs]
    advice = f"Remove {which}, if {'they are' if pairs[1:] else 'it is'} wrong."
    return Remedy("remove", advice, {"remove": places}, pairs)
