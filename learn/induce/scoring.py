"""Gives the induced rules the features of extracted ones, for a tuned system."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import log10

import numpy as np

from chiasm._native import RuleTable
from chiasm.grammar.rule import Nonterminal, Rule
from chiasm.grammar.table import table_of_rules
from chiasm.learn.induce.phrases import Phrase, Usage, Words
from chiasm.learn.induce.rules import phrase_rule, with_words
from chiasm.text.encoded import Text

# Initial weights for the features that extracted rules lack.
INDUCED_WEIGHTS = {
    "Induced": 0.0,
    "FgivenE": -0.3,
    "Deleted": -1.0,
    "Straight": 0.0,
    "Inverted": -1.0,
}

# With one label, a rule of three nonterminals is two of these.
_GAPS = Nonterminal("X", 0), Nonterminal("X", 1)
_ORDERS = Rule("X", _GAPS, _GAPS, {"Straight": 1}), Rule("X", _GAPS, _GAPS[::-1], {"Inverted": 1})
_NULL = -1


def scored_table(usage: Usage, source: Text, target: Text) -> RuleTable:
    """Builds the table. Insertion rules are left out: they apply anywhere, and slow the search."""
    kept = with_words(usage, {n: np.array([count]) for n, count in usage.counts().items()})
    counts = {phrase: float(count[0]) for phrase, count in kept.items()}
    rules = (
        replace(phrase_rule(phrase, source, target, "X"), features=features)
        for phrase, features in _features(counts, source)
        if phrase.source
    )
    return table_of_rules([*_ORDERS, *rules])


def _features(counts: dict[Phrase, float], text: Text) -> Iterator[tuple[Phrase, dict[str, float]]]:
    sources = _sums((phrase.source, count) for phrase, count in counts.items())
    targets = _sums((phrase.target, count) for phrase, count in counts.items())
    occurrences = _occurrences(text, sources)
    forward = _lexical_costs(counts)
    reverse = _lexical_costs({_mirrored(phrase): count for phrase, count in counts.items()})
    for (phrase, count), there, back in zip(counts.items(), forward, reverse, strict=True):
        seen = max(occurrences[phrase.source], count)
        features = {
            "EgivenF": log10(sources[phrase.source] / count),
            "FgivenE": log10(targets[phrase.target] / count),
            "EgivenFCoherent": log10(seen / count),
            "SampleCountF": log10(1 + seen),
            "CountEF": log10(1 + count),
            "LexEgivenF": there,
            "LexFgivenE": back,
            "IsSingletonF": float(seen < 1.5),
            "IsSingletonFE": float(count < 1.5),
            "IsRareFE": float(count < 2.5),
            "UnlinkedF": len(phrase.source) - len({i for i, _ in phrase.links}),
            "UnlinkedE": len(phrase.target) - len({j for _, j in phrase.links}),
            "Rules": 1.0,
            "Deleted": float(not phrase.target),
            "Induced": 1.0,
        }
        yield phrase, features


def _sums(counted: Iterable[tuple[Words, float]]) -> dict[Words, float]:
    sums: dict[Words, float] = defaultdict(float)
    for words, count in counted:
        sums[words] += count
    return sums


def _occurrences(text: Text, wanted: Mapping[Words, float]) -> dict[Words, float]:
    words = text.words.tolist()
    sizes = range(1, max(map(len, wanted), default=0) + 1)
    runs = (run for size in sizes for run in zip(*(words[n:] for n in range(size)), strict=False))
    return _sums((run, 1) for run in runs if run in wanted)


def _mirrored(phrase: Phrase) -> Phrase:
    return Phrase(phrase.target, phrase.source, tuple((j, i) for i, j in phrase.links))


def _lexical_costs(counts: dict[Phrase, float]) -> list[float]:
    """−log10 of the lexical weight of each target side (Koehn, Och and Marcu 2003)."""

    def partners(phrase: Phrase) -> Iterator[tuple[int, list[int]]]:
        for place, word in enumerate(phrase.target):
            yield word, [phrase.source[i] for i, j in phrase.links if j == place] or [_NULL]

    joint = _sums(((f, e), c) for p, c in counts.items() for e, given in partners(p) for f in given)
    totals = _sums(((f,), count) for (f, _), count in joint.items())
    return [
        -sum(
            log10(sum(joint[f, e] / totals[f,] for f in given) / len(given))
            for e, given in partners(phrase)
        )
        for phrase in counts
    ]
