"""What Windows and macOS do differently. On Linux, their rules are simulated."""

import errno
import gc
import io
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import RLock
from unittest.mock import Mock

import httpx
import pytest

import chiasm
from chiasm.base import disk
from chiasm.base.output import writing

from support.serving import serving
from support.tiny import example_lines, write_sides

NEW = "Un lama.", "A llama."


def is_open(path):
    """In this process, which is as far as the simulation sees."""
    path = os.path.realpath(path)
    opened = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    return path in opened or f" {path}\n" in Path("/proc/self/maps").read_text()


@pytest.fixture
def windows(monkeypatch, tmp_path):
    """No folder can be opened, no link made, and no open or mapped file deleted or replaced."""
    if os.name == "nt":
        return
    if sys.platform != "linux":
        pytest.skip("the simulation needs /proc")

    # Windows checks and acts in one step, so no thread may open a file between the two.
    kernel = RLock()

    def refusing(name, is_refused, module=os):
        real = getattr(module, name)

        def call(*arguments, **options):
            with kernel:
                if "dir_fd" not in options and is_refused(*arguments):
                    error = PermissionError(errno.EACCES, "Access is denied", str(arguments[0]))
                    error.winerror = 32
                    raise error
                return real(*arguments, **options)

        monkeypatch.setattr(module, name, call)

    refusing("open", lambda *_: False, io)
    refusing("open", lambda path, *_: Path(path).is_dir())
    refusing("symlink", lambda *_: True)
    refusing("unlink", lambda path: Path(path).is_relative_to(tmp_path) and is_open(path))
    refusing("replace", lambda *paths: any(map(is_open, paths)))
    for module in "disk", "output":
        monkeypatch.setattr(f"chiasm.base.{module}.WINDOWS", True)


@pytest.fixture
def train(tmp_path):
    def train(pairs):
        texts = write_sides(tmp_path, *(example_lines(side)[:pairs] for side in ("fr", "en")))
        return chiasm.train(*texts, tmp_path / "model", tune=False, threads=1)

    return train


def unlisted(folder):
    files = json.loads((folder / "manifest.json").read_bytes())["files"].values()
    return {path.name for path in folder.iterdir()} - {"manifest.json", *(f["name"] for f in files)}


def test_an_open_model_is_trained_again_and_a_later_change_tidies_up(windows, train, tmp_path):
    old, source = train(30), example_lines("fr")[50]
    before = old.translate(source)
    assert not unlisted(tmp_path / "model")
    train(30)  # Each file is the same as one that is mapped.
    assert not unlisted(tmp_path / "model")
    assert train(60).translate(source).text == example_lines("en")[50] != before.text
    assert old.translate(source) == before
    assert any(name.startswith("index-") for name in unlisted(tmp_path / "model"))
    del old, before
    assert chiasm.load(tmp_path / "model").update(*NEW).translate(NEW[0]).text == NEW[1]
    assert not unlisted(tmp_path / "model")


def test_a_real_server_follows_updates_and_training(train, run, tmp_path):
    folder, source = train(30).path, example_lines("fr")[50]
    with serving("-m", folder) as address, httpx.Client(trust_env=False, timeout=120) as client:

        def served(text):
            asked = {"q": text, "source": "fr", "target": "en"}
            return client.post(f"{address}translate", json=asked).json()["translatedText"]

        assert served(source) != example_lines("en")[50]
        for source_, target in NEW, ("Un yack.", "One yak."):
            chiasm.load(folder).update(source_, target)
            assert served(source_) == target
        train(60)
        assert (served(source), served(NEW[0])) == (example_lines("en")[50], NEW[1])
    gc.collect()
    run("remove", "-m", folder, *NEW)
    run("remove", "-m", folder, "--line", "text:1")
    assert not any(name.startswith("index-") for name in unlisted(folder))


def test_writers_take_turns_and_a_killed_ones_lock_is_no_obstacle(windows, tmp_path):
    (tmp_path / ".chiasm-lock").touch()
    count = [0]

    def add_one(_):
        with disk.lock(tmp_path):
            before = count[0]
            with pytest.raises(chiasm.InputError, match="busy"), disk.lock(tmp_path, "busy"):
                pass
            count[0] = before + 1

    add_one(None)
    with disk.lock(tmp_path):
        waiting = ThreadPoolExecutor(1).submit(add_one, None)
        with suppress(TimeoutError):
            waiting.result(0.1)
        assert count == [1]
    waiting.result()
    assert (count, list(tmp_path.iterdir())) == ([2], [])


