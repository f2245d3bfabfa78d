"""Learns how a corpus rewrites the separators of numbers, and tells a quantity from a version."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import regex

from chiasm.text.encoded import Text, spellings
from chiasm.text.languages import Languages, language_code
from chiasm.text.marks import IN_CODE
from chiasm.text.placeholders import numbers
from chiasm.text.sentence import Sentence

# The two sides' decimal marks, and the target's mark for each of the source's group marks.
Marks = tuple[Sequence[str], Mapping[str, str]]

_OTHER_MARK = {".": ",", ",": "."}
_NUMERAL = regex.compile(
    r"(?:[1-9]\d{0,2}(?P<group>[.,'’ ])\d{3}(?:(?P=group)\d{3})*|0|[1-9]\d*)"
    r"(?:(?!(?P=group))(?P<point>[.,])\d+)?"
)
_HAS_SEPARATOR = regex.compile(r"\d[.,'’]\d|^\d{3}$")
_IP_ADDRESS = regex.compile(r"(?:(?:1\d\d|2[0-4]\d|25[0-5]|\d\d?)(?:\.|$)){4}")
_TIME = regex.compile(r"\b(?:[01]?\d|2[0-4])\.[0-5]\d\b")
_SIGN_OR_DASH = regex.compile(r"([-−–+])")
_SPACE, _NOT_DIGIT = regex.compile(r"\p{Zs}"), regex.compile(r"\D")
_VERSION = regex.compile(r"\d+\.\d+")
# Digits at the start of a word, or after the x of a size, and then their unit.
_WITH_UNIT = regex.compile(r"(?:^|(?<=\dx))(\d++(?:[.,]\d++)++)(?=(?:x[\d.,]++){0,2}-?(\p{L}+))")
_LEAST_CHANGES, _COMMON = 2, 200
# Versions keep their periods, so a corpus that converts may change only this share of them.
_LEAST_SHARE = 0.1
# The share of a unit's occurrences that follow a number, and of a label's that precede a kept one.
_UNIT_SHARE, _LABEL_SHARE = 0.2, 0.02
# More of the commonest words have a capital only where nouns do.
_NOUN_SHARE = 0.12


@dataclass(frozen=True)
class Separators:
    """`point` and `groups` are the `Marks`.

    `leads` stand before converted numbers (about), `labels` before kept ones (version), and `units`
    after numbers (km). The `commonest` words are mostly function words.
    """

    point: Sequence[str]
    groups: Mapping[str, str]
    leads: Sequence[str]
    labels: Sequence[str]
    units: Sequence[str]
    commonest: Sequence[str]
    locales: Languages = None, None

    @classmethod
    def learn(cls, source: Text, target: Text, locales: Languages = (None, None)) -> Self | None:
        """None if numbers are copied. If the corpus shows too few, the locales' marks serve."""
        pairs = list(_paired_numbers(source, target))
        marks, units = _marks((own, other) for _, own, other, _ in pairs), _units(source)
        # Every language copies a version, so that shows nothing.
        copies = sum(
            own == other and bool(_NUMERAL.fullmatch(own))
            for _, own, other, after in pairs
            if after in units or not _VERSION.fullmatch(own)
        )
        if not marks and copies < _LEAST_CHANGES:
            marks = _standard_marks(locales)
        if not marks:
            return None
        point, groups = marks
        befores, afters = Counter[str](), Counter[str]()
        for before, own, other, after in pairs:
            if point[0] in own:
                # A wrong conversion is worse than a missed one, so a kept number counts double.
                vote = 1 if own != other and _NUMERAL.fullmatch(other) else -2
                befores[before] += vote
                afters[after] += vote
        counts = source.frequencies()
        leads = [word for word, votes in befores.items() if word and votes > 0]
        labels = [w for w, votes in befores.items() if w and -votes > 2 * _LABEL_SHARE * counts[w]]
        units = [word for word in units if afters[word] >= 0]
        commonest = [word for word, _ in counts.most_common(_COMMON)]
        return cls(point, groups, leads, labels, units, commonest, locales)

    def completed(self, locales: Languages) -> Self | None:
        """Some stored models have no marks, and take those of their languages."""
        if self.point:
            return self
        marks = _standard_marks(locales)
        return marks and replace(self, point=marks[0], groups=marks[1])

    def in_words(self, sentence: Sentence) -> dict[str, str]:
        """New spellings for the words that join a quantity to its unit, such as 3,5kg."""
        found, before = {}, ""
        for word, start, *_ in sentence.tokens:
            if word[:1].isdigit() and not IN_CODE.match(sentence.text, start):
                found[word] = _WITH_UNIT.sub(partial(self._with_unit, before), word)
            before = word
        return found

    def _with_unit(self, before: str, match: regex.Match[str]) -> str:
        # A name before the number matters little, since a verse or a version has no unit.
        label = before if before in self.labels else ""
        return self.converted(match[1], label, match[2], "\xa0")

    def converted(self, number: str, before: str, after: str, space: str) -> str:
        """Converts a quantity, or a range of two, between these words. Anything else is kept."""
        pieces = _SIGN_OR_DASH.split(_SPACE.sub(" ", number))
        numerals = list(filter(None, pieces[::2]))
        if len(numerals) > 2 or before in self.labels or _IP_ADDRESS.fullmatch(number):
            return number
        if not all(map(self._is_well_formed, numerals)):
            return number
        # A copy of 1.500 would have another value, so it needs no evidence from its neighbours.
        is_grouped = regex.search(r"[^-–\d]\d{3}\b", number[1:])
        # But a version follows a name or a noun, and counts nothing.
        is_named, counts = (
            word.isalpha() and word not in self.commonest for word in (before, after)
        )
        if _VERSION.fullmatch(number) and is_named and not counts:
            is_grouped = None
        if not (is_grouped or self._is_quantity(number, before, after)):
            return number
        marks = {old: new.replace(" ", space) for old, new in self.groups.items()}
        if self.point[0] in number:  # Beside a decimal mark, the other can only group.
            marks.setdefault(self.point[1], next(iter(marks.values()), ""))
        marks[self.point[0]] = self.point[1]
        return "".join(marks.get(_SPACE.sub(" ", sign), sign) for sign in number)

    def _is_well_formed(self, numeral: str) -> bool:
        if not (found := _NUMERAL.fullmatch(numeral)):
            return False
        if found["group"] == self.point[0]:
            return numeral.count(self.point[0]) == 1 and not found["point"]
        return found["point"] in (None, self.point[0])

    def _is_quantity(self, number: str, before: str, after: str) -> bool:
        """Versions, sections and times have periods in any language, so a period needs a unit."""
        # Where nouns have capitals, a counted one shows that the word before is no book's name.
        is_counting = self.point[0] == "," and after.istitle()
        is_counting &= sum(map(str.istitle, self.commonest)) > _NOUN_SHARE * len(self.commonest)
        signs = after in self.units or is_counting, before == before.lower()
        is_led = before in self.leads and not (before.islower() and _TIME.search(number))
        return is_led or (all(signs) if self.point[0] == "." else any(signs))


