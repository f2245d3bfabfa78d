"""No command or function destroys a user's file, and each checks its destination first."""

import errno
import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import click
import pytest

import chiasm
from chiasm._cli import main

from support.serving import IS_POSIX
from support.tiny import example_lines

GRAMMAR = "[X] ||| le ||| the ||| LogProb=-1\n[X] ||| chat ||| cat ||| LogProb=-1\n"
SYSTEM = "--grammar grammar --weights weights --lm lm.arpa"

# Every command that writes a file, without its -o. Each word that names a file is an input.
FILE_COMMANDS = [
    "align a.fr a.en -m model",
    "convert grammar --to moses",
    "detokenize a.en",
    "evaluate a.en b.en --baseline c.en",
    f"explain a.fr a.en --files {SYSTEM}",
    "extract a.fr a.en links --for b.en",
    "grid a.fr a.en links",
    "lm a.en",
    f"lookup chat {SYSTEM}",
    "pack grammar",
    "pairs -m model",
    f"parse a.fr a.en {SYSTEM}",
    "sample --grammar grammar --goal X --weights weights",
    "tokenize a.fr",
    f"translate a.fr {SYSTEM} --glossary terms",
    "tree a.fr -m model",
    f"tune a.fr a.en b.en {SYSTEM}",
]
# Every command that writes into a folder, with a file that it makes there.
FOLDER_COMMANDS = {
    "export -m model": "weights",
    "forest a.fr --grammar grammar": "1.forest",
    "induce a.fr a.en --iterations 1": "links",
}
MODEL_COMMANDS = [
    "train a.fr a.en --no-tune --tokenized -o model",
    "tune a.fr a.en -m model",
    "update a.fr a.en -m model",
    "remove --line train:1 -m model",
]
# Every function that writes a file: its inputs, and the call.
FUNCTIONS = {
    "convert": (["grammar"], lambda out: chiasm.convert("grammar", out, to="moses")),
    "estimate_lm": (["a.en"], lambda out: chiasm.estimate_lm("a.en", out)),
    "extract": (
        ["a.fr", "a.en", "links"],
        lambda out: chiasm.extract("a.fr", "a.en", "links", out),
    ),
    "pack": (["grammar"], lambda out: chiasm.pack("grammar", out)),
    "Forest.save": ([], lambda out: chiasm.load("model").forest("chat").save(out)),
}
NAMES_LIKE_A_MODELS = [
    "corpus-202612290502.de",
    f"corpus-{hashlib.sha256(b'mine').hexdigest()[:12]}.en",
    "glossary-partial.csv",
    "manifest-partial",
    "weights-partial.txt",
    "weights-0123456789ab.txt",
    f".{os.getpid()}.weights-partial.txt",
    ".chiasm-0123456789abcdef/journal",
    "unfinished/links-0123456789ab",
    "unfinished/text-partial",
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    files = {"a.fr": "le chat\nchat\n", "links": "0-0 1-1\n0-0\n", "terms": "chat\tcat\n"}
    files |= dict.fromkeys(["a.en", "b.en", "c.en"], "the cat\ncat\n")
    files |= {"grammar": GRAMMAR, "weights": "LogProb 1\nLanguageModel 1\n"}
    files |= {f"train.{side}": "\n".join(example_lines(side)[:30]) for side in ("fr", "en")}
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    chiasm.estimate_lm(folder / "a.en", folder / "lm.arpa")
    chiasm.train(folder / "train.fr", folder / "train.en", folder / "model", tune=False)
    return folder


@pytest.fixture(autouse=True)
def here(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "here"))


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def model_files():
    return ["model/manifest.json", *map(str, Path("model").glob("weights-*"))]


def never_reading():
    return patch("chiasm.base.files.xopen", side_effect=KeyboardInterrupt)


