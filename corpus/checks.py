"""Warnings about parallel text that would train without an error, and give a bad model."""

from collections.abc import Callable, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from chiasm._native import FIRST_WORD, Vocabulary
from chiasm.base.errors import log
from chiasm.text.encoded import Text, ids_in, spellings
from chiasm.text.languages import language_code

TextPair = tuple[Text, Text]
# A side's words, and how often each occurs.
Frequencies = tuple[Vocabulary, NDArray[np.int64]]

# For each language, its commonest function words, or else its script.
_FUNCTION_WORDS = {
    "ar": r"\p{Arabic}+",
    "cs": "a|se|na|je|že|v|to|s|z|do",
    "de": "der|die|das|und|ist|ein|eine|einem|nicht|mit|ich|zu|auf",
    "el": r"\p{Greek}+",
    "en": "the|of|and|to|is|a|you|that|with|it",
    "es": "de|la|el|que|y|los|una|un|es|por|no",
    "fi": "ja|on|ei|että|se|oli|hän",
    "fr": "de|la|le|les|et|un|une|des|est|que|je|pas",
    "he": r"\p{Hebrew}+",
    "hi": r"\p{Devanagari}+",
    "it": "di|che|il|la|e|è|un|una|per|non",
    "ja": r"[\p{Hiragana}\p{Katakana}]+",
    "ko": r"\p{Hangul}+",
    "nl": "de|het|een|van|en|is|dat|niet|ik",
    "pl": "i|w|nie|na|się|z|że|jest|do",
    "pt": "de|que|o|a|e|do|da|não|um|uma",
    "ru": r"\p{Cyrillic}+",
    "sv": "och|att|det|är|en|som|på|inte|jag",
    "tr": "bir|ve|bu|için|ile|çok",
    "uk": r"\p{Cyrillic}+",
    "zh": r"\p{Han}+",
}
_COMMONEST, _LEAST_TYPICAL_SHARE, _LEAST_TIMES = 200, 0.03, 5
# A word counts for at most this many nats, so that no one name decides its sentence's language.
_MAX_LOG_ODDS = 3
_SWAPPED_RUN = 10
# Short sentences recur by chance, so an overlap up to this share gets no warning.
_MAX_DEV_OVERLAP = 0.2
_SAMPLE_PAIRS, _LEAST_LIST = 1000, 50
_MOST_IRREGULAR = 0.02
# A token this long is a clause. The limit is lower where Unicode breaks lines with no spaces.
_CLAUSE = regex.compile(r".{30}|[\p{Line_Break=SA}\p{Line_Break=ID}\p{Line_Break=CJ}]{10}")


def warn_of_copies(texts: TextPair, names: tuple[str, str]) -> None:
    """Warns if most targets equal their sources, apart from case and spacing."""
    sources, targets = (["".join(s).casefold() for s in _sample(text)] for text in texts)
    copies = [source == target for source, target in zip(sources, targets, strict=True) if source]
    if sum(copies) > len(copies) / 2:
        log.warning(
            f"The source equals the target in {sum(copies) / len(copies):.0%} of the pairs of "
            f"{names[0]} and {names[1]}, so the model will learn to copy. Check that the same "
            "text was not given twice."
        )


def warn_of_unspaced(text: Text, name: str, unit: str) -> None:
    """Warns if much of the text is in tokens as long as clauses, which `unit` would cut up."""
    tokens = [token for sentence in _sample(text) for token in sentence]
    if sum(len(token) for token in tokens if _CLAUSE.search(token)) > sum(map(len, tokens)) / 2:
        log.warning(
            f"There seem to be no spaces between the words of {name}, so whole clauses are taken "
            f"for words. Give --unit {unit} (--unit char for both sides), or segment it first."
        )


