"""Derivations and rules as the JSON that the inspector shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from typing import Any

from chiasm._explain import provenance, stored
from chiasm._explain.provenance import Provenance
from chiasm._explain.word_scores import word_scores
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import SIDES, Derivation
from chiasm.decoder.features.weights import weighted
from chiasm.decoder.system import System
from chiasm.grammar.rule import Nonterminal, Rule, Symbol
from chiasm.text.markup import Marked
from chiasm.text.sentence import PLACEHOLDER, Sentence
from chiasm.view.lettering import subscripted
from chiasm.view.nodes import Node, shown

Json = dict[str, Any]


@dataclass(frozen=True)
class Share:
    """A node of the picture. A flattened chain of glue has the features of all its rules."""

    node: Node
    step: Derivation
    features: dict[str, float]
    score: float


def shares(system: System, found: Translation) -> list[Share]:
    """The root gets the features that belong to no rule, so the shares add up to the score."""
    if not (root := found.derivation):
        return []
    nodes = {node.number: node for node in shown(root).root.nodes()}
    steps = list(root.walk())
    sums: dict[int, dict[str, float]] = {number: defaultdict(float) for number in nodes}
    head = 0
    for number, features in enumerate(provenance.shares(system, root)):
        # The hidden links of a chain come straight after its head.
        head = number if number in nodes else head
        for name, value in features.items():
            sums[head][name] += value
    for name in found.features.keys() - {name for total in sums.values() for name in total}:
        sums[0][name] = found.features[name]
    return [
        Share(nodes[number], steps[number], total, weighted(system.weights, total))
        for number, total in sums.items()
    ]


def node(share: Share) -> Json:
    drawn = share.node
    gaps = {child: gap for gap, child in enumerate(drawn.children())}
    sides: Json = {
        side: [
            {"text": part.name, "gap": gaps[part]}
            if isinstance(part, Node)
            else {"text": part.text}
            for part in drawn.parts[side]
        ]
        for side in SIDES
    }
    return {
        "node": drawn.number,
        "name": drawn.name,
        "colour": drawn.colour,
        "glue": drawn.is_glue,
        "children": [child.number for child in gaps],
        "score": share.score,
        **sides,
    }


def entry(found: Provenance) -> Json:
    phrase = str(found.rule._stored or found.rule).split(" ||| ")[1]
    return {**found.to_json(), **_sides(found.rule), "phrase": phrase}


def rival(node: Derivation, text: str, loss: float | None) -> Json:
    return {**_sides(node.rule), "words": node.words("target"), "translation": text, "loss": loss}


def alternatives(listed: Sequence[Translation], best: Translation) -> list[Json]:
    """`best` is the search's. The list may lack it, if a stored translation has its text."""
    return [_alternative(found, listed[0]) | {"gap": stored.gap(found, best)} for found in listed]


def _alternative(found: Translation, best: Translation) -> Json:
    """A translation, with the edits that lead to it from the best one."""
    old, new, edits = best.target_words, found.target_words, []
    for tag, i, end_i, j, end_j in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        runs = {"removed": old[i:end_i], "added": new[j:end_j]}
        runs = {"kept": new[j:end_j]} if tag == "equal" else runs
        edits += [{"kind": kind, "words": words} for kind, words in runs.items() if words]
    return {
        "translation": found.text,
        "score": found.score,
        "features": dict(sorted(found.features.items())),
        "edits": edits,
        "confidence": found.confidence,
        "warnings": list(found.warnings),
        "matches": list(map(asdict, found.matches)),
    }


def splits(side: Sentence | None) -> list[Json]:
    """The tokens that the derivation does not have as they are, each with its parts."""
    tokens = {t.word: [*t.parts] for t in side.tokens if PLACEHOLDER not in t.parts} if side else {}
    return [{"token": token, "parts": parts} for token, parts in tokens.items() if parts != [token]]


def markup(source: Marked | None, target: Marked | None) -> Json:
    """Each side's tags in order, with the text that they enclose."""

    def elements(side: Marked) -> Iterator[Json]:
        for e in sorted(side.walk(), key=lambda e: (e.start, -e.end)):
            yield {"opening": e.opening, "text": side.text[e.start : e.end], "closing": e.closing}

    sides = zip(SIDES, (source, target), strict=True)
    return {name: [*elements(side)] if side else [] for name, side in sides}


def language_models(system: System, root: Derivation) -> list[Json]:
    """Models of one name, as the layers of updates have, are added up."""
    numbers = {id(step): number for number, step in enumerate(root.walk())}

    def words(name: str) -> Iterator[Json]:
        models = (word_scores(lm, root) for lm in system.lms if lm.name == name)
        for terms in zip(*models, strict=True):
            word, step, _ = terms[0]
            yield {"word": word, "node": numbers[id(step)], "score": sum(t.score for t in terms)}

    names = dict.fromkeys(lm.name for lm in system.lms)
    return [{"feature": name, "words": [*words(name)]} for name in names]


def _sides(rule: Rule) -> Json:
    return {"source": _parts(rule.source), "target": _parts(rule.target)}


def _parts(symbols: Sequence[Symbol]) -> list[Json]:
    return [
        {"text": subscripted(s.label, str(s.index + 1)), "gap": s.index}
        if isinstance(s, Nonterminal)
        else {"text": s}
        for s in symbols or ["ε"]
    ]
