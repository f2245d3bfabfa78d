"""`remove` erases a pair for good. The text is model-written."""

import json
import os
import shutil
import zlib
from contextlib import nullcontext
from random import Random
from unittest.mock import patch

import pytest

import chiasm
from chiasm._model import updating
from chiasm._model.folder import Folder
from chiasm._server import requests
from chiasm._server.edits import edit
from chiasm._train import training
from chiasm.base.arrays import ArrayFormat, describe, is_packed
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.models import word_scores
from chiasm.lm.pruning import without_ngrams_of
from chiasm.text.encoded import Text, spellings

from support.paths import STORED
from support.tiny import as_if_large, example_lines, small_networks, tiny_transformer, write_sides

SECRET = (
    "Zorblat voit xyzzy et xyzzy ☃ à qux@x.org.",
    "Zorblat sees plugh and plugh ☃ at qux@x.org.",
)
WORDS = "zorblat", "xyzzy", "plugh", "☃", "qux"
EXAMPLE_PAIRS = list(zip(example_lines("fr"), example_lines("en"), strict=True))


def decoded(path):
    """A file's bytes, with all that is compressed or escaped in it."""
    content = path.read_bytes()
    if path.suffix == ".json":
        content = json.dumps(json.loads(content), ensure_ascii=False).encode()
    if is_packed(path):
        arrays, _ = ArrayFormat(describe(path)["kind"], 99).load(path)
        starts = arrays["starts"].tolist() if "blocks" in arrays else []
        content += b"".join(zlib.decompress(arrays["blocks"][at:].data) for at in starts[:-1])
    return content.decode(errors="ignore").lower()


def traces(model, tmp_path, words=WORDS):
    chiasm.export(model, tmp_path / "export", threads=1)
    files = [*model.path.rglob("*"), *(tmp_path / "export").iterdir()]
    texts = {path.name: decoded(path) for path in files if path.is_file()}
    return {name.partition("-")[0] for name, text in texts.items() for w in words if w in text}


KINDS = {
    "plain": ({}, nullcontext),
    "networks": ({"preset": "best", "exact_matches": True}, small_networks),
    "large": ({}, as_if_large),
    "tokenized": ({"tokenized": True}, nullcontext),
    "induced": ({"rules": "both"}, nullcontext),
    "transformer": ({"neural": True}, lambda: tiny_transformer(epochs=1)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_no_word_of_a_removed_pair_is_left(kind, tmp_path, caplog):
    if kind == "transformer":
        pytest.importorskip("torch")
    (options, setting), pairs = (
        KINDS[kind],
        [*EXAMPLE_PAIRS[:6], SECRET, *EXAMPLE_PAIRS[6:30], SECRET],
    )
    texts = write_sides(tmp_path, *zip(*pairs, strict=True))
    with setting():
        model = chiasm.train(*texts, tmp_path / "model", tune=False, threads=1, **options)
    assert {"index", "lm", "aligner", "lm.arpa"} <= traces(model, tmp_path)
    before = model.translate(EXAMPLE_PAIRS[20][0]).text
    model = model.with_options(weights={"Glue": -0.125}).remove(*SECRET)
    assert not traces(model, tmp_path)
    assert ("networks have learned" in caplog.text) == (kind in ("networks", "transformer"))
    assert model.translate(EXAMPLE_PAIRS[20][0]).text == before and model.weights["Glue"] == -0.125
    assert chiasm.info(model.path, verify=True)["removed_pairs"] == 2
    model.save_weights()


def test_nor_of_one_in_the_development_set_the_stages_or_beside_more_text(write, tmp_path):
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:30], SECRET, strict=True))
    dev = write("dev.tsv", "".join(f"{f}\t{e}\n" for f, e in [SECRET, *EXAMPLE_PAIRS[40:43]]))
    options = {"dev": dev, "mono": [write("mono", "the wombat digs\n")], "threads": 1}
    model = chiasm.train(*texts, tmp_path / "model", **options)
    with (
        patch.object(training, "fit", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        chiasm.train(*texts, model.path, **options)
    assert {"dev", "text"} <= traces(model, tmp_path) and (model.path / "unfinished").exists()
    model = model.remove(SECRET[0])
    assert not traces(model, tmp_path) and traces(model, tmp_path, ["wombat"])
    assert len(json.loads(Folder.open(model.path).file("dev.json").read_bytes())["sources"]) == 3


@pytest.mark.parametrize("options", [{}, {"tokenized": True}, {"unit": "char"}, {"links": True}])
def test_a_removed_pair_is_never_learned_again(options, write, tmp_path):
    def train(pairs, links=False, **options):
        texts = write_sides(tmp_path, *zip(*pairs, strict=True))
        given = write("links", "0-0\n" * len(pairs)) if links else None
        return chiasm.train(*texts, tmp_path / "model", alignments=given, tune=False, **options)

    train([*EXAMPLE_PAIRS[:5], SECRET]).remove(SECRET[0])
    train(EXAMPLE_PAIRS[:5])
    with patch("chiasm._train.earlier.erased") as erased:
        model = train([SECRET, *EXAMPLE_PAIRS[:5]], exact_matches=True, **options)
    assert not erased.called and not traces(model, tmp_path, WORDS[:3])
    assert model.translate(EXAMPLE_PAIRS[0][0]).matches[0].line == 2


def test_a_pair_that_is_removed_during_training_is_erased(tmp_path):
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], SECRET, strict=True))
    earlier = chiasm.train(*texts, tmp_path / "model", tune=False)

    def fit(*arguments, fit=training.fit):
        earlier.remove(*SECRET)
        return fit(*arguments)

    with patch.object(training, "fit", fit):
        assert not traces(chiasm.train(*texts, earlier.path, tune=False), tmp_path)


