"""The training pairs that a rule was extracted from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from chiasm._native import find_examples, find_labellings
from chiasm.corpus.links import Link
from chiasm.grammar.extract.index import Index
from chiasm.grammar.rule import Nonterminal, Rule, Symbol

_READ_WORDS, _PHRASE_WORDS, _MOST_SPANS, _TYPICAL = 100_000, 4, 1000, 3
# Its keys are weak, so that it keeps no model's files open.
_PHRASES = WeakKeyDictionary[Index, dict[str, list[str]]]()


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


def labellings_of(rule: Rule, index: Index) -> Counter[tuple[str, ...]]:
    """How often the corpus labels the rule in each way: its left side, and then its gaps."""
    names = index.rules.names.labels
    found = find_labellings(index.rules, _plain(rule.source), _plain(rule.target))
    return Counter({(*(names[own] for own in labels),): count for labels, count in found})


def typical_phrases(label: str, index: Index) -> list[str]:
    """The commonest short phrases with this label, near the start of the corpus."""
    if label not in (known := _PHRASES.setdefault(index, {})):
        known[label] = _commonest_phrases(label, index)
    return [*known[label]]


def _commonest_phrases(label: str, index: Index) -> list[str]:
    if not (labels := index.labels) or label == "X":
        return []
    text = index.text("target", _READ_WORDS)
    table = labels.table[: text.starts[-1], :_PHRASE_WORDS]
    is_kept = np.resize(index.is_kept, len(text))
    starts, sizes = np.nonzero(table == labels.names.find(label))
    is_kept = is_kept[text.starts.searchsorted(starts, "right") - 1]
    spans = np.column_stack([starts, starts + sizes + 1])[is_kept][:_MOST_SPANS].tolist()
    counts = Counter((*text.words[start:end].tolist(),) for start, end in spans)
    return [" ".join(text.vocabulary[w] for w in own) for own, _ in counts.most_common(_TYPICAL)]


def _marked(words: list[str], spans: list[tuple[int, int]]) -> MarkedSentence:
    return MarkedSentence(words, spans[0], spans[1:])


def _plain(side: Sequence[Symbol]) -> list[str | int]:
    return [symbol.index if isinstance(symbol, Nonterminal) else symbol for symbol in side]
