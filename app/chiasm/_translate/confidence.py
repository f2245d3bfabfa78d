"""Estimates the chance that a translation is usable, and warns of unknown and dropped words.

It is logistic regression on features of the whole translation, as in Blatz et al. (2004),
"Confidence Estimation for Machine Translation". The strongest feature is how little the output has
of the words that the corpus gives for the source's words. No feature depends on the search's
weights, so the default coefficients serve any system.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.features.weights import weighted
from chiasm.decoder.system import System
from chiasm.grammar.extract.usage import Usage, usage_of
from chiasm.text.placeholders import is_placeholder

Coefficients = Mapping[str, float]

# They were fitted on projects that were held out of German and Polish catalogues.
DEFAULTS: Coefficients = {
    "bias": 1.76,
    "doubt": -1.15,
    "doubt_by_length": -2.55,
    "inexact": 1.36,
    "lexical_cost": -1.56,
    "lm_by_word": 0.67,
    "lm_by_character": 1.48,
    "shortness": 0.83,
}
# What counts as nearly always, and as next to no support, when a word is judged to be dropped.
_USUALLY, _ABSENT = 0.75, 0.15
# What a dropped word leaves of the confidence. It is not fitted, since chrF hardly misses a `not`.
_AFTER_LOSS = 0.5
_GRAM = 3
# Typical values. They stand in where a system has no language model, or no link counts.
_TYPICAL_LM_BY_WORD, _TYPICAL_SUPPORTS = -2.0, (0.7, 0.6)
# In a long sentence, good and bad luck cancel out, so its doubt says more, up to this length.
_TYPICAL_DOUBT, _LONG_SENTENCE = 0.45, 30


class _Word(NamedTuple):
    """A source word. Its supports are the shares of its links that the output bears out."""

    written: str
    length: int
    support: float
    exact_support: float
    is_unknown: bool = False
    is_dropped: bool = False


class Assessor:
    def __init__(self, system: System, coefficients: Coefficients) -> None:
        self._system, self._coefficients = system, coefficients
        self._indexes = system.indexes
        self._usage = lru_cache(20_000)(partial(usage_of, indexes=self._indexes))

    def __call__(self, found: Translation) -> Translation:
        """The translation with its warnings and its confidence, which is its worst sentence's."""
        if sentences := list(map(self, found._sentences)):
            every = dict.fromkeys([*found.warnings, *(w for s in sentences for w in s.warnings)])
            worst = min(sentence.confidence or 0 for sentence in sentences)
            return replace(found, confidence=worst, warnings=[*every])
        if found.matches:  # The memory has assessed it.
            return found
        if not found.derivation:
            is_lost = math.isinf(found.score) or any(map(str.isalpha, _plain(found)))
            return replace(found, confidence=0.0 if is_lost else 1.0)
        words = list(self._words(found, found.derivation))
        features = self._features(found, words)
        log_odds = weighted(self._coefficients, features)
        chance = float(logistic(log_odds)) * _AFTER_LOSS ** sum(word.is_dropped for word in words)
        warnings = [*found.warnings, *_warnings(words)]
        return replace(found, confidence=round(chance, 3), warnings=warnings)

    def features(self, found: Translation) -> dict[str, float]:
        assert found.derivation
        return self._features(found, list(self._words(found, found.derivation)))

    def _features(self, found: Translation, words: Sequence[_Word]) -> dict[str, float]:
        """Words count by their characters, as in chrF. Tags and placeholders are never in doubt."""
        assert found.derivation
        source, values = found.derivation.words("source"), found.features
        size = max(sum(map(len, source)) + len(found.text) - len(_plain(found)), 1)
        length = max(len(source), 1)
        doubt = sum(word.length * (1 - word.support) for word in words) / size
        # Of several corpora's language models, the one that likes the text best is the judge.
        names = (lm.name for lm in self._system.lms if lm.name.startswith("LanguageModel"))
        lm = max((values.get(name, 0.0) for name in names), default=_TYPICAL_LM_BY_WORD * length)
        return {
            "bias": 1.0,
            "doubt": doubt,
            "doubt_by_length": (doubt - _TYPICAL_DOUBT) * math.sqrt(min(length, _LONG_SENTENCE)),
            "inexact": sum(word.length * (1 - word.exact_support) for word in words) / size,
            "lexical_cost": sum(v for n, v in values.items() if "LexFgivenE" in n) / length,
            "lm_by_word": lm / (len(found.target_words) + 1),
            "lm_by_character": lm / (len(found.text) + 1),
            "shortness": 1 / length,
        }

    def _words(self, found: Translation, root: Derivation) -> Iterator[_Word]:
        """Leaves out the words that a stored pair, a term or a placeholder accounts for."""
        parts, source = root.words("source"), found._source
        written = parts
        if source and len(source.parts) == len(parts):
            written = [source.text[t.start : t.end] for t in source.tokens for _ in t.parts]
        output, linked = set(found.target_words), {i for i, _ in root.links()}
        grams = {gram for word in output for gram in _grams(word)}
        fixed = (
            {at for _, span in source.constrained_parts() for at in range(*span)} if source else ()
        )
        for at, (node, _) in enumerate(root._leaves("source")):
            word, is_searched = parts[at], at not in fixed and node.rule._origin != "memory"
            if not (is_searched and any(map(str.isalpha, word))) or is_placeholder(word):
                continue
            if (usage := self._usage(word)).seen:
                support, exact = _supports(usage, output, grams)
                # A link in the derivation may be a wrong one, so a word with one usual
                # translation needs that too.
                expected = (
                    max(usage.translations.values(), default=0) if at in linked else usage.linked
                )
                is_dropped = expected >= _USUALLY * (usage.seen + 2) and support < _ABSENT
                yield _Word(written[at], len(word), support, exact, is_dropped=is_dropped)
            elif node.rule._origin == "copy" or self._indexes:
                yield _Word(written[at], len(word), 0, 0, is_unknown=True)
            else:
                yield _Word(written[at], len(word), *_TYPICAL_SUPPORTS)


def logistic(log_odds: ArrayLike) -> NDArray[np.float64]:
    """The tanh form has no exponential that could overflow."""
    return np.asarray((1 + np.tanh(np.divide(log_odds, 2))) / 2)


def _supports(usage: Usage, output: set[str], grams: set[str]) -> tuple[float, float]:
    """The first gives partial credit for shared letters, so that another inflection counts."""
    counts, total = usage.translations, max(usage.seen, usage.translations.total()) + 1
    shares = {word: len(_grams(word) & grams) / len(_grams(word)) for word in counts}
    exact = sum(counts[word] for word in output) / (usage.seen + 1)
    return sum(count * shares[word] for word, count in counts.items()) / total, min(exact, 1)


def _grams(word: str) -> set[str]:
    return {word[at : at + _GRAM].lower() for at in range(max(len(word) - _GRAM + 1, 1))}


def _warnings(words: Sequence[_Word]) -> Iterator[str]:
    unknown = dict.fromkeys(word.written for word in words if word.is_unknown)
    dropped = dict.fromkeys(word.written for word in words if word.is_dropped)
    yield from (f"The word {word!r} is unknown to the model." for word in unknown)
    yield from (f"The word {word!r} seems to be left untranslated." for word in dropped)


def _plain(found: Translation) -> str:
    return found._markup.text if found._markup else found.text
