"""The aligner's inner steps and its error rate, against brute force and worked cases."""

from itertools import product
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm._native import FIRST_WORD, PairTable, Vocabulary, forward_backward, symmetrize
from chiasm.base.errors import InputError
from chiasm.corpus.align.aligner import HEURISTICS
from chiasm.corpus.align.model import DISCOUNT, STEM_PRIOR, Counts, Language, estimate, stem
from chiasm.eval.aer import evaluate_links, read_gold, score_links
from chiasm.text.encoded import Text


def enumerate_paths(emissions, transitions):
    n, m = len(emissions), len(transitions) - 1
    links, jumps, total = np.zeros((n, m + 1)), np.zeros((m + 1, m + 1)), 0
    for path in product(range(m + 1), repeat=n):
        visited = [m, *(i for i in path if i != m), m]
        steps = visited[:-1], visited[1:]
        weight = emissions[range(n), path].prod() * transitions[steps].prod()
        links[range(n), path] += weight
        np.add.at(jumps, steps, weight)
        total += weight
    return links[:, :m] / total, jumps / total


@pytest.mark.parametrize("seed", range(60))
def test_posteriors_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, 5, 2)
    # Odd seeds have emissions far enough apart that positions are skipped as negligible.
    emissions = 10 ** rng.uniform(-6 if seed % 2 else 0, 3, (n, m + 1))
    transitions = rng.dirichlet(np.full(m + 1, 3), m + 1)
    found = forward_backward(emissions.astype(np.float32), transitions.astype(np.float32))
    for ours, expected in zip(found, enumerate_paths(emissions, transitions), strict=True):
        assert ours == pytest.approx(expected.ravel(), abs=1e-4)


def diagonal_model(links):
    """p(given word | emitted word), where each word of the text is seen once, in order."""
    m, n = links.shape
    discounted = links**2 / (links + DISCOUNT)
    emission = (discounted + STEM_PRIOR / n) / (links.sum(axis=1, keepdims=True) + STEM_PRIOR)
    distance = np.subtract.outer((np.arange(m) + 0.5) / m, (np.arange(n) + 0.5) / n)
    prior = np.exp(-4 * abs(distance))
    joint = prior / prior.sum(axis=0) * emission
    return joint / (joint.sum(axis=0) + 0.1 / n)


@pytest.mark.parametrize("seed", range(20))
def test_a_pass_of_the_diagonal_model_matches_its_equations(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, 9, 2)
    source, target = Text.of([[f"f{i}" for i in range(m)]]), Text.of([[f"e{j}" for j in range(n)]])
    links, counts, stems = rng.exponential(3, (m, n)) ** 2, Counts(), Vocabulary()
    counts.links.add(*np.indices((m, n)).reshape(2, -1) + FIRST_WORD, links.ravel())
    model = estimate(counts, Language.of(source, stems), Language.of(target, stems), hmm=False)
    sources, targets, found = model.expect(source.words, target.words)[0].to_arrays()

    forward, reverse, expected = diagonal_model(links), diagonal_model(links.T).T, np.zeros((m, n))
    for i, j, picked_i, picked_j in product(range(m), range(n), range(m), range(n)):
        weight = {0: 1, 1: 0.3}.get(abs(picked_i - i) + abs(picked_j - j), 0)
        expected[i, j] += weight * forward[picked_i, j] * reverse[i, picked_j]
    expected[expected < 0.01] = 0
    expected[sources - FIRST_WORD, targets - FIRST_WORD] -= found
    assert abs(expected).max() < 1e-5


def merge_on_a_grid(forward, reverse, m, n, heuristic):
    """Koehn's pseudocode for the heuristics, scanning the whole grid."""
    links, union = forward & reverse, forward | reverse
    plain = {"forward": forward, "reverse": reverse, "intersection": links, "union": union}
    if heuristic in plain:
        return plain[heuristic]

    def unlinked(i, j):
        return all(i != a for a, _ in links), all(j != b for _, b in links)

    steps = (-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)
    size = None
    while size != len(links):
        size = len(links)
        for i, j, (di, dj) in product(range(m), range(n), steps):
            if (i, j) in links and (i + di, j + dj) in union and any(unlinked(i + di, j + dj)):
                links.add((i + di, j + dj))
    if "final" in heuristic:
        enough = all if heuristic.endswith("and") else any
        for direction, i, j in product((forward, reverse), range(m), range(n)):
            if (i, j) in direction and enough(unlinked(i, j)):
                links.add((i, j))
    return links


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_heuristics_match_the_published_procedure(heuristic):
    rng = Random(0)
    for _ in range(300):
        m, n = rng.randint(1, 7), rng.randint(1, 7)
        sources, targets = rng.choices(range(-1, m), k=n), rng.choices(range(-1, n), k=m)
        forward = {(i, j) for j, i in enumerate(sources) if i >= 0}
        reverse = {(i, j) for i, j in enumerate(targets) if j >= 0}
        found = symmetrize(sources, targets, HEURISTICS[heuristic]).reshape(-1, 2).tolist()
        assert list(map(tuple, found)) == sorted(merge_on_a_grid(forward, reverse, m, n, heuristic))


def test_pair_table_sums_like_a_dense_matrix():
    rng = np.random.default_rng(0)
    sources, targets, counts = rng.integers(1, 60, (3, 5000), np.int32)
    table, expected, found = PairTable(), np.zeros((60, 60)), np.zeros((60, 60))
    table.add(sources, targets, counts.astype(np.float32))
    np.add.at(expected, (sources, targets), counts)
    sources, targets, counts = table.to_arrays()
    found[sources, targets] = counts
    assert (found == expected).all()


@pytest.mark.parametrize(
    ("word", "expected"),
    [("Développer", "deve"), ("Größe", "gros"), ("ДОМАМИ", "дома"), ("历史", "历史")],
)
def test_stems(word, expected):
    assert stem(word) == expected


def test_error_rate_of_a_worked_case(write):
    gold = read_gold(write("gold", "0-0 1?1 2-2\n0-1 1?0\n"))
    score = score_links(zip([[(0, 0), (1, 1), (2, 1)], [(0, 1), (1, 1)]], gold, strict=False))
    assert (score.precision, score.recall, score.error_rate) == pytest.approx((3 / 5, 2 / 3, 3 / 8))


def test_bad_gold_is_refused(write):
    with pytest.raises(InputError, match="gold:2: '1p1' is not a link"):
        list(read_gold(write("gold", "0-0\n1p1\n")))
    with pytest.raises(InputError, match=r"has 2 lines but .*gold has 1"):
        evaluate_links(write("links", "0-0\n0-0\n"), write("gold", "0-0\n"))


@pytest.mark.parametrize(("more_links", "more_gold"), [("", ""), ("\n\n", ""), ("", "\n\n")])
def test_files_score_as_the_worked_case_whatever_blank_lines_follow(more_links, more_gold, write):
    links, gold = "0-0 1-1 2-1 0-0\n0-1 1-1\n" + more_links, "0-0 1?1 2-2\n0-1 1?0\n" + more_gold
    score = chiasm.evaluate_links(write("links", links), write("gold", gold))
    assert (score.precision, score.recall, score.error_rate) == pytest.approx((3 / 5, 2 / 3, 3 / 8))
    for sides in (links + "\n\n0-0", gold), (links, gold + "\n\n0-0"):
        with pytest.raises(InputError, match="has no partner"):
            chiasm.evaluate_links(*map(write, ("links", "gold"), sides))
