"""Finds the fewest words that must be left out for a grammar to derive a sentence pair.

The pair is parsed with more rules, at a high price: one that drops each source word, and one that
inserts each target word between translated pieces. The best derivation then pays that price for
just those words that the real rules cannot account for. This is error-correcting parsing (Aho and
Peterson 1972, "A Minimum Distance Error-Correcting Parser for Context-Free Languages").
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from chiasm._native import FIRST_WORD, Vocabulary
from chiasm.decoder.derivation import Derivation, Side
from chiasm.decoder.forest.arrays import ForestArrays
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.grammar.table import table_of_rules
from chiasm.text.sentence import Span

Cause = Literal["unknown", "no_rule", "cut", "misplaced"]

_GOAL, _SKIP, _PRICE = "_Cover", "_Skip", 1e5
# Opens the target, so that the goal's nodes start only there.
_START = "^"


@dataclass(frozen=True)
class Obstacle:
    """Neighbouring words that the closest derivation leaves out, for one cause.

    `unknown`: the grammar has never seen them. `no_rule`: no rule for this source gives these
    target words, or turns these source words into wanted ones. `cut`: only a rule past a limit
    gives them. `misplaced`: rules give them, but not in this place along with the other words.
    """

    side: Side
    span: Span
    words: tuple[str, ...]
    cause: Cause


def find_obstacles(
    system: System, unlimited: System, source: Segment, wanted: Sequence[str]
) -> tuple[list[str], list[Obstacle]]:
    """The closest derivation's source words, and what it leaves out on either side."""
    decoder = _covering(system)
    offered = _offered(decoder, source)
    # With these gone, a rule can still reach round the place where they stood.
    kept = [j for j, word in enumerate(wanted) if _has(offered, word)]
    pair = _with_repairs(system, source, [wanted[j] for j in kept])
    pair = replace(pair, target=Lattice.of([_START, *(wanted[j] for j in kept)]))
    closest = NBest.of(decoder.parse(pair)).hypotheses()[0].derivation

    names = [grammar.rules.names for grammar in (*system.grammars, *source.grammars)]
    source_words = closest.words("source")
    source_causes: dict[int, Cause] = {
        i: "no_rule" if any(_has(n.source_words, source_words[i]) for n in names) else "unknown"
        for i in _skipped(closest, "source")
    }
    target_causes: dict[int, Cause] = {
        kept[j - 1]: "misplaced" for j in _skipped(closest, "target")
    }
    if missing := set(range(len(wanted))).difference(kept):
        beyond = _offered(_covering(unlimited), source)
        for j in missing:
            is_known = any(_has(n.target_words, wanted[j]) for n in names)
            cause: Cause = "no_rule" if is_known else "unknown"
            target_causes[j] = "cut" if _has(beyond, wanted[j]) else cause
    return source_words, [
        *_runs("source", source_words, source_causes),
        *_runs("target", wanted, target_causes),
    ]


def _covering(system: System) -> Decoder:
    weights = {**system.weights, _SKIP: -_PRICE}
    changed = replace(system, goal=_GOAL, weights=weights, markers=False, unary_anywhere=False)
    return Decoder(replace(changed, cycle_depth=max(system.cycle_depth, 1)))


def _offered(decoder: Decoder, source: Segment) -> Vocabulary:
    """The target words of every rule that applies somewhere in the source."""
    forest = decoder.parse(_with_repairs(decoder.system, source, []))
    return ForestArrays.of(forest).table.names.target_words


def _with_repairs(system: System, source: Segment, wanted: Sequence[str]) -> Segment:
    grammars = [g for g in (*system.grammars, *source.grammars) if not g.anchored]
    labels = {label for g in grammars for label in g.labels}
    labels = labels.union(system.word_labels)
    so_far = Nonterminal(_GOAL, 0)
    pieces = [(so_far, Nonterminal(label, 1)) for label in sorted(labels)]
    joining = [Rule(_GOAL, (), (_START,)), *(Rule(_GOAL, both, both) for both in pieces)]
    price, words = {_SKIP: 1}, dict.fromkeys(source.words)
    inserting = [Rule(_GOAL, (so_far,), (so_far, word), price) for word in dict.fromkeys(wanted)]
    dropping = [Rule(label, (word,), (), price) for label in sorted(labels) for word in words]
    anchored = Grammar(table_of_rules([*joining, *inserting]), anchored=True)
    repairs = anchored, Grammar(table_of_rules(dropping))
    return replace(source, target=None, grammars=[*source.grammars, *repairs])


def _skipped(root: Derivation, side: Side) -> list[int]:
    leaves = enumerate(root._leaves(side))
    return [position for position, (node, _) in leaves if _SKIP in node.rule.features]


def _has(vocabulary: Vocabulary, word: str) -> bool:
    return vocabulary.find(word) >= FIRST_WORD


def _runs(side: Side, words: Sequence[str], causes: dict[int, Cause]) -> Iterator[Obstacle]:
    for cause, group in groupby(range(len(words)), causes.get):
        run = list(group)
        if cause:
            yield Obstacle(side, (run[0], run[-1] + 1), tuple(words[i] for i in run), cause)
