"""The branches that only a large corpus takes, reached by lowering their thresholds."""

from collections import Counter
from dataclasses import replace
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

import chiasm
from chiasm._model.corpora import _filled, tokens_writer
from chiasm._native import pack_numbers
from chiasm._train import building, fitting, presets
from chiasm.corpus.align import aligner, lexicon
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.grammar.extract.bitext import Limits
from chiasm.grammar.extract.extraction import indexed_rules
from chiasm.grammar.extract.index import Index, Sampling
from chiasm.learn.neural import rescorer as neural
from chiasm.lm import ngrams
from chiasm.text import encoded as text
from chiasm.text.encoded import Text, spellings

from support.tiny import example_lines, small_networks, write_sides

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


@pytest.mark.parametrize(
    ("small", "large", "sample"), [(1201, 1201, 300), (1200, 1200, 60), (0, 1199, 40)]
)
def test_rules_come_from_a_smaller_sample(small, large, sample, train):
    with patch.multiple(presets, _TINY_WORDS=small, _SMALL_WORDS=0, _MEDIUM_WORDS=large):
        model = train(
            [f"a f{n}" for n in range(400)], [f"{'xy'[n >= 300]} e{n}" for n in range(400)]
        )
    counts = {p.rule.target: p.count for p in chiasm.load(model.path).lookup("a")}
    assert sum(counts.values()) == sample
    assert counts["y",] == pytest.approx(sample / 4, rel=0.2)


def rules_of(index):
    """Of a rule's occurrences, that with the least sum of lexical costs gives both of them."""
    rules = {}
    for line in "".join(indexed_rules(index)).splitlines():
        _, source, target, values, *_ = line.split(" ||| ")
        own = {name: float(value) for name, value in (v.split("=") for v in values.split())}
        rules[source, target] = {"Lex": own.pop("LexEgivenF") + own.pop("LexFgivenE"), **own}
    return rules


def random_corpus(rng, link_share):
    sides = [
        [rng.choices("abcdef", k=rng.randint(1, 40)) for _ in range(30)]
        for _ in ("source", "target")
    ]
    links = (
        [(i, j) for i in range(len(f)) for j in range(len(e)) if rng.random() < link_share(i, j)]
        for f, e in zip(*sides, strict=True)
    )
    return AlignedCorpus(*map(Text.of, sides), Links.of(links))


@pytest.mark.parametrize(
    ("seed", "words", "bits"), [(0, 0, 16), (1, 70_000, 17), (2, 200_000, 18), (3, 300_000, None)]
)
def test_a_compact_index_has_the_same_links_and_rules(seed, words, bits, tmp_path):
    corpus = random_corpus(Random(seed), lambda i, j: 0.7 * (i == j) + 0.1 * (abs(i - j) == 1))
    # These long pairs take the target positions past 16 bits.
    filler = Text.of([["x"]] * 50), Text.of([["y"] * 1500] * 50), Links.of([[(0, 1499)]] * 50)
    for side in filler[:2]:
        side.vocabulary.add_all([*map(str, range(words))])
    corpus = AlignedCorpus(*filler) + corpus
    wide = Index.of(corpus, Limits(6, 3), Sampling(rules=9999))
    Index.of(corpus, Limits(6, 3), Sampling(rules=9999), is_compact=True).save(tmp_path / "index")
    compact = Index.load(tmp_path / "index")
    assert compact.widths.get("source_words") == compact.widths.get("target_words") == bits
    assert compact.widths["link_targets"] == 14
    assert [[*own.sentences()] for own in compact.texts] == [[*t.sentences()] for t in corpus.sides]
    assert [*compact.corpus().links.sentences()] == [*corpus.links.sentences()]
    assert compact.pair(60) == wide.pair(60)
    expected, found = map(rules_of, (wide, compact))
    assert found.keys() == expected.keys() and len(found) > 500
    for rule, features in found.items():
        cost = pytest.approx(expected[rule]["Lex"], abs=0.15 * 2 ** ((bits or 16) - 16))
        assert features == expected[rule] | {"Lex": cost}


@pytest.mark.parametrize("most", [3, 4])
def test_the_limit_on_binary_rules_changes_no_other_rule(most):
    corpus = random_corpus(Random(most), lambda i, j: 0.9 * (i == j))
    every, found = (
        rules_of(Index.of(corpus, Limits(7, 5, max_binary_symbols=limit), Sampling(rules=9999)))
        for limit in (5, most)
    )
    kept = {(f, e) for f, e in every if "[X,2]" not in f or len(f.split()) <= most}
    assert found == {rule: every[rule] for rule in kept} and len(kept) < len(every)