def _standard_marks(locales: Languages) -> Marks | None:
    """CLDR's marks, if a copied number would have another value. Mexico's are not Spain's."""
    from babel import Locale, localedata  # These two are slow to import.

    from chiasm.text.language_tags import region_of

    symbols: list[Mapping[str, str]] = []
    for tag in filter(None, locales):
        code, region = language_code(tag), region_of(tag)
        known = [*filter(localedata.exists, [f"{code}_{region}", code])]
        symbols += (Locale.parse(name).number_symbols["latn"] for name in known[:1])
    if {*(point := [own["decimal"] for own in symbols])} != {*_OTHER_MARK}:
        return None
    old, new = (_SPACE.sub(" ", own["group"]) for own in symbols)
    return point, {old: new}


def _marks(pairs: Iterable[tuple[str, str]]) -> Marks | None:
    """The decimal marks and the group marks. Each implies the other, where it was not seen."""
    points, groups = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for source, target in (map(_NUMERAL.fullmatch, pair) for pair in pairs):
        if source and target and source["point"] and target["point"]:
            points[source["point"], target["point"]] += 1
        if source and target and source["group"]:
            groups[source["group"], target["group"] or ""] += 1

    def uses(mark: str, counts: Counter[tuple[str, str]]) -> int:
        return sum(count for (old, _), count in counts.items() if old == mark)

    changed = (
        (old, new)
        for (old, new), count in points.most_common()
        if old != new and uses(old, groups) <= uses(old, points) <= count / _LEAST_SHARE
    )
    point, usual = next(changed, None), dict[str, str]()
    for old, new in sorted(groups, key=lambda pair: (-groups[pair], pair[0] == pair[1])):
        if not (point and (old == point[0] or new == point[1])):
            usual.setdefault(old, new)
    changes = sum(groups[pair] for pair in usual.items() if pair[0] != pair[1])
    if changes + (points[point] if point else 0) < _LEAST_CHANGES:
        return None
    if point:  # Left in a number, the target's decimal mark would change its value.
        return point, {point[1]: "", **usual}
    old, new = next(iter(usual.items()))
    own = _OTHER_MARK.get(old) or max(_OTHER_MARK, key=lambda mark: uses(mark, points))
    return (own, _OTHER_MARK.get(new, own)), usual


def _paired_numbers(source: Text, target: Text) -> Iterator[tuple[str, str, str, str]]:
    """Yields a word, the number with a separator after it, its translation, and the next word."""
    flags = [bool(_HAS_SEPARATOR.search(word)) for word in spellings(source.vocabulary, first=0)]
    for place in np.flatnonzero(source.sums(np.array(flags, np.uint32))).tolist():
        own, other = (" ".join(text.sentence(place)) for text in (source, target))
        written = {_NOT_DIGIT.sub("", other[i:j]): other[i:j] for i, j in numbers(other)}
        for start, end in numbers(own):
            number, (*_, before) = own[start:end], ["", *own[:start].split()]
            if regex.search("[.,'’ ]", number) and (new := written.get(_NOT_DIGIT.sub("", number))):
                yield before, number.lstrip("-−+"), new.lstrip("-−+"), [*own[end:].split(), ""][0]


def _units(text: Text) -> list[str]:
    words = spellings(text.vocabulary, first=0)
    is_number = np.array([bool(_NUMERAL.fullmatch(word)) for word in words])
    followers = (block.words[1:][is_number[block.words[:-1]]] for block in text.blocks())
    counts = sum(np.bincount(own, minlength=len(words)) for own in followers)
    is_unit = (counts >= np.maximum(2, _UNIT_SHARE * text.counts())) & ~is_number
    return [words[word] for word in np.flatnonzero(is_unit).tolist()]
