"""Searches for the translations of a sentence that obey its constraints.

The free search often obeys them already, and then its rules have seen the whole context. If not,
each constraint is masked: it becomes one word that no grammar knows, with a single rule. The other
words' rules reach round it by their gaps, and the language model sees its real translation.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from chiasm._translate.search import Search
from chiasm._translate.translation import Candidate
from chiasm.decoder.derivation import Derivation
from chiasm.decoder.features.functions import Walls
from chiasm.decoder.segment import Segment
from chiasm.decoder.system import Grammar
from chiasm.grammar.rule import Rule
from chiasm.grammar.table import table_of_rules
from chiasm.text.placeholders import has_placeholder
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.sentence import Constraint, Sentence, Span, Token

# A control character, which no token of raw text holds.
_MASK = "\x02"
# The most words that a side of a rule can hold.
_RULE_WORDS = 255
_STRAY, _STRAY_WEIGHT = "StrayLiteral", -1e4


def constrained_search(
    search: Search, segment: Segment, target: Preprocessor, k: int, unique: bool
) -> list[Candidate]:
    """The best translation does not depend on `k`. No token may cross a constraint's edge."""
    sentence = segment.sentence
    assert sentence
    constraints = _Constraints(sentence)
    # A long sentence seldom obeys them all, and checking takes time in constraints × words.
    free = [] if segment.is_long and sentence.constraints else search.best(segment, k, unique)
    checked = [constraints.placed_in(candidate) for candidate in free]
    kept = [candidate for candidate in checked if candidate]
    if len(kept) == len(free) and (kept or not sentence.constraints):
        return kept
    masked = constraints.masked(segment, search)
    attempts = (constraints.unmasked(s.best(masked, k, unique)) for s in constraints.tries(search))
    forced = next(filter(None, attempts), [])
    if not (checked and checked[0]):
        return forced
    seen, best = {c.render(target).text for c in kept}, kept[0].hypothesis.score
    more = [c for c in forced if c.render(target).text not in seen and c.hypothesis.score <= best]
    return [kept[0], *sorted([*kept[1:], *more], key=lambda c: -c.hypothesis.score)][:k]


