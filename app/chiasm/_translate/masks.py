"""Forces a sentence's constraints on the search.

Each constraint is masked: it becomes one word that no grammar knows, with a rule for each of its
forms. The other words' rules reach round it by their gaps, and the language model sees its real
translation.
"""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from chiasm._translate.translation import Candidate
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.features.functions import Walls
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar
from chiasm.grammar.rule import Rule
from chiasm.grammar.table import table_of_rules
from chiasm.text.sentence import Constraint, Sentence, Span, Token

# A control character, which no token of raw text holds.
_MASK = "\x02"
# The most words that a side of a rule can hold.
_RULE_WORDS = 255


class Masks:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self._constraints = {f"{_MASK}{n}": c for n, c in enumerate(sentence.constraints)}

    def applied(self, segment: Segment, labels: Iterable[str]) -> Segment:
        """The masks' rules get each of these labels."""
        tokens = list(self._sentence.tokens)
        for mask, constraint in reversed(self._constraints.items()):
            place = self._sentence.covered(constraint.start, constraint.end)
            masked = Token(mask, constraint.start, constraint.end, (mask,))
            tokens[place.start : place.stop] = [masked]
        rules = table_of_rules(
            Rule(label, (mask,), words, {"Pinned": 1})
            for mask in self._constraints
            for words in self._forms(mask)
            for label in labels
        )
        return replace(
            segment,
            source=replace(self._sentence, tokens=tokens),
            grammars=[*segment.grammars, Grammar(rules)],
            uncopied=self._constraints.keys(),
            features=[Walls()],
        )

    def removed(self, candidate: Candidate) -> Candidate:
        """Puts the real words back. The candidate may be for a piece of a long sentence."""
        root, source = candidate.hypothesis.derivation, candidate.source
        assert source
        # Both of these are in the source's order.
        nodes = [node for node in root.walk() if self.is_mask(node.rule)]
        ends = [node.span[1] for node in nodes]
        masks = [str(node.rule.source[0]) for node in nodes]
        growth = [0, *accumulate(len(self._hidden(mask)) - 1 for mask in masks)]

        def restored(node: Derivation) -> tuple[Rule, Span]:
            rule, (start, end) = node.rule, (at + growth[bisect(ends, at)] for at in node.span)
            if self.is_mask(rule):
                words = tuple(token.word for token in self._hidden(str(rule.source[0])))
                rule = replace(rule, source=words, _origin="constraint")
            return rule, (start, end)

        spans, placed = {id(node): span for node, span in root._target_spans()}, []
        for mask, node in zip(masks, nodes, strict=True):
            words = tuple(map(str, node.rule.target))
            placed.append((range(*spans[id(node)]), self._forms(mask)[words]))
        tokens = [
            token
            for own in source.tokens
            for token in (self._hidden(own.word) if own.word in self._constraints else [own])
        ]
        derivation = Derivation._of(map(restored, root.walk()))
        hypothesis = replace(candidate.hypothesis, derivation=derivation)
        return Candidate(hypothesis, replace(source, tokens=tokens), candidate.truncated, placed)

    def is_mask(self, rule: Rule) -> bool:
        return any(symbol in self._constraints for symbol in rule.source)

    def _forms(self, mask: str) -> dict[tuple[str, ...], Constraint]:
        """The target side of each of the mask's rules. Of forms that share one, the first wins."""
        forms: dict[tuple[str, ...], Constraint] = {}
        for form in self._constraints[mask].forms:
            forms.setdefault((*form.target.parts[:_RULE_WORDS],), form)
        return forms

    def _hidden(self, mask: str) -> list[Token]:
        """The tokens behind a mask. They stay whole, though they may be compounds."""
        constraint, tokens = self._constraints[mask], self._sentence.tokens
        covered = self._sentence.covered(constraint.start, constraint.end)
        return [tokens[at]._replace(parts=(tokens[at].word,)) for at in covered]
