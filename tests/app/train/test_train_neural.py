"""`train --neural` as a user runs it, with a tiny network."""

import json
import logging
import pickle
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

import chiasm
from chiasm._model.components import Transformer
from chiasm._train.run import Run

from support.paths import EXAMPLES, STORED
from support.tiny import example_lines, tiny_transformer, write_sides

pytest.importorskip("torch")

SIDES = EXAMPLES / "train.fr", EXAMPLES / "train.en"
SENTENCES = (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:12]
TRANSFORMER = STORED / "v2/transformer"
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from chiasm.__main__ import run; run()"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neural")
    dev = write_sides(
        folder,
        *((EXAMPLES / f"dev.{s}").read_text("utf-8").splitlines()[:16] for s in ("fr", "en")),
    )
    with tiny_transformer(epochs=12, width=32):
        return chiasm.train(*SIDES, folder / "model", dev=dev, neural=True, threads=2)


def test_both_networks_learn_to_translate(model):
    networks, references = Transformer.load(model._folder).value, example_lines("en")[:20]
    sources = map(model._pipeline.parts, example_lines("fr")[:20])
    lists = list(map(networks.propose, sources))
    for place in 0, 5:
        texts = [model.detokenize(own[place]) for own in lists]
        assert chiasm.evaluate(texts, [references]).chrf > 50


def test_translations_have_trees_and_do_not_depend_on_threads(model):
    one, two = (list(model.translate_all(SENTENCES, threads=count)) for count in (1, 2))
    assert one == two == list(map(pickle.loads(pickle.dumps(model)).translate, SENTENCES))
    assert all(own.derivation and own.features["TransformerBackward"] < 0 for own in one)


def test_markup_placeholders_terms_and_corrections_hold(model, tmp_path):
    assert model.translate("Je vois <b>le chien</b>.").text == "I see <b>the dog</b>."
    assert model.translate("Je vois %(name)s.").text == "I see %(name)s."
    assert (
        "hound"
        in model.with_options(glossary={"chien": "hound"}).translate("Je vois le chien.").text
    )
    copy = chiasm.load(shutil.copytree(model.path, tmp_path / "model"))
    updated = copy.update("Je vois le quokka.", "I see the wallaby.")
    assert "wallaby" in updated.translate("Il aime le quokka.").text


def test_a_lattice_and_a_long_sentence_are_rescored(model):
    for source in chiasm.Lattice.of(["je", "vois", "le", "chien"]), "le chien et " * 20:
        assert model.translate(source).features["TransformerForward"] < 0


def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path, caplog):
    caplog.set_level(logging.INFO, "chiasm")
    saves = []

    def keep(run, writers, keep=Run.keep):
        kept = keep(run, writers)
        if "transformer" in writers:
            saves.append(writers["transformer"].__self__.progress.epochs)
            if len(saves) == 4:
                raise KeyboardInterrupt
        return kept

    with (
        tiny_transformer(epochs=1),
        patch.object(Run, "keep", keep),
        patch("chiasm.learn.neural.transformer.training._CHECKPOINT_SECONDS", 0),
    ):
        with pytest.raises(KeyboardInterrupt):
            chiasm.train(*SIDES, tmp_path / "model", tune=False, neural=True)
        chiasm.train(*SIDES, tmp_path / "model", tune=False, neural=True)
    assert saves == sorted(set(saves)) and saves[-1] >= 1
    assert "Resuming with the transformer" in caplog.text and "expected to end at" in caplog.text


def test_a_small_corpus_gets_a_notice_and_no_transformer(run, tmp_path):
    result = run("train", *SIDES, "-o", tmp_path / "model", "--no-tune", "--neural")
    assert "too few for a Transformer" in result.stderr
    assert not any("Transformer" in name for name in chiasm.load(tmp_path / "model").weights)


def test_the_networks_rescore_a_wide_search_under_the_quickest_preset(tmp_path):
    with (
        tiny_transformer(epochs=1),
        patch.multiple("chiasm._train.presets", _TINY_WORDS=0, _SMALL_WORDS=0),
    ):
        model = chiasm.train(*SIDES, tmp_path / "model", tune=False, neural=True, preset="fast")
    search = json.loads((model.path / "manifest.json").read_bytes())["settings"]["search"]
    assert (search["shortlist"], search["pop_limit"], search["beam"]) == (100, 60, 0)


@pytest.mark.parametrize("minutes", ["0", "-1", "nan", "inf"])
def test_a_budget_must_be_a_time(run, tmp_path, minutes):
    result = run("train", *SIDES, "-o", tmp_path / "model", "--neural-minutes", minutes, status=2)
    assert "above 0" in result.stderr


def without_torch(*arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
    return subprocess.run(command, input="Je vois.", capture_output=True, text=True)


def test_without_the_extra_one_message_says_what_to_install(tmp_path):
    training = "train", *SIDES, "-o", tmp_path / "model", "--no-tune"
    for arguments in (*training, "--neural"), ("translate", "-m", TRANSFORMER):
        [message] = (result := without_torch(*arguments)).stderr.splitlines()
        assert result.returncode == 2 and "pip install 'chiasm[neural]'" in message
    assert not (tmp_path / "model").exists()
    assert without_torch(*training).returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b'version\\": 1', b'version\\": 2', "Upgrade"), (b'width\\": 8', b'width\\": 4', "damaged")],
)
def test_a_newer_or_damaged_file_is_refused(write, old, new, cause):
    from chiasm.learn.neural.transformer.rescorer import Transformers

    content = chiasm.load(TRANSFORMER)._folder.file("transformer").read_bytes()
    with pytest.raises(chiasm.InputError, match=cause):
        Transformers.load(write("transformer", content.replace(old, new)))
