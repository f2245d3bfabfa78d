"""`train --pretrained` as a user runs it, with tiny random translators and with a real one."""

import logging
import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

pytest.importorskip("torch")

import transformers

import chiasm
from chiasm._model.components import Transformer
from chiasm.learn.neural.transformer.advice import Advice
from chiasm.learn.neural.transformer.training import Trainer

from support.tiny import example_lines, tiny_transformer, write_sides
from support.translators import tiny_translator


@pytest.fixture
def sides(tmp_path):
    return write_sides(tmp_path, *(example_lines(side)[:300] for side in ("fr", "en")))


@pytest.fixture
def start(tmp_path):
    tiny_translator("m2m100", tmp_path / "start")
    return tmp_path / "start"


def probability(model, source="Je vois le chien.", target="I see the dog."):
    networks = Transformer.load(model._folder).value
    pieces = (*networks.target.of(target), *networks.target.suffix)
    return networks.scored(source, Advice([], [], set(), []), [pieces], None)[pieces]


def test_fine_tuning_is_kept_only_if_it_gains(sides, start, tmp_path, caplog):
    caplog.set_level(logging.INFO, "chiasm")
    options = {"pretrained": start, "tune": False}
    untouched = chiasm.train(*sides, tmp_path / "untouched", neural_minutes=0, **options)
    assert "does not seem to know" in caplog.text and "Training the Tr" not in caplog.text
    with (
        tiny_transformer(epochs=4),
        patch("chiasm.learn.neural.transformer.training._AMPLE_PIECES", 1),
    ):
        tuned = chiasm.train(*sides, tmp_path / "tuned", **options)
        with patch.object(Trainer, "accuracy", side_effect=[0.6, 0.6, 0.6, 0.55, 0.5]):
            worse = chiasm.train(*sides, tmp_path / "worse", **options)
    assert probability(worse) == probability(untouched)
    assert probability(tuned)["TransformerForward"] > probability(worse)["TransformerForward"] + 1


def test_a_network_that_knows_nothing_is_tuned_down_and_the_folder_stands_alone(
    sides, start, tmp_path
):
    dev = [example_lines(side)[300:360] for side in ("fr", "en")]
    (tmp_path / "dev").mkdir()
    options = {"dev": write_sides(tmp_path / "dev", *dev)}
    plain = chiasm.train(*sides, tmp_path / "plain", **options)
    chiasm.train(*sides, tmp_path / "model", pretrained=start, neural_minutes=0, **options)
    shutil.rmtree(start)
    model, test = chiasm.load(tmp_path / "model"), example_lines("fr")[400:480]
    texts = ([found.text for found in own.translate_all(test)] for own in (model, plain))
    ours, theirs = (chiasm.evaluate(own, [example_lines("en")[400:480]]).chrf for own in texts)
    assert ours > theirs - 1


def refusal(run, sides, tmp_path, name, *more):
    result = run("train", *sides, "-o", tmp_path / "model", "--pretrained", name, *more, status=2)
    assert not (tmp_path / "model").exists()
    [message] = result.stderr.splitlines()
    return message


def test_bad_input_gets_one_message_before_the_work(run, sides, start, tmp_path):
    assert "no code for Huichol" in refusal(run, sides, tmp_path, start, "--target-lang", "hch")
    with patch("psutil.virtual_memory") as memory, patch("psutil.Process.memory_info") as own:
        memory.return_value.available = own.return_value.rss = 1 << 20
        assert "GB of memory" in refusal(run, sides, tmp_path, start)
    assert "words needs about 1,3" in refusal(run, sides, tmp_path, start, "--memory", "1200M")
    transformers.BertConfig().save_pretrained(tmp_path / "bert")
    assert "a bert model, not a translator" in refusal(run, sides, tmp_path, tmp_path / "bert")
    (start / "model.safetensors").write_bytes(b"")
    assert "Check the folder" in refusal(run, sides, tmp_path, start)
    assert "Check the name" in refusal(run, sides, tmp_path, "not/a/name")


def test_without_a_connection_one_message_says_so(sides, tmp_path):
    command = sys.executable, "-m", "chiasm", "train", *sides, "-o", tmp_path / "model"
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    result = subprocess.run(
        [*command, "--pretrained", "google-t5/t5-small"],
        env=offline,
        capture_output=True,
        text=True,
    )
    [message] = result.stderr.splitlines()
    assert result.returncode == 2 and "your connection" in message


def test_t5_translates_words_that_the_corpus_lacks(tmp_path, t5):
    french, english = write_sides(tmp_path, *(example_lines(side)[:300] for side in ("fr", "en")))
    model = chiasm.train(
        english, french, tmp_path / "model", pretrained=t5, neural_minutes=0, tune=False
    )
    found = model.translate("I see <b>the horse</b> of %(name)s.")
    assert found.text == "Je vois <b>le cheval</b> de %(name)s." and not found.warnings
    assert found.derivation._words_from("network")[0] == "cheval"
    assert (
        "le coursier"
        in model.with_options(glossary={"horse": "coursier"}).translate("I see the horse.").text
    )
    assert "猫" in model.translate("I see the horse 猫.").text
    updated = model.update("I want the horse.", "Je veux le destrier.")
    assert "le destrier" in updated.translate("She sees the horse.").text
