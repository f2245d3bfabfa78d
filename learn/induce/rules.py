"""Turns the learned counts into a probabilistic grammar."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from chiasm.grammar.rule import Nonterminal, Rule, child_labels
from chiasm.learn.induce.dirichlet import Floats
from chiasm.learn.induce.events import EMIT, FIRST_BODY, ROOT, Body
from chiasm.learn.induce.phrases import Phrase, Usage
from chiasm.learn.induce.space import Space
from chiasm.text.encoded import Text

# A rule with a lower mean count is left out, unless a word needs it.
LEAST_COUNT = 0.3
# The share of a phrase pair's count that each of its words gets as a rule of its own.
WORD_SHARE = 0.01


def induced_rules(space: Space, counts: Floats, usage: Usage) -> Iterator[tuple[Rule, float]]:
    """Each rule with its mean count. The label that emits most is X, then come X2, X3…

    A rule of three nonterminals is written as two rules of two, joined by a label such as X+X, or
    X^X if inverted. The distribution is the same, and a pair parses in O(n⁶) instead of O(n⁸).
    """
    table = counts.reshape(-1, space.categories)
    ranked = np.argsort(-table[EMIT], kind="stable").tolist()
    names = [
        f"X{ranked.index(label) + 1}" if label != ranked[0] else "X" for label in sorted(ranked)
    ]
    for inverted, left, right in space.bodies:
        names.append(names[left] + ("^" if inverted else "+") + names[right])
    phrases = with_words(usage, {n: table[space.first_phrase + n] for n in usage.phrases})

    def join(label: int, body: Body) -> Rule:
        source = Nonterminal(names[body.left], 0), Nonterminal(names[body.right], 1)
        return Rule(names[label], source, source[::-1] if body.inverted else source)

    for label in ranked:
        child = (Nonterminal(names[label], 0),)
        yield Rule("S", child, child), table[ROOT, label]
    inner: set[int] = set()
    for label in ranked:
        for body, count in zip(space.bodies, table[FIRST_BODY:, label], strict=False):
            if count >= LEAST_COUNT:
                inner.add(max(body.left, body.right))
                yield join(label, body), count
        # The phrase pairs that are kept share all the label's emissions.
        total = sum(by_label[label] for by_label in phrases.values())
        for phrase, by_label in phrases.items():
            if by_label[label] > 0:
                rule = phrase_rule(phrase, space.source, space.target, names[label])
                yield rule, by_label[label] / total * table[EMIT, label]
    for symbol in sorted(inner.difference(ranked)):
        yield join(symbol, space.bodies[symbol - space.categories]), 1


def with_words(usage: Usage, counts: dict[int, Floats]) -> dict[Phrase, Floats]:
    """The counts of the phrase pairs to keep, by label, with a rule for each of their words."""
    likeliest: dict[int, tuple[float, int]] = {}
    for number, by_label in counts.items():
        for word in usage.phrases[number].source:
            likeliest[word] = max(likeliest.get(word, (0, 0)), (by_label.max(), number))
    needed = {number for _, number in likeliest.values()}

    kept: dict[Phrase, Floats] = {}
    for number, by_label in counts.items():
        least = min(LEAST_COUNT, by_label.max()) if number in needed else LEAST_COUNT
        if by_label.max() >= least:
            by_label = np.where(by_label >= least, by_label, 0)
            phrase = usage.phrases[number]
            kept[phrase] = kept.get(phrase, 0) + by_label
            for part in _parts(phrase):
                kept[part] = kept.get(part, 0) + WORD_SHARE * by_label
    return kept


def _parts(phrase: Phrase) -> list[Phrase]:
    """Splits a phrase pair into its linked word pairs and its unlinked words."""
    source, target, links = phrase.source, phrase.target, phrase.links
    parts = [Phrase((source[i],), (target[j],), ((0, 0),)) for i, j in links]
    parts += [Phrase((f,), (), ()) for n, f in enumerate(source) if all(n != i for i, _ in links)]
    parts += [Phrase((), (e,), ()) for n, e in enumerate(target) if all(n != j for _, j in links)]
    return [part for part in parts if part != phrase]


def phrase_rule(phrase: Phrase, source: Text, target: Text, label: str) -> Rule:
    f = tuple(source.vocabulary[word] for word in phrase.source)
    e = tuple(target.vocabulary[word] for word in phrase.target)
    return Rule(label, f, e, links=phrase.links)


def normalized(counted: Iterable[tuple[Rule, float]]) -> list[Rule]:
    """The rules that a derivation can use, with `LogProb`, each label's likeliest first."""
    usable = [(rule, count) for rule, count in counted if count > 0]
    # A label may have lost all its rules, and then those that need it go too.
    while True:
        labels = {rule.lhs for rule, _ in usable}
        whole = [(rule, count) for rule, count in usable if labels.issuperset(child_labels(rule))]
        if len(whole) == len(usable):
            break
        usable = whole
    by_label = defaultdict(list)
    for rule, count in usable:
        by_label[rule.lhs].append((rule, count))
    rules = []
    for own in by_label.values():
        log_total = math.log(math.fsum(count for _, count in own))
        own.sort(key=lambda entry: -entry[1])
        rules += [replace(r, features={"LogProb": math.log(c) - log_total}) for r, c in own]
    return rules
