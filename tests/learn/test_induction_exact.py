"""The chart, the sampler and the priors, against the enumeration of every derivation."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement, pairwise, permutations, product

import numpy as np
import pytest

from chiasm import Translator
from chiasm._native import DerivationSampler
from chiasm.corpus.align.aligner import train_model
from chiasm.grammar.rule import rule_line
from chiasm.learn.induce import rules
from chiasm.learn.induce.dirichlet import LOG_DEVIATION, Prior, digamma
from chiasm.learn.induce.estimation import from_scratch
from chiasm.learn.induce.events import EMIT, FIRST_BODY, ROOT
from chiasm.learn.induce.phrases import Usage
from chiasm.learn.induce.sampling import sweep
from chiasm.learn.induce.settings import Settings
from chiasm.learn.induce.space import Space
from chiasm.text.encoded import Text


def space_of(pairs, **settings):
    """The aligner sees the pairs many times, which makes it sure enough for pruning to bite."""
    source, target = (Text.of([p.split("/")[side].split() for p in pairs] * 30) for side in (0, 1))
    once = np.arange(len(source)) < len(pairs)
    aligner = train_model(source, target, 1)
    return Space(source.select(once), target.select(once), aligner, Settings(**settings), 1)


def cells_of(space, pair):
    cells, starts = space.native.cells()
    return list(map(tuple, cells.reshape(-1, 4)[starts[pair] : starts[pair + 1]].tolist()))


def leaves_with_both_sides(space):
    i, j, k, m = space.locate(np.arange(len(space.leaf_phrases)))[1].T
    return (i < j) & (k < m)


def spelled(space, symbol):
    """A symbol's labels in source order, and their places in target order."""
    if symbol < space.categories:
        return (symbol,), (0,)
    inverted, *parts = space.bodies[symbol - space.categories]
    (left, first), (right, second) = (spelled(space, part) for part in parts)
    second = tuple(place + len(left) for place in second)
    return left + right, second + first if inverted else first + second


def derivations_of(space, pair, max_rank=3, max_phrase=3, **_):
    """Every derivation within the pair's cells, as (cell, event) from the root down."""
    cells, labels = cells_of(space, pair), range(space.categories)
    outcomes = {spelled(space, len(labels) + n): FIRST_BODY + n for n in range(len(space.bodies))}

    def step(span, outcome, label):
        return cells.index(span), outcome * len(labels) + label

    def cuts(begin, end, parts):
        inner = combinations_with_replacement(range(begin, end + 1), parts - 1)
        return [list(pairwise((begin, *points, end))) for points in inner]

    @cache
    def derive(span, label):
        i, j, k, m = span
        found = []
        if max(j - i, m - k) <= max_phrase:
            phrase = int(space.leaf_phrases[space.leaf_starts[pair] + cells.index(span)])
            found.append((step(span, EMIT, label), step(span, space.first_phrase + phrase, label)))
        for rank in range(2, max_rank + 1):
            ways = product(permutations(range(rank)), cuts(i, j, rank), cuts(k, m, rank))
            for order, sources, targets in ways:
                children = [sources[n] + targets[order.index(n)] for n in range(rank)]
                if span in children or not all(child in cells for child in children):
                    continue
                if rank == 3 and inner_join(children, order) not in cells:
                    continue
                for names in product(labels, repeat=rank):
                    head = (step(span, outcomes[names, order], label),)
                    found += [sum(b, head) for b in product(*map(derive, children, names))]
        return found

    whole = (0, int(space.source.lengths[pair]), 0, int(space.target.lengths[pair]))
    return [(step(whole, ROOT, label), *d) for label in labels for d in derive(whole, label)]


def inner_join(children, order):
    """Of three children, the first two that are neighbours on both sides must make a cell too."""
    a, b = children[:2] if abs(order.index(0) - order.index(1)) == 1 else children[1:]
    return a[0], b[1], min(a[2], b[2]), max(a[3], b[3])


def urn_probability(events, prior):
    """Of drawing these events in turn, each ball going back with another of its colour."""
    probability, drawn, totals = 1.0, Counter(), Counter()
    for event in events:
        group = int(prior.groups[event])
        alpha = prior.concentrations[group]
        probability *= (drawn[event] + alpha * prior.base[event]) / (totals[group] + alpha)
        drawn[event] += 1
        totals[group] += 1
    return probability


def bag(derivation):
    return tuple(sorted(event for _, event in derivation))