def test_these_tests_know_every_command_that_writes():
    context = click.Context(main)
    commands = (main.get_command(context, name) for name in main.list_commands(context))
    writing = {c.name for c in commands if any(p.name == "output" for p in c.params)}
    tested = {line.split()[0] for line in (*FILE_COMMANDS, *FOLDER_COMMANDS, *MODEL_COMMANDS)}
    assert tested == writing | {"update", "remove"}


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_command_refuses_a_bad_output_before_it_reads(command, run):
    inputs = [word for word in command.split() if Path(word).is_file()]
    if IS_POSIX:
        Path("link").symlink_to((inputs or model_files())[0])
        Path(impossible := "loop").symlink_to("loop")
    else:
        Path("link").hardlink_to((inputs or model_files())[0])
        impossible = "what?"
    before = snapshot()
    for outputs, cause in [
        (inputs and [*inputs, "link", f"model/../{inputs[0]}"], "also an input"),
        (model_files(), "part of a model"),
        ([] if command.startswith("translate") else ["model", "new/"], "is a folder"),
        (["nowhere/out", "a.fr/out", impossible, "x" * 300], "cannot be written"),
    ]:
        for output in outputs:
            # `explain` knows that its arguments are files only once it has opened its system.
            is_early = not command.startswith("explain") or cause != "also an input"
            with never_reading() if is_early else patch.dict({}):
                assert cause in run(*command.split(), "-o", output, status=2).stderr
    assert snapshot() == before


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_command_replaces_the_named_file_and_no_other(command, run):
    for name in "out", f".{os.getpid()}.out":
        Path("model", name).write_text("mine")
    Path("model/out").chmod(0o600)
    before = snapshot()
    run(*command.split(), "-o", "model/out")
    assert {path for path, _ in snapshot().items() ^ before.items()} == {Path("model/out")}
    assert Path("model/out").stat().st_mode & 0o777 == 0o600 or not IS_POSIX


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_refuses_a_bad_output(name):
    (inputs, call), before = FUNCTIONS[name], snapshot()
    for output in *inputs, *model_files(), "model", "nowhere/out":
        with never_reading() if inputs else patch.dict({}), pytest.raises(chiasm.InputError):
            call(output)
    assert snapshot() == before