@pytest.mark.parametrize("width", range(8, 33))
def test_packed_numbers_keep_their_low_bits(width):
    numbers = np.random.default_rng(width).integers(1 << 32, size=width + 3, dtype=np.uint32)
    whole = sum(n % 2**width << width * at for at, n in enumerate(numbers.tolist()))
    expected = whole.to_bytes(-(-width * len(numbers) // 8), "little")
    assert pack_numbers(numbers, width).tobytes() == expected


@pytest.mark.parametrize("seed", range(10))
def test_only_sentences_with_a_split_word_are_stored_twice(seed, tmp_path):
    rng = Random(seed)
    sentences = [rng.choices(["a", "b", "c", "ab"], k=rng.randint(1, 4)) for _ in range(seed + 1)]
    tokens = Text.of(sentences)
    _, parts = tokens.expansion(list)
    tokens_writer(tokens, parts)(tmp_path / "tokens")
    stored = Text.load(tmp_path / "tokens")
    assert [*stored.sentences()] == [own if "ab" in own else [] for own in sentences]
    assert [*_filled(stored, parts).sentences()] == sentences


def test_an_index_with_too_many_links_for_the_compact_layout_stays_wide():
    corpus = random_corpus(Random(0), lambda i, j: 0.9)
    index = Index.of(corpus, Limits(), Sampling(), is_compact=True)
    assert index.arrays["link_targets"].dtype == np.uint32
    assert [*index.corpus().links.sentences()] == [*corpus.links.sentences()]


def test_only_the_aligners_last_pass_reads_every_pair(monkeypatch):
    texts = [Text.of(line.split() for line in side) for side in NUMBERED]
    monkeypatch.setattr(aligner, "_EARLY_WORDS", POSITIONS // 4)
    with patch.object(aligner, "expect", side_effect=aligner.expect) as passes:
        links = aligner.align(*texts, threads=1)
    assert [len(call.args[1]) for call in passes.mock_calls] == [POSITIONS // 4] * 5 + [POSITIONS]
    assert all((2, 2) in own and len(own) >= 3 for own in links.sentences())


@pytest.mark.parametrize(("threshold", "is_large"), [(POSITIONS, True), (POSITIONS + 1, False)])
def test_classes_and_networks_need_enough_words(threshold, is_large, train, monkeypatch):
    monkeypatch.setattr(presets, "_TINY_WORDS", threshold)
    model = train(*NUMBERED)
    features = model.translate("f1 f").features
    assert ("ClassModel" in features, "NeuralInverse" in features) == (is_large, is_large)
    assert chiasm.info(model.path)["search"]["pop_limit"] == (60 if is_large else 100)


def test_word_classes_learn_from_evenly_spaced_sentences(train, monkeypatch):
    with small_networks():
        sample = train(*(side[::4] for side in NUMBERED), "sample")
        monkeypatch.setattr(building, "_CLASSES", (6, POSITIONS // 4))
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
        default = presets.PRESETS["small"][1]
        fewer = replace(default, networks=replace(default.networks, draws=POSITIONS // 4))
        monkeypatch.setitem(presets.PRESETS, "small", [fewer] * 3)
    fit, seen = neural.Network.fit, []

    def noted(examples, inputs, outputs, draws, *rest):
        seen.append(draws)
        return fit(examples, inputs, outputs, draws, *rest)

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
    whole = lexicon.Lexicon.of(AlignedCorpus(*texts, links))
    monkeypatch.setattr(lexicon, "_JUMP_PAIRS", 11)
    sampled = lexicon.Lexicon.of(AlignedCorpus(*texts, links))
    assert sorted(sampled.links) == [10, 10, 20, 20]
    for all_pairs, every_third in (whole.source, sampled.source), (whole.target, sampled.target):
        # A straight pair takes three jumps of 1, and a crossed one two of 2 and one of -1.
        for side, expected in (all_pairs, {1: 30, 2: 40, -1: 20}), (every_third, {1: 30}):
            widths = side.jumps.sum(axis=0)
            assert {n - len(widths) // 2: widths[n] for n in np.flatnonzero(widths)} == expected


@pytest.mark.parametrize(("bound", "held_out"), [(9, 9), (55, 12)])
def test_a_tenth_of_the_different_sources_is_held_out(train, monkeypatch, bound, held_out):
    monkeypatch.setattr(fitting, "MOST_HELD_OUT", bound)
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
    assert files("parts") == whole


@pytest.mark.parametrize("kind", presets.PRESETS)
def test_no_preset_spends_more_than_the_next(kind):
    def efforts(preset):
        networks = preset.networks or neural.Schedule([], 0, 0)
        sizes = preset.max_span, preset.max_symbols, *vars(preset.sampling).values()
        search = preset.pop_limit, *preset.tuning[:2], preset.list_size, -preset.beam
        parts = preset.classes, len(preset.sequences), preset.realigns, preset.biases_words
        loose = not preset.tight, not preset.prunes
        return *sizes, *search, *parts, *loose, len(networks.views), networks.epochs, networks.draws

    for values in zip(*map(efforts, presets.PRESETS[kind]), strict=True):
        assert [*values] == sorted(values)
