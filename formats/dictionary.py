"""Tells a bilingual dictionary from sentence pairs, and finds the senses of its words."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from chiasm.formats.parallel_text import NO_CONTEXT, SENSE, Pair

_SEMICOLON = regex.compile(r"(?<!\\|&#?\w+);\s+")
_LEAST_HEADWORDS = 20
# Among corrections, a source seldom comes twice. In a dictionary, at least this share does.
_AMBIGUOUS_SHARE = 0.05


def senses_of(source: str, target: str) -> list[str]:
    """A semicolon before a space separates senses, unless the source has one too."""
    senses = [target] if ";" in source else _SEMICOLON.split(target)
    return [sense.replace("\\;", ";") for sense in senses]


def is_word_list(lengths: Sequence[int]) -> bool:
    """Whether sources with these numbers of words are mostly headwords."""
    return lengths.count(1) >= max(_LEAST_HEADWORDS, len(lengths) / 2)


def ambiguous_headwords(pairs: Iterable[Pair]) -> set[str]:
    """The sources with several translations, if the pairs are a dictionary. Otherwise none."""
    counts = Counter(f for f, e, context in {p[:3] for p in pairs} if e and context == NO_CONTEXT)
    ambiguous = {source for source, count in counts.items() if count > 1}
    is_list = is_word_list([len(source.split()) for source in counts])
    return ambiguous if is_list and len(ambiguous) >= _AMBIGUOUS_SHARE * len(counts) else set()


def with_senses(pairs: Sequence[Pair]) -> list[Pair]:
    """In a dictionary, each of a word's several translations becomes a pair marked as a sense."""
    split = [
        p._replace(target=sense)
        for p in pairs
        for sense in (senses_of(p.source, p.target) if p.context == NO_CONTEXT else [p.target])
    ]
    if not (ambiguous := ambiguous_headwords(split)):
        return list(pairs)
    # A few repeated rows may be corrections of corrections, so the last must be an exact match.
    is_sure = len(split) > len(pairs) or len(ambiguous) >= _LEAST_HEADWORDS
    last = {} if is_sure else {p.source: p.target for p in split if p.context == NO_CONTEXT}
    return [
        p._replace(context=SENSE)
        if p.source in ambiguous and p.context == NO_CONTEXT and p.target != last.get(p.source)
        else p
        for p in split
    ]
