"""Metrics as statistics that add up over sentences. BLEU and chrF equal sacreBLEU's.

A metric's `statistics` takes translations of one sentence with its references, and gives a row for
each. Its `score` takes sums of rows along the last axis, and gives percentages.
"""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chiasm._native import ngram_matches

Rows = NDArray[np.int32]
Percentages = NDArray[np.float64]
MetricName = Literal["bleu", "chrf", "chrf++", "exact"]

_BLEU_ORDER, _CHRF_ORDER, _BETA = 4, 6, 2


class Metric(Protocol):
    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Rows: ...

    def score(self, totals: ArrayLike) -> Percentages: ...


@dataclass(frozen=True)
class Bleu:
    """Papineni et al. (2002). A row has two lengths, then the matches and n-grams of each order."""

    tokenize: Callable[[str], str]

    def __str__(self) -> str:
        return "BLEU"

    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Rows:
        ours, theirs = ([*map(self.tokenize, texts)] for texts in (translations, references))
        lengths, matches, ngrams = _matches(ours, theirs, _BLEU_ORDER, of_characters=False)
        wanted = np.sort([len(reference.split()) for reference in theirs]).astype(np.int32)
        closest = wanted[np.abs(lengths[:, None] - wanted).argmin(axis=1)]
        return np.column_stack([lengths, closest, matches, ngrams])

    def score(self, totals: ArrayLike) -> Percentages:
        length, wanted, matches, ngrams = np.split(np.asarray(totals, float), [1, 2, 6], axis=-1)
        # Each order with no match gets half as much as the one before (Chen and Cherry 2014).
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches <= 0, axis=-1))
        log_precision = np.log(smoothed / np.maximum(ngrams, 1e-9)).mean(axis=-1, keepdims=True)
        brevity = np.minimum(1 - wanted / np.maximum(length, 1e-9), 0)
        is_defined = (matches[..., :1] > 0) & (ngrams[..., -1:] > 0)
        return np.where(is_defined, 100 * np.exp(brevity + log_precision), 0)[..., 0]


@dataclass(frozen=True)
class Chrf:
    """Popović (2015), and with word n-grams chrF++ (Popović 2017).

    A row has the translation's n-grams of each order, the best reference's, and the matches.
    """

    word_order: int = 0

    def __str__(self) -> str:
        return "chrF" + "+" * self.word_order

    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Rows:
        texts = [" ".join(text.split()) for text in (*translations, *references)]
        words = list(map(_chrf_words, texts)) if self.word_order else []
        count, options = len(translations), []
        for at in range(count, len(texts)):
            found = _against(texts[:count], texts[at], _CHRF_ORDER, of_characters=True)
            if self.word_order:
                found = np.dstack(
                    [found, _against(words[:count], words[at], self.word_order, False)]
                )
            options.append(found.reshape(count, -1))
        best = self.score(options).argmax(axis=0) if options[1:] else 0
        return np.asarray(np.array(options)[best, np.arange(count)])

    def score(self, totals: ArrayLike) -> Percentages:
        ours, theirs, matches = np.split(np.asarray(totals, float), 3, axis=-1)
        is_used = (ours > 0) & (theirs > 0)
        precision, recall = (
            (matches / np.where(is_used, ngrams, np.inf)).sum(-1) / np.maximum(is_used.sum(-1), 1)
            for ngrams in (ours, theirs)
        )
        harmonic = precision * recall / np.maximum(_BETA**2 * precision + recall, 1e-300)
        return np.asarray(100 * (1 + _BETA**2) * harmonic)


class Ratio:
    """A metric whose row has a part and a whole."""

    def score(self, totals: ArrayLike) -> Percentages:
        part, whole = np.moveaxis(np.asarray(totals, float), -1, 0)
        return np.asarray(100 * part / np.maximum(whole, 1e-9))


