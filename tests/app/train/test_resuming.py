"""A second `train` goes on from the stages that the first one finished."""

import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest

import chiasm
from chiasm._model.folder import STAGES
from chiasm._train import presets, training
from chiasm._train.run import Run
from chiasm.base.disk import lock

from support.paths import EXAMPLES
from support.serving import KILLED

ROLES = ["text", "links", "networks", "weights.json"]


def head(name, lines):
    return "".join((EXAMPLES / name).read_text("utf-8").splitlines(keepends=True)[:lines])


@pytest.fixture
def corpus(write):
    return write("train.fr", head("train.fr", 100)), write("train.en", head("train.en", 100))


@pytest.fixture
def train(corpus, write, caplog, monkeypatch):
    """Trains with every stage, stops after one if told, and gives the names of those it resumed."""
    dev = write("dev.fr", head("dev.fr", 8)), write("dev.en", head("dev.en", 8))
    monkeypatch.setattr(presets, "_TINY_WORDS", 0)
    caplog.set_level(logging.INFO, "chiasm")

    def train(folder, stop_after=None, **options):
        def run(stages, role, *steps, run=Run.stage):
            made = run(stages, role, *steps)
            if role == stop_after:
                raise KeyboardInterrupt
            return made

        caplog.clear()
        with monkeypatch.context() as patch:
            patch.setattr(Run, "stage", run)
            try:
                chiasm.train(*corpus, folder, dev=dev, threads=1, **options)
            except KeyboardInterrupt:
                assert stop_after
        return [line.split()[3] for line in caplog.messages if line.startswith("Resuming")]

    return train


def files_of(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def test_a_run_stopped_after_every_stage_gives_the_same_bytes(train, tmp_path):
    assert train(tmp_path / "straight") == []
    for number, role in enumerate([*ROLES, None]):
        assert train(tmp_path / "stopped", role) == [Path(r).stem for r in ROLES[:number]]
    assert files_of(tmp_path / "stopped") == files_of(tmp_path / "straight")
    listed = {file["name"] for file in chiasm.load(tmp_path / "stopped")._folder.files.values()}
    assert set(files_of(tmp_path / "stopped")) == {"manifest.json", *listed}


def test_other_inputs_or_options_start_again(train, corpus, tmp_path):
    folder = tmp_path / "model"
    train(folder, "links")
    assert train(folder, "links", seed=1) == []
    corpus[1].write_text(corpus[1].read_text("utf-8").replace("the", "thy", 1), "utf-8")
    assert train(folder, "links", seed=1) == []
    corpus[1].touch()
    assert train(folder, "links", seed=1) == ["text", "links"]


def test_a_damaged_stage_is_made_again(train, tmp_path):
    train(tmp_path / "model", "links")
    [links] = (tmp_path / "model" / STAGES).glob("links-*")
    links.write_bytes(links.read_bytes()[:-200] + bytes(200))
    assert train(tmp_path / "model", "links") == ["text"]


def test_a_damaged_memory_is_made_again_with_the_text(train, tmp_path):
    train(tmp_path / "model", "text", exact_matches=True)
    [memory] = (tmp_path / "model" / STAGES).glob("memory-*")
    memory.write_bytes(memory.read_bytes()[:-200] + bytes(200))
    assert train(tmp_path / "model", "text", exact_matches=True) == []


def test_a_corpus_folder_may_hold_the_model_and_hidden_files(write, tmp_path, caplog):
    write("pairs.tsv", "le chat\tthe cat\n")
    with patch.object(training, "fit", side_effect=KeyboardInterrupt), suppress(KeyboardInterrupt):
        chiasm.train(tmp_path, output=tmp_path / "model")
    (tmp_path / ".git").mkdir()
    write(".git/index.tsv", "changed")
    caplog.set_level(logging.INFO, "chiasm")
    chiasm.train(tmp_path, output=tmp_path / "model")
    assert "Resuming with the links" in caplog.text


def test_bad_input_leaves_nothing_and_costs_no_stages(train, write, tmp_path):
    with pytest.raises(chiasm.InputError, match="not a link"):
        train(tmp_path / "new" / "model", alignments=write("links", "x\n"))
    assert not (tmp_path / "new").exists()
    train(tmp_path / "model", "links")
    with pytest.raises(chiasm.InputError, match="cannot be read"):
        chiasm.train(tmp_path / "mistyped", tmp_path / "train.en", tmp_path / "model")
    assert train(tmp_path / "model", "links") == ["text", "links"]


def test_a_second_run_at_the_same_time_is_refused(train, tmp_path):
    train(tmp_path / "model", "text")
    with lock(tmp_path / "model" / STAGES), pytest.raises(chiasm.InputError, match="another"):
        train(tmp_path / "model")
    assert train(tmp_path / "model", "text") == ["text"]


def test_a_folder_of_the_users_own_is_not_taken_for_stages(train, tmp_path):
    (tmp_path / "model" / STAGES).mkdir(parents=True)
    (tmp_path / "model" / STAGES / "novel.txt").touch()
    with pytest.raises(chiasm.InputError, match="holds other files"):
        train(tmp_path / "model")


def test_a_killed_run_keeps_the_earlier_model_and_is_resumed(corpus, run, tmp_path):
    folder = tmp_path / "model"
    run("train", *corpus, "-o", folder, "--tokenized")
    before = files_of(folder)
    script = (
        "import os, sys, chiasm, chiasm._train.training as training\n"
        "training.fit = lambda *_: os.kill(os.getpid(), 9)\n"
        "chiasm.train(*sys.argv[1:])"
    )
    killed = subprocess.run([sys.executable, "-c", script, *corpus, folder], check=False)
    assert killed.returncode == KILLED
    assert files_of(folder) == before | {STAGES: False}
    assert "Resuming with the links" in run("train", *corpus, "-o", folder).stderr
    run("train", *corpus, "-o", tmp_path / "straight")
    assert files_of(folder) == files_of(tmp_path / "straight")
