"""`train --neural` as a user runs it, with a tiny network."""

import logging
import pickle
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

import chiasm
from chiasm._model.components import Transformer
from chiasm._model.folder import Folder
from chiasm._train.run import Run
from chiasm._translate.proposals import Proposals

from support.paths import EXAMPLES, STORED
from support.tiny import example_lines, tiny_transformer, write_sides

pytest.importorskip("torch")

SIDES = EXAMPLES / "train.fr", EXAMPLES / "train.en"
SENTENCES = (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:12]
FIRST, TRANSFORMER = STORED / "v2/transformer", STORED / "v3/transformer"
WITHOUT = "import sys; sys.modules['{}'] = None; from chiasm.__main__ import run; run()"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neural")
    dev = write_sides(
        folder,
        *((EXAMPLES / f"dev.{s}").read_text("utf-8").splitlines()[:16] for s in ("fr", "en")),
    )
    with tiny_transformer(epochs=12, width=32):
        return chiasm.train(*SIDES, folder / "model", dev=dev, neural=True, threads=2)


def scored(model, source, target, weights=None):
    """The networks' features of the target, and of any translations that they find unadvised."""
    from chiasm.learn.neural.transformer.advice import Advice

    networks = Transformer.load(model._folder).value
    pieces = (*networks.target.of(target), *networks.target.suffix)
    found = networks.scored(source, Advice([], [], set(), []), [pieces] if target else [], weights)
    return {networks.target.text(own): features for own, features in found.items()}


def test_both_networks_learn_to_translate(model):
    sources = [" ".join(model.tokenize(line)) for line in example_lines("fr")[:20]]
    lists = [scored(model, source, "", model.weights) for source in sources]
    for name in "TransformerForward", "TransformerBackward":
        best = [max((own[name], text) for text, own in found.items()) for found in lists]
        texts = [model.detokenize(text.split()) for _, text in best]
        assert chiasm.evaluate(texts, [example_lines("en")[:20]]).chrf > 50
        assert sum(score for score, _ in best) / len(best) > -5


def test_the_first_format_gives_the_probabilities_that_it_gave():
    found = scored(chiasm.load(FIRST), "le médecin a un livre .", "the doctor has a book .")
    [features] = found.values()
    assert features["TransformerForward"] == pytest.approx(-19.288, abs=0.1)
    assert features["TransformerBackward"] == pytest.approx(-19.167, abs=0.1)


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


@pytest.mark.parametrize("prefix", ["I ", "I s", "I spot the", "Ω ", "I see %(name)s "])
def test_the_network_completes_a_prefix(model, prefix):
    with patch.object(
        Proposals, "completed", autospec=True, side_effect=Proposals.completed
    ) as spy:
        found = model.complete("Je vois le chien de %(name)s.", prefix)
    assert spy.called and found.derivation and found.text.startswith(prefix)
    assert "dog" in found.text and found.text.count("%(name)s") == 1


def test_a_lattice_and_a_long_sentence_are_rescored(model):
    for source in chiasm.Lattice.of(["je", "vois", "le", "chien"]), "le chien et " * 20:
        assert model.translate(source).features["TransformerForward"] < 0


def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path, caplog):
    caplog.set_level(logging.INFO, "chiasm")
    saves = []

    def keep(run, writers, keep=Run.keep):
        kept = keep(run, writers)
        if "checkpoint" in writers:
            saves.append(writers["checkpoint"].__self__.epochs)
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
    assert "Resuming with the checkpoint" in caplog.text and "expected to end at" in caplog.text


def test_a_small_corpus_gets_a_notice_and_no_transformer(run, tmp_path):
    result = run("train", *SIDES, "-o", tmp_path / "model", "--no-tune", "--neural")
    assert "too few for a Transformer" in result.stderr
    assert not any("Transformer" in name for name in chiasm.load(tmp_path / "model").weights)


@pytest.mark.parametrize("minutes", ["0", "-1", "nan", "inf"])
def test_a_budget_must_be_a_time(run, tmp_path, minutes):
    result = run("train", *SIDES, "-o", tmp_path / "model", "--neural-minutes", minutes, status=2)
    assert "above 0" in result.stderr


def without(module, *arguments):
    command = [sys.executable, "-c", WITHOUT.format(module), *arguments]
    return subprocess.run(command, input="Je vois.", capture_output=True, text=True)


def test_without_the_extra_one_message_says_what_to_install(tmp_path):
    training = "train", *SIDES, "-o", tmp_path / "model", "--no-tune"
    for arguments in [
        ("torch", *training, "--neural"),
        ("torch", "translate", "-m", FIRST),
        ("onnxruntime", "translate", "-m", TRANSFORMER),
    ]:
        [message] = (result := without(*arguments)).stderr.splitlines()
        assert result.returncode == 2 and "pip install 'chiasm[neural]'" in message
    assert not (tmp_path / "model").exists()
    assert without("torch", *training).returncode == 0


def test_translating_needs_no_torch(model):
    result = without("torch", "translate", "-m", model.path)
    assert result.stdout == model.translate("Je vois.").text + "\n"


@pytest.mark.parametrize(
    ("stored", "old", "new", "cause"),
    [
        (TRANSFORMER, b'"version": 2', b'"version": 3', "Upgrade"),
        (TRANSFORMER, b"MatMulNBits", b"MatMulNBats", "damaged"),
        (FIRST, b'width\\": 8', b'width\\": 4', "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, stored, old, new, cause):
    with Folder.editing(shutil.copytree(stored, tmp_path / "model")) as folder:
        content = folder.file("transformer").read_bytes().replace(old, new)
        folder.with_files({"transformer": lambda path: path.write_bytes(content)}).commit()
    with pytest.raises(chiasm.InputError, match=cause):
        chiasm.load(tmp_path / "model")