def warn_of_irregular_spacing(
    lines: Sequence[str], is_usual: Callable[[str], bool], name: str
) -> None:
    """Warns if the learned spacing does not give back enough of these lines from their tokens."""
    lines = lines[:: len(lines) // _SAMPLE_PAIRS + 1]
    if len(others := [line for line in lines if not is_usual(line)]) > _MOST_IRREGULAR * len(lines):
        log.warning(
            f"The spacing of {name} is irregular: only {1 - len(others) / len(lines):.1%} of its "
            f"lines come back from their tokens, and not {min(others, key=len).strip()!r}. "
            "Translations will have the commonest spacing."
        )


def suggest_characters(texts: TextPair, names: tuple[str, str]) -> None:
    """Warns if the source is a list of distinct words, from which only a character model learns."""
    source, target = texts
    lone = source.words[source.starts[:-1][source.lengths == 1]]
    if len(source) >= _LEAST_LIST and len(np.unique(lone)) > 0.8 * len(source):
        unit = "source-char" if np.median(target.lengths) > 1 else "char"
        log.warning(
            f"{names[0]} looks like a list of spellings, so a word that it lacks would be copied. "
            f"To learn sounds or a transliteration letter by letter, give --unit {unit}."
        )


def _sample(text: Text) -> list[list[str]]:
    return [text.sentence(n) for n in range(0, len(text), len(text) // _SAMPLE_PAIRS + 1)]


def warn_of_languages(texts: TextPair, names: tuple[str, str], languages: list[str | None]) -> None:
    """Warns if a side's language is commoner on the other side, and neither side looks right."""
    verdicts = []
    for own, other, language in zip(texts, texts[::-1], languages, strict=True):
        if pattern := language and _FUNCTION_WORDS.get(language_code(language)):
            here, there = (_share_of(pattern, text) for text in (own, other))
            verdicts.append((there > max(_LEAST_TYPICAL_SHARE, 2 * here), here > there))
    if any(swapped for swapped, _ in verdicts) and not any(right for _, right in verdicts):
        log.warning(
            f"The sides look swapped: {names[0]} should be {languages[0] or 'the source'} and "
            f"{names[1]} {languages[1] or 'the target'}, but their words say the opposite. "
            "Check their order, --source-lang and --target-lang."
        )


def _share_of(pattern: str, text: Text) -> float:
    counts = _counts(text)
    commonest = np.argsort(-counts)[:_COMMONEST].tolist()
    typical = [
        word for word in commonest if regex.fullmatch(pattern, text.vocabulary[word].lower())
    ]
    found = int(counts[typical].sum())
    return found / int(counts.sum()) if found >= _LEAST_TIMES else 0


def _counts(text: Text) -> NDArray[np.int64]:
    counts = text.counts()
    counts[:FIRST_WORD] = 0
    return counts


def _frequencies(texts: TextPair) -> list[Frequencies]:
    return [(text.vocabulary, _counts(text)) for text in texts]


def swapped_pairs(pairs: TextPair, known: list[Frequencies]) -> NDArray[np.bool_]:
    """Marks the pairs whose words are likelier on the other side of the `known` text."""

    def is_like(text: Text, side: int) -> NDArray[np.bool_]:
        words = spellings(text.vocabulary, first=0)
        found = np.array([counts[list(map(names.find, words))] for names, counts in known])
        shares = found / [[max(counts.sum(), 1)] for _, counts in known] + 1e-12
        odds = np.log(shares[side] / shares[1 - side]).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        return text.sums(odds.astype(np.float32)) > 1

    return is_like(pairs[0], 1) & is_like(pairs[1], 0)


def warn_of_swapped_stretch(texts: TextPair, name: str) -> None:
    """Warns of a run of swapped pairs, as when two joined corpora ran opposite ways."""
    if len(texts[0]) < _SWAPPED_RUN:
        return
    swapped = swapped_pairs(texts, _frequencies(texts))
    in_run = np.convolve(swapped, np.ones(_SWAPPED_RUN), "valid") >= 0.9 * _SWAPPED_RUN
    if in_run.any():
        starts = np.flatnonzero(in_run)
        log.warning(
            f"The sides of {np.sum(swapped):,} pairs look swapped, from about line {starts[0] + 1} "
            f"to line {starts[-1] + _SWAPPED_RUN} of {name}. Put each language on its own side."
        )


def warn_if_swapped(pairs: TextPair, known: list[Frequencies], name: str) -> None:
    if swapped_pairs(pairs, known).mean() > 0.5:
        log.warning(
            f"The sides look swapped: the words of {name} are those of the training text's "
            "target side. Give the source first."
        )


def warn_of_dev(dev: TextPair, training: TextPair, name: str) -> None:
    """Warns if the development set is swapped, or overlaps the training text."""
    warn_if_swapped(dev, _frequencies(training), name)
    pairs = {_pair(dev, number) for number in np.flatnonzero(dev[0].lengths).tolist()}
    suspects = np.isin(_fingerprints(training, training), _fingerprints(dev, training))
    shared = pairs.intersection(_pair(training, n) for n in np.flatnonzero(suspects).tolist())
    if len(shared) > _MAX_DEV_OVERLAP * len(pairs):
        log.warning(
            f"{len(shared):,} of the {len(pairs):,} different pairs of the development set are "
            "also in the training text, so tuning will trust long rules too much. Take them out "
            "of the training text, or leave out --dev."
        )


def _pair(texts: TextPair, number: int) -> tuple[str, str]:
    return " ".join(texts[0].sentence(number)), " ".join(texts[1].sentence(number))


def _fingerprints(texts: TextPair, known: TextPair) -> NDArray[np.int64]:
    """A hash of each pair: its two sums of word ids, as the `known` text numbers them."""
    source, target = (
        text.sums(ids_in(text.vocabulary, ids.vocabulary.find)).astype(np.int64)
        for text, ids in zip(texts, known, strict=True)
    )
    return source << 32 ^ target
