"""The marked rules with which any translation of a sentence has a derivation.

The words of the pair are linked one to one, best first (Melamed 1997, competitive linking). Each
link gives a rule, and so does each word without one. Invariant: the links stay a permutation that
straight and inverted rules can build (Wu 1997), so these rules alone derive the pair. The parser
then uses the corpus's rules wherever it can, because they cost less.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from chiasm._native import Guide
from chiasm.corpus.links import Link
from chiasm.decoder.features.faithfulness import Faithfulness
from chiasm.grammar.extract.usage import Usage, likeness
from chiasm.grammar.rule import Nonterminal, Rule, Symbol
from chiasm.text.marks import is_quotation_mark
from chiasm.text.sentence import PLACEHOLDER, Constraint, Sentence, Span

MARKED_RULE, MARKED_WORD = "MarkedRule", "NetworkWord"
# A rule from the corpus scores about -2.
MARKED_WEIGHTS = {MARKED_RULE: -3.0, MARKED_WORD: -6.0}
# The most source words that a marked rule spans, and that two reordered stretches do.
MARKED_SPAN, _REORDERED_SPAN = 30, 24

_FIRST, _SECOND = Nonterminal("X", 0), Nonterminal("X", 1)
_MOST_MERGED = 3
# To lose a word at this price, the network must write something like one of its translations.
_SURE_PRICE = 5.0
_FARTHEST = 6
_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
# Parsing a pair takes time in its length's sixth power, so a longer one must keep nearer its links.
_SLACK_BY_LENGTH, _LEAST_SLACK = 120, 1


@dataclass(frozen=True)
class Proposal:
    words: tuple[str, ...]
    guide: Guide
    rules: list[Rule]


def proposal(
    source: Sentence,
    words: Sequence[str],
    units: Sequence[str],
    usage: Callable[[str], Usage],
    prices: Faithfulness | None,
) -> Proposal | None:
    """`units` are the words as the grammar has them. None means that they break a constraint."""
    linker = _Linker(source.parts, list(units))
    for number, (constraint, span) in enumerate(source.constrained_parts()):
        if not linker.place(number, constraint, range(*span), words):
            return None
    linker.link(usage, lambda word: bool(prices and prices.of_loss(word) >= _SURE_PRICE))
    return Proposal(
        (*linker.target,), Guide(linker.anchors, linker.windows()), list(linker.rules())
    )


class _Linker:
    def __init__(self, source: Sequence[str], target: list[str]) -> None:
        self.source, self.target, self.anchors = source, target, dict[int, int]()
        self._free = {*range(len(source))}, {*range(len(target))}
        # Every link, the delimiters' links, and each that needs a rule, with its source words.
        self._links, self._walls, self._phrases = (
            list[Link](),
            list[Link](),
            dict[Link, list[int]](),
        )

    def place(self, number: int, own: Constraint, span: range, words: Sequence[str]) -> bool:
        """Finds a form of the constraint. The network may write any quotation mark for another."""
        self._free[0].difference_update(span)
        for form in own.forms[:1] if own.side else reversed(own.forms):
            if not (wanted := form.target.words):
                return True
            is_mark = bool(own.side) and is_quotation_mark(wanted[0])
            for at in sorted(self._free[1]):
                taken = range(at, at + len(wanted))
                is_form = _folded(words[at : taken.stop]) == _folded(wanted)
                if self._free[1].issuperset(taken) and (
                    is_form or (is_mark and is_quotation_mark(words[at]))
                ):
                    self.target[at : taken.stop] = form.target.parts
                    self._free[1].difference_update(taken)
                    self._links.append((span.start, at))
                    self._walls += [(span.start, at)] if own.side else []
                    self.anchors |= {number: at} if PLACEHOLDER in form.target.parts else {}
                    return True
        return False

    def link(self, usage: Callable[[str], Usage], is_sure: Callable[[str], bool]) -> None:
        """By the corpus's links, then by shared letters, and last by position alone."""
        source, target = self.source, self.target

        def share(i: int, j: int) -> float:
            seen, _, translations = usage(source[i])
            return 1 if source[i] == target[j] else translations[target[j]] / (seen + 1)

        def resemblance(i: int, j: int) -> float:
            known = source[i], *(word for word, _ in usage(source[i]).translations.most_common(5))
            return max(likeness(own, target[j]) for own in known)

        def nearness(i: int, j: int) -> float:
            if is_sure(source[i]) or source[i].isalpha() != target[j].isalpha():
                return 0
            unlike = abs(min(len(source[i]), 8) - min(len(target[j]), 8))
            return 1 - (self._distance(i, j) + unlike) / (2 * _FARTHEST)

        self._add(share)
        guessed = [*self._add(resemblance), *self._add(nearness)]
        # A compound takes the unlinked words beside its source.
        for (i, j), step in product(guessed, (-1, 1)):
            for at in range(i + step, i + step * (_MOST_MERGED + 1), step):
                if at not in self._free[0] or (is_sure(source[at]) and not resemblance(at, j)):
                    break
                self._free[0].remove(at)
                self._phrases[i, j].append(at)
        if not self._links and all(self._free):
            self._add(lambda i, j: 1)

    def _add(self, strength: Callable[[int, int], float]) -> list[Link]:
        """A link counts for less the further it lies from those beside it."""
        added, links = [], product(*map(sorted, self._free))
        waiting = {link: own for link in links if (own := strength(*link)) > 0}
        for i, j in sorted(waiting, key=lambda link: -waiting[link]):
            if i in self._free[0]:
                # Of one word's uses, the nearest.
                same = (k for k in self._free[1] if self.target[k] == self.target[j])
                k = min(same, key=lambda k: (self._distance(i, k), k), default=None)
                if k is not None and self._allows(i, k):
                    self._free[0].remove(i)
                    self._free[1].remove(k)
                    self._links.append((i, k))
                    self._phrases[i, k] = [i]
                    added.append((i, k))
        return added

    def _distance(self, i: int, j: int) -> int:
        ends = (-1, -1), (len(self.source), len(self.target))
        return min(abs(i - k) + abs(j - m) - 2 for k, m in (*ends, *self._links))

    def _allows(self, i: int, j: int) -> bool:
        """A link may pass a whole quotation, but not one of its marks."""
        crossed = sum((i < k) != (j < m) for k, m in self._walls)
        return crossed % 2 == 0 and is_buildable([*self._links, (i, j)])

    def windows(self) -> list[Span]:
        """A linked word's reaches to the links beside it. Any other's joins its neighbours'."""
        links, size = sorted(self._links), len(self.target)
        edges = [-1, *sorted(j for _, j in links), size]
        around = {j: (edges[at] + 1, edges[at + 2]) for at, j in enumerate(edges[1:-1])}
        slack, windows = max(_SLACK_BY_LENGTH // max(len(self.source), size), _LEAST_SLACK), []
        spans = [(0, 0), *(around[j] for _, j in links), (size, size)]
        for i in range(len(self.source)):
            near = spans[bisect_right(links, (i, size)) : bisect_left(links, (i, 0)) + 2]
            first, last = min(own[0] for own in near), max(own[1] for own in near)
            windows.append((max(first - slack, 0), min(last + slack, size)))
        return windows

    def rules(self) -> Iterator[Rule]:
        for (_, j), places in self._phrases.items():
            words = [self.source[at] for at in sorted(places)]
            yield _marked(words, [self.target[j]], product(range(len(words)), [0]))
        yield from (_marked([self.source[i]], []) for i in sorted(self._free[0]))
        for word in (self.target[j] for j in sorted(self._free[1])):
            yield from (_marked([_FIRST], own) for own in ([word, _FIRST], [_FIRST, word]))
        if sorted(self._links) != sorted(self._links, key=lambda link: link[1]):
            yield from (_marked([_FIRST, _SECOND], [_FIRST, _SECOND][::step]) for step in (1, -1))


def is_buildable(links: Iterable[Link]) -> bool:
    """Joins neighbours that are neighbours in the target too (Zhang et al. 2006, shift-reduce)."""
    links = sorted(links)
    ranks = {j: rank for rank, j in enumerate(sorted(j for _, j in links))}
    # Each block's first source word, and its lowest and highest rank.
    stack: list[tuple[int, int, int]] = []
    for i, j in links:
        start, low, high = i, ranks[j], ranks[j]
        while stack and (stack[-1][2] + 1 == low or stack[-1][1] - 1 == high):
            start, lowest, highest = stack.pop()
            if lowest > high and i - start >= _REORDERED_SPAN:
                return False
            low, high = min(low, lowest), max(high, highest)
        stack.append((start, low, high))
    return len(stack) <= 1


def _marked(source: Sequence[Symbol], target: Sequence[Symbol], links: Iterable[Link] = ()) -> Rule:
    """It counts once for each source word, or else a few words could stand for a whole sentence."""
    read, written = (sum(isinstance(symbol, str) for symbol in side) for side in (source, target))
    features = {MARKED_RULE: max(read, 1)} | ({MARKED_WORD: written} if written else {})
    return Rule("X", (*source,), (*target,), features, (*links,))


def _folded(words: Sequence[str]) -> list[str]:
    """A term at the start of a sentence may have been recased, and a number regrouped."""
    return [_SEPARATOR.sub("", word[:1].lower() + word[1:]) for word in words]