def test_a_lock_that_changes_hands_never_has_two_holders(windows, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_POLL_SECONDS", 0)
    holders = []

    def hold(writer):
        with disk.lock(tmp_path):
            holders.append(writer)
            time.sleep(0.001)
            together = len(holders)
            holders.remove(writer)
        return together

    with ThreadPoolExecutor(3) as writers:
        assert set(writers.map(hold, range(200))) == {1}


def test_a_commit_waits_for_a_reader_of_the_manifest(windows, train, monkeypatch):
    model = train(30)
    with (model.path / "manifest.json").open() as reader:
        monkeypatch.setattr(disk.time, "sleep", lambda _: reader.close())
        assert model.update(*NEW).corrections() == [NEW]


def test_an_output_that_another_program_has_open_is_refused(windows, write, run, monkeypatch):
    monkeypatch.setattr(disk, "_POLL_SECONDS", 0)
    text, output = write("text", "a"), write("out", "mine")
    with output.open() as reader:
        assert "a program has it open" in run("tokenize", text, "-o", output, status=2).stderr
        assert reader.read() == "mine"
    assert len(list(output.parent.iterdir())) == 2


def test_a_correction_is_explained_without_links(windows, train, run):
    source, target = example_lines("fr")[0], example_lines("en")[0]
    model = train(30).update(source, "No.")
    assert "chiasm remove" in run("explain", "-m", model.path, source, target).stdout
    assert chiasm.load(model.path).corrections() == [(source, "No.")]


def test_induction_resumes_from_a_checkpoint_and_replaces_it(windows, tmp_path, monkeypatch):
    texts = write_sides(tmp_path, ["a b", "a"], ["c d", "c"])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            "chiasm.learn.induce.iteration.log", Mock(**{"info.side_effect": KeyboardInterrupt})
        )
        chiasm.induce(*texts, tmp_path / "out", iterations=3)
    assert (tmp_path / "out/checkpoint").exists()
    assert len(chiasm.induce(*texts, tmp_path / "out", iterations=3).trace) == 3
    assert not (tmp_path / "out/checkpoint").exists()


def test_a_closed_pipe_is_known_by_another_error(windows, monkeypatch):
    class Closed(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    with pytest.raises(BrokenPipeError), writing("-") as file:
        file.write(b"a")


def program(script, *arguments, **options):
    """Runs the script and then the program."""
    code = f"import os, signal, threading, chiasm.__main__ as program\n{script}\nprogram.run()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, **options)


def test_a_sentence_is_no_pattern_of_file_names_and_messages_are_utf8(write, tmp_path):
    write("grammar", "[X] ||| a? ||| b")
    write("ab", "")
    script = (
        "import click, types; click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})"
    )
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    assert b"a?" in program(script, "lookup", "a?", "--grammar", "grammar", **options).stdout
    assert "中文".encode() in program("program.WINDOWS = True", "lm", "中文", **options).stderr


def test_ctrl_c_ends_a_program_that_waits_for_input():
    script = (
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "import chiasm._cli.commands.tokenize, sys\n"
        "os.dup2(os.pipe()[0], 0)\n"
        "threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()"
    )
    ended = program(script, "tokenize", timeout=120)
    assert (ended.returncode, ended.stderr) == (130, b"")


@pytest.mark.parametrize("name", [".DS_Store", "._model", "desktop.ini", "Thumbs.db"])
def test_a_file_managers_own_file_leaves_a_folder_empty(name, train, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / name).touch()
    assert unlisted(train(5).path) == {name}


@pytest.mark.parametrize("failure", [None, OSError(errno.ENOTSUP, "Not supported")])
def test_macos_flushes_the_drives_cache_if_it_can(failure, write, monkeypatch):
    monkeypatch.setattr(disk, "sys", Mock(platform="darwin"))
    monkeypatch.setattr(disk, "fcntl", fcntl := Mock(F_FULLFSYNC=51), raising=False)
    monkeypatch.setattr(os, "fsync", fsync := Mock())
    fcntl.fcntl.side_effect = failure
    disk.sync_file(write("file", "a"))
    assert (fcntl.fcntl.call_args.args[1], fsync.called) == (51, bool(failure))


@pytest.mark.parametrize("text", ["+1.5", "-.5e1", "5.", "1E-2", "0.1", "1e-310", "-0", "1e+3"])
def test_each_cpp_library_reads_a_number_as_python_does(text, write, run):
    grammar = write("grammar", f"[X] ||| a ||| b ||| F={text}")
    value = run("convert", grammar, "--to", "cdec").stdout.partition("F=")[2] or "0"
    assert float(value) == pytest.approx(float(text))


@pytest.mark.parametrize("text", ["++1", "0x10", "1,5", "1e", "1e999", "1e-999", "inf", ".", "1f"])
def test_each_cpp_library_refuses_the_same_numbers(text, write, run):
    grammar = write("grammar", f"[X] ||| a ||| b ||| F={text}")
    assert "not a finite number" in run("convert", grammar, "--to", "cdec", status=2).stderr