def test_a_model_is_recognised_after_another_tool_has_reformatted_its_manifest(run):
    manifest = Path("model/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()), separators=(",", ":")))
    for output in model_files():
        assert "part of a model" in run("tokenize", "a.fr", "-o", output, status=2).stderr
    run("update", "a.fr", "a.en", "-m", "model")


def test_train_replaces_a_model_whose_manifest_is_cut_short(run):
    os.truncate("model/manifest.json", 300)
    run(*MODEL_COMMANDS[0].split(), "--drop-updates")
    assert chiasm.info("model", verify=True)["training"]["pairs"] == 2


def test_a_report_replaces_neither_an_input_nor_the_scores(run):
    Path("b.html").write_text("the cat\ncat\n")
    assert "also an input" in run("evaluate", "a.en", "b.html", "--html", "b.html", status=2).stderr
    arguments = "evaluate", "a.en", "b.en", "--html", "r.html", "-o", "./r.html"
    assert "a file each" in run(*arguments, status=2).stderr


def test_a_file_that_a_configuration_or_a_line_names_is_an_input(run):
    Path("cdec.ini").write_text("formalism=scfg\ngrammar=grammar\nweights=weights\n")
    Path("more").write_text(GRAMMAR)
    Path("in").write_text('<seg grammar="more"> le chat </seg>\n')
    before = snapshot()
    for output in "cdec.ini", "grammar", "weights", "more":
        result = run("translate", "in", "--config", "cdec.ini", "-o", output, status=2)
        assert "also an input" in result.stderr
    assert snapshot() == before


@pytest.mark.parametrize("call", ["-o a.fr < a.fr", "a.fr >> a.fr"])
@pytest.mark.posix
def test_a_redirection_does_not_hide_an_input(call):
    before = snapshot()
    shell = "sh", "-c", f'"$0" -m chiasm tokenize {call}', sys.executable
    assert b"also an input" in subprocess.run(shell, capture_output=True, check=False).stderr
    assert snapshot() == before


@pytest.mark.parametrize(("command", "name"), FOLDER_COMMANDS.items())
def test_a_folder_is_written_again_but_a_users_file_in_it_stays(command, name, run):
    for _ in range(2):
        run(*command.split(), "-o", "out")
    Path("new").mkdir()
    for folder in "out", "new":
        Path(folder, name).write_text("mine")
        before = snapshot()
        assert "chiasm did not write it" in run(*command.split(), "-o", folder, status=2).stderr
        assert snapshot() == before
    run(*command.split(), "-o", "a.fr", status=2)


def test_a_file_that_chiasm_wrote_is_not_replaced_while_it_is_an_input(run):
    run("export", "-m", "model", "-o", "out")
    run("induce", "a.fr", "a.en", "-o", "induced", "--iterations", 1)
    for command in [
        "export -m model -o out --for out/source",
        "induce a.fr a.en -o induced --grammar induced/grammar",
    ]:
        assert "also an input" in run(*command.split(), status=2).stderr


@pytest.mark.parametrize("command", MODEL_COMMANDS)
def test_any_other_file_in_a_model_folder_survives(command, run):
    chiasm.load("model").with_options(weights={"PassThrough": 9}).save_weights()
    paths = [Path("model", name) for name in NAMES_LIKE_A_MODELS]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    earlier = chiasm.info("model")["files"]
    run(*command.split())
    files = chiasm.info("model", verify=True)["files"]
    assert files != earlier
    assert all(path.read_text() == "mine" for path in paths)
    own = {Path("model", name) for name in ("manifest.json", *(f["name"] for f in files.values()))}
    assert {path for path in snapshot() if path.parts[0] == "model"} == {*own, *paths}


@pytest.mark.parametrize("name", ["manifest.json", *NAMES_LIKE_A_MODELS[:6], "unfinished/a"])
def test_train_refuses_a_folder_of_the_users_files(name, run):
    (path := Path("data", name)).parent.mkdir(parents=True)
    path.write_text("mine")
    before = snapshot()
    assert "holds other files" in run("train", "a.fr", "a.en", "-o", "data", status=2).stderr
    assert snapshot() == before


@pytest.mark.parametrize("kind", ["file", "manifest", "model"])
def test_train_leaves_alone_what_the_user_calls_unfinished(kind, run):
    if kind == "model":
        shutil.copytree("model", "copy")
        Path("copy").rename("model/unfinished")
    else:
        path = Path("model/unfinished" + "/manifest.json" * (kind == "manifest"))
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    before = snapshot()
    run(*MODEL_COMMANDS[0].split(), status=2)
    assert snapshot() == before


@pytest.mark.parametrize("command", MODEL_COMMANDS)
@pytest.mark.parametrize(
    ("broken", "code", "message"),
    [
        pytest.param("fcntl.flock", errno.ENOLCK, "cannot lock", marks=pytest.mark.posix),
        ("os.mkdir", errno.EROFS, "Choose another place"),
    ],
)
def test_a_model_that_cannot_be_changed_is_refused_at_once(command, broken, code, message, run):
    before = snapshot()
    with patch(broken, side_effect=OSError(code, os.strerror(code))):
        result = run(*command.split(), status=2)
    assert message in result.stderr and len(result.stderr.splitlines()) == 1
    assert snapshot() == before


@pytest.mark.parametrize("name", ["weights-*", "text-*", "index-*", "lm-*"])
def test_a_flipped_bit_in_a_small_file_is_found_on_opening(name):
    (path,) = Path("model").glob(name)
    content = path.read_bytes()
    path.write_bytes(content[:-3] + bytes([content[-3] ^ 1]) + content[-2:])
    with pytest.raises(chiasm.InputError, match=f"{path.name}: this file is damaged"):
        chiasm.load("model")


def test_a_flipped_bit_in_the_manifests_settings_is_found():
    manifest = Path("model/manifest.json")
    manifest.write_text(manifest.read_text().replace('"max_span": 15', '"max_span": 14'))
    with pytest.raises(chiasm.InputError, match="do not match their checksum"):
        chiasm.load("model")


@pytest.mark.parametrize("text", ["grammar", "lm.arpa"])
def test_a_packed_file_is_synced_and_has_a_checksum(text, run):
    synced = []
    with patch(
        "chiasm.base.disk._sync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino)
    ):
        chiasm.pack(text, packed := Path("packed"))
    assert synced == [packed.stat().st_ino, *[Path().stat().st_ino] * IS_POSIX]
    assert "matches" in run("info", packed, "--verify").stdout

    content = packed.read_bytes()
    packed.write_bytes(content[:-100] + bytes([content[-100] ^ 1]) + content[-99:])
    system = (
        ["--grammar", packed] if text == "grammar" else ["--grammar", "grammar", "--lm", packed]
    )
    assert "checksum" in run("translate", "a.fr", *system, status=2).stderr
    with patch("chiasm.base.arrays.SMALL_BYTES", 0):
        assert "not compared" in run("info", packed).stdout
        assert "checksum" in run("info", packed, "--verify", status=2).stderr


@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
def test_a_damaged_compressed_file_gets_a_message(suffix, run):
    path = Path(f"text.{suffix}")
    run("tokenize", "train.fr", "-o", path)
    content = path.read_bytes()
    for damaged in content[:-30], content[:20] + b"\xff" * 40 + content[60:], b"plain":
        path.write_bytes(damaged)
        assert f"{path}: cannot be read" in run("tokenize", path, status=2).stderr


UNENCODED = "convert", "lookup", "pack", "pairs", "sample"
ENCODED = [command for command in FILE_COMMANDS if command.split()[0] not in UNENCODED]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(
    "command",
    [
        *(
            f"{command} -o out"
            for command in (*ENCODED, *FOLDER_COMMANDS)
            if "export" not in command
        ),
        "export -m model --for a.fr -o out",
        "train a.fr a.en --dev a.fr b.en --mono c.en -o out",
        "update a.fr a.en -m model",
    ],
)
def test_another_encoding_gives_the_same_result_once_it_is_named(command, encoding, run):
    texts = {"a.fr": "le café\r\nchat\r\n", "terms": "café\tcafé noir\r\n"}
    texts |= dict.fromkeys(["a.en", "b.en", "c.en"], "the café\r\ncat\r\n")

    def result(encoding):
        os.chdir(shutil.copytree(".", f"../{encoding}"))
        for name, text in texts.items():
            Path(name).write_bytes(text.encode(encoding))
        if encoding != "utf-8":
            message = run(*command.split(), status=2).stderr
            assert ":1: byte" in message and "--encoding" in message and "CSV UTF-8" in message
        run(*command.split(), "--encoding", encoding)
        written = {path: data for path, data in snapshot().items() if path.name not in texts}
        os.chdir("../here")
        return written

    assert result(encoding) == result("utf-8")


def test_an_undecodable_byte_is_named_with_its_line(run):
    Path("late.gz").write_bytes(gzip.compress(b"ok\n" * 9000 + b"caf\xe9\n"))
    assert "late.gz:9001: byte 0xe9 is not UTF-8" in run("lm", "late.gz", status=2).stderr
    assert "not an encoding" in run("lm", "a.en", "--encoding", "excel", status=2).stderr
    assert "a.en:1: " in run("lm", "a.en", "--encoding", "utf-16", status=2).stderr


def test_a_flipped_bit_in_a_file_of_any_size_is_found_on_opening():
    (path,) = Path("model").glob("index-*")
    content = path.read_bytes()
    path.write_bytes(content[:-100] + bytes([content[-100] ^ 1]) + content[-99:])
    with patch("chiasm._model.folder.SMALL_BYTES", 0), pytest.raises(chiasm.InputError):
        chiasm.load("model")


def test_the_next_change_removes_the_scratch_folder_of_a_writer_that_had_no_journal_yet():
    empty, begun, mine = (Path(f"model/.chiasm-{digit * 16}") for digit in "012")
    for folder in empty, begun, mine:
        folder.mkdir()
    (begun / f".chiasm-{'a' * 16}").write_text("chiasm jou")
    (mine / "notes").write_text("mine")
    chiasm.load("model").save_weights()
    assert list(Path("model").glob(".chiasm-*/")) == [mine]
