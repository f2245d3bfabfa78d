"""The evaluation report: one HTML file that needs nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import regex

from chiasm.decoder.derivation import Derivation
from chiasm.eval.breakdown import WordRate, copied_words, length_groups, unknown_words
from chiasm.eval.checks import UNSPACED_ALPHABETS
from chiasm.eval.metrics import TITLES
from chiasm.eval.references import (
    References,
    by_sentence,
    first_references,
    warn_of_drifting_references,
)
from chiasm.eval.significance import (
    LEAST_SENTENCES,
    LEVEL,
    SAMPLES,
    Bootstrap,
    conclusion,
    interval,
    verdicts,
)
from chiasm.view.drawing import Drawing
from chiasm.view.nodes import shown
from chiasm.view.pages import page
from chiasm.view.trees import tree_drawing

_EXTREMES = 15
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}" + UNSPACED_ALPHABETS
_PIECES = regex.compile(rf"(?V1)[\w--[{_UNSPACED}]]+|(?=\S)\X")


@dataclass(frozen=True)
class ScoredTexts:
    """The scored texts. A model gives `derivations` and `unknown`. `names` are roles and files."""

    hypotheses: Sequence[str]
    references: References
    baseline: Sequence[str] | None = None
    sources: Sequence[str] | None = None
    derivations: Sequence[Derivation | None] | None = None
    unknown: WordRate | None = None
    names: Sequence[tuple[str, str]] = ()

    @property
    def systems(self) -> list[Sequence[str]]:
        return [self.hypotheses] if self.baseline is None else [self.hypotheses, self.baseline]

    def warn_of_drift(self, are_sources: bool) -> None:
        """Warns of misaligned references. `are_sources` says that nothing is translated yet."""
        files = dict(self.names)
        reference_files = [name for role, name in self.names if role == "Reference"]
        first = ("Source", "the sources") if are_sources else ("System", "the hypotheses")
        for lines, name in (
            (self.hypotheses, files.get(*first)),
            (self.baseline, files.get("Baseline", "the baseline")),
        ):
            if lines:
                warn_of_drifting_references(lines, name, self.references, reference_files)


class _Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class _Sentence:
    """A test sentence. `outputs` and `chrf` have the system's, and then any baseline's."""

    line: int
    source: str | None
    references: Sequence[str]
    outputs: Sequence[str]
    chrf: Sequence[float]
    derivation: Derivation | None

    @property
    def gain(self) -> float:
        """The gain over the baseline, or with none the score itself."""
        return self.chrf[0] - sum(self.chrf[1:])

    def tree(self) -> Drawing | None:
        return tree_drawing(shown(self.derivation)) if self.derivation else None

    def runs(self, system: int) -> list[str]:
        """Cuts an output into runs that alternately match and differ from the other text."""
        text = self.outputs[system]
        reference = next(filter(str.strip, self.references), "")
        other = self.outputs[1 - system] if self.outputs[1:] else reference
        pieces = list(_PIECES.finditer(text))
        steps = SequenceMatcher(None, [p[0] for p in pieces], _PIECES.findall(other)).get_opcodes()
        cuts = [0]
        for step, first, end, _, _ in steps:
            if step in ("replace", "delete"):
                cuts += pieces[first].start(), pieces[end - 1].end()
        return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


def report_page(texts: ScoredTexts, bootstrap: Bootstrap) -> str:
    sentences = [_sentence(number, texts, bootstrap) for number in range(len(texts.hypotheses))]
    firsts = _tokens(first_references(texts.references), bootstrap)
    groups = length_groups([len(words) for words in firsts])
    bleu = bootstrap.measures["bleu"]
    best, worst = _extremes(sentences, is_comparison=texts.baseline is not None)
    return page(
        "report.html",
        names=texts.names,
        is_comparison=texts.baseline is not None,
        samples=SAMPLES,
        is_tiny=len(sentences) < LEAST_SENTENCES,
        test=None if texts.baseline is None else _test(bootstrap, len(sentences)),
        metrics=[_metric(name, bootstrap) for name in TITLES],
        lengths=[(group, [measure.of(group.sentences) for measure in bleu]) for group in groups],
        unknown=texts.unknown,
        unmatched=_unmatched_words(texts, bootstrap),
        has_sources=texts.sources is not None,
        best=best,
        worst=worst,
        sentences=sentences,
    )


def _tokens(lines: Sequence[str], bootstrap: Bootstrap) -> list[list[str]]:
    """Splits the lines as BLEU does."""
    return [bootstrap.words(line) for line in lines]


def _metric(name: str, bootstrap: Bootstrap) -> dict[str, object]:
    measures = bootstrap.measures[name]
    return {
        "name": name,
        "title": TITLES[name],
        "lower_is_better": name in ("ter", "wer"),
        "signature": bootstrap.scores().signatures[name],
        "scores": [_Estimate(m.score, *interval(m.samples)) for m in measures],
    }


def _test(bootstrap: Bootstrap, sentences: int) -> dict[str, object]:
    comparison = bootstrap.comparison()
    return {
        "level": LEVEL,
        "p_values": comparison.p_values,
        "verdicts": verdicts(comparison, sentences),
        "conclusion": conclusion(comparison, sentences),
    }


def _unmatched_words(texts: ScoredTexts, bootstrap: Bootstrap) -> list[WordRate]:
    """Each system's words that no reference has; or, given the sources, its copied words."""
    wanted = _tokens([line for lines in by_sentence(texts.references) for line in lines], bootstrap)
    vocabulary = {word for words in wanted for word in words}
    outputs = [_tokens(lines, bootstrap) for lines in texts.systems]
    if texts.sources is None:
        return [unknown_words(output, vocabulary.__contains__) for output in outputs]
    sources = [line.lower() if bootstrap.lowercase else line for line in texts.sources]
    return [copied_words(output, sources, vocabulary) for output in outputs]


def _sentence(number: int, texts: ScoredTexts, bootstrap: Bootstrap) -> _Sentence:
    return _Sentence(
        number + 1,
        texts.sources[number] if texts.sources else None,
        [lines[number] or "" for lines in texts.references],
        [lines[number] for lines in texts.systems],
        [measure.of([number]) for measure in bootstrap.measures["chrf"]],
        texts.derivations[number] if texts.derivations else None,
    )


def _extremes(
    sentences: Sequence[_Sentence], is_comparison: bool
) -> tuple[list[_Sentence], list[_Sentence]]:
    """The best and the worst sentences, with no overlap. Those with no reference are left out."""
    judged = [s for s in sentences if any(reference.strip() for reference in s.references)]
    ranked = sorted(judged, key=lambda sentence: -sentence.gain)
    if is_comparison:
        best, worst = [s for s in ranked if s.gain > 0], [s for s in ranked if s.gain < 0]
    else:
        best, worst = ranked[: len(ranked) // 2], ranked[len(ranked) // 2 :]
    return best[:_EXTREMES], sorted(worst, key=lambda sentence: sentence.gain)[:_EXTREMES]