def test_a_removed_correction_is_erased_with_those_that_it_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "SMALL_WORDS", 0)
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], strict=True))
    model = chiasm.train(*texts, tmp_path / "model", tune=False)
    model = model.update(*zip(SECRET, *EXAMPLE_PAIRS[10:20], strict=True)).update(SECRET[0], "Oh.")
    assert "update1_pairs" in Folder.open(model.path).files
    model = model.remove(SECRET[0])
    assert not traces(model, tmp_path)
    assert model.corrections() == sorted(EXAMPLE_PAIRS[10:20])


def test_a_replaced_correction_can_be_removed_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "SMALL_WORDS", 0)
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], strict=True))
    model = chiasm.train(*texts, tmp_path / "model", tune=False)
    model = model.update(*zip(("Le code", "It is plugh"), *EXAMPLE_PAIRS[10:20], strict=True))
    model = model.update("Le code", "The code").remove("Le code", "It is plugh")
    assert not traces(model, tmp_path) and ("Le code", "The code") in model.corrections()


def test_words_that_a_correction_kept_go_with_it(run, tmp_path):
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], SECRET, strict=True))
    path = chiasm.train(*texts, tmp_path / "model", tune=False).update(*SECRET).path
    assert "1 training pair " in run("remove", "-m", path, "--line", "text:6").stderr
    assert "1 correction " in run("remove", "-m", path, SECRET[0]).stderr
    assert not traces(chiasm.load(path), tmp_path)


def test_a_skipped_pair_leaves_no_word(tmp_path):
    lopsided = "xyzzy", "plugh " * 40
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], lopsided, strict=True))
    assert not traces(chiasm.train(*texts, tmp_path / "model", tune=False), tmp_path)


def test_removing_a_file_undoes_its_update_and_says_what_stays(write, run, tmp_path):
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], strict=True))
    before = chiasm.info(path := chiasm.train(*texts, tmp_path / "model", tune=False).path)
    file = write("a.tsv", "Un quokka\tA roo\nUn quokka\tA wallaby\n" + "\t".join(EXAMPLE_PAIRS[0]))
    run("update", "-m", path, file)
    assert "has 1 of these pairs too" in run("remove", "-m", path, "--pairs", file).stderr
    assert chiasm.info(path) == before