@dataclass(frozen=True)
class Exact(Ratio):
    """The share of lines that equal a reference, apart from the amount of white space."""

    def __str__(self) -> str:
        return "exact"

    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Rows:
        wanted = [reference.split() for reference in references]
        return np.array([(text.split() in wanted, 1) for text in translations], np.int32)


@dataclass(frozen=True)
class WordErrorRate(Ratio):
    """Word edits for each 100 words of the reference that needs the fewest."""

    tokenize: Callable[[str], str] = str

    def statistics(self, translations: Sequence[str], references: Sequence[str]) -> Rows:
        given, wanted = ([self.tokenize(t).split() for t in s] for s in (translations, references))
        rows = [min((_edits(own, words), len(words)) for words in wanted) for own in given]
        return np.array(rows, np.int32)


def sentence_chrf(translation: str, references: Sequence[str]) -> float:
    return float(Chrf().score(Chrf().statistics([translation], references))[0])


def metric_named(name: MetricName, tokenizer: str = "13a") -> Metric:
    """`tokenizer` is BLEU's."""
    metrics: dict[MetricName, Metric] = {
        "bleu": Bleu(Tokens(tokenizer)),
        "chrf": Chrf(),
        "chrf++": Chrf(2),
        "exact": Exact(),
    }
    return metrics[name]


@dataclass(frozen=True)
class Tokens:
    """One of sacreBLEU's tokenisers, by its name. Its tokens are parted by single spaces."""

    name: str

    def __call__(self, text: str) -> str:
        # 13a never looks across a space, so each chunk is split only once.
        if self.name == "13a":
            return " ".join(filter(None, map(_split_by_13a, text.split())))
        tokens = text if self.name == "none" else _tokenizer(self.name)(text.rstrip())
        return " ".join(tokens.split())


@lru_cache(1 << 16)
def _split_by_13a(chunk: str) -> str:
    return chunk if chunk.isascii() and chunk.isalpha() else _tokenizer("13a")(chunk)


@lru_cache
def _tokenizer(name: str) -> Callable[[str], str]:
    from sacrebleu.metrics.bleu import BLEU

    tokenizer: Callable[[str], str] = BLEU(tokenize=name).tokenizer
    return tokenizer


def _matches(
    translations: Sequence[str], references: Sequence[str], order: int, of_characters: bool
) -> tuple[Rows, Rows, Rows]:
    """Each translation's length, and its matches and n-grams of each order."""
    rows = ngram_matches(translations, references, order, of_characters).reshape(-1, 1 + order)
    return rows[:, 0], rows[:, 1:], np.maximum(rows[:, :1] - np.arange(order, dtype=np.int32), 0)


def _against(translations: Sequence[str], reference: str, order: int, of_characters: bool) -> Rows:
    """As in sacreBLEU, n-grams of an order that the reference lacks are not counted."""
    _, matches, ngrams = _matches([*translations, reference], [reference], order, of_characters)
    ours, theirs = ngrams[:-1] * (ngrams[-1] > 0), np.broadcast_to(ngrams[-1], matches[:-1].shape)
    return np.stack([ours, theirs, matches[:-1]], axis=1)


def _chrf_words(text: str) -> str:
    return " ".join(map(_chrf_word, text.split()))


@lru_cache(1 << 16)
def _chrf_word(word: str) -> str:
    """chrF++ sets one punctuation mark apart, from the end of a word or else from its start."""
    if len(word) > 1 and word[-1] in string.punctuation:
        return f"{word[:-1]} {word[-1]}"
    return f"{word[0]} {word[1:]}" if len(word) > 1 and word[0] in string.punctuation else word


def _edits(first: Sequence[str], second: Sequence[str]) -> int:
    """Levenshtein's distance, a row at a time."""
    words, steps = np.array(second, object), np.arange(len(second) + 1)
    row = steps
    for word in first:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (words != word)))
        row = np.minimum.accumulate(row - steps) + steps
    return int(row[-1])
