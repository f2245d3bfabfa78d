"""The constrained forest, against every free derivation checked as a whole."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from chiasm import Translator
from chiasm.decoder.search.nbest import NBest
from chiasm.decoder.segment import Segment
from chiasm.text.sentence import Constraint, Sentence

from support import brute_force
from support.brute_force import SOURCE_WORDS, TARGET_WORDS, Rule, nonterminals


class Case:
    """A random grammar with links, and a sentence with constraints and reserved words."""

    def __init__(self, kind, seed):
        rng, self.trees = Random(f"{kind} {seed}"), []
        while len(self.trees) < 4:
            with suppress(brute_force.TooMany):
                self.draw(rng, kind)

    def draw(self, rng, kind):
        self.trees = []
        drawn = {"hiero": brute_force.hiero_grammar, "any": brute_force.any_grammar}[kind](rng)
        # A rule that has a word twice could hold a form in two places.
        self.own = [r for r in drawn if len({*r.target}) == len(r.target)]
        self.links = {rule: random_links(rng, rule) for rule in self.own}
        rules = self.own + (brute_force.glue_and_copying() if kind == "hiero" else [])
        tree = brute_force.random_tree(rng, rules, "S")
        self.words = tree.words("source") if tree else ()
        if not 2 <= len(self.words) <= 5:
            return
        self.reserved = rng.sample(TARGET_WORDS + SOURCE_WORDS, rng.randint(0, 2))
        self.constraints, start, written = [], rng.randint(0, 1), tree.words("target") or ("a",)
        while start < len(self.words):
            end, at = min(start + rng.choice([1, 1, 1, 2]), len(self.words)), rng.randrange(9)
            form = written[at % len(written) :][: rng.choice([1, 1, 2])]
            self.constraints.append((start, end, form, rng.random() < 0.3, rng.random() < 0.7))
            start = end + rng.randint(0, 2)
        labels = {r.lhs for r in self.own} | {
            n for r in self.own for n, _ in nonterminals(r.source)
        }
        self.pinned = {
            Rule(label, self.words[start:end], form, (("Pinned", 1),))
            for start, end, form, *_ in self.constraints
            for label in labels
        }
        self.trees = brute_force.derivations([*rules, *self.pinned], self.words)

    def obeys(self, tree):
        """Tries every way to give each constraint a stretch of the output."""
        source, target = ([*leaves(tree, side)] for side in ("source", "target"))
        links = {
            (i, j)
            for (i, (node, rule, f)), (j, (other, _, e)) in product(
                *map(enumerate, (source, target))
            )
            if node == other and (f, e) in (self.links.get(rule) or [(f, e)])
        }
        covered = {i for start, end, *_ in self.constraints for i in range(start, end)}
        if any(rule in self.pinned and i not in covered for i, (_, rule, _) in enumerate(source)):
            return False
        choices = ([*stretches(c, source, target, links)] for c in self.constraints)
        for chosen in product(*choices):
            taken = [j for stretch in chosen for j in stretch]
            order = [own[0] for own, c in zip(chosen, self.constraints, strict=True) if c[4]]
            made, copied = (
                Counter(
                    (node, getattr(rule, side)[place])
                    for at, (node, rule, place) in enumerate(words)
                    if at not in used and getattr(rule, side)[place] in self.reserved
                )
                for side, words, used in [("target", target, taken), ("source", source, covered)]
            )
            if len({*taken}) == len(taken) and order == sorted(order) and made <= copied:
                return True
        return False

    def segment(self):
        sentence = Sentence.of(self.words)
        constraints = [
            Constraint(2 * start, 2 * end - 1, Sentence.of(form), is_term, False, is_ordered)
            for start, end, form, is_term, is_ordered in self.constraints
        ]
        return Segment(replace(sentence, constraints=constraints), reserved=self.reserved)

    def grammar(self):
        lines = brute_force.grammar_text(self.own).splitlines()
        links = (" ".join(f"{i}-{j}" for i, j in self.links[rule]) for rule in self.own)
        return "".join(f"{line} ||| {own}\n" for line, own in zip(lines, links, strict=True))


def random_links(rng, rule):
    sides = (
        [n for n, s in enumerate(side) if isinstance(s, str)] for side in (rule.source, rule.target)
    )
    return [link for link in product(*sides) if rng.random() < 0.5]


def leaves(tree, side, address=()):
    """Each word's node, rule and place in that rule."""
    for place, symbol in enumerate(getattr(tree.rule, side)):
        if isinstance(symbol, str):
            yield address, tree.rule, place
        else:
            yield from leaves(tree.children[symbol[1]], side, (*address, symbol[1]))


def is_one_run(words):
    """Whether they are neighbours in one rule."""
    return len({(node, place - n) for n, (node, _, place) in enumerate(words)}) == 1


def stretches(constraint, source, target, links):
    start, end, form, is_term, _ = constraint
    linked = {j for i, j in links if start <= i < end}
    for first in range(len(target)) if is_one_run(source[start:end]) else ():
        words, own = target[first : first + len(form)], range(first, first + len(form))
        is_form = (*(rule.target[place] for _, rule, place in words),) == form and is_one_run(words)
        if is_form and linked & {*own} and (not is_term or linked <= {*own}):
            yield own


