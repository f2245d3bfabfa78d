"""A synchronous rule as a Python object."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Self

from chiasm._native import SENTENCE_END, SENTENCE_START
from chiasm.corpus.links import Link, format_links

# What grammar/plain_rule.hpp hands over.
PlainRule = tuple[
    str,
    Sequence[str],
    Sequence[str | int],
    Sequence[str | int],
    Sequence[tuple[str, float]],
    Sequence[Link],
]

# As in grammar/io/syntax.hpp.
_COMMA_TAG = r"(?<=[-+/\\:._$\[]),(?=[-+/\\:._$]|(,[-+]?[0-9]+)?\])"
_NONTERMINAL = rf"\[([^,\[\]]|{_COMMA_TAG})+(,[-+]?[0-9]+)?\]"
_LOOKS_LIKE_SYNTAX = re.compile(rf"\\*(\|\|\||</?s>|{_NONTERMINAL})")


@dataclass(frozen=True)
class Nonterminal:
    """`index` counts a rule's source nonterminals from 0, and pairs them with the target's."""

    label: str
    index: int

    def __str__(self) -> str:
        return f"[{self.label},{self.index + 1}]"


class Marker(str):
    """`<s>` or `</s>` in the glue of Joshua and Moses. A word with that spelling is a plain str."""


Symbol = str | Nonterminal

_MARKERS = {-SENTENCE_START: Marker("<s>"), -SENTENCE_END: Marker("</s>")}


def is_word(symbol: Symbol) -> bool:
    return not isinstance(symbol, Nonterminal | Marker)


@dataclass(frozen=True)
class Rule:
    """`links` join words by their positions in the two sides, which count nonterminals too."""

    lhs: str
    source: tuple[Symbol, ...]
    target: tuple[Symbol, ...]
    features: Mapping[str, float] = field(default_factory=dict, hash=False)
    links: tuple[Link, ...] = ()
    # What made it: a grammar's origin or a rule maker's name, "join" or "memory".
    _origin: str = field(default="grammar", repr=False, compare=False)
    # If it has been given the user's words or its labels, this is the rule as the grammar has it.
    _stored: "Rule | None" = field(default=None, repr=False, compare=False)

    @classmethod
    def _of(cls, plain: PlainRule, origin: str = "grammar") -> Self:
        lhs, labels, source, target, values, links = plain

        def symbol(item: str | int) -> Symbol:
            if isinstance(item, str):
                return item
            return Nonterminal(labels[item], item) if item >= 0 else _MARKERS[item]

        features: dict[str, float] = {}
        for name, value in values:
            features[name] = features.get(name, 0.0) + value
        sides = tuple(map(symbol, source)), tuple(map(symbol, target))
        return cls(lhs, *sides, features, tuple(links), origin)

    def _plain(self) -> PlainRule:
        labels = child_labels(self)
        sides = [*map(_item, self.source)], [*map(_item, self.target)]
        return self.lhs, labels, *sides, [*self.features.items()], self.links

    @property
    def rank(self) -> int:
        return sum(isinstance(symbol, Nonterminal) for symbol in self.source)

    def word_links(self) -> list[Link]:
        """The rule's own links, or if it has none, those of all its words with each other."""
        links = self.links or product(range(len(self.source)), range(len(self.target)))
        return [(i, j) for i, j in links if is_word(self.source[i]) and is_word(self.target[j])]

    def __str__(self) -> str:
        """The rule in cdec's syntax, without its features."""
        return f"[{self.lhs}] ||| {_spell(self.source)} ||| {_spell(self.target)}"


def rule_line(rule: Rule) -> str:
    """The rule in cdec's syntax, with its features and links."""
    features = " ".join(f"{name}={value + 0:.8g}" for name, value in rule.features.items())
    return f"{rule} ||| {features}" + (f" ||| {format_links(rule.links)}" if rule.links else "")


def child_labels(rule: Rule) -> list[str]:
    """The labels of its nonterminals, in source order."""
    return [symbol.label for symbol in rule.source if isinstance(symbol, Nonterminal)]


def labelled(rule: Rule, labels: Sequence[str]) -> Rule:
    """The rule with the first label on its left, and the others on its nonterminals."""

    def relabelled(symbol: Symbol) -> Symbol:
        if isinstance(symbol, Nonterminal):
            return replace(symbol, label=labels[1 + symbol.index])
        return symbol

    source, target = (tuple(map(relabelled, side)) for side in (rule.source, rule.target))
    return replace(rule, lhs=labels[0], source=source, target=target, _stored=rule._stored or rule)


def _item(symbol: Symbol) -> str | int:
    if isinstance(symbol, Marker):
        return next(number for number, marker in _MARKERS.items() if marker == symbol)
    return symbol if isinstance(symbol, str) else symbol.index


def _spell(side: Sequence[Symbol]) -> str:
    return " ".join(_escaped(str(symbol)) if is_word(symbol) else str(symbol) for symbol in side)


def _escaped(word: str) -> str:
    return f"\\{word}" if _LOOKS_LIKE_SYNTAX.fullmatch(word) else word
