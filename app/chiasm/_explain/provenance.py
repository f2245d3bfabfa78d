"""Where a rule came from, and what it adds to a score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from chiasm._explain.phrases import read_phrase, rules_for
from chiasm._explain.word_scores import word_scores
from chiasm._translate.pipeline import Pipeline
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.features.weights import weighted
from chiasm.decoder.rule_makers import INFLECTED
from chiasm.decoder.system import System
from chiasm.grammar.extract.examples import Example, examples_of, labellings_of, typical_phrases
from chiasm.grammar.extract.index import Index
from chiasm.grammar.rule import Rule, Symbol, labelled
from chiasm.learn.inflection import inflector_of
from chiasm.text.encoded import spellings

_LABELLINGS = 3


@dataclass(frozen=True)
class Provenance:
    """`score` is the weights times `features`, which lists those that are not 0.

    `count` is how many occurrences the rule was extracted from, and `examples` are the shortest.
    A rule from a grammar file, or one that glues or copies, has none. An inflected rule has the
    pairs that taught its stem and its affix. A rule that is not `usable` lies past the table limit.

    In a labelled model, `labellings` has the rule's commonest labelled forms, with their shares,
    and `typical` has typical phrases for each of their labels and the rule's own.
    """

    rule: Rule
    features: Mapping[str, float]
    score: float
    count: int
    examples: Sequence[Example]
    usable: bool = True
    labellings: Mapping[str, float] = field(default_factory=dict)
    typical: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": str(self.rule),
            "features": dict(sorted(self.features.items())),
            "score": self.score,
            "count": self.count,
            "examples": [
                {k: v for k, v in asdict(e).items() if v is not None} for e in self.examples
            ],
            "usable": self.usable,
        } | ({"labellings": self.labellings, "typical": self.typical} if self.labellings else {})


def look_up(pipeline: Pipeline, phrase: str, examples: int) -> list[Provenance]:
    """The rules for the phrase in another case come after those for its own."""
    reading = read_phrase(pipeline, phrase)
    sources = (own.symbols for own in (reading, *reading.others))
    return [found for source in sources for found in _rules(pipeline.system, source, examples)]


def _rules(system: System, source: Sequence[Symbol], examples: int) -> list[Provenance]:
    usable = set(rules_for(system, source))
    whole = replace(system, grammars=[replace(g, table_limit=None) for g in system.grammars])
    found = [
        replace(provenance(system, rule, rule.features, examples), usable=rule in usable)
        for rule in rules_for(whole, source)
    ]
    return sorted(found, key=lambda entry: (-entry.count, -entry.score, str(entry.rule)))


def trace(system: System, root: Derivation, examples: int) -> list[Provenance]:
    steps = zip(root.walk(), shares(system, root), strict=True)
    return [provenance(system, node.rule, features, examples) for node, features in steps]


def shares(system: System, root: Derivation) -> list[dict[str, float]]:
    """The features of each node, with the language models' scores of the words that it writes."""
    features = {id(node): defaultdict(float, node.rule.features) for node in root.walk()}
    for lm in system.lms:
        for _, node, score in word_scores(lm, root):
            features[id(node)][lm.name] += score
    return [features[id(node)] for node in root.walk()]


def provenance(
    system: System, rule: Rule, features: Mapping[str, float], examples: int
) -> Provenance:
    if examples < 0:
        raise InputError(f"The number of examples is {examples}. Give 0 or more.")
    stored = rule._stored or rule
    indexes = [*_origins(system, rule)]
    sources = [examples_of(stored, index, examples) for index in indexes]
    count, found = sum(n for n, _ in sources), [e for _, shortest in sources for e in shortest]
    if INFLECTED in rule.features:
        found = [*_inflection_examples(system, stored)]
    fired = {name: value for name, value in features.items() if value}
    own = Provenance(rule, fired, weighted(system.weights, fired), count, found[:examples])
    return _with_labels(own, indexes[0]) if indexes and indexes[0].labels else own


def _with_labels(found: Provenance, index: Index) -> Provenance:
    rule = found.rule
    ways = (every := labellings_of(rule._stored or rule, index)).most_common(_LABELLINGS)
    names = dict.fromkeys([rule.lhs, *(name for labels, _ in ways for name in labels)])
    typical = {name: phrases for name in names if (phrases := typical_phrases(name, index))}
    shares = {str(labelled(rule, labels)): n / every.total() for labels, n in ways}
    return replace(found, labellings=shares, typical=typical)


def _inflection_examples(system: System, rule: Rule) -> Iterator[Example]:
    """A pair with the stem, and then two that show the change of affix on another."""
    for taught in inflector.taught_by(rule) if (inflector := inflector_of(system)) else ():
        yield from [e for index in system.indexes for e in examples_of(taught, index, 1)[1]][:1]


def _origins(system: System, rule: Rule) -> Iterator[Index]:
    """Rules of different origins can have the same sides. Their features' names tell them apart."""
    marks = {count.name for grammar in system.grammars for count in grammar.counts}
    for grammar in system.grammars:
        own = (name + grammar.suffix for name in spellings(grammar.rules.names.features))
        is_marked = {count.name for count in grammar.counts} == marks.intersection(rule.features)
        if grammar.index and is_marked and not rule.features.keys().isdisjoint(own):
            yield grammar.index
