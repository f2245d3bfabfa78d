"""The choices of the generative story, and their prior.

An event is an outcome for a label, so an array of events reshapes to a row for each outcome:

    ROOT        S rewrites as this label                 one distribution, over the labels
    EMIT        the label emits a phrase pair            ⎫ a distribution for each label
    the bodies  it rewrites as two or three labels       ⎭
    the phrases the phrase pair that it emits            another for each label
"""

from itertools import product, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chiasm.learn.induce.dirichlet import Floats, Prior

ROOT, EMIT, FIRST_BODY = range(3)

# The base distribution's shares for rules of no, two and three nonterminals.
RANK_SHARES = {0: 0.55, 2: 0.4, 3: 0.05}
# Its share for phrase pairs with an empty side, and what each further word on a side costs.
EMPTY_SHARE = 0.2
LONGER_PHRASE = 0.1
# Where the sampler starts, and what variational Bayes keeps.
RULE_CONCENTRATION = 10.0
PHRASE_CONCENTRATION = 100.0

# Each order of three is a join of one child with a join of two: is the outer join inverted, is the
# inner one, and do the two come first? In the target they stand as 123, 213, 132, 321, 312 and 231.
_THREES = [
    (False, False, True),
    (False, True, True),
    (False, True, False),
    (True, True, True),
    (True, False, True),
    (True, False, False),
]


class Body(NamedTuple):
    """A right-hand side of nonterminals, as in space.hpp: it joins labels or earlier bodies."""

    inverted: bool
    left: int
    right: int


def all_bodies(categories: int, max_rank: int) -> list[Body]:
    """Each right-hand side once. Body n is the symbol `categories + n`."""
    labels = range(categories)
    twos = list(starmap(Body, product((False, True), labels, labels)))
    symbols = {body: categories + place for place, body in enumerate(twos)}
    threes = [
        Body(outer, symbols[Body(inner, a, b)], c)
        if two_first
        else Body(outer, a, symbols[Body(inner, b, c)])
        for (outer, inner, two_first), a, b, c in product(_THREES, labels, labels, labels)
    ]
    return twos + threes if max_rank == 3 else twos


def length_probabilities(max_phrase: int) -> Floats:
    """The base's p(source length, target length): geometric on each side, and never both 0."""
    side = LONGER_PHRASE ** np.arange(max_phrase, dtype=np.float64)
    side /= side.sum()
    lengths = np.zeros((max_phrase + 1, max_phrase + 1))
    lengths[1:, 1:] = (1 - EMPTY_SHARE) * np.outer(side, side)
    lengths[0, 1:] = lengths[1:, 0] = EMPTY_SHARE / 2 * side
    return lengths


def event_prior(categories: int, bodies: list[Body], phrase_bases: Floats) -> Prior:
    ranks = [0, *(2 if max(body.left, body.right) < categories else 3 for body in bodies)]
    rule_bases = np.array([RANK_SHARES[rank] for rank in ranks]) / np.bincount(ranks)[ranks]
    base = np.concatenate([[1 / categories], rule_bases / rule_bases.sum(), phrase_bases])
    groups: NDArray[np.int32] = np.zeros((len(base), categories), np.int32)
    groups[EMIT:] = 1 + np.arange(categories)
    groups[FIRST_BODY + len(bodies) :] += categories
    concentrations = [RULE_CONCENTRATION] * (1 + categories) + [PHRASE_CONCENTRATION] * categories
    return Prior(groups.ravel(), np.repeat(base, categories), np.array(concentrations))
