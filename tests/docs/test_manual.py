"""The manual's examples run as printed from another directory, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import chiasm
from chiasm._cli import main

from support.paths import ROOT
from support.serving import serving


def read(page):
    return (ROOT / page).read_text("utf-8")


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs the page's one example in this language that trains on `corpus`; returns its output."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(page, language, *interpreter, corpus="train.fr"):
        blocks = re.findall(f"```{language}\n(.*?)```", read(page), re.DOTALL)
        (code,) = (block for block in blocks if re.search(f"chiasm.train.*{corpus}", block))
        result = subprocess.run([*interpreter, code], capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        assert "Warning" not in result.stderr or corpus.startswith("catalogues")  # They are tiny.
        return result.stdout

    return run


@pytest.mark.posix
def test_the_readme_shows_the_catalogue_as_it_is_filled(example):
    filled = example("README.md", "sh", "/bin/sh", "-ec", corpus="catalogues -o")
    _header, entries = filled.split("\n\n", 1)
    assert f"```po\n{entries}```" in read("README.md")


@pytest.mark.posix
@pytest.mark.usefixtures("t5")
def test_the_readme_starts_from_a_pretrained_model(example):
    filled = example("README.md", "sh", "/bin/sh", "-ec", corpus="catalogues --pretrained")
    assert 'msgid "Export the invoice"\nmsgstr "Exporter la facture"' in filled


@pytest.mark.posix
def test_the_example_of_a_file_of_keys(example):
    filled = example("docs/keys.md", "sh", "/bin/sh", "-ec", corpus="catalogues -o")
    assert f"```json\n{filled}```" in read("docs/keys.md")


@pytest.mark.posix
def test_the_example_of_completion(example):
    assert f"```\n{example('docs/completing.md', 'sh', '/bin/sh', '-ec')}```" in read(
        "docs/completing.md"
    )


@pytest.mark.posix
def test_the_quick_start_in_a_shell(example):
    printed = example("README.md", "sh", "/bin/sh", "-ec")
    assert float(re.match(r"BLEU +(\S+)", printed)[1]) > 60
    assert "I do not want to sell my aunt's house." in printed
    assert "will  not in the grammar" in printed


def test_the_quick_start_in_python(example):
    assert example("README.md", "python", sys.executable, "-c").startswith(
        "I do not want to work. "
    )


def test_the_example_of_the_python_api(example):
    printed = example("docs/python.md", "python", sys.executable, "-c").splitlines()
    assert printed[1] == "Julie has a yellow bicycle."
    assert float(printed[-1]) > 50


@pytest.mark.posix
def test_the_way_from_catalogues_to_a_connected_tool(example):
    page = read("docs/localising.md")
    filled = example("docs/localising.md", "sh", "/bin/sh", "-ec", corpus="catalogues")
    assert re.findall("```po\n(.*?)```", page, re.DOTALL)[0] in filled
    _, teaching, connecting = re.findall("```sh\n(.*?)```", page, re.DOTALL)
    refilled = subprocess.check_output(["/bin/sh", "-ec", teaching], text=True)
    assert f"```po\n{refilled}```" in page and refilled not in filled
    if not shutil.which("curl"):
        pytest.skip("needs curl on PATH")
    pytest.importorskip("uvicorn")
    serve, ask = connecting.splitlines()
    with serving(*serve.split()[2:-1]) as address:
        ask = ask.replace("http://127.0.0.1:8765/", address) + " --noproxy '*'"
        assert f"```json\n{subprocess.check_output(ask, shell=True, text=True)}\n```" in page


def test_every_public_name_and_command_is_listed():
    assert set(chiasm.__all__) <= set(re.findall(r"`(\w+)", read("docs/python.md")))
    assert set(main.list_commands(None)) <= set(re.findall(r"`(\w+) ", read("docs/commands.md")))
