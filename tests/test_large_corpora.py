"""The branches that only a large corpus takes, reached by lowering their thresholds."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from tiny import example_lines, small_networks, write_sides

import chiasm
from chiasm._train import building, fitting, presets
from chiasm.corpus.align import lexicon
from chiasm.corpus.links import Links
from chiasm.grammar.extract import index
from chiasm.learn.neural import rescorer as neural
from chiasm.lm import adaptation, ngrams
from chiasm.text import encoded as text
from chiasm.text.encoded import Text, spellings

# Pair n has words of its own, and each side has 4 positions with its end of sentence.
NUMBERED = [[f"{side}{n} {side}{n} {side}" for n in range(120)] for side in "fe"]
POSITIONS = 4 * 120


@pytest.fixture
def train(tmp_path, write):
    """Trains on tokenised pairs of equal lengths, whose words are linked in order."""

    def train(sources, targets, name="model", **options):
        links = (" ".join(f"{i}-{i}" for i in range(len(line.split()))) for line in sources)
        return chiasm.train(
            *write_sides(tmp_path, sources, targets),
            tmp_path / name,
            **{"tokenized": True, "tune": False, **options},
            alignments=write("links", "\n".join(links)),
        )

    return train


def file_of(model, role):
    return model.path / chiasm.info(model.path)["files"][role]["name"]


def networks_of(model):
    return neural.NeuralFeatures.load(file_of(model, "networks"))


@pytest.mark.parametrize(("threshold", "sample"), [(3 * 400, 300), (3 * 400 - 1, 100)])
def test_rules_come_from_a_smaller_sample(threshold, sample, train, monkeypatch):
    monkeypatch.setattr(index, "_LARGE_WORDS", threshold)
    model = train([f"a f{n}" for n in range(400)], [f"{'xy'[n >= 300]} e{n}" for n in range(400)])
    monkeypatch.undo()  # The sample's size must come from the model's files.
    counts = {p.rule.target: p.count for p in chiasm.load(model.path).lookup("a")}
    assert sum(counts.values()) == sample
    assert counts["y",] == pytest.approx(sample / 4, rel=0.2)


def test_a_large_corpus_also_bounds_the_search_for_gapped_patterns():
    assert index.Sampling.for_corpus(2_000_000) == index.Sampling(occurrences=300, tries=3000)
    assert index.Sampling.for_corpus(2_000_001) == index.Sampling(occurrences=100, tries=600)


@pytest.mark.parametrize(("threshold", "is_large"), [(POSITIONS, True), (POSITIONS + 1, False)])
def test_classes_and_networks_need_enough_words(threshold, is_large, train, monkeypatch):
    monkeypatch.setattr(presets, "_LEAST_WORDS", threshold)
    model = train(*NUMBERED)
    features = model.translate("f1 f").features
    assert ("ClassModel" in features, "NeuralInverse" in features) == (is_large, is_large)
    assert chiasm.info(model.path)["search"]["pop_limit"] == (60 if is_large else 100)


def test_word_classes_learn_from_evenly_spaced_sentences(train, monkeypatch):
    with small_networks():
        sample = train(*(side[::4] for side in NUMBERED), "sample")
        monkeypatch.setattr(building, "_CLASS_WORDS", POSITIONS // 4)
        model = train(*NUMBERED)

    def class_score(model, number):
        return model.translate(NUMBERED[0][number]).features["ClassModel"]

    for number in 0, 60, 116:
        assert class_score(model, number) == pytest.approx(class_score(sample, number))
    # The word model and the rules still have the sentences that the classes lack.
    left_out = model.translate(NUMBERED[0][1])
    assert left_out.text == NUMBERED[1][1]
    assert "LanguageModel_OOV" not in left_out.features


@pytest.mark.parametrize("bound", ["words", "draws"])
def test_networks_learn_from_evenly_spaced_pairs(bound, train, monkeypatch):
    if bound == "words":
        monkeypatch.setattr(neural, "_CORPUS_WORDS", POSITIONS // 4)
    else:
        schedules = presets.PRESETS["default"].rescorers
        fewer = replace(schedules["networks"], draws=POSITIONS // 4)
        monkeypatch.setitem(schedules, "networks", fewer)
    fit, seen = neural.Network.fit, []

    def noted(examples, inputs, outputs, draws, random):
        seen.append(draws)
        return fit(examples, inputs, outputs, draws, random)

    monkeypatch.setattr(neural.Network, "fit", noted)
    with small_networks():
        networks = networks_of(train(*NUMBERED))
    for side, vocabulary in ("f", networks.source), ("e", networks.target):
        assert set(spellings(vocabulary)) == {side, *(f"{side}{n}" for n in range(0, 120, 4))}
    epochs = 3 if bound == "words" else 1
    assert seen == [epochs * POSITIONS // 4] * 2


def test_networks_know_only_the_commonest_words(train, monkeypatch):
    monkeypatch.setattr(neural, "_MOST_WORDS", 3)
    sides = [[*side, side[70], side[70], side[90]] for side in NUMBERED]
    with small_networks():
        model = train(*sides)
    assert set(spellings(networks_of(model).source)) == {"f", "f70", "f90"}
    assert set(spellings(networks_of(model).target)) == {"e", "e70", "e90"}
    first, second, common = (model.translate(f"f{n} f") for n in (1, 2, 70))
    assert (first.text, second.text) == ("e1 e", "e2 e")
    assert first.features["NeuralBackward"] == second.features["NeuralBackward"]
    assert first.features["NeuralBackward"] != common.features["NeuralBackward"]


def test_the_saved_aligner_samples_jumps_but_counts_all_links(monkeypatch):
    texts = Text.of([["a", "b"]] * 30), Text.of([["x", "y"]] * 30)
    straight, crossed = [(0, 0), (1, 1)], [(0, 1), (1, 0)]
    links = Links.of(crossed if n % 3 else straight for n in range(30))
    whole = lexicon.Lexicon.of(*texts, links)
    monkeypatch.setattr(lexicon, "_JUMP_PAIRS", 11)
    sampled = lexicon.Lexicon.of(*texts, links)
    assert sorted(sampled.links) == [10, 10, 20, 20]
    for all_pairs, every_third in (whole.source, sampled.source), (whole.target, sampled.target):
        # A straight pair takes three jumps of 1, and a crossed one two of 2 and one of -1.
        for side, expected in (all_pairs, {1: 30, 2: 40, -1: 20}), (every_third, {1: 30}):
            widths = side.jumps.sum(axis=0)
            assert {n - len(widths) // 2: widths[n] for n in np.flatnonzero(widths)} == expected


@pytest.mark.parametrize(("bound", "held_out"), [(9, 9), (55, 12)])
def test_a_tenth_of_the_different_sources_is_held_out(train, monkeypatch, bound, held_out):
    monkeypatch.setattr(fitting, "_MOST_HELD_OUT", bound)
    monkeypatch.setattr(fitting, "_LEAST_HELD_OUT", 5)
    model = train(*(side * 6 for side in NUMBERED), tune=True)
    training = chiasm.info(model.path)["training"]
    assert (training["dev_sentences"], training["pairs"]) == (held_out, 720)
    counts = Counter(p.count for n in range(120) for p in model.lookup(f"f{n}"))
    assert counts == {12: 120}  # The held-out pairs are back in the corpus.


def test_work_in_many_parts_gives_the_same_model(tmp_path, monkeypatch):
    sides = example_lines("fr"), example_lines("en")
    texts = write_sides(tmp_path, *(lines[:200] for lines in sides))

    def files(name):
        model = chiasm.train(*texts, tmp_path / name, tune=False)
        model = model.update(*(lines[200:260] for lines in sides))
        chiasm.export(model, tmp_path / f"{name}-export", only_for=[])
        arpa = (tmp_path / f"{name}-export/lm.arpa").read_bytes()
        return chiasm.info(model.path)["files"], arpa

    whole = files("whole")
    monkeypatch.setattr(text, "_BATCH_LINES", 30)
    monkeypatch.setattr(ngrams, "_PART", 50)
    monkeypatch.setattr(adaptation, "_PART_SIZE", 40)
    assert files("parts") == whole
