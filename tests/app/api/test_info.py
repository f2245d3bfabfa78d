"""`info` describes a model, and `--verify` names every damaged file."""

import json
import shutil

import pytest

import chiasm


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("info")
    (folder / "text.fr").write_text("le chat dort\nle chien dort\nle chat mange\n")
    (folder / "text.en").write_text("the cat sleeps\nthe dog sleeps\nthe cat eats\n")
    model = chiasm.train(folder / "text.fr", folder / "text.en", folder / "model", tune=False)
    return model.update("un chat", "a cat").path


@pytest.fixture
def model(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "model")


def flip_last_byte(path):
    content = path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


def test_it_describes_the_model(model, run):
    described = json.loads(run("info", model, "--json").stdout)
    assert described == chiasm.info(model)
    assert described["source"] == {"language": "fr", "text": "raw", "vocabulary": 5}
    assert (described["training"]["pairs"], described["updated_pairs"]) == (3, 1)
    assert described["weights"] == chiasm.load(model).weights
    shown = run("info", model, "--verify").stdout
    assert "language en" in shown and "matches its checksum" in shown
    assert all(path.name in shown for path in model.glob("*-*"))


def test_verify_names_a_file_with_one_wrong_bit(model, run):
    for path in model.glob("*-*"):
        flip_last_byte(path)
        (message,) = run("info", model, "--verify", status=2).stderr.splitlines()
        assert path.name in message and "checksum" in message
        flip_last_byte(path)


def test_verify_names_all_the_damaged_files_and_no_other(model, run):
    changed, cut, missing, *others = sorted(model.glob("*-*"))
    flip_last_byte(changed), cut.write_bytes(b""), missing.unlink()
    message = run("info", model, "--verify", "--json", status=2).stderr
    assert all(path.name in message for path in (changed, cut, missing))
    assert not any(f"/{path.name}" in message for path in others)


def test_a_folder_that_is_no_model_is_refused(tmp_path, run):
    assert "not a model" in run("info", tmp_path, status=2).stderr
