import json
import shlex
import shutil

import pytest

import chiasm

from support.paths import EXAMPLES


def lines_of(path):
    return path.read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    for side in "fr", "en":
        (folder / side).write_text("\n".join(lines_of(EXAMPLES / f"train.{side}")[::3]), "utf-8")
    return chiasm.train(folder / "fr", folder / "en", folder / "model", tune=False, threads=1)


@pytest.mark.parametrize("only_for", [[], ["--for", EXAMPLES / "test.fr"]])
def test_the_exported_files_translate_as_the_model_does(model, run, tmp_path, only_for):
    message = run("export", "-m", model.path, "-o", tmp_path, *only_for).stderr
    exported = chiasm.Translator.from_config(tmp_path / "cdec.ini")
    # Whatever the files cannot hold must be named.
    lost = {name: 0 for name in model.weights if name not in exported.weights}
    assert all(
        name in message
        for name in lost.keys() - {"TaggedConstituent", "Pinned"}
        if model.weights[name]
    )
    sources = lines_of(EXAMPLES / "test.fr")
    expected = list(map(model.with_options(weights=lost).translate, sources))

    tokens = run("tokenize", EXAMPLES / "test.fr", "-m", model.path, "--parts").stdout.splitlines()
    command = shlex.split(message.splitlines()[-1])[1:]
    lines = run(*command, "--format", "json", input="\n".join(tokens)).stdout.splitlines()
    for line, text, best in zip(lines, tokens, expected, strict=True):
        assert json.loads(line)["score"] == pytest.approx(best.score, abs=1e-4)
        assert json.loads(line)["target_words"] == best.target_words
        assert exported.translate(text).score == pytest.approx(best.score, abs=1e-4)


def test_a_kenlm_binary_is_exported_as_it_is(kenlm_binary, write, tmp_path):
    sides = write("source", "x y\nx\ny\n"), write("target", "a b\na\nb\n")
    model = chiasm.train(*sides, tmp_path / "model", tokenized=True, tune=False, lm=kenlm_binary)
    chiasm.export(model, tmp_path / "files")
    exported = chiasm.Translator.from_config(tmp_path / "files/cdec.ini")
    model = model.with_options(weights={"CharacterModel": 0, "JointModel": 0})
    assert exported.translate("y x").score == pytest.approx(model.translate("y x").score, abs=1e-4)


def test_the_links_index_the_exported_text(model, run, tmp_path):
    chiasm.export(model, tmp_path, only_for=[])
    files = [tmp_path / name for name in ("source", "target", "links")]
    assert " ||| cat ||| " in run("extract", *files, "--phrases-only").stdout
    assert lines_of(files[0])[0].split() == model.tokenize(lines_of(EXAMPLES / "train.fr")[0])


def test_a_feature_with_no_text_form_is_named(model, tmp_path, caplog):
    mine = model.with_options(weights={"Mine": 1}, rule_features=lambda rule: {"Mine": 1})
    chiasm.export(mine, tmp_path, only_for=[])
    assert "Mine" in caplog.text
    assert "Mine" not in (tmp_path / "weights").read_text()


def test_the_models_own_folder_is_refused(model, run):
    assert "other than" in run("export", "-m", model.path, "-o", model.path, status=2).stderr


def test_an_updates_rules_and_pairs_are_exported(model, tmp_path):
    updated = chiasm.load(shutil.copytree(model.path, tmp_path / "model")).update("zork", "blick")
    chiasm.export(updated, tmp_path / "out", only_for=["zork"])
    found = chiasm.Translator.from_config(tmp_path / "out" / "cdec.ini").nbest("zork", 2)
    assert ("blick", 1) in [(t.text, t.features.get("UpdateRule")) for t in found]
    assert lines_of(tmp_path / "out" / "target")[-1] == "blick"
