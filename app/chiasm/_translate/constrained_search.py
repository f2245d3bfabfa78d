"""Searches for the translations of a sentence that obey its constraints.

The free search often obeys them already, and then its rules have seen the whole context. If not,
the sentence is searched again with the constraints masked.

A *stray* is a placeholder or number that the output has more often than the source allows.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from chiasm._translate.masks import Masks
from chiasm._translate.search import Search
from chiasm._translate.translation import Candidate
from chiasm.decoder.segment import Segment
from chiasm.grammar.rule import Rule
from chiasm.text.placeholders import has_placeholder
from chiasm.text.preprocessor import SPACE, Preprocessor
from chiasm.text.sentence import Constraint, Sentence
from chiasm.text.sentence_ends import has_unpaired_mark

_STRAY, _STRAY_WEIGHT = "StrayLiteral", -1e4
# How far down the list to look for a translation whose quotation marks and brackets pair up.
_PAIRING_DEPTH = 50


def constrained_search(
    search: Search, segment: Segment, target: Preprocessor, k: int, unique: bool
) -> list[Candidate]:
    """The best translation does not depend on `k`. No token may cross a constraint's edge."""
    assert segment.sentence
    found = _obeying(search, segment, target, k, unique)
    is_faulty = target.pairs_marks and found and has_unpaired_mark(found[0].hypothesis.words)
    if not is_faulty or segment.is_long or has_unpaired_mark(segment.sentence.words):
        return found
    # A rule may hold one half of a pair, and the language model cannot see far enough to object.
    deeper = _obeying(search, segment, target, max(k, _PAIRING_DEPTH), unique=True)
    return _paired(deeper)[:k] if _paired(deeper[:_PAIRING_DEPTH]) else found


def _paired(found: Iterable[Candidate]) -> list[Candidate]:
    return [candidate for candidate in found if not has_unpaired_mark(candidate.hypothesis.words)]


def _obeying(
    search: Search, segment: Segment, target: Preprocessor, k: int, unique: bool
) -> list[Candidate]:
    sentence = segment.sentence
    assert sentence
    checker, free = _Checker(sentence), []
    # A long sentence seldom obeys them all, and checking takes time in constraints × words.
    if not (segment.is_long and sentence.constraints):
        free = search.showing(lambda c: checker.placed_in(c) or c).best(segment, k, unique)
    checked = list(map(checker.placed_in, free))
    kept = list(filter(None, checked))
    if len(kept) == len(free) and (kept or not sentence.constraints):
        return kept
    forced = _forced(search, segment, checker, k, unique)
    if not (checked and checked[0]):
        return forced
    seen, best = {c.render(target).text for c in kept}, kept[0].hypothesis.score
    more = [c for c in forced if c.render(target).text not in seen and c.hypothesis.score <= best]
    return [kept[0], *sorted([*kept[1:], *more], key=lambda c: -c.hypothesis.score)][:k]


def _forced(
    search: Search, segment: Segment, checker: "_Checker", k: int, unique: bool
) -> list[Candidate]:
    masks, copying = Masks(checker.sentence), search.decoder.system.pass_through
    masked = masks.applied(segment, copying.labels if copying else ["X"])

    def gives_stray(rule: Rule) -> bool:
        made = (str(word) for word in rule.target if word not in rule.source)
        return not masks.is_mask(rule) and any(map(checker.is_protected, made))

    for attempt in _ever_stricter(search.showing(masks.removed), gives_stray):
        found = attempt.best(masked, k, unique)
        if found := [c for c in found if not checker.has_strays(c.hypothesis.words)]:
            return list(map(masks.removed, found))
    return []


def _ever_stricter(search: Search, is_forbidden: Callable[[Rule], bool]) -> Iterator[Search]:
    """Forbidding rules is slow, since each must pass through Python, so it is not tried first."""
    yield search
    system = search.decoder.system

    def features(rule: Rule) -> dict[str, float]:
        own = system.rule_features(rule) if system.rule_features else {}
        return {**own, _STRAY: float(is_forbidden(rule))}

    weights = {**system.weights, _STRAY: _STRAY_WEIGHT}
    yield (strict := search.with_system(weights=weights, rule_features=features))
    # A taught word is not usually copied, but here all its rules may be forbidden.
    if copying := system.pass_through:
        yield strict.with_system(pass_through=replace(copying, is_exempt=lambda _: False))


class _Checker:
    """Tells whether a translation obeys one sentence's constraints."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence, constraints, words = sentence, sentence.constraints, sentence.words
        self._texts = Counter(form.target.text for c in constraints for form in c.forms)
        copied = [word for c in constraints if not c.is_term for word in c.target.words]
        self._protected = {word for word in copied if any(map(str.isdigit, word))}
        if any(map(has_placeholder, copied)):  # A format string must get no more of its syntax.
            self._protected |= {*"%{}"}
        # How often a word may come out: from the constraints, or copied from outside them.
        self._allowed = Counter(words)
        for constraint in constraints:
            self._allowed.subtract(words[at] for at in self._covered(constraint))
            self._allowed.update(reduce(or_, (Counter(f.target.parts) for f in constraint.forms)))

    def placed_in(self, candidate: Candidate) -> Candidate | None:
        """The free search's candidate with each constraint's place in it, if it obeys them all."""
        words, sentence = candidate.hypothesis.words, self.sentence
        if self.has_strays(words):
            return None
        if not sentence.constraints:
            return candidate
        links, placed = sentence.token_links(candidate.hypothesis.derivation.links()), []
        for constraint in sentence.constraints:
            covered = self._covered(constraint)
            linked = {j for i, j in links if i in covered}
            forms = sorted(constraint.forms, key=lambda form: len(form.target.tokens))
            fitting = ((at, form) for form in forms for at in self._places(form, words, linked))
            if not (first := next(fitting, None)):
                return None
            placed.append(first)
        taken = [position for place, _ in placed for position in place]
        ordered = [place.start for place, constraint in placed if constraint.is_ordered]
        is_right = len(set(taken)) == len(taken) and ordered == sorted(ordered)
        return replace(candidate, placed=placed) if is_right else None

    def has_strays(self, words: Iterable[str]) -> bool:
        protected = list(filter(self.is_protected, words))
        return any(count > self._allowed[word] for word, count in Counter(protected).items())

    def is_protected(self, word: str) -> bool:
        is_plain = word.isalpha() or word == SPACE  # The token for a space is spelled like a tag.
        return not is_plain and (word in self._protected or has_placeholder(word))

    def _places(self, form: Constraint, words: Sequence[str], linked: set[int]) -> list[range]:
        """Where the words have this form, as the translation of the constraint's own words."""
        found = _occurrences((*form.target.parts,), words)
        places = [place for place in found if linked.intersection(place)]
        if not form.is_term:
            return places
        # A term must give its translation and nothing more, and nothing else may give it.
        is_doubled = len(found) > self._texts[form.target.text]
        return [] if is_doubled else [place for place in places if linked.issubset(place)]

    def _covered(self, constraint: Constraint) -> range:
        return self.sentence.covered(constraint.start, constraint.end)


def _occurrences(part: Sequence[str], words: Sequence[str]) -> list[range]:
    starts = (at for at, word in enumerate(words) if word == part[0])
    return [range(at, at + len(part)) for at in starts if words[at : at + len(part)] == part]
