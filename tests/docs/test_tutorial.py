"""The commands and the Python that the tutorial and the page on forests show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.paths import ROOT


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.posix
def test_the_tutorials_commands_print_what_it_shows():
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", page, re.MULTILINE)
    assert "Brown arrived in Shanghai from Beijing late last night.\n" in dict(steps).values()
    for command, shown in steps:
        result = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        printed = [line.rstrip() for line in result.stdout.rstrip().splitlines()]
        assert (printed, result.stderr, result.returncode) == (shown.splitlines(), "", 0), command


def test_the_python_on_forests_gives_what_it_shows():
    page = (ROOT / "docs" / "forests.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "forests.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed
