"""Estimates the chance that a translation is usable, and warns of unknown and dropped words.

It is logistic regression on features of the whole translation, as in Blatz et al. (2004),
"Confidence Estimation for Machine Translation". The strongest feature is how little the output has
of the words that the corpus gives for the source's words. No feature depends on the search's
weights, so the default coefficients serve any system.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chiasm._translate.marked_rules import MARKED_WORD
from chiasm._translate.translation import Translation
from chiasm.decoder.features.faithfulness import DROPPED
from chiasm.decoder.features.weights import weighted
from chiasm.decoder.system import System
from chiasm.grammar.extract.usage import Usage, letter_grams, usage_of
from chiasm.learn.neural.transformer.features import FORWARD, LENGTH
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
    "network": 4.0,
}
# What counts as nearly always, and as next to no support, when a word is judged to be dropped.
_USUALLY, _ABSENT = 0.75, 0.15
# What a dropped word leaves of the confidence. It is not fitted, since chrF hardly misses a `not`.
_AFTER_LOSS = 0.5
# A suspect's rule has paid this share of the word's price in Dropped, and a clear one's this much.
_MOSTLY, _CLEAR = 0.7, 2
# Typical values. They stand in where a system has no language model, or no link counts.
_TYPICAL_LM_BY_WORD, _TYPICAL_NETWORK, _TYPICAL_SUPPORTS = -2.0, -0.3, (0.7, 0.6)
# In a long sentence, good and bad luck cancel out, so its doubt says more, up to this length.
_TYPICAL_DOUBT, _LONG_SENTENCE = 0.45, 30


class _Support(NamedTuple):
    """For a source word, the shares of its links that the output bears out."""

    length: int
    support: float
    exact_support: float


class Assessor:
    def __init__(self, system: System, coefficients: Coefficients) -> None:
        self._system, self._coefficients = system, coefficients
        self._names = [index.rules.names.source_words for index in system.indexes]
        self._usage = lru_cache(20_000)(partial(usage_of, indexes=system.indexes))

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
        unknown, dropped = self._unknown(found), self._dropped(found)
        chance = logistic(weighted(self._coefficients, self._features(found, unknown)))
        confidence = round(float(chance) * _AFTER_LOSS ** len(dropped), 3)
        return replace(found, confidence=confidence, warnings=_warnings(found, unknown, dropped))

    def warned(self, found: Translation) -> Translation:
        """The translation with only its warnings, which seldom need its tree."""
        if found._sentences or found.matches or not found.derivation:
            more = (own for sentence in found._sentences for own in self.warned(sentence).warnings)
            return replace(found, warnings=[*dict.fromkeys([*found.warnings, *more])])
        return replace(found, warnings=_warnings(found, self._unknown(found), self._dropped(found)))

    def features(self, found: Translation) -> dict[str, float]:
        return self._features(found, self._unknown(found))

    def _features(self, found: Translation, unknown: Sequence[int]) -> dict[str, float]:
        """Words count by their characters, as in chrF. Tags and placeholders are never in doubt."""
        assert found.derivation
        source, values = found.derivation.words("source"), found.features
        words = [*self._supports(found, unknown)]
        size = max(sum(map(len, source)) + len(found.text) - len(_plain(found)), 1)
        length = max(len(source), 1)
        doubt = sum(word.length * (1 - word.support) for word in words) / size
        # Of several corpora's language models, the one that likes the text best is the judge.
        names = (lm.name for lm in self._system.lms if lm.name.startswith("LanguageModel"))
        lm = max((values.get(name, 0.0) for name in names), default=_TYPICAL_LM_BY_WORD * length)
        pieces = values.get(LENGTH, 0.0)
        return {
            "bias": 1.0,
            "doubt": doubt,
            "doubt_by_length": (doubt - _TYPICAL_DOUBT) * math.sqrt(min(length, _LONG_SENTENCE)),
            "inexact": sum(word.length * (1 - word.exact_support) for word in words) / size,
            "lexical_cost": sum(v for n, v in values.items() if "LexFgivenE" in n) / length,
            "lm_by_word": lm / (len(found.target_words) + 1),
            "lm_by_character": lm / (len(found.text) + 1),
            "shortness": 1 / length,
            "network": pieces and values.get(FORWARD, 0.0) / pieces - _TYPICAL_NETWORK,
        }

    def _supports(self, found: Translation, unknown: Sequence[int]) -> Iterator[_Support]:
        output = _Output.of(found)
        for at, word in _searched(found).items():
            if (usage := self._usage(word)).seen:
                yield _Support(len(word), *output.supports(usage))
            else:
                yield _Support(len(word), *((0, 0) if at in unknown else _TYPICAL_SUPPORTS))

    def _unknown(self, found: Translation) -> list[int]:
        """Without a corpus, only the copies are known to be unknown. A network knows more words."""
        assert found.derivation
        if self._names:
            words = _searched(found).items()
            unknown = [at for at, word in words if not any(own.find(word) for own in self._names)]
            if not (unknown and MARKED_WORD in found.features):
                return unknown
            rules = [node.rule for node, _ in found.derivation._leaves("source")]
            return [at for at in unknown if MARKED_WORD not in rules[at].features]
        if not (copying := self._system.pass_through) or copying.feature not in found.features:
            return []
        written = {*(found._target.words if found._target else found.target_words)}

        def is_copied(word: str) -> bool:
            return word + copying.suffix in written and not self._system.covers([word])

        return [*_searched(found, is_copied)]

    def _dropped(self, found: Translation) -> list[int]:
        """The words that the corpus usually translates, with no trace in the output."""
        root, prices = found.derivation, self._system.faithfulness
        if not (root and self._names) or (prices and DROPPED not in found.features):
            return []
        nodes, dropped = [node for node, _ in root._leaves("source")], []
        linked = cache(lambda: {i for i, _ in root.links()})
        for at, word in _searched(found).items():
            paid = nodes[at].rule.features.get(DROPPED, 0)
            if not prices or (paid and paid >= _MOSTLY * prices.of_loss(word)):
                # Short of clear evidence, only a word with one usual translation is missed.
                usage, is_clear = (
                    self._usage(word),
                    paid >= _CLEAR if prices else at not in linked(),
                )
                usual = usage.linked if is_clear else max(usage.translations.values(), default=0)
                if usual >= _USUALLY * (usage.seen + 2) or (
                    is_clear and prices and at not in linked()
                ):
                    support, exact = _Output.of(found).supports(usage)
                    dropped += [at] if support < _ABSENT and (is_clear or not exact) else []
        return dropped


class _Output(NamedTuple):
    words: set[str]
    grams: set[str]

    @classmethod
    def of(cls, found: Translation) -> Self:
        return cls(words := set(found.target_words), set().union(*map(letter_grams, words)))

    def supports(self, usage: Usage) -> tuple[float, float]:
        """The first gives partial credit for shared letters, so that another inflection counts."""
        counts, total = usage.translations, max(usage.seen, usage.translations.total()) + 1
        shares = {
            word: len(letter_grams(word) & self.grams) / len(letter_grams(word)) for word in counts
        }
        exact = sum(counts[word] for word in self.words) / (usage.seen + 1)
        return sum(count * shares[word] for word, count in counts.items()) / total, min(exact, 1)


def logistic(log_odds: ArrayLike) -> NDArray[np.float64]:
    """The tanh form has no exponential that could overflow."""
    return np.asarray((1 + np.tanh(np.divide(log_odds, 2))) / 2)


def _parts(found: Translation) -> list[str]:
    return found._source.parts if found._source else found.source_words


def _searched(found: Translation, is_wanted: Callable[[str], bool] = bool) -> dict[int, str]:
    """The source's words by their places, without those that a constraint accounts for."""
    fixed, words = found._source.fixed_parts() if found._source else (), enumerate(_parts(found))
    return {
        at: word
        for at, word in words
        if at not in fixed
        and is_wanted(word)
        and (word.isalpha() or (any(map(str.isalpha, word)) and not is_placeholder(word)))
    }


def _warnings(found: Translation, unknown: Sequence[int], dropped: Sequence[int]) -> list[str]:
    written = _parts(found)
    if (unknown or dropped) and (source := found._source):
        written = [source.text[t.start : t.end] for t in source.tokens for _ in t.parts]
    warnings = [f"The word {written[at]!r} is unknown to the model." for at in unknown]
    warnings += (f"The word {written[at]!r} seems to be left untranslated." for at in dropped)
    return [*found.warnings, *dict.fromkeys(warnings)]


def _plain(found: Translation) -> str:
    return found._markup.text if found._markup else found.text