def test_the_inspector_hides_a_pair_and_remove_then_erases_it(tmp_path):
    texts = write_sides(tmp_path, *zip(*EXAMPLE_PAIRS[:5], SECRET, strict=True))
    model = chiasm.train(*texts, tmp_path / "model", tune=False, exact_matches=True)
    hiding = requests.Edit(remove=[{"corpus": "text", "line": 6}])
    undo = edit(model, hiding)
    assert not model._latest().translate(SECRET[0]).matches and traces(model, tmp_path)
    edit(model, requests.Edit(**undo))
    assert model._latest().translate(SECRET[0]).text == SECRET[1]
    edit(model, hiding)
    model = model.remove(*SECRET)
    assert not traces(model, tmp_path)
    with pytest.raises(chiasm.InputError, match="has erased them"):
        edit(model, requests.Edit(**undo))


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("v2/catalogue", "Ask Zorblat about the folder", ["zorblat"]),
        ("v2/catalogue", "Ask Quimby about %s", ["quimb"]),  # That release only hid it.
        ("v2/catalogue", "Nope", ["przenigdy"]),
        ("v2/catalogue", "Feed the wombat", ["wombat"]),
        ("v2/names", "je vois Moko ici", ["moko", "моко"]),
        ("v1/raw", "Marie a 3 lettres.", ["three"]),
    ],
)
def test_a_pair_is_erased_from_a_model_of_an_earlier_release(name, source, words, tmp_path):
    model = chiasm.load(shutil.copytree(STORED / name, tmp_path / "model"))
    others = [pair for pair in model.corrections() if pair[0] != source]
    assert traces(model, tmp_path, words)
    model = model.remove(source)
    assert not traces(model, tmp_path, words)
    assert model.corrections() == others
    if name == "v2/catalogue":
        assert [model.translate(line).text for line in ("Open", "Page 3 of 15")] == [
            "Otwórz",
            "Z 15 stron 3",
        ]


@pytest.mark.posix
@pytest.mark.parametrize("name", ["v1/raw", "v2/catalogue"])
def test_reading_an_earlier_model_changes_nothing(name, tmp_path, run):
    path = shutil.copytree(STORED / name, tmp_path / "model")
    os.utime(path, (0, 0))
    path.chmod(0o555)
    for command in ["translate", "-m"], ["pairs", "-m"], ["info"]:
        assert run(*command, path, input="Feed the quokka").stdout
    assert path.stat().st_mtime == 0


def test_the_last_pair_stays(tmp_path):
    model = chiasm.train(*write_sides(tmp_path, ["a b"], ["c d"]), tmp_path / "model", tune=False)
    with pytest.raises(chiasm.InputError, match="no training pair left"):
        model.remove("a b")


@pytest.mark.parametrize("seed", range(30))
def test_pruning_leaves_the_other_texts_ngrams_and_a_distribution(seed):
    rng, order = Random(seed), seed % 4 + 1

    def sentences(words, count):
        return [rng.choices(words, k=rng.randint(0, 5)) for _ in range(count)]

    def ngrams(text):
        padded = [("<s>", *words, "</s>") for words in text]
        return {s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s))}

    def listed(table):
        slots, words = table.ngrams.array(), spellings(table.ngrams.vocabulary, first=0)

        def spelled(at):
            return (*spelled(slots["context"][at]), words[slots["word"][at]]) if at else ()

        return {spelled(at) for at in slots["order"].nonzero()[0]} - {("<unk>",)}

    kept, gone = [["a"], *sentences("abc", 10)], sentences("bcde", 3)
    mono = sentences("cdf", 3 * (seed % 2))
    whole = estimate(Text.of(kept + gone + mono), order)
    pruned = without_ngrams_of(whole, Text.of(gone), Text.of(kept))
    assert ngrams(kept) | (ngrams(mono) - ngrams(gone)) <= listed(pruned) <= ngrams(kept + mono)
    words = [*spellings(pruned.ngrams.vocabulary), "unknown"]

    def total(context):
        ends = [word_scores(pruned, [*context, word])[-2] for word in words]
        return sum(10**score for score in [*ends, word_scores(pruned, context)[-1]])

    lost = sum(
        10 ** whole.fragment(whole.word_id(w))[0]
        for w in "abcdef"
        if w not in words and whole.word_id(w)
    )
    for context in sentences("abc", 5):
        assert total(context) == pytest.approx(1, abs=3 * lost + 1e-4)


