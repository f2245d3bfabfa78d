"""Training into a model's folder keeps the pairs that were added, and none of the weights."""

import gc
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

import chiasm
from chiasm._model.folder import Folder
from chiasm._train import training

from support.paths import STORED
from support.tiny import example_lines

# The sentences are model-written.
ADDED = {
    "Je vois le quokka.": "I see the wallaby.",
    "le quokka (d’Australie) dort": "a Wallaby sleeps",
    "LE CHAT , noir": "THE CAT",
}


@pytest.fixture
def train(write, tmp_path):
    def train(pairs=30, **options):
        texts = [write(f"c.{s}", "\n".join(example_lines(s)[:pairs])) for s in ("fr", "en")]
        return chiasm.train(*texts, tmp_path / "model", tune=False, threads=1, **options)

    return train


def answers(model, sources=ADDED):
    return {source: chiasm.load(model.path).translate(source).text for source in sources}


@pytest.mark.parametrize("options", [{}, {"tokenized": True}, {"unit": "char"}])
def test_added_pairs_survive_retraining_with_any_tokeniser(train, options):
    train().update("Je vois le quokka.", "An earlier try.").update([*ADDED], [*ADDED.values()])
    for pairs in 40, 50:
        model = train(pairs, **options)
        assert answers(model) == ADDED
    described = chiasm.info(model.path, verify=True)
    assert (described["training"]["pairs"], described["updated_pairs"]) == (50, 3)
    assert "wallaby" in train().translate("Je vois un quokka.").text.lower()


def test_the_pairs_of_a_released_model_survive(train, tmp_path):
    shutil.copytree(STORED / "v1/model", tmp_path / "model")
    added = dict(zip(example_lines("fr")[18:20], example_lines("en")[18:20], strict=True))
    assert answers(train(10, tokenized=True), added) == added


def test_an_update_during_training_survives(train):
    earlier = train()

    def fit(*arguments, fit=training.fit):
        earlier.update([*ADDED], [*ADDED.values()])
        return fit(*arguments)

    with patch.object(training, "fit", fit):
        assert answers(train(40)) == ADDED


def test_an_update_says_that_it_waits_for_a_commit(train, caplog):
    model = train()
    with ThreadPoolExecutor(1) as pool:
        with Folder.editing(model.path):
            job = pool.submit(model.update, [*ADDED], [*ADDED.values()])
            while "Waiting for another command" not in caplog.text:
                assert not job.done()
                time.sleep(0.01)
        assert answers(job.result()) == ADDED


def test_only_the_option_drops_added_pairs(train):
    path = train().update([*ADDED], [*ADDED.values()]).path
    with pytest.raises(chiasm.InputError, match=r"text in fr where .* has de.*--drop-updates"):
        train(source_lang="de")
    (pairs,) = path.glob("update0_pairs-*")
    pairs.write_bytes(pairs.read_bytes()[:-1])
    with pytest.raises(chiasm.InputError, match=r"(?s)damaged.*--drop-updates"):
        train()
    assert chiasm.info(train(drop_updates=True).path)["updated_pairs"] == 0


def test_a_damaged_model_can_be_trained_again_with_its_pairs(train):
    path = train().update([*ADDED], [*ADDED.values()]).path
    gc.collect()  # Windows cannot write to a file that a model still has mapped.
    next(path.glob("index-*")).write_text("damaged")
    next(path.glob("update0_lm-*")).unlink()
    assert answers(train()) == ADDED


@pytest.mark.parametrize("change", [{"pairs": 40}, {"preset": "best"}, {"tokenized": True}])
def test_weights_go_only_into_the_model_that_they_were_tuned_on(train, change):
    tuned = train().with_options(weights={"Glue": 0.125})
    new = train(**change)
    with pytest.raises(chiasm.InputError, match="trained again"):
        tuned.save_weights()
    assert chiasm.load(new.path).weights == new.weights != tuned.weights


def test_the_first_updates_weights_follow_the_folder(train):
    model = train().update("Je vois le quokka.", "I see the wallaby.")
    model.with_options(weights=model.weights | {"UpdateLM": 0.123}).save_weights()
    assert model._latest().weights["UpdateLM"] == 0.123


def test_removal_needs_a_target_for_each_source_if_it_has_a_list(train):
    with pytest.raises(chiasm.InputError, match="`targets` has 0"):
        train().remove(example_lines("fr")[:1], [])
