"""Analyses a line of a test set, and blames its wrong words on rules, words and training pairs.

A word is *wrong* if the reference lacks it. If the output only has it too often, each use is wrong
in part. Invariant: the rules' wrong and right words add up to the length of the output.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from chiasm._explain.explaining import explain
from chiasm._explain.remedies.adviser import Written
from chiasm._explain.remedies.pairs import pairs_behind
from chiasm._translate.pipeline import Pipeline
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.derivation import Derivation
from chiasm.eval.statistics import sentence_chrf
from chiasm.grammar.rule import is_word

# No one pair is to blame for a rule that more of them teach.
_MOST_PAIRS = 3
# The model did not choose the words of rules with these origins.
_FIXED = "memory", "constraint"


class Blame(NamedTuple):
    """A pair's `name` is its corpus and line, and it has its two sides as `text`."""

    kind: Literal["rule", "word", "pair"]
    name: str
    wrong: float
    right: float
    text: tuple[str, ...] = ()


def analysis(
    pipeline: Pipeline, source: str, references: Sequence[str], written: Written | None
) -> dict[str, Any]:
    """It explains the closest reference. A pair that is too long for that has no `kind`."""
    if not (source.strip() and (references := list(filter(str.strip, references)))):
        raise InputError("The line lacks a source or a reference.")
    output = pipeline.assessor(pipeline.translate(source))
    chrf, reference = max((sentence_chrf(output.text, [r]), r) for r in references)
    try:
        kind = explain(pipeline, source, reference).kind
    except InputError:
        kind = None
    return {
        "translation": output.text,
        "reference": reference,
        "chrf": chrf,
        "confidence": output.confidence,
        "kind": kind,
        "blame": [share._asdict() for share in blame(pipeline, output, reference, written)],
    }


def blame(
    pipeline: Pipeline, output: Translation, reference: str, written: Written | None
) -> Iterator[Blame]:
    """The pairs behind a rule share its words equally."""
    if not output.derivation:
        return
    root = output.derivation._as_stored()
    have, need = Counter(root.words("target")), Counter(pipeline.target.units(reference))
    for node in root.walk():
        if node.rule._origin in _FIXED or not (words := [*filter(is_word, node.rule.target)]):
            continue
        right = sum(min(need[str(word)] / have[str(word)], 1) for word in words)
        wrong = len(words) - right
        if _is_unknown(pipeline, node):
            yield Blame("word", str(node.rule.source[0]), wrong, right)
            continue
        yield Blame("rule", str(node.rule).partition(" ||| ")[2], wrong, right)
        for p in (pairs := pairs_behind(pipeline, node, _MOST_PAIRS)):
            shares = wrong / len(pairs), right / len(pairs)
            text = written(p.corpus, p.line) if written else None
            yield Blame("pair", f"{p.corpus}:{p.line}", *shares, text or (p.source, p.target))


def _is_unknown(pipeline: Pipeline, node: Derivation) -> bool:
    is_made = node.rule._origin in ("copy", "transliteration")
    return is_made and not pipeline.system.covers(list(map(str, node.rule.source)))
