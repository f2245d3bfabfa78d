"""Writes other forms of a word's translations, from the affixes that the corpus shows alternating.

Chahuneau et al. (2013), "Translating into Morphologically Rich Languages with Synthetic Phrases",
with the language models as the judges of context. Invariant: two words count as forms of one stem
only if the same source word is linked to both, so `cart` is no form of `car`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from os.path import commonprefix
from typing import NamedTuple, Self

import numpy as np
import regex

from chiasm._native import Vocabulary
from chiasm.base.arrays import ArrayFormat, Arrays
from chiasm.base.files import StrPath
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.rule_makers import INFLECTED, PINNED, Covers
from chiasm.decoder.system import System
from chiasm.grammar.extract.examples import examples_of
from chiasm.grammar.extract.index import Index
from chiasm.grammar.extract.usage import usage_of
from chiasm.grammar.rule import Rule
from chiasm.text.encoded import spellings
from chiasm.text.sentence import Sentence

INFLECTION_WEIGHTS = {
    INFLECTED: -1.4,
    "Alternation": 1.0,
    "StemShare": 2.0,
    "StemCount": -1.0,
}

_FORMAT = ArrayFormat("table of inflections", version=1)
_WORD = regex.compile(r"[\p{L}\p{M}'’]+")
_SHORTEST_STEM, _LONGEST_AFFIX = 3, 4
# These bound the time of learning.
_MOST_WORDS, _MOST_TRANSLATIONS = 2_000_000, 30
# A word this common has shown the forms that it needs.
_COMMON = 20
_LEAST_SHARE, _LEAST_CHANCE, _MOST_FORMS = 0.1, 0.02, 6


class Alternation(NamedTuple):
    """This share of the words with one affix also take the `new` one, as in row `witness`."""

    new: str
    chance: float
    witness: int


class Inflections:
    """Each of the `rows` has a word, another form of it, and a source word that gives both.

    An affix includes the stem's nearest letter. A prefix is spelled backwards, after a `<`.
    """

    def __init__(self, arrays: Arrays, alternations: dict[str, list[Alternation]]) -> None:
        self._arrays, self._alternations = arrays, alternations
        self._words, self._rows = Vocabulary(arrays["words"]), arrays["rows"]

    @classmethod
    def learn(cls, corpus: AlignedCorpus) -> Self:
        corpus = corpus.select(corpus.source.even_sample(_MOST_WORDS))
        targets = [*filter(_WORD.fullmatch, corpus.target.frequencies())]
        found = {mark: _related(corpus, mark) for mark in "><"}
        # Where suffixes rule, a prefix more often makes another word, such as an opposite.
        most = max(map(len, found.values()))
        found = {mark: pairs for mark, pairs in found.items() if len(pairs) > most / 2}
        words = Vocabulary()
        rows = sorted(
            {(*words.add_all([*p, f]),) for own in found.values() for p, f in own.items()}
        )
        places, stems = {row[:2]: at for at, row in enumerate(rows)}, defaultdict(list)
        for mark, pairs in found.items():
            for pair in pairs:
                stems[_affixes(*pair, mark)].append(places[(*map(words.find, pair),)])
        counts = Counter(a for mark in found for word in targets for _, a in _cuts(word, mark))
        alternations = defaultdict(list)
        for (old, new), own in stems.items():
            if own[1:]:
                alternations[old].append(Alternation(new, len(own) / (counts[old] + 5), own[0]))
        arrays: Arrays = {
            "words": words.to_array(),
            "rows": np.array(rows, np.int32).reshape(-1, 3),
        }
        return cls(arrays, dict(alternations))

    def relatives(self, word: str) -> dict[str, str]:
        """The words that differ from this one in an affix, each with a source that gives both."""
        number = self._words.find(word)
        first, last = self._rows[:, 0].searchsorted([number, number + 1]).tolist()
        return {self._words[e]: self._words[f] for _, e, f in self._rows[first:last].tolist()}

    def forms(self, word: str) -> Iterator[tuple[str, Alternation]]:
        """The forms that the word may have, by analogy."""
        for mark in "><":
            for stem, affix in _cuts(word, mark):
                for own in self._alternations.get(affix, ()):
                    yield _outwards(stem + own.new[1:], mark), own

    def witnesses(self, word: str, form: str) -> list[Rule]:
        """Rules for two forms of some stem that differ as these two do."""
        found = (own.witness for new, own in self.forms(word) if new == form)
        rows = ([self._words[number] for number in self._rows[at].tolist()] for at in found)
        return next(([Rule("X", (f,), (e,)) for e in (new, old)] for old, new, f in rows), [])

    def save(self, path: StrPath) -> None:
        _FORMAT.save(path, self._arrays, self._alternations)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with _FORMAT.checking(path) as (arrays, meta):
            return cls(arrays, {old: [Alternation(*a) for a in own] for old, own in meta.items()})


class Inflector:
    """A rule maker for the forms that a source word has not been seen with.

    The corpus must have a form somewhere, since context cannot tell an unseen one from a non-word.
    """

    def __init__(self, inflections: Inflections, indexes: Sequence[Index]) -> None:
        self.inflections, self._indexes = inflections, indexes
        self._rules = lru_cache(20_000)(self._made)

    def __call__(self, sentence: Sentence, covers: Covers) -> Iterator[Rule]:
        return (rule for word in dict.fromkeys(sentence.parts) for rule in self._rules(word))

    def _is_known(self, word: str) -> bool:
        return any(index.rules.names.target_words.find(word) for index in self._indexes)

    def term_forms(self, word: str, sources: Sequence[str], is_changed: bool) -> list[str]:
        """The forms that share a source with a term's word, or that translate its `sources`.

        If those are themselves inflected, the change of affix need not be a common one.
        """
        linked = sum((usage_of(f, self._indexes).translations for f in sources), Counter[str]())
        sure = {*self.inflections.relatives(word), *linked}
        found = sorted(self.inflections.forms(word), key=lambda own: -own[1].chance)
        forms = [form for form, own in found if form in sure and own.chance >= _LEAST_CHANCE]
        near = (e for e, _ in linked.most_common(2) if e != word and _are_near(word, e, ">"))
        return [*dict.fromkeys([*near, *forms] if is_changed else forms)][:_MOST_FORMS]

    def taught_by(self, rule: Rule) -> list[Rule]:
        """The corpus's rules for the stem of an inflected word, and for its affix."""
        words = [(str(rule.source[i]), str(rule.target[j])) for i, j in rule.word_links()]
        for source, form in words if PINNED not in rule.features else ():
            for word, _ in usage_of(source, self._indexes).translations.most_common():
                witnesses = self.inflections.witnesses(word, form)
                if witnesses and self._is_rule(source, word):
                    return [Rule("X", (source,), (word,)), *witnesses]
        # A term's stem is the user's, and the corpus has each of its forms.
        found = ((f, e) for _, e in words for f in [*self.inflections.relatives(e).values()][:1])
        return [Rule("X", (f,), (e,)) for f, e in dict.fromkeys(found)]

    def _is_rule(self, source: str, word: str) -> bool:
        rule = Rule("X", (source,), (word,))
        return any(examples_of(rule, index, 0)[0] for index in self._indexes)

    def _made(self, source: str) -> list[Rule]:
        if sum(len(index.places(source, 2 * _COMMON + 1)) for index in self._indexes) > _COMMON:
            return []
        usage = usage_of(source, self._indexes)
        chances, shares = defaultdict[str, float](float), defaultdict[str, float](float)
        for word, count in usage.translations.items():
            if (share := count / usage.seen) >= _LEAST_SHARE and self._is_rule(source, word):
                for form, alternation in self.inflections.forms(word):
                    if form not in usage.translations and self._is_known(form):
                        chances[form] += share * alternation.chance
                        shares[form] += share
        rules = []
        for form in sorted(chances, key=lambda form: -chances[form])[:_MOST_FORMS]:
            features = {
                INFLECTED: 1,
                "Alternation": math.log10(chances[form] / shares[form]),
                "StemShare": math.log10(min(shares[form], 1)),
                "StemCount": math.log10(usage.seen),
            }
            rules.append(Rule("X", (source,), (form,), features, ((0, 0),)))
        return rules


