"""Pairing sentences: the search against brute force, and whole texts with planted damage."""

import json
import math
from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm._native import best_beads, model1_evidence
from chiasm.corpus.align import sentences
from chiasm.corpus.align.band import Band, longest_chain

from support.paths import EXAMPLES

SHAPES = [(1, 1), (1, 0), (0, 1), (2, 1), (1, 2)]
FRENCH, ENGLISH = ((EXAMPLES / f"train.{n}").read_text("utf-8").splitlines() for n in ("fr", "en"))


def random_band(rng):
    rows, columns = rng.randint(1, 4), rng.randint(1, 4)
    return Band.through(
        np.array([(0, 0), (rows, columns)]), rows + 1, -rng.randint(0, max(rows, columns) - 1)
    )


def cells_of(band):
    return {
        cell: n
        for n, cell in enumerate(zip(band.rows.tolist(), band.columns.tolist(), strict=True))
    }


def paths_to(cell, cells):
    if cell == (0, 0):
        yield []
    for k, (m, n) in enumerate(SHAPES):
        if (start := (cell[0] - m, cell[1] - n)) in cells:
            yield from ([*path, (k, cell)] for path in paths_to(start, cells))


@pytest.mark.parametrize("seed", range(60))
def test_the_best_path_and_its_posteriors_match_enumeration(seed):
    rng = Random(seed)
    cells, bonus = cells_of(band := random_band(rng)), rng.uniform(0, 2)
    scores = np.array([[rng.uniform(-3, 3) for _ in cells] for _ in SHAPES], np.float32)

    def weight(path):
        runs = sum(a in (1, 2) and b in (1, 2) for (a, _), (b, _) in pairwise(path))
        return math.exp(bonus * runs + sum(scores[k, cells[cell]] for k, cell in path))

    best = max(paths := [*paths_to(max(cells), cells)], key=weight)
    shares = [sum(weight(p) for p in paths if bead in p) / sum(map(weight, paths)) for bead in best]
    shapes = np.array(SHAPES, np.int32)
    found, posteriors = best_beads(band.firsts, band.starts, shapes, scores, bonus)
    assert found.tolist() == [k for k, _ in best]
    assert posteriors.tolist() == pytest.approx(shares, rel=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_the_evidence_of_words_is_model_1(seed):
    rng, size = Random(seed), 5
    band = random_band(rng)
    given, emitted = (
        [rng.choices(range(size), k=rng.randint(0, 4)) for _ in range(4)] for _ in "fe"
    )
    ratios, unknown = np.random.default_rng(seed).random((2, size, size), np.float32)
    texts = [
        (
            np.array([w for s in t for w in (*s, 0)], np.int32),
            np.cumsum([0, *(len(s) + 1 for s in t)]),
        )
        for t in (given, emitted)
    ]
    table = np.arange(size + 1) * size, np.tile(np.arange(size, dtype=np.int32), size), ratios
    found = model1_evidence(band.firsts, band.starts, *texts, *table, unknown[0], 2).reshape(2, -1)
    for (row, column), cell in cells_of(band).items():
        for length in range(1, min(row, 2) + 1) if column else ():
            words = [f for sentence in given[row - length : row] for f in sentence]
            sums = (
                1 + sum(unknown[0, f] + ratios[f, e] for f in words) for e in emitted[column - 1]
            )
            expected = sum(math.log(own / (len(words) + 1)) for own in sums)
            assert found[length - 1, cell] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_a_transposed_band_has_the_same_cells(seed):
    band = random_band(Random(seed))
    assert {(i, j) for j, i in cells_of(band.transposed())} == {*cells_of(band)}


@pytest.mark.parametrize("seed", range(50))
def test_the_longest_chain_matches_enumeration(seed):
    rng = Random(seed)
    points = sorted((rng.randrange(5), rng.randrange(5)) for _ in range(rng.randint(0, 7)))

    def rises(chain):
        return all(a < c and b < d for (a, b), (c, d) in pairwise(chain))

    longest = max(n for n in range(len(points) + 1) if any(map(rises, combinations(points, n))))
    found = [*map(tuple, longest_chain(np.array(points, np.int64).reshape(-1, 2)).tolist())]
    assert rises(found) and len(found) == longest and {*found} <= {*points}


def planted(count, seed, lost=range(0)):
    """Two made-up languages that share no word, and the true beads."""
    rng, sides, beads = Random(seed), ([], []), []
    words = [
        ["".join(rng.choices(own, k=rng.randint(2, 7))) for _ in range(400)]
        for own in ("abcdefgh", "бвгджзкл")
    ]
    for number in range(count):
        runs = [[int(400 * rng.random() ** 2) for _ in range(rng.randint(3, 20))] for _ in "ab"]
        shape = (0, 1) if number in lost else rng.choices(SHAPES, [20, 1, 1, 1, 1])[0]
        beads.append(
            [[*range(len(side), len(side) + n)] for side, n in zip(sides, shape, strict=True)]
        )
        for side, own, size in zip(sides, words, shape, strict=True):
            parts = runs if size == 2 else [runs[0] + runs[1] * (2 in shape)] * size
            side += (" ".join(own[n] for n in part) + "." for part in parts)
    return *sides, beads


def share_found(sources, targets, beads):
    found = chiasm.align_sentences(sources, targets)
    for side, lines in (("source", sources), ("target", targets)):
        assert [n for own in found for n in getattr(own, side)] == [*range(len(lines))]
    return sum([own.source, own.target] in beads for own in found) / len(beads)


def test_merges_and_gaps_are_found_with_no_shared_word():
    assert share_found(*planted(400, 0, lost=range(100, 130))) > 0.95


def test_a_long_text_is_aligned_in_windows(monkeypatch):
    monkeypatch.setattr(sentences, "_WINDOW", 150)
    monkeypatch.setattr(sentences, "_OVERLAP", 50)
    assert share_found(*planted(600, 1)) > 0.95


@pytest.mark.parametrize("turned", [False, True])
def test_names_lead_the_search_past_a_missing_chapter(turned):
    sources, targets, beads = planted(700, 2, lost=range(200, 500))
    for number, (own, other) in enumerate(beads):
        if own and other and number % 10 == 0:
            sources[own[0]], targets[other[0]] = (
                f"{number} {s}" for s in (sources[own[0]], targets[other[0]])
            )
    if turned:
        sources, targets, beads = targets, sources, [own[::-1] for own in beads]
    assert share_found(sources, targets, beads) > 0.95


@pytest.mark.parametrize("count", [30, 300])
def test_unrelated_texts_give_a_warning_and_no_pairs(count, caplog):
    found = chiasm.align_sentences(planted(count, 3)[0], planted(count, 4)[1])
    assert not any(own.source and own.target for own in found)
    assert "do not seem to translate each other" in caplog.text


def test_pages_that_share_only_their_menus_give_no_pairs(caplog):
    menus = [[f"{word} {number}" for number in range(20)] for word in ("Page", "Seite")]
    found = chiasm.align_sentences(menus[0] + planted(100, 3)[0], menus[1] + planted(100, 4)[1])
    assert not any(own.kept for own in found) and "do not seem to translate" in caplog.text


@pytest.mark.parametrize(
    "sides", [([], []), (["Un chat."], []), ([""], ["A cat."]), (["."], ["."])]
)
def test_a_side_may_have_no_words(sides):
    assert not any(own.kept for own in chiasm.align_sentences(*sides))


def test_the_command_writes_json_tsv_and_tmx(run, write, tmp_path, model):
    source = write("a.fr", "\ufeff" + "\r\n".join([*FRENCH[:10], "", *FRENCH[10:40]]))
    target = write("a.en", "\n".join(ENGLISH[:25] + ENGLISH[26:40]))
    call = "align", "--sentences", "-m", model.path, source, target
    rows = [*map(json.loads, run(*call, "--json").stdout.splitlines())]
    assert [(r["source"], r["target"]) for r in rows[24:26]] == [([25], [24]), ([26], [])]
    assert rows[10]["origin"] == "a.en:11" and 0.5 < rows[10]["confidence"] <= 1
    pairs = [(FRENCH[n], ENGLISH[n]) for n in range(40) if n != 25]
    assert run(*call).stdout == "".join(f"{f}\t{e}\n" for f, e in pairs)
    run(*call, "-o", tmp_path / "a.tmx")
    assert f'<tuv xml:lang="en">\n        <seg>{ENGLISH[39]}' in (tmp_path / "a.tmx").read_text(
        "utf-8"
    )