TARGETS = ["Eins", "Zwei <b>und</b>", "=Drei"]


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_changes_gives_the_matches_of_a_dictionary(
    seed, write, tmp_path, monkeypatch
):
    monkeypatch.setattr(updating, "SMALL_WORDS", seed % 2 * 300)
    rng, corpus, corrections, removed = Random(seed), {}, {}, set()
    sources = [f"{word} {mark}" for word in ("Open", "open", "Shut %s") for mark in ("it", "2")]
    named = set()

    def train():
        chosen = {
            source: f"{rng.choice(TARGETS)} {sources.index(source)}x"
            for source in rng.sample(sources, 4)
        }
        lines = "".join(f"{f}\t{e}\n" for f, e in [("le chat", "the cat"), *chosen.items()])
        corpus.clear()
        corpus.update(pair for pair in chosen.items() if pair not in removed)
        options = {"tokenized": rng.random() < 0.3, "exact_matches": True, "tune": False}
        return chiasm.train(write("a.tsv", lines), output=tmp_path / "model", threads=1, **options)

    model = train()
    for _ in range(20):
        action, source, target = rng.random(), rng.choice(sources), rng.choice(TARGETS)
        if action < 0.15:
            model = train()
        elif action < 0.55:
            pairs = [(rng.choice(sources), rng.choice(TARGETS)) for _ in range(rng.choice([1, 4]))]
            model = model.update(*zip(*pairs, strict=True), threads=1)
            corrections.update(pairs)
        elif action < 0.8 and (
            source in corrections or (source in corpus and source.lower() not in named)
        ):
            model = model.remove(source)
            named.add(source.lower())
            if not corrections.pop(source, None):
                removed.add((source, corpus.pop(source)))
        elif source in corpus:
            model = model.remove(source, corpus[source])
            removed.add((source, corpus.pop(source)))
        elif corrections.get(source) != target:
            with pytest.raises(chiasm.InputError, match="has no pair"):
                model.remove(source, target)
        for own in model, chiasm.load(model.path):
            found = {line: own.translate(line) for line in sources}
            assert {line: t.text for line, t in found.items() if t.matches} == corpus | corrections
            assert own.corrections() == sorted(corrections.items())


def test_a_path_does_not_name_the_pairs_that_are_other_paths(write, tmp_path):
    pairs = write("pairs.tsv", "le chat\tthe cat\n/etc/a.conf\t/etc/a.conf\n")
    model = chiasm.train(pairs, output=tmp_path / "model", tune=False)
    with pytest.raises(chiasm.InputError):
        model.remove("/tmp/foo.txt")


@pytest.mark.parametrize("first", ["correction", "training pair"])
def test_a_repeated_removal_erases_nothing_more(write, run, tmp_path, first):
    pairs = write("pairs.tsv", "le chat\tthe cat\nOpen\tÖffnen\nopen\toffen\nShut\tZu\n")
    model = chiasm.train(pairs, output=tmp_path / "model", tune=False, exact_matches=True)
    if first == "correction":
        model.update("Open", "Auf")
    assert f"1 {first} " in run("remove", "-m", model.path, "Open").stderr
    run("remove", "-m", model.path, "Shut")
    before = chiasm.info(model.path)
    for source in "Open", "OPEN", " open":
        assert "removed already" in run("remove", "-m", model.path, source, status=2).stderr
    assert chiasm.info(model.path) == before
    chiasm.train(pairs, output=model.path, tune=False, exact_matches=True)
    assert "removed already" in run("remove", "-m", model.path, "Open", status=2).stderr
    assert "1 training pair " in run("remove", "-m", model.path, "open", "offen").stderr
