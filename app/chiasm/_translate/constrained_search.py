"""Translates a sentence so that its pins hold.

The free search often obeys them already, and then its rules have seen the whole context. If not,
each pin becomes one word that no grammar knows, with a single rule. The other words' rules reach
round it by their gaps, and the language model sees its real translation.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from chiasm._translate.constraints import Pin, Pinned
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.parts import Splits
from chiasm.decoder.search.decoder import Decoder
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar
from chiasm.grammar.rule import Rule
from chiasm.grammar.table import parse_grammar
from chiasm.text.placeholders import has_code
from chiasm.text.preprocessor import Preparation

PINNED = "Pinned"
# A control character, which no token of raw text holds.
_MASK = "\x02"
# The most words that a side of a rule can hold.
_RULE_WORDS = 255
_STRAY, _STRAY_WEIGHT = "StrayLiteral", -1e4


@dataclass(frozen=True)
class PinnedSearch:
    sentence: Pinned
    target: Preparation
    decoder: Decoder
    segment_of: Callable[[Sequence[str]], Segment]
    search: Callable[[Decoder, Segment], list[Translation]]

    def best(self, k: int) -> list[Translation]:
        segment = self.segment_of(self.sentence.words)
        # A long sentence seldom obeys all its pins, and checking takes time in pins × words.
        free = [] if segment.is_long and self.sentence.pins else self.search(self.decoder, segment)
        checked = [self._checked(translation) for translation in free]
        kept = [translation for translation in checked if translation]
        if len(kept) == len(free) and (kept or not self.sentence.pins):
            return kept
        forced = self._forced(self.decoder) or self._forced(self._strict_decoder())
        if not (checked and checked[0]):
            return forced
        # The first stays what it is when only one is asked for.
        seen = {translation.text for translation in kept}
        more = [t for t in forced if t.text not in seen and t.score <= kept[0].score]
        return [kept[0], *sorted([*kept[1:], *more], key=lambda t: -t.score)][:k]

    def _checked(self, translation: Translation) -> Translation | None:
        """The free translation with its pins written in, if it obeys them."""
        pins, words = self.sentence.pins, translation.target_words
        if self._has_strays(words):
            return None
        if not pins:
            return translation
        links, places = translation.links, list[int]()
        for pin in pins:
            # The search may have split other words, so the pin is found again by its own.
            own = self.sentence.words[pin.start : pin.end]
            rank = _occurrences(own, self.sentence.words).index(pin.start)
            starts = _occurrences(own, translation.source_words)[rank : rank + 1]
            linked = {j for i, j in links for start in starts if start <= i < start + len(own)}
            found = _occurrences(pin.target, words)
            fitting = [j for j in found if _fits(pin, linked, range(j, j + len(pin.target)))]
            if not fitting or (pin.is_term and len(found) > self._texts[pin.text]):
                return None
            places.append(fitting[0])
        taken = [j + n for j, pin in zip(places, pins, strict=True) for n in range(len(pin.target))]
        return self._written(translation, places) if len(set(taken)) == len(taken) else None

    def _forced(self, decoder: Decoder) -> list[Translation]:
        words, masks = list(self.sentence.words), self._masks
        for mask, pin in reversed(masks.items()):
            words[pin.start : pin.end] = [mask]
        copying = decoder.system.pass_through
        rules = "".join(
            f"{Rule(label, (mask,), (*pin.target[:_RULE_WORDS],))} ||| {PINNED}=1\n"
            for mask, pin in masks.items()
            for label in (copying.labels if copying else ["X"])
        )
        segment = self.segment_of(words)
        grammars = [*segment.grammars, Grammar(parse_grammar([rules], "the glossary"))]
        found = self.search(
            decoder, replace(segment, grammars=grammars, uncopied={*segment.uncopied, *masks})
        )
        return [self._unmasked(t) for t in found if not self._has_strays(t.target_words)]

    def _unmasked(self, translation: Translation) -> Translation:
        assert translation.derivation
        source, first_links = translation.source_words, dict(reversed(translation.links))
        places = [first_links[i] for i, word in enumerate(source) if word in self._masks]
        nodes, pins = list(translation.derivation.walk()), self.sentence.pins
        mask_ends = [node.span[1] for node in nodes if _is_pin(node.rule)]
        growth = [0, *accumulate(pin.end - pin.start - 1 for pin in pins)]

        def restored(node: Derivation) -> tuple[Rule, tuple[int, int]]:
            rule, (start, end) = node.rule, (at + growth[bisect(mask_ends, at)] for at in node.span)
            if _is_pin(rule):
                pin = self._masks[str(rule.source[0])]
                rule = replace(rule, source=(*self.sentence.words[pin.start : pin.end],))
            return rule, (start, end)

        def own_words(pin: Pin) -> Splits:
            return [(word, 1) for word in self.sentence.words[pin.start : pin.end]]

        splits = [
            split
            for word, size in translation._splits
            for split in (own_words(self._masks[word]) if word in self._masks else [(word, size)])
        ]
        derivation = Derivation._of(map(restored, nodes))
        return replace(self._written(translation, places), derivation=derivation, _splits=splits)

    def _written(self, translation: Translation, places: Sequence[int]) -> Translation:
        """With each pin's own text where its tokens start, so that no text step can change it."""
        words, pins = translation.target_words, self.sentence.pins
        for place, pin in sorted(zip(places, pins, strict=True), key=lambda pair: -pair[0]):
            words[place : place + len(pin.target[:_RULE_WORDS])] = [pin.text]
        exact = {pin.text for pin in pins if pin.is_exact}
        return replace(translation, text=self.target.text(words, exact))

    def _has_strays(self, words: Iterable[str]) -> bool:
        """Whether a literal is doubled, or one that is not a number is made up."""
        counts = Counter(filter(self._is_literal, words))
        return any(count > self._allowed[word] for word, count in counts.items())

    def _is_literal(self, word: str) -> bool:
        return has_code(word) or word in self._numbers

    def _strict_decoder(self) -> Decoder:
        """The last resort, and slow: only a pin or a copied word may give a literal."""
        system = self.decoder.system

        def features(rule: Rule) -> dict[str, float]:
            made = (str(word) for word in rule.target if word not in rule.source)
            is_stray = not _is_pin(rule) and any(map(self._is_literal, made))
            own = system.rule_features(rule) if system.rule_features else {}
            return {**own, _STRAY: float(is_stray)}

        weights = {**system.weights, _STRAY: _STRAY_WEIGHT}
        return Decoder(replace(system, weights=weights, rule_features=features))

    @cached_property
    def _masks(self) -> dict[str, Pin]:
        return {f"{_MASK}{number}": pin for number, pin in enumerate(self.sentence.pins)}

    @cached_property
    def _texts(self) -> Counter[str]:
        return Counter(pin.text for pin in self.sentence.pins)

    @cached_property
    def _numbers(self) -> set[str]:
        literal = (word for pin in self.sentence.pins if not pin.is_term for word in pin.target)
        return {word for word in literal if any(map(str.isdigit, word))}

    @cached_property
    def _allowed(self) -> Counter[str]:
        """How often each word may come out: from the pins, or as a copy of a word outside them."""
        words, pins = self.sentence.words, self.sentence.pins
        inside = Counter(word for pin in pins for word in words[pin.start : pin.end])
        return Counter(words) - inside + Counter(word for pin in pins for word in pin.target)


def _fits(pin: Pin, linked: Collection[int], place: range) -> bool:
    """A term must give its translation and nothing more."""
    inside = [position in place for position in linked]
    return any(inside) and (all(inside) or not pin.is_term)


def _is_pin(rule: Rule) -> bool:
    return PINNED in rule.features


def _occurrences(part: Sequence[str], words: Sequence[str]) -> list[int]:
    return [
        at
        for at, word in enumerate(words)
        if word == part[0] and words[at : at + len(part)] == part
    ]