def inflector_of(system: System) -> Inflector | None:
    return next((own for own in system.rule_makers.values() if isinstance(own, Inflector)), None)


def shared_start(words: Sequence[str]) -> str:
    return commonprefix(words)  # noqa: RUF071


def _related(corpus: AlignedCorpus, mark: str) -> dict[tuple[str, str], str]:
    """The pairs of words that differ only at this end, each with a source word that gives both."""
    sources, targets, counts = corpus.link_counts.to_arrays()
    words, order = spellings(corpus.target.vocabulary, 0), np.lexsort((targets, -counts))
    groups = defaultdict[tuple[int, str], list[str]](list)
    for f, e in zip(sources[order].tolist(), targets[order].tolist(), strict=True):
        if len(word := words[e]) >= _SHORTEST_STEM and _WORD.fullmatch(word):
            groups[f, _outwards(word, mark)[:_SHORTEST_STEM]].append(word)
    return {
        pair: corpus.source.vocabulary[f]
        for (f, _), own in reversed(groups.items())
        for pair in permutations(own[:_MOST_TRANSLATIONS], 2)
        if _are_near(*pair, mark) and pair[0].lower() != pair[1].lower()
    }


def _are_near(first: str, second: str, mark: str) -> bool:
    shared = len(shared_start([_outwards(first, mark), _outwards(second, mark)]))
    return shared >= max(_SHORTEST_STEM, len(first) - _LONGEST_AFFIX, len(second) - _LONGEST_AFFIX)


def _outwards(word: str, mark: str) -> str:
    """The word spelled from its stem to its affix. Doing it twice changes nothing."""
    return word if mark == ">" else word[::-1]


def _affixes(first: str, second: str, mark: str) -> tuple[str, str]:
    first, second = _outwards(first, mark), _outwards(second, mark)
    shared = len(shared_start([first, second])) - 1
    return mark + first[shared:], mark + second[shared:]


def _cuts(word: str, mark: str) -> list[tuple[str, str]]:
    word = _outwards(word, mark)
    places = range(max(len(word) - _LONGEST_AFFIX, _SHORTEST_STEM) - 1, len(word))
    return [(word[:at], mark + word[at:]) for at in places]
