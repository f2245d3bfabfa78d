"""From the example corpus to a model, its translations and its trees; and the model's folder."""

import json
import os
import re
import shutil

import pytest

import chiasm

from support.paths import EXAMPLES

TRAIN, DEV, TEST = (
    (EXAMPLES / f"{name}.fr", EXAMPLES / f"{name}.en") for name in ("train", "dev", "test")
)
SENTENCE, TRANSLATION = "Elle ne veut pas chanter.", "She does not want to sing."


def lines(path):
    return path.read_text("utf-8").splitlines()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return chiasm.train(*TRAIN, tmp_path_factory.mktemp("model"), dev=DEV, threads=1)


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model.path, tmp_path / "copy")


@pytest.fixture
def small(write):
    return [write(path.name, "\n".join(lines(path)[:200])) for path in TRAIN]


def test_held_out_text_is_translated(model, run):
    found = run("translate", TEST[0], "-m", model.path).stdout.splitlines()
    assert found == [translation.text for translation in model.translate_all(lines(TEST[0]))]
    assert chiasm.evaluate(found, [lines(TEST[1])]).bleu > 80
    assert model.translate(SENTENCE).text == TRANSLATION


def test_an_empty_line_stays_empty_and_an_unknown_word_is_copied(model, run):
    result = run("translate", "-m", model.path, input=f"\n{SENTENCE}\n \nZorglub chante.")
    assert result.stdout.split("\n")[:3] == ["", TRANSLATION, " "]
    assert "Zorglub" in result.stdout.split("\n")[3]


def test_every_score_is_the_weights_times_the_features(model):
    for source in lines(TEST[0])[:10]:
        for found in model.nbest(source, 10):
            total = sum(model.weights.get(name, 0) * v for name, v in found.features.items())
            assert found.score == pytest.approx(total, abs=1e-3)


def test_trees_have_both_sides_and_the_spans(model, run):
    def tree(*options):
        return run("tree", "-m", model.path, *options, input=SENTENCE).stdout

    def leaves(node, side):
        parts = (
            [s] if isinstance(s, str) else leaves(node["children"][s], side) for s in node[side]
        )
        found = [word for part in parts for word in part]
        assert side == "target" or found == row["source_words"][slice(*node["span"])]
        return found

    row = json.loads(tree("--format", "json"))
    assert leaves(row["tree"], "source") == model.tokenize(SENTENCE)
    assert model.detokenize(leaves(row["tree"], "target")) == TRANSLATION
    sides = re.sub(r"\(\S+|\)", "", tree("--format", "brackets")).split("|||")
    assert [side.split() for side in sides] == [row["source_words"], row["target_words"]]
    assert re.search(f"{TRANSLATION}\\s+S +0-6", tree())


def test_a_models_translation_parses(model):
    assert model.parse(SENTENCE, TRANSLATION).reachable
    assert not model.parse(SENTENCE, "Zorglub.").reachable


def test_tuning_mends_bad_weights_and_saves_them(copy, run, tmp_path):
    def score():
        found = [t.text for t in chiasm.load(copy).translate_all(lines(DEV[0]))]
        return chiasm.evaluate(found, [lines(DEV[1])]).chrf_plus_plus  # Tuning raises this here.

    good = score()
    chiasm.load(copy).with_options(weights={"WordPenalty": -20}).save_weights()
    assert score() < good - 10
    run("tune", *DEV, "-m", copy, "--threads", 1)
    assert score() > good - 1
    assert len(contents(copy)) == len(json.loads((copy / "manifest.json").read_text())["files"]) + 1


def test_a_models_arc_scores_are_tuned(copy, run, write, model):
    """The lower score marks the right word, so the feature's weight must change its sign."""
    colours = [("jaune", "yellow"), ("rouge", "red"), ("noir", "black"), ("vert", "green")]
    rows = []
    for (right, english), (wrong, _) in zip(colours, colours[1:] + colours[:1], strict=True):
        nodes = [((word, 0, 1),) for word in model.tokenize("Julie a un vélo.")]
        nodes.insert(4, ((right, -5, 1), (wrong, 0, 1)))
        rows.append((repr(tuple(nodes)), f"Julie has a {english} bicycle."))
    files = [write(f"{n}", "\n".join(side)) for n, side in enumerate(zip(*rows, strict=True))]
    run("tune", *files, "-m", copy, "--input-format", "plf", "--threads", 1)
    assert chiasm.load(copy).weights["LatticeCost_0"] < 0
    found = run("translate", files[0], "-m", copy, "--input-format", "plf").stdout
    assert found.splitlines() == lines(files[1])


def test_threads_and_repeats_change_no_byte(small, run, write, tmp_path):
    dev = [write(path.name, "\n".join(lines(path)[:20])) for path in DEV]
    results = []
    for number, threads in enumerate([1, 1, 4, 4]):
        folder = tmp_path / f"model{number}"
        run("train", *small, "--dev", *dev, "-o", folder, "--threads", threads)
        found = run("translate", TEST[0], "-m", folder, "--nbest", 3, "--threads", threads).stdout
        results.append((contents(folder), found))
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("x\ny\n", r"source.* 3 .*target.* 2"),
        (b"x\ncaf\xe9\nz\n", r"target:2: .*UTF-8"),
        ("\n\n\n", "no pair to learn from"),
        (None, "target: .*(No such|no such|not exist)"),
    ],
)
def test_a_failed_train_leaves_no_model_and_harms_none(target, message, copy, run, write, tmp_path):
    files, before = [write("source", "a\nb\nc\n"), tmp_path / "target"], contents(copy)
    if target:
        write("target", target)
    for folder in copy, tmp_path / "new":
        assert re.search(message, run("train", *files, "-o", folder, status=2).stderr)
    assert contents(copy) == before
    assert not (tmp_path / "new").exists()


def test_a_save_interrupted_at_any_file_changes_nothing(small, copy, monkeypatch, tmp_path):
    before = contents(copy)
    new = [(tmp_path / "new", n) for n in range(4)]
    for folder, stop in [*new, *((copy, n) for n in range(len(before)))]:
        allowed = list(range(stop))

        def sync(descriptor, allowed=allowed, files_only=folder == copy):
            if files_only and os.path.isdir(descriptor):  # noqa: PTH112
                return
            if not allowed:
                raise KeyboardInterrupt
            allowed.pop()

        monkeypatch.setattr("chiasm.base.disk._sync", sync)
        with pytest.raises(KeyboardInterrupt):
            chiasm.train(*small, folder, tune=False, tokenized=True, threads=1)
        assert contents(copy) == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("damage", ["cut", "zeroed", "removed"])
def test_each_damaged_file_is_named(damage, copy, run):
    for name, content in contents(copy).items():
        if damage == "zeroed" and name.startswith(("aligner", "tokens")):
            continue  # Its size is right, and translating does not read it.
        half = content[: len(content) // 2]
        (copy / name).write_bytes(half if damage == "cut" else bytes(len(content)))
        if damage == "removed":
            (copy / name).unlink()
        result = run("translate", "-m", copy, input=SENTENCE, status=2)
        assert name in result.stderr
        assert not result.stdout
        (copy / name).write_bytes(content)


def test_train_spares_a_folder_of_other_files(small, run, tmp_path):
    before = contents(tmp_path)
    assert "other files" in run("train", *small, "-o", tmp_path, status=2).stderr
    assert contents(tmp_path) == before
