"""One sentence's search under a typed prefix. The sentence is parsed once, for any prefixes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from operator import eq

from chiasm._native import SENTENCE_END, Hypergraph, LmState, PrefixParser
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar, System
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.grammar.table import table_of_rules
from chiasm.text.sentence import PLACEHOLDER

TYPED, TYPED_ORDER, END = "typed", "TypedOrder", ""
# These were chosen for the next words of Multi30k's development set. Costs are in nats.
# The forest's distribution is this much flatter than the language models' own.
_TEMPER = 0.7
_DELETION, _SUBSTITUTION, _SWAP, _BEAM = 4.0, 10.0, 5.0, 14.0
# An inserted word costs more the rarer it is, for each power of ten up to the last of these.
_INSERTION, _RARITY, _RAREST = 4.0, 1.2, 6
_SWAPPED_SPAN = 20
# For the next word, the language models count more, and its frequency less, since the rules' own
# counts reflect that already. A translation seldom ends while it may go on.
_FLUENCY, _FREQUENCY, _ENDING = 1.6, 0.4, 4.0


def with_any_order(system: System) -> System:
    """Adds marked rules that swap two phrases, or move one to the front, as a typist may."""
    rules, goal = [], system.goal or "S"
    for label in system.word_labels:
        for head in label, goal:
            both = Nonterminal(head, 0), Nonterminal(label, 1)
            rules.append(Rule(head, both, both[::-1], {TYPED_ORDER: 1}))
    swaps, moves = (table_of_rules(rules[start::2]) for start in (0, 1))
    more = Grammar(swaps, _SWAPPED_SPAN, origin=TYPED), Grammar(moves, anchored=True, origin=TYPED)
    weights = {**system.weights, TYPED_ORDER: -_SWAP / _scale(system)}
    return replace(system, grammars=[*system.grammars, *more], weights=weights)


def _scale(system: System) -> float:
    """What turns scores into nats. Tuning leaves their size open, so the LMs' weights give it."""
    unit = sum(abs(system.weights.get(lm.name, 0) * lm.scale) for lm in system.lms)
    return _TEMPER * math.log(10) / (unit or 1)


class PrefixSearch:
    """It remembers the words that it last read, so it must not be shared between threads."""

    def __init__(self, decoder: Decoder, segment: Segment) -> None:
        self.decoder, self.segment = decoder.for_input(segment), segment
        self.forest, self._words = self.decoder.parse(segment), list[tuple[str, bool]]()
        scale = _scale(system := self.decoder.system)
        self._lms = [
            (lm.model, _FLUENCY * scale * lm.scale * system.weights.get(lm.name, 0))
            for lm in system.lms
            if lm.units == "words"
        ]
        self._contexts = [[model.sentence_start() for model, _ in self._lms]]
        constraints = enumerate(segment.sentence.constraints if segment.sentence else ())
        masked = {n: c.target.words[0] for n, c in constraints if c.target.parts == [PLACEHOLDER]}
        self._masked = {*masked.values()}
        self._settings = scale, _DELETION, _SUBSTITUTION, _BEAM, masked

    @cached_property
    def _parser(self) -> PrefixParser:
        """The forest must have a derivation."""
        return PrefixParser(self.forest, *self._settings)

    def _read(self, words: Sequence[str], is_offered: bool = False) -> None:
        """Only the words that differ from the last prefix's are parsed.

        If the last `is_offered` by the forest and not typed, it is never taken for an edit.
        """
        marked = [(word, is_offered and at == len(words)) for at, word in enumerate(words, 1)]
        same = sum(takewhile(bool, map(eq, marked, self._words)))
        del self._words[same:], self._contexts[same + 1 :]
        self._parser.truncate(same)
        for word, is_exact in marked[same:]:
            is_exact_here = is_exact and word in self._parser.next_words()
            self._parser.push(word, None if is_exact_here else self._insertion(word))
            self._contexts.append(self._scored(word)[1])
            self._words.append((word, is_exact))

    def _insertion(self, word: str) -> float:
        rarities = (-model.fragment(model.word_id(word))[0] for model, _ in self._lms[:1])
        return _INSERTION + _RARITY * min(sum(rarities), _RAREST)

    def after(self, words: Sequence[str]) -> dict[str, float]:
        """The log of each next word's total probability, but for the language models' part."""
        self._read(words)
        return self._parser.next_words()

    def fluency(self, word: str) -> float:
        """That part, after the same words."""
        return self._scored(word)[0] - _ENDING * (word == END)

    def constrained(self, words: Sequence[str], is_whole: bool) -> Hypergraph:
        """The forest of the derivations that start with these words, or that are just these."""
        self._read(words, is_offered=True)
        return self._parser.intersected(is_whole) if words else self.forest

    def _scored(self, word: str) -> tuple[float, list[LmState]]:
        total, states = 0.0, []
        for (model, weight), context in zip(self._lms, self._contexts[-1], strict=True):
            unit = PLACEHOLDER if word in self._masked else word
            alone, state = model.fragment(model.word_id(unit) if word else SENTENCE_END)
            more, state = model.join(context, state)
            total += weight * (more + _FREQUENCY * alone)
            states.append(state)
        return total, states