def distance(exact, found):
    """Total variation, with the outcomes below half a percent taken as one."""
    exact_total, found_total = sum(exact.values()), sum(found.values())
    gaps = [
        p / exact_total - found[key] / found_total
        for key, p in exact.items()
        if p / exact_total > 0.005
    ]
    return (sum(map(abs, gaps)) + abs(sum(gaps))) / 2


@pytest.mark.parametrize(
    ("pairs", "settings", "batch_size"),
    [
        (["a a/x", "a/x"], {"beam": 0, "max_phrase": 2}, 1),
        (["a a/x", "a a/x"], {"beam": 0, "max_phrase": 1}, 2),
        (["a/x", "a/x", "b/x"], {"beam": 0, "max_phrase": 1, "categories": 2, "max_rank": 2}, 2),
        (["a b a/x y x", "b/y", "a/x"], {"beam": 2, "max_phrase": 1}, 1),
    ],
)
def test_sampler_visits_derivations_as_often_as_the_posterior_says(pairs, settings, batch_size):
    space = space_of(pairs, **settings)
    # A base that likes big trees, and low concentrations: the counts matter, and proposals are off.
    base = np.ones((len(space.prior.base) // space.categories, space.categories))
    base[EMIT] = len(space.bodies) / 2
    base[space.first_phrase + space.leaf_phrases[leaves_with_both_sides(space)]] = 0.05
    base = space.prior.normalized(base.ravel())
    prior = Prior(space.prior.groups, base, np.linspace(3, 4, len(space.prior.concentrations)))
    each = [derivations_of(space, pair, **settings) for pair in range(len(pairs))]

    joint, first = {}, defaultdict(float)
    bags = [Counter(map(bag, derivations)) for derivations in each]
    for state in product(*bags):
        ways = math.prod(counted[events] for counted, events in zip(bags, state, strict=True))
        joint[state] = ways * urn_probability(sum(state, ()), prior)
        first[state[0]] += joint[state] / bags[0][state[0]]
    trees = {derivation: first[bag(derivation)] for derivation in each[0]}

    empty = np.zeros(0, np.int32), np.zeros(len(pairs) + 1, np.int64)
    sampler = DerivationSampler(space.native, prior.groups, base, prior.concentrations, *empty)
    random, visits, accepted, sweeps = np.random.default_rng(0), Counter(), 0, 20_000
    for _ in range(sweeps):
        accepted += sweep(sampler, len(pairs), batch_size, random, 1)
        visits[tuple(array.tobytes() for array in sampler.derivations())] += 1
    found_joint, found_trees = Counter(), Counter()
    for (steps, starts), count in visits.items():
        steps = list(map(tuple, np.frombuffer(steps, np.int32).reshape(-1, 2).tolist()))
        state = [tuple(steps[i:j]) for i, j in pairwise(np.frombuffer(starts, np.int64))]
        found_joint[tuple(map(bag, state))] += count
        found_trees[state[0]] += count

    assert found_joint.keys() <= joint.keys() and found_trees.keys() <= trees.keys()
    assert distance(joint, found_joint) < 0.05
    assert distance(trees, found_trees) < 0.05


@pytest.mark.parametrize(
    ("pairs", "settings"),
    [
        (["a b/y x", "b/y y"], {"beam": 0}),
        (["a b/y x"], {"beam": 0, "max_rank": 2, "max_phrase": 1}),
        (["a b/x"], {"beam": 0, "categories": 2}),
        (["a b c d/z y w x", "a/w", "b/x", "c/y", "d/z", "a b c/y w x"], {"beam": 1}),
        (["a b c/x y", "a/x", "b/y"], {"beam": 2}),
    ],
)
def test_inside_and_outside_match_enumeration(pairs, settings):
    space = space_of(pairs, **settings)
    logs = np.random.default_rng(1).normal(-2, 1, len(space.prior.base))
    log_total, counts = 0, np.zeros(len(logs))
    for pair in range(len(pairs)):
        bags = Counter(map(bag, derivations_of(space, pair, **settings)))
        weights = {events: n * math.exp(logs[list(events)].sum()) for events, n in bags.items()}
        total = sum(weights.values())
        log_total += math.log(total)
        for events, weight in weights.items():
            np.add.at(counts, list(events), weight / total)

    expected = from_scratch(space, False, 0, 1).expect(logs)
    assert expected.log_total == pytest.approx(log_total)
    assert expected.counts == pytest.approx(counts)


def test_the_written_grammar_gives_a_pair_the_probability_that_the_chart_does(write, monkeypatch):
    monkeypatch.setattr(rules, "WORD_SHARE", 0)
    space = space_of(["a b c/z x y"], beam=0, categories=2)
    counts = np.random.default_rng(2).uniform(1, 9, len(space.prior.base))
    table = counts.reshape(-1, 2)
    table[EMIT] = table[space.first_phrase :].sum(axis=0)
    usage = Usage.of(space, np.ones(len(space.leaf_phrases), np.float32), 1)
    learned = rules.normalized(rules.induced_rules(space, counts, usage))
    parser = Translator.from_grammar(write("grammar", "\n".join(map(rule_line, learned))))
    chart = from_scratch(space, False, 0, 1).expect(np.log(space.prior.normalized(counts)))
    assert parser.parse("a b c", "z x y").log_z == pytest.approx(chart.log_total, abs=1e-5)


def test_no_beam_keeps_every_bispan_and_a_beam_keeps_few():
    pairs = ["a b c d/z y w x", *["a/w", "b/x", "c/y", "d/z"] * 5]
    assert len(set(cells_of(space_of(pairs, beam=0), 0))) == 15 * 15 - 5 * 5
    pruned = cells_of(space_of(pairs, beam=1), 0)
    assert {(0, 1, 2, 3), (0, 2, 2, 4), (2, 4, 0, 2), (0, 4, 0, 4)} <= set(pruned)
    assert (0, 1, 0, 1) not in pruned


def test_phrase_pairs_are_numbered_by_their_words_and_their_base_is_a_distribution():
    words = [" ".join(side) for n in (1, 2) for side in product("ab", repeat=n)]
    space = space_of([f"{f}/{e.upper()}" for f in words for e in words], beam=0, max_phrase=2)
    numbers = {}
    for leaf, number in enumerate(space.leaf_phrases):
        (pair,), ((i, j, k, m),) = space.locate(np.array([leaf]))
        phrase = (*space.source.sentence(pair)[i:j], "/", *space.target.sentence(pair)[k:m])
        assert numbers.setdefault(phrase, number) == number
    assert len(set(numbers.values())) == len(numbers) == 7 * 7 - 1
    *others, phrases = space.prior.totals(space.prior.base)
    assert others == pytest.approx([1, 1]) and 0.9 < phrases <= 1


def test_a_long_unlikely_pair_stays_within_a_double():
    space = space_of([" ".join(f"f{n}" for n in range(90)) + "/" + " ".join(map(str, range(90)))])
    expected = from_scratch(space, False, 0, 1).expect(np.log(space.prior.base) - 1)
    assert -math.inf < expected.log_total < -750
    assert expected.counts[ROOT] == pytest.approx(1)


PRIOR = Prior(np.array([0, 0, 1, 1, 1], np.int32), np.array([0.3, 0.7, 0.1, 0.2, 0.4]), np.ones(2))
COUNTS = np.array([3.0, 0, 9, 1, 4])


def test_marginal_is_the_urns_probability():
    prior = replace(PRIOR, concentrations=np.array([0.5, 7]))
    events = np.repeat(np.arange(5), COUNTS.astype(int))
    assert prior.log_marginal(COUNTS) == pytest.approx(math.log(urn_probability(events, prior)))


def test_concentrations_follow_their_posterior():
    grid, events = np.linspace(-20, 20, 401), np.repeat([2, 3, 4], COUNTS[2:].astype(int))
    priors = (replace(PRIOR, concentrations=np.exp([0, x])) for x in grid)
    density = [urn_probability(events, p) for p in priors] * np.exp(
        -((grid / LOG_DEVIATION) ** 2) / 2
    )
    prior, random = PRIOR, np.random.default_rng(0)
    logs = np.log(
        [(prior := prior.resampled(COUNTS, random)).concentrations[1] for _ in range(3000)]
    )
    mean = np.average(grid, weights=density)
    assert logs.mean() == pytest.approx(mean, abs=0.15)
    assert logs.var() == pytest.approx(np.average((grid - mean) ** 2, weights=density), rel=0.3)


def test_digamma_is_the_slope_of_lgamma():
    values = [1e-3, 0.5, 1, 3.7, 250]
    slopes = [(math.lgamma(x * 1.00001) - math.lgamma(x * 0.99999)) / (2e-5 * x) for x in values]
    assert digamma(np.array(values)) == pytest.approx(slopes, rel=1e-7)