@pytest.mark.parametrize("kind", ["hiero", "any"])
@pytest.mark.parametrize("seed", range(150))
def test_the_forest_has_just_the_derivations_that_obey(kind, seed, write):
    case = Case(kind, seed)
    system = Translator.from_grammar(write("grammar", case.grammar()), {"F": 1}, max_span=0)
    found = NBest.of(system._pipeline.search.decoder.parse(case.segment()), 1000)
    hypotheses = found.hypotheses()
    expected = [tree for tree in case.trees if case.obeys(tree)]
    assert Counter((*(str(n.rule) for n in h.derivation.walk()),) for h in hypotheses) == Counter(
        (*map(str, tree.rules()),) for tree in expected
    )
    for rank, hypothesis in enumerate(hypotheses):
        assert found.kbest.links(rank) == hypothesis.derivation.links()
        placed = {n: at for n, _, at in found.kbest.placements(rank)}
        for number, (_, _, form, *_) in enumerate(case.constraints):
            assert hypothesis.words[placed[number] :][: len(form)] == form


class Delimited(Case):
    """Two of the words are delimiters, or one is. A rule may add one pair of reserved words."""

    def draw(self, rng, kind):
        super().draw(rng, kind)
        if not self.trees:
            return
        marks = [c for c in self.constraints if c[1] - c[0] == len(c[2]) == 1][:2]
        self.constraints = [(*c[:3], False, False) for c in marks]
        self.sides = [1, -1] if marks[1:] else [rng.choice([1, -1])] * len(marks)
        self.reserved = rng.sample(TARGET_WORDS, 2) if rng.random() < 0.5 else []
        kept = {(self.words[start:end], form) for start, end, form, *_ in marks}
        gone = {rule for rule in self.pinned if (rule.source, rule.target) not in kept}
        self.pinned -= gone
        self.trees = [tree for tree in self.trees if marks and gone.isdisjoint(tree.rules())]

    def obeys(self, tree):
        source, target = ([*leaves(tree, side)] for side in ("source", "target"))
        own = [start for start, *_ in self.constraints]
        if any(rule in self.pinned and i not in own for i, (_, rule, _) in enumerate(source)):
            return False
        written, placed = tree.words("target"), []
        for start, _, (form,), *_ in self.constraints:
            same = (j for j, (node, *_) in enumerate(target) if node == source[start][0])
            placed += [j for j in same if written[j] == form and j not in placed][:1]
        if len(placed) < len(own) or placed != sorted(placed):
            return False
        if self.sides == [-1]:
            own, placed = [-1, *own], [-1, *placed]
        first, last = (*own, len(source))[:2]
        start, end = (*placed, len(target))[:2]
        # The words of a node without a delimiter go together, even if they have no links.
        held = {source[i][0][:n] for i in own if i >= 0 for n in range(99)}
        for (i, (node, rule, f)), (j, (other, _, e)) in product(*map(enumerate, (source, target))):
            is_linked = node == other and (f, e) in self.links.get(rule, ())
            if node not in held or other not in held:
                is_linked = below(node, held) == below(other, held)
            is_free = i not in own and j not in placed
            if is_linked and is_free and (first < i < last) != (start < j < end):
                return False
        return all(self.is_closed(j, source, target, own, placed) for j in range(len(target)))

    def is_closed(self, j, source, target, own, placed):
        """Whether the word is free to use, a copy, or in a pair that has no delimiter inside."""
        node = target[j][0]
        copies = {r.source[at] for i, (n, r, at) in enumerate(source) if n == node and i not in own}
        made = {
            rule.target[at]: k
            for k, (n, rule, at) in enumerate(target)
            if n == node and k not in placed and rule.target[at] in self.reserved
        }
        if j not in made.values() or target[j][1].target[target[j][2]] in copies:
            return True
        opening, closing = (made.get(word, -1) for word in self.reserved)
        inside = [k for k in placed if opening < k < closing]
        is_balanced = not inside or (
            len(inside) == 2 and node not in (target[k][0] for k in inside)
        )
        return 0 <= opening < closing and is_balanced

    def segment(self):
        whole = super().segment()
        marks = whole.source.constraints
        partners = [mark.start for mark in marks[::-1]] if marks[1:] else [None]
        marks = [
            replace(mark, side=side, partner=partner)
            for mark, side, partner in zip(marks, self.sides, partners, strict=True)
        ]
        closers = dict([self.reserved]) if self.reserved else {}
        return replace(whole, source=replace(whole.source, constraints=marks), closers=closers)


def below(node, held):
    """The highest node over this one that is not among those."""
    return next((node[:n] for n in range(len(node) + 1) if node[:n] not in held), None)


@pytest.mark.parametrize("seed", range(150))
def test_no_derivation_crosses_a_delimiter(seed, write):
    """The oracle sees only words, so no nonterminal may be empty."""
    case = Delimited("hiero", seed)
    system = Translator.from_grammar(write("grammar", case.grammar()), {"F": 1}, max_span=0)
    found = NBest.of(system._pipeline.search.decoder.parse(case.segment()), 1000).hypotheses()
    assert Counter((*(str(n.rule) for n in h.derivation.walk()),) for h in found) == Counter(
        (*map(str, tree.rules()),) for tree in case.trees if case.obeys(tree)
    )


@pytest.mark.parametrize("case", [Case, Delimited])
def test_the_cases_have_both_outcomes(case):
    cases = [case(kind, seed) for kind in ("hiero", "any") for seed in range(30)]
    shares = [sum(map(case.obeys, case.trees)) / len(case.trees) for case in cases]
    assert sum(0 < share < 1 for share in shares) > 25
