"""Commands that are killed, interrupted, cut off from their reader, or short of disk space.

`pytest tests/app/cli/test_faults.py --kills 50` is the long run.
"""

import json
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from random import Random

import pytest

import chiasm
from chiasm._model.folder import Folder

from support.paths import EXAMPLES, STORED
from support.serving import INTERRUPTIBLE

COMMANDS = {
    "train": "train old.fr old.en -o work --no-tune --mono new.en --threads 1",
    "tune": "tune new.fr new.en -m work --threads 1",
    "update": "update new.fr new.en -m work --threads 1",
    "remove": "remove --line old:3 -m work",
    "migrate": "remove --line app:1 -m work",
    "pack": "pack new.grammar -o work/packed",
}
RELEASED = STORED / "v2/catalogue"
WRITING_STEPS = ("open", "write", "fsync", "replace", "unlink", "mkdir")
WRITING_CODE = ("disk.py", "journal.py", "folder.py", "arrays.py", "output.py", "pathlib.py")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    for side in "fr", "en":
        lines = (EXAMPLES / f"train.{side}").read_text("utf-8").splitlines(keepends=True)
        (folder / f"old.{side}").write_text("".join(lines[:40]), "utf-8")
        (folder / f"new.{side}").write_text("".join(lines[38:42]), "utf-8")
    rules = "".join(f"[X] ||| w{n} ||| v{n} ||| LogProb=-1\n" for n in range(2000))
    (folder / "new.grammar").write_text(rules)
    model = chiasm.train(folder / "old.fr", folder / "old.en", folder / "earlier", tune=False)
    model.with_options(weights={"PassThrough": 5}).save_weights()  # So that tuning has a gain.
    chiasm.pack(EXAMPLES / "brown.grammar", folder / "earlier" / "packed")
    return folder


@pytest.fixture
def restore(inputs, monkeypatch):
    """Puts the earlier model, with a packed grammar inside it, in the place of `work`."""
    monkeypatch.chdir(inputs)

    def restore(command=None):
        shutil.rmtree("work", ignore_errors=True)
        shutil.copytree(RELEASED if command == "migrate" else "earlier", "work")
        shutil.copy("earlier/packed", "work")
        return state()

    return restore


def state():
    return chiasm.info("work", verify=True), Path("work/packed").read_bytes()


def forked(work):
    """The exit status of the work in a process of its own, which has nothing left to import."""
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    return process.exitcode


def at_each_step_of_writing(act):
    """A commit is so short that a moment drawn by the clock would seldom fall in it."""

    def hook(frame, event, argument):
        is_step = event == "c_call" and argument.__name__ in WRITING_STEPS
        if is_step and frame.f_code.co_filename.endswith(WRITING_CODE):
            act()

    sys.setprofile(hook)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.posix
def test_a_killed_command_leaves_the_earlier_model_or_the_new_one(command, restore, run, request):
    arguments, steps, random = COMMANDS[command].split(), count(), Random(0)
    earlier = restore(command)
    at_each_step_of_writing(steps.__next__)
    try:
        run(*arguments)
    finally:
        sys.setprofile(None)
    new, last_step = state(), next(steps)
    assert new != earlier
    restore(command)
    start = time.process_time()
    run(*arguments)
    seconds = time.process_time() - start

    def killed_at_a_step():
        steps = count(-int(share * last_step))
        at_each_step_of_writing(lambda: next(steps) or os.kill(os.getpid(), signal.SIGKILL))
        run(*arguments)

    def killed_by_the_clock():
        signal.setitimer(signal.ITIMER_PROF, share * seconds)  # Its signal kills, unhandled.
        run(*arguments)

    kills, kept = 0, 0
    while kills < request.config.getoption("kills"):
        restore(command)
        share = random.random()
        status = forked(random.choice([killed_at_a_step, killed_by_the_clock]))
        assert status <= 0 and state() in (earlier, new)
        kills += status < 0
        if state() == earlier:
            kept += 1
            run(*arguments)
            assert state() == new
    print(f"{command}: {kills} kills, of which {kept} left the earlier model")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("room", [0, 100, 700])
