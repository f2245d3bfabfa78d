"""What `train` does for little text and for spellings. All the words here are made up."""

from itertools import chain, product
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm._explain.word_scores import word_scores
from chiasm.corpus.align import monotone
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.corpus.selection import select_in_domain
from chiasm.decoder.features.sequences import text_of_units, units_of_words
from chiasm.text.encoded import Text

from support.paths import EXAMPLES
from support.tiny import example_lines, write_sides


def sounds(word):
    """`x` has two sounds, `h` has none, and `c` depends on the next letter."""
    spelled = word.replace("ci", "si").replace("c", "k").replace("x", "ks").replace("h", "")
    return " ".join(spelled.upper())


def lexicon(count):
    rng = Random(0)
    syllables = [*map("".join, product("cxhtmn", "aiu"))]
    return [*dict.fromkeys("".join(rng.choices(syllables, k=3)) for _ in range(count))]


@pytest.mark.parametrize("seed", range(20))
def test_the_monotone_aligner_sums_and_maximises_over_every_path(seed):
    rng = np.random.default_rng(seed)
    letters = rng.integers(1, 5)
    tokens = rng.integers(1, 3 * letters + 1)
    chances = rng.random((letters, 4, 1, tokens + 1))
    paths = {}
    for sizes in product(range(4), repeat=letters):
        if sum(sizes) == tokens:
            steps = np.arange(letters), np.array(sizes), 0, np.cumsum(sizes)
            paths[sizes] = np.prod(chances[steps] * monotone._LENGTH_ODDS[list(sizes)])
    expected, noise = np.zeros_like(chances), seed % 2 * rng.random(1) * max(paths.values())
    for sizes, chance in paths.items():
        expected[range(letters), sizes, 0, np.cumsum(sizes)] += chance / (
            sum(paths.values()) + noise[0]
        )
    assert monotone._posteriors(chances, noise) == pytest.approx(expected)
    owners = np.repeat(range(letters), max(paths, key=paths.get))
    assert sorted(*monotone._best_paths(chances, noise)) == [(i, j) for j, i in enumerate(owners)]


def test_a_lexicon_teaches_the_sounds_of_new_words(tmp_path, caplog):
    words = lexicon(600)
    texts = write_sides(tmp_path, words[40:], map(sounds, words[40:]))
    chiasm.train(*texts, tmp_path / "words", tune=False)
    assert "--unit source-char" in caplog.text
    caplog.clear()
    model = chiasm.train(*texts, tmp_path / "model", unit="source-char", metric="exact")
    assert "--unit" not in caplog.text
    assert "NeuralForward" in model.weights
    assert [model.translate(word).text for word in words[:40]] == [*map(sounds, words[:40])]


@pytest.mark.parametrize("units", ["characters", "pairs"])
def test_a_corpus_has_the_units_of_its_sentences(units):
    rng = Random(0)
    sources, targets = ([rng.choices(["a", "bé", "cd"], k=4) for _ in range(30)] for _ in "fe")
    links = [sorted(rng.sample([*product(range(4), repeat=2)], rng.randrange(8))) for _ in sources]
    corpus = AlignedCorpus(Text.of(sources), Text.of(targets), Links.of(links))
    found = (units_of_words(units, *pair) for pair in zip(sources, targets, links, strict=True))
    assert list(text_of_units(units, corpus).sentences()) == [[*chain(*own)] for own in found]


def test_selection_finds_the_wanted_spelling():
    text = Text.of([["kwaki", "waki"], ["cuaqui", "huaqui"], ["kiwa", "kwa"], ["quihua", "cua"]])
    assert select_in_domain(text, ["huacua", "aquihu"], 0.5).tolist() == [False, True, False, True]


@pytest.fixture(scope="module")
def best(tmp_path_factory):
    folder = tmp_path_factory.mktemp("best")
    texts = write_sides(folder, *(example_lines(side)[:150] for side in ("fr", "en")))
    (dev := folder / "dev").mkdir()
    sides = write_sides(dev, *(example_lines(side)[150:190] for side in ("fr", "en")))
    return chiasm.train(*texts, folder / "model", dev=sides, preset="best", metric="chrf"), sides


def test_the_recorded_score_is_that_of_the_text_that_the_user_gets(best):
    model, sides = best
    sources, references = (path.read_text("utf-8").splitlines() for path in sides)
    scores = chiasm.evaluate([model.translate(line).text for line in sources], [references])
    record = chiasm.info(model.path)["training"]
    assert record["dev_chrf"] == pytest.approx(scores.chrf, abs=0.01)
    assert record["dev_bleu"] == pytest.approx(scores.bleu, abs=0.01)


def test_the_search_scores_sequences_as_their_models_score_whole_translations(best):
    model = best[0]
    for line in *(EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:10], "Paul ? Marie .":
        for found in model.nbest(line, 3):
            for lm in model._pipeline.system.lms:
                scores = [word.score for word in word_scores(lm, found.derivation)]
                assert found.features[lm.name] == pytest.approx(sum(scores), abs=1e-3)
    assert {"CharacterModel", "JointModel"} < found.features.keys()


def test_a_translations_bias_is_the_sum_of_its_words(best):
    biases = best[0]._pipeline.system.word_biases
    found = [t for line in example_lines("fr")[200:210] for t in best[0].nbest(line, 3)]
    sums = [sum(biases.get(w, 0) for w in t.derivation._as_stored().words("target")) for t in found]
    assert [t.features.get("WordBias", 0) for t in found] == pytest.approx(sums, abs=1e-4)
    assert any(sums) and not any(" " in name for name in best[0].weights)


def test_held_out_pairs_teach_no_biases(tmp_path):
    rng = Random(0)
    targets = [f"{line} {rng.choice(['indeed', 'too', 'then'])}" for line in example_lines("en")]
    texts = write_sides(tmp_path, example_lines("fr")[:500], targets[:500])
    model = chiasm.train(*texts, tmp_path / "model", threads=1)
    assert "dev_chrf++" in chiasm.info(model.path)["training"]
    assert not model._pipeline.system.word_biases


def test_several_alignments_do_not_repeat_the_corpus(best, tmp_path):
    chiasm.export(best[0], tmp_path / "export", only_for=[])
    assert len((tmp_path / "export/source").read_text("utf-8").splitlines()) == 150
