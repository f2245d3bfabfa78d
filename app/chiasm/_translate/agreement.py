"""Makes the counted words of a plural form agree with the numbers that the form serves.

The memory's plural entries show *paradigms*: a word's form for each set of numbers. As in Ahlberg
et al. (2014), "Semi-supervised Learning of Morphological Paradigms and Lexicons", another word
takes the paradigm of which the corpus has the most forms. Invariant: only affixes change.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from chiasm._translate.memory.lookup import Memory
from chiasm._translate.rendering import Candidate
from chiasm.decoder.segment import Segment
from chiasm.learn.inflection import shared_start
from chiasm.text.placeholders import is_placeholder
from chiasm.text.sentence import Sentence, Span

Numbers = tuple[int, ...]

# The counted noun is at most this many words after its number.
_REACH = 4
_SHORTEST_STEM, _LONGEST_AFFIX = 3, 4
# A paradigm's vote is multiplied by these: for each letter by which its stem is like the word's,
# if the same word precedes the number, if both are nouns or neither is, and if it has the word.
_LIKE_LETTER, _LIKE_CONTEXT, _LIKE_ROLE, _HAS_WORD = 6, 20, 10, 3
# And by these for each form: if the corpus has it, and if it has only words with its two ends.
_SEEN, _SPELLABLE = 2, 0.2
_VOTE_TO_STAY = 0.03
# How many translations are searched for the order of number and noun.
DEPTH = 20


class _Paradigm(NamedTuple):
    """`affixes` has the numbers of each form, and the letters before and after the stem."""

    stem: str
    affixes: tuple[tuple[Numbers, str, str], ...]
    preceding: str
    is_noun: bool

    def stems_of(self, word: str) -> Iterator[str]:
        has_prefixes = any(before for _, before, _ in self.affixes)
        for size in range(min(_LONGEST_AFFIX + 1, len(word))):
            stem = word[size:] if has_prefixes else word[: len(word) - size]
            if len(stem) >= _SHORTEST_STEM or stem == self.stem:
                yield stem


class Agreement:
    def __init__(self, memory: Memory, target_words: Iterable[str]) -> None:
        entries = defaultdict[object, dict[Numbers, list[str]]](dict)
        for layer in filter(None, [memory.trained, *memory.corrections]):
            for entry in layer.store:
                if (context := entry.context).numbers:
                    forms = entries[entry.origin, context.name, context.singular]
                    forms[context.numbers] = memory.target.words(entry.target)
        self._paradigms = dict.fromkeys(p for forms in entries.values() for p in _paradigms(forms))
        self._source, self._words = memory.source, {word.lower() for word in target_words}
        self._edges = {edge for word in self._words for edge in _edges(word)}

    def __call__(
        self, candidates: Sequence[Candidate], segment: Segment, k: int
    ) -> list[Candidate]:
        """The `k` best, of which those with the noun after its number go first: not `Track %d`."""
        if not ((source := segment.sentence) and self._paradigms):
            return [*candidates[:k]]
        counted = [*_counted(source.words, self._source.words(segment.twin or ""))]
        number = next(filter(None, segment.context.numbers), 0)
        found = [(own, [*_counted_spans(own, source, counted)]) for own in candidates]
        found.sort(key=lambda own: -len(own[1]))
        return [self._changed(own, spans, source, number) for own, spans in found[:k]]

    def _changed(
        self, found: Candidate, spans: Sequence[Span], source: Sentence, number: int
    ) -> Candidate:
        """Changes the noun's translation, and the words between it and the number."""
        words = list((best := found.hypothesis).words)
        fixed = {at + n for at, form in found.forms for n in range(len(form.target.tokens))}
        for first, head in spans:
            for at in {*range(first + 1, head + 1)} - fixed:
                if words[at].lower() in self._words or words[at] not in source.words:
                    preceding = words[first - 1].lower() if first else ""
                    words[at] = self._agreed(words[at], number, preceding, at == head)
        root = best.derivation._respelled(best.derivation.words("source"), words)
        return found._replace(hypothesis=replace(best, words=(*words,), derivation=root))

    def _agreed(self, word: str, number: int, preceding: str, is_noun: bool) -> str:
        votes = defaultdict[str, float](float, {word: _VOTE_TO_STAY})
        for paradigm in self._paradigms:
            for stem in paradigm.stems_of(word):
                forms = {own: before + stem + after for own, before, after in paradigm.affixes}
                vote = math.prod(map(self._support, {*forms.values()}))
                vote *= _LIKE_LETTER ** min(len(_shared_end([stem, paradigm.stem])), 3)
                vote *= _LIKE_CONTEXT ** (paradigm.preceding == preceding)
                vote *= _LIKE_ROLE ** (paradigm.is_noun == is_noun)
                vote *= _HAS_WORD ** (word in forms.values())
                for form in (forms[own] for own in forms if number in own):
                    votes[form] += vote
        return max(votes, key=votes.__getitem__)

    def _support(self, form: str) -> float:
        form = form.lower()
        return _SEEN if form in self._words else _SPELLABLE * self._edges.issuperset(_edges(form))


def _counted(words: Sequence[str], twin: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of each number and of its noun: the first word after it that the twin changes."""
    blocks = SequenceMatcher(None, words, twin, autojunk=False).get_matching_blocks()
    same = {at + n for at, _, size in blocks for n in range(size)} if words != twin else set()
    for counter in (at for at, word in enumerate(words) if is_placeholder(word)):
        following = takewhile(lambda word: word[0].isalpha(), words[counter + 1 :][:_REACH])
        changed = [at for at, _ in enumerate(following, counter + 1) if at not in same]
        yield from ((counter, noun) for noun in changed[:1])


def _counted_spans(found: Candidate, source: Sentence, counted: Sequence[Span]) -> Iterator[Span]:
    """The target's places of each number, and of its noun if that follows it closely."""
    links, words = source.token_links(found.links()), found.hypothesis.words
    places = {form.start: at for at, form in found.forms}
    for counter, noun in counted:
        first = places.get(source.tokens[counter].start, len(words))
        if heads := [j for i, j in links if i == noun and 0 < j - first <= _REACH]:
            yield first, max(heads, key=lambda j: len(words[j]))


def _paradigms(forms: Mapping[Numbers, Sequence[str]]) -> Iterator[_Paradigm]:
    """The words after a placeholder, in an entry whose forms correspond word for word."""
    columns = [*zip(*forms.values(), strict=True)] if len({*map(len, forms.values())}) == 1 else []
    for counter in (at for at, own in enumerate(columns) if any(map(is_placeholder, own))):
        preceding = columns[counter - 1][0].lower() if counter else ""
        run = [*takewhile(lambda own: own[0][0].isalpha(), columns[counter + 1 :][:_REACH])]
        last = max((at for at, column in enumerate(run) if len({*column}) > 1), default=-1)
        for at, column in enumerate(run[: last + 1]):
            stem = max(shared_start(column), _shared_end(column), key=len)
            if stem and max(map(len, column)) <= len(stem) + _LONGEST_AFFIX:
                split = str.partition if stem == shared_start(column) else str.rpartition
                affixes = ((n, *split(w, stem)[::2]) for n, w in zip(forms, column, strict=True))
                yield _Paradigm(stem, (*affixes,), preceding, at == last)


def _shared_end(words: Sequence[str]) -> str:
    return shared_start([word[::-1] for word in words])[::-1]


def _edges(word: str) -> tuple[str, str]:
    return "^" + word[:_LONGEST_AFFIX], word[-_LONGEST_AFFIX:]