class _Constraints:
    """Checks and enforces one sentence's constraints.

    A *stray* is a placeholder or number that the output has more often than the source allows.
    """

    def __init__(self, sentence: Sentence) -> None:
        self._sentence, self._words, constraints = sentence, sentence.words, sentence.constraints
        self._masks = {f"{_MASK}{number}": c for number, c in enumerate(constraints)}
        self._texts = Counter(c.target.text for c in constraints)
        copied = [word for c in constraints if not c.is_term for word in c.target.words]
        self._protected = {word for word in copied if any(map(str.isdigit, word))}
        if any(map(has_placeholder, copied)):  # A format string must get no more of its syntax.
            self._protected |= {*"%{}"}
        # How often a word may come out: from the constraints, or copied from outside them.
        self._allowed = Counter(self._words)
        for mask, constraint in self._masks.items():
            self._allowed.subtract(self._source_of(mask))
            self._allowed.update(constraint.target.parts)

    def placed_in(self, candidate: Candidate) -> Candidate | None:
        """The free search's candidate with each constraint's place in it, if it obeys them all."""
        words, sentence = candidate.hypothesis.words, self._sentence
        if self._has_strays(words):
            return None
        if not sentence.constraints:
            return candidate
        links, placed = sentence.token_links(candidate.hypothesis.derivation.links()), []
        for constraint in sentence.constraints:
            covered, is_term = self._covered(constraint), constraint.is_term
            linked = {j for i, j in links if i in covered}
            found = _occurrences((*constraint.target.parts,), words)
            # A term must give its translation and nothing more.
            fitting = [p for p in found if linked & {*p} and (linked <= {*p} or not is_term)]
            if not fitting or (is_term and len(found) > self._texts[constraint.target.text]):
                return None
            placed.append((fitting[0], constraint))
        taken = [position for place, _ in placed for position in place]
        ordered = [place.start for place, constraint in placed if constraint.is_ordered]
        is_right = len(set(taken)) == len(taken) and ordered == sorted(ordered)
        return replace(candidate, placed=placed) if is_right else None

    def masked(self, segment: Segment, search: Search) -> Segment:
        tokens, copying = list(self._sentence.tokens), search.decoder.system.pass_through
        for mask, constraint in reversed(self._masks.items()):
            place = self._covered(constraint)
            tokens[place.start : place.stop] = [
                Token(mask, constraint.start, constraint.end, (mask,))
            ]
        rules = table_of_rules(
            Rule(label, (mask,), (*constraint.target.parts[:_RULE_WORDS],), {"Pinned": 1})
            for mask, constraint in self._masks.items()
            for label in (copying.labels if copying else ["X"])
        )
        return replace(
            segment,
            source=replace(self._sentence, tokens=tokens),
            grammars=[*segment.grammars, Grammar(rules)],
            uncopied=self._masks.keys(),
            features=[Walls()],
        )

    def unmasked(self, found: Iterable[Candidate]) -> list[Candidate]:
        return [self._unmasked(c) for c in found if not self._has_strays(c.hypothesis.words)]

    def tries(self, search: Search) -> Iterator[Search]:
        """The search itself, and then slower ones that forbid each rule that could give a stray."""
        yield search
        system = search.decoder.system

        def features(rule: Rule) -> dict[str, float]:
            made = (str(word) for word in rule.target if word not in rule.source)
            is_stray = not self._mask_in(rule) and any(map(self._is_protected, made))
            own = system.rule_features(rule) if system.rule_features else {}
            return {**own, _STRAY: float(is_stray)}

        weights = {**system.weights, _STRAY: _STRAY_WEIGHT}
        yield (strict := search.with_system(weights=weights, rule_features=features))
        # A taught word is not usually copied, but here all its rules may be forbidden.
        if copying := system.pass_through:
            yield strict.with_system(pass_through=replace(copying, is_exempt=lambda _: False))

    def _unmasked(self, candidate: Candidate) -> Candidate:
        root, sentence = candidate.hypothesis.derivation, self._sentence
        first_links = dict(reversed(root.links()))
        placed = [
            (range(first_links[i], first_links[i] + len(c.target.tokens[:_RULE_WORDS])), c)
            for i, word in enumerate(root.words("source"))
            if (c := self._masks.get(word))
        ]
        mask_ends = [node.span[1] for node in root.walk() if self._mask_in(node.rule)]
        growth = [0, *accumulate(len(self._source_of(mask)) - 1 for mask in self._masks)]

        def restored(node: Derivation) -> tuple[Rule, Span]:
            rule, (start, end) = node.rule, (at + growth[bisect(mask_ends, at)] for at in node.span)
            if mask := self._mask_in(rule):
                rule = replace(rule, source=(*self._source_of(mask),), _origin="constraint")
            return rule, (start, end)

        hypothesis = replace(
            candidate.hypothesis, derivation=Derivation._of(map(restored, root.walk()))
        )
        # A constraint's rule has whole tokens, though they may be compounds.
        whole = {position for c in sentence.constraints for position in self._covered(c)}
        tokens = [
            t._replace(parts=(t.word,)) if i in whole else t for i, t in enumerate(sentence.tokens)
        ]
        return Candidate(hypothesis, replace(sentence, tokens=tokens), candidate.truncated, placed)

    def _source_of(self, mask: str) -> list[str]:
        return [self._words[position] for position in self._covered(self._masks[mask])]

    def _covered(self, constraint: Constraint) -> range:
        return self._sentence.covered(constraint.start, constraint.end)

    def _mask_in(self, rule: Rule) -> str | None:
        return next((str(symbol) for symbol in rule.source if symbol in self._masks), None)

    def _has_strays(self, words: Iterable[str]) -> bool:
        counts = Counter(filter(self._is_protected, words))
        return any(count > self._allowed[word] for word, count in counts.items())

    def _is_protected(self, word: str) -> bool:
        return has_placeholder(word) or word in self._protected


def _occurrences(part: Sequence[str], words: Sequence[str]) -> list[range]:
    starts = (at for at, word in enumerate(words) if word == part[0])
    return [range(at, at + len(part)) for at in starts if words[at : at + len(part)] == part]
