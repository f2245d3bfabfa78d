"""The training pairs that a rule was extracted from."""

from collections.abc import Sequence
from dataclasses import dataclass

from chiasm._native import find_examples
from chiasm.corpus.links import Link
from chiasm.grammar.extract.index import Index
from chiasm.grammar.rule import Nonterminal, Rule, Symbol


@dataclass(frozen=True)
class MarkedSentence:
    """A sentence, the span of a rule in it, and the spans of its nonterminals in source order."""

    words: Sequence[str]
    span: tuple[int, int]
    gaps: Sequence[tuple[int, int]]

    def __str__(self) -> str:
        words = list(self.words)
        marks = [(gap, "⟨", f"⟩{number}") for gap, number in zip(self.gaps, "₁₂", strict=False)]
        for (start, end), opening, closing in [*marks, (self.span, "⟦", "⟧")]:
            words[start] = opening + words[start]
            words[end - 1] += closing
        return " ".join(words)


@dataclass(frozen=True)
class Example:
    source: MarkedSentence
    target: MarkedSentence
    links: Sequence[Link]
    # The pair's corpus, and its line there from 1. A pair from `update` has neither.
    corpus: str | None = None
    line: int | None = None


def examples_of(rule: Rule, index: Index, most: int) -> tuple[int, list[Example]]:
    """Returns how many occurrences gave the rule, and the examples with the shortest sentences."""
    sides, times = (_plain(rule.source), _plain(rule.target)), index.alignments
    count, found = find_examples(index.rules, *sides, most * times)
    examples = (
        Example(_marked(*f), _marked(*e), links, *index.place_of(at)) for f, e, links, at in found
    )
    # Each of an index's alignments may give the same example.
    different = {(e.line or number, e.source.span): e for number, e in enumerate(examples)}
    return -(-count // times), list(different.values())[:most]


def _marked(words: list[str], spans: list[tuple[int, int]]) -> MarkedSentence:
    return MarkedSentence(words, spans[0], spans[1:])


def _plain(side: Sequence[Symbol]) -> list[str | int]:
    return [symbol.index if isinstance(symbol, Nonterminal) else symbol for symbol in side]