@pytest.mark.posix
def test_a_full_disk_leaves_the_earlier_model_and_says_so(command, room, restore, run):
    earlier, files = restore(command), sorted(path.name for path in Path("work").iterdir())

    def short_of_space():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        message = run(*COMMANDS[command].split(), status=2).stderr.splitlines()[-1]
        assert "cannot be written: File too large. Free some space" in message
        assert "work" in message or "TMPDIR" in message

    assert forked(short_of_space) == 0
    assert state() == earlier
    assert sorted(path.name for path in Path("work").iterdir() if path.is_file()) == files


@contextmanager
def started(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-m", "chiasm", *map(str, arguments)]
    with subprocess.Popen(command, bufsize=0, **INTERRUPTIBLE, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.posix
def test_ctrl_c_stops_a_compiled_search_and_leaves_no_file(threads, write, tmp_path):
    grammar = write(
        "grammar", "[S] ||| [S,1] [S,2] [S,3] [S,4] ||| [4] [3] [2] [1]\n[S] ||| a ||| b"
    )
    options = "--grammar", grammar, "--threads", threads, "-o", tmp_path / "out"
    with started("translate", *options) as process:
        process.stdin.write(b"a " * 20_000 + b"\n")
        assert b"in pieces" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert list(tmp_path.iterdir()) == [grammar]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_closed_pipe_ends_a_command_quietly_while_its_input_is_open(threads, write):
    grammar = write("grammar", "[S] ||| a ||| b")
    with started("translate", "--grammar", grammar, "--threads", threads) as process:
        process.stdout.close()
        process.stdin.write(b"a\n")
        assert (process.wait(60), process.stderr.read()) == (1, b"")


@pytest.mark.parametrize(
    ("role", "command"), [("tokens", "export -m work -o text"), ("*pairs", COMMANDS["update"])]
)
def test_a_command_does_not_copy_damage_into_new_files(role, command, restore, run):
    restore()
    run(*COMMANDS["update"].split())
    (path,) = Path("work").glob(f"{role}-*")
    path.write_bytes(path.read_bytes()[:-1] + b"\1")
    assert f"{path}: this file is damaged" in run(*command.split(), status=2).stderr


def test_a_file_of_separators_alone_has_no_pairs(write, run, tmp_path):
    pairs = write("pairs", "|||\n ||| \n")
    assert "no pair" in run("train", pairs, "-o", tmp_path / "model", status=2).stderr


@pytest.mark.posix
def test_a_commit_syncs_each_name_before_anything_relies_on_it(tmp_path, monkeypatch):
    path, seen = tmp_path / "new" / "model", []

    def fsync(descriptor):
        for folder in filter(Path.exists, (tmp_path, path.parent, path)):
            if os.path.samestat(os.fstat(descriptor), folder.stat()):
                seen.append(sorted(re.sub("-[0-9a-f]+", "", p.name) for p in folder.iterdir()))

    monkeypatch.setattr("chiasm.base.disk._sync", fsync)
    with Folder.replacing(path) as folder:
        folder.with_files({"old": lambda file: file.write_text("a")}).commit()
    assert seen[:2] == [["model"], ["new"]]
    seen.clear()
    with Folder.editing(path) as folder:
        folder.without({"old"}).with_files({"young": lambda file: file.write_text("b")}).commit()
    assert seen == [[".chiasm", "manifest.json", "old", "young"]] * 2
    assert [file.name[:5] for file in sorted(path.iterdir())] == ["manif", "young"]


@pytest.mark.parametrize("wrong", [{"search": -3}, {"corpora": [[]]}, {"corpora": []}])
def test_a_wrong_list_in_a_manifest_with_no_checksum_is_refused(wrong, tmp_path):
    path = shutil.copytree(STORED / "v2/tokenized", tmp_path / "model")
    manifest = json.loads((path / "manifest.json").read_bytes())
    manifest["settings"] |= wrong
    (path / "manifest.json").write_text(json.dumps(manifest | {"settings_sha256": None}))
    with pytest.raises(chiasm.InputError, match="damaged"):
        chiasm.load(path)
